"""Write the patches that the shipped deep-IRS filters learn from: ir_patches.npz, and more from crowded scenes."""

import argparse
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from vot_trackers import Box, InputError, open_frames
from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.training.patches import SIDE

CROWDS = "camel_05", "camel_12", "camel_14"
# ir_patches.npz holds the odd-numbered clips of these, and an even-numbered one may be a cut of the same flight.
_FLIGHTS = "halmstad_airplane_", "halmstad_drone_", "halmstad_helicopter_"
_CLASSES = {1: "pedestrian", 3: "vehicle"}  # by MOTChallenge's eighth column
_PER_TRACK = 100
_CONTEXT = 1.5  # a patch's side over its box's longer side
_THINNEST, _MARGIN = 8, 2  # in pixels, a usable box's least side and distance from the frame's edge


def seen(scene: str) -> bool:
    """Whether the shipped filters may have learnt from this scene."""
    return scene in CROWDS or scene.startswith(_FLIGHTS)


def cut(frame: Pixels, box: Box) -> Pixels:
    side = int(_CONTEXT * max(box.w, box.h))
    square = cv2.getRectSubPix(frame, (side, side), (box.x + box.w / 2 - 0.5, box.y + box.h / 2 - 0.5))
    return cv2.resize(square, (SIDE, SIDE), interpolation=cv2.INTER_AREA if side > SIDE else cv2.INTER_LINEAR)


def crowd_patches(folder: Path, rng: np.random.Generator) -> Iterator[tuple[Pixels, str, str]]:
    """Patches from random frames of each track, each with its class and its group, which is the track."""
    frames = [to_grey(frame) for frame in open_frames(folder / "video.mp4")]
    rows = np.loadtxt(folder / "gt" / "gt.txt", delimiter=",", usecols=range(8), ndmin=2) - [1, 0, 1, 1, 0, 0, 0, 0]
    corner, size, limit = rows[:, 2:4], rows[:, 4:6], np.array(frames[0].shape[::-1]) - _MARGIN
    usable = ((corner >= _MARGIN) & (corner + size < limit) & (size >= _THINNEST)).all(axis=1)
    rows = rows[usable & np.isin(rows[:, 7], list(_CLASSES))]
    for number in np.unique(rows[:, 1]):
        track = rows[rows[:, 1] == number]
        for index, _, *box, _, kind in track[rng.permutation(len(track))[:_PER_TRACK]].tolist():
            yield cut(frames[int(index)], Box(*box)), _CLASSES[int(kind)], f"{folder.name}_{number}"


def write(data: Path, out: Path) -> None:
    rng = np.random.default_rng(0)
    added = [patch for scene in CROWDS for patch in crowd_patches(data / "crowds" / scene, rng)]
    images, names, groups = zip(*added, strict=True)
    with np.load(data / "ir_patches.npz") as base:
        classes = base["classes"].tolist()
        np.savez(
            out,
            images=np.concatenate([base["images"], images]),
            labels=np.concatenate([base["labels"], [classes.index(name) for name in names]]),
            classes=classes,
            groups=np.concatenate([base["groups"].astype(str), groups]),
        )
    print(f"Added {len(images):,} patches of {len(set(groups))} tracks")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds ir_patches.npz and crowds/")
    parser.add_argument("out", type=Path, help="the .npz file to write")
    args = parser.parse_args(argv)
    try:
        write(args.data, args.out)
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")


if __name__ == "__main__":
    main()
