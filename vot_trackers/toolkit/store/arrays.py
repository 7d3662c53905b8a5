"""The toolkit's binary trajectories of upright boxes, read straight into arrays.

The toolkit makes an object for each frame, which takes most of a report's time on a large benchmark.
"""

import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vot_trackers.toolkit.analyses.runs import TRACKED

# After a header of version and length, each frame is a byte for its kind, and then a code or a rectangle.
_HEADER = np.dtype([("version", "<i2"), ("length", "<u4")])
_RECTANGLE = np.dtype([("kind", "u1"), ("box", "<f4", 4)])
_STRETCH = re.compile(rb"(?:\x01.{16})+|\x00(.{4})", re.DOTALL)


class Arrays(NamedTuple):
    states: np.ndarray
    boxes: np.ndarray  # NaN for a code or an empty box
    properties: list[np.ndarray]


def read_arrays(folder: Path, name: str, properties: Iterable[str]) -> Arrays | None:
    """None if the trajectory is text, holds other shapes or is damaged. Those are left to the toolkit."""
    if (folder / f"{name}.txt").exists():
        return None
    data, at = (folder / f"{name}.bin").read_bytes(), _HEADER.itemsize
    length = int(np.frombuffer(data, _HEADER, 1)["length"][0])
    if length > len(data):
        return None
    states, boxes, row = np.full(length, TRACKED), np.full((length, 4), np.nan), 0
    while row < length and (stretch := _STRETCH.match(data, at)):
        if stretch[1]:
            states[row], row = int.from_bytes(stretch[1], "little"), row + 1
        else:
            found = np.frombuffer(stretch[0], _RECTANGLE)["box"][: length - row]
            boxes[row : row + len(found)], row = found, row + len(found)
        at = stretch.end()
    if row < length:
        return None
    boxes[~((boxes[:, 2] > 0) & (boxes[:, 3] > 0))] = np.nan
    return Arrays(states, boxes, [_values(folder / f"{name}_{key}.value", length) for key in properties])


def _values(path: Path, length: int) -> np.ndarray:
    with suppress(FileNotFoundError):
        lines = path.read_bytes().splitlines()
        return np.fromiter((float(line.strip() or "nan") for line in lines), float, length)
    return np.full(length, np.nan)
