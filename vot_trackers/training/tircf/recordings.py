"""The labelled recordings that TIRCF is trained and validated on, and the split between the two."""

import re
from collections.abc import Iterator
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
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
            tracks = _crowd(path / "gt/gt.txt", len(frames)) if (path / "gt").is_dir() else [_single(path)]
            yield Recording(path.name, frames[: len(tracks[0])], tracks)


def read_frames(source: Path) -> list[Pixels]:
    return [to_grey(frame) for frame in open_frames(source)]


def _single(folder: Path) -> Boxes:
    rows = np.loadtxt(folder / "groundtruth.txt", delimiter=",")
    corners = rows.reshape(len(rows), -1, 2)
    return rows if rows.shape[1] == 4 else np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])


def _crowd(labels: Path, length: int) -> list[Boxes]:
    rows = np.loadtxt(labels, delimiter=",", usecols=range(6)) - [1, 0, 1, 1, 0, 0]
    rows = rows[rows[:, 0] < length]
    numbers, owners = np.unique(rows[:, 1], return_inverse=True)
    tracks = np.full((len(numbers), length, 4), np.nan)
    tracks[owners, rows[:, 0].astype(int)] = rows[:, 2:]
    return list(tracks)
