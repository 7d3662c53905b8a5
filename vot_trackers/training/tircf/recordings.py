"""The labelled recordings that TIRCF is trained and validated on, and the split between the two."""

import re
from collections.abc import Iterable, Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.datasets.labels.groundtruth import Region, bounds, read_groundtruth
from vot_trackers.datasets.labels.reader import read_marks
from vot_trackers.footage.opening import open_frames

Boxes = NDArray[np.float64]  # a row of x, y, w, h for each frame; NaN where the target is absent

SETS = "thermal", "moving", "crowds", "tight", "visible"

# Nothing is trained on these scenes. The first row holds all that belong to a benchmark.
VALIDATION = (
    *("ltir_*", "ptb_*", "rgbt234_*", "antiuav_*", "otb_*"),
    *("camel_05", "camel_12", "dsat_17", "uavtower_05"),
    *("halmstad_bird_038", "halmstad_drone_060", "halmstad_helicopter_024"),
    *("cacophony_*", "m3svd_0112_1707", "m3svd_1204_1139"),
    *("uav123_car16", "davis_libby", "davis_horsejump_high", "dtb70_bmx3", "vot_book"),
)


class Recording(NamedTuple):
    name: str
    frames: list[Pixels]  # grey
    tracks: list[Boxes]


def scene_of(name: str) -> str:
    """The recording that a sequence was cut from. Sequences of one scene are not independent evidence."""
    if match := re.match(r"camel\D*(\d+)", name):
        return f"camel_{match[1]}"
    match = re.match(r"m3svd_\d+_\d+|uav123_[a-z]+\d+|dsat_\d+", name)
    return match[0] if match else name


def is_validation(name: str) -> bool:
    return any(fnmatch(scene_of(name), pattern) for pattern in VALIDATION)


def read_set(folder: Path, validation: bool) -> Iterator[Recording]:
    """A set's validation recordings, or all its others."""
    for path in sorted(folder.iterdir()):
        if path.is_dir() and is_validation(path.name) == validation:
            frames = read_frames(next(path.glob("video.*"), path))
            if (path / "gt").is_dir():
                tracks = list(read_crowd(path / "gt/gt.txt", len(frames)).values())
            else:
                tracks = [boxes_of(read_groundtruth(path / "groundtruth.txt"))]
            yield Recording(path.name, frames[: len(tracks[0])], tracks)


def read_frames(source: Path) -> list[Pixels]:
    return [to_grey(frame) for frame in open_frames(source)]


def boxes_of(regions: Iterable[Region]) -> Boxes:
    return np.array([bounds(region) if region else [np.nan] * 4 for region in regions], float)


def read_crowd(labels: Path, length: int) -> dict[int, Boxes]:
    """The tracks in a MOTChallenge file, by their numbers there."""
    regions: dict[int, dict[int, Region]] = {}
    for mark in read_marks(labels):
        regions.setdefault(int(mark.track), {})[mark.frame] = mark.region
    return {number: boxes_of(map(regions[number].get, range(length))) for number in sorted(regions)}


def longest_stretch(numbers: NDArray[np.intp]) -> NDArray[np.intp]:
    """The longest run of successive frame numbers."""
    return max(np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1), key=len)
