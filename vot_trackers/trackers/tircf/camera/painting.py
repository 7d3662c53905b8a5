"""Painting masked pixels out of a frame."""

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]  # flat indices of pixels

_DIRECTIONS = (0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, 1), (-1, 1), (1, -1)


def covered(mask: Mask | None, box: Box) -> float:
    """The share of the box that lies under the mask."""
    return 0.0 if mask is None else np.count_nonzero(mask[box.slices()]) / (box.w * box.h)


class Painter:
    """Replaces each masked pixel by a mean of the four nearest clear ones in its row, column and diagonals."""

    def __init__(self, mask: Mask) -> None:
        self.mask, self._places = mask, np.flatnonzero(mask)
        found = [_nearest_clear(mask, self._places, down, across) for down, across in _DIRECTIONS]
        sources, weights = map(np.array, zip(*found, strict=True))
        nearest = np.argsort(-weights, axis=0, kind="stable")[:4]
        self._sources, weights = np.take_along_axis(sources, nearest, 0), np.take_along_axis(weights, nearest, 0)
        self._weights = (weights / weights.sum(axis=0))[:, :, None].astype(np.float32)

    def paint(self, pixels: Pixels) -> Pixels:
        painted = pixels.copy()
        flat = painted.reshape(self.mask.size, -1)
        means = (flat.take(self._sources, axis=0) * self._weights).sum(axis=0)
        flat[self._places] = means if pixels.dtype.kind == "f" else means.round()
        return painted


def _nearest_clear(mask: Mask, places: Places, down: int, across: int) -> tuple[Places, NDArray[np.float64]]:
    """For each of these pixels, the first clear one in one direction, and its weight: next to nothing, if none."""
    height, width = mask.shape
    sources, weights = places.copy(), np.full(len(places), 1e-12)
    left, (rows, cols), steps = np.arange(len(places)), np.divmod(places, width), 0
    while len(left):
        rows, cols, steps = rows + down, cols + across, steps + 1
        inside = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        left, rows, cols = left[inside], rows[inside], cols[inside]
        clear = ~mask[rows, cols]
        sources[left[clear]] = rows[clear] * width + cols[clear]
        weights[left[clear]] = 1 / (steps**2 * (down**2 + across**2))
        left, rows, cols = left[~clear], rows[~clear], cols[~clear]
    return sources, weights
