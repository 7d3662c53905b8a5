"""Painting masked pixels out of a frame."""

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]  # flat indices of pixels

_OUTSIDE = 2  # marks the border that is laid around a mask
_DIRECTIONS = np.array([(0, -1), (0, 1), (-1, 0), (1, 0), (-1, -1), (1, 1), (-1, 1), (1, -1)])


def covered(mask: Mask | None, box: Box) -> float:
    """The share of the box that lies under the mask."""
    return 0.0 if mask is None else np.count_nonzero(mask[box.slices()]) / (box.w * box.h)


class Painter:
    """Replaces each masked pixel by a mean of the four nearest clear ones in its row, column and diagonals."""

    def __init__(self, mask: Mask) -> None:
        self.mask, self._places = mask, np.flatnonzero(mask)
        sources, weights = _nearest_clear(mask, self._places)
        nearest = np.argsort(-weights, axis=0, kind="stable")[:4]
        self._sources, weights = np.take_along_axis(sources, nearest, 0), np.take_along_axis(weights, nearest, 0)
        self._weights = (weights / weights.sum(axis=0))[:, :, None].astype(np.float32)

    def paint(self, pixels: Pixels) -> Pixels:
        painted = pixels.copy()
        flat = painted.reshape(self.mask.size, -1)
        means = (flat.take(self._sources, axis=0) * self._weights).sum(axis=0)
        flat[self._places] = means if pixels.dtype.kind == "f" else means.round()
        return painted


def _nearest_clear(mask: Mask, places: Places) -> tuple[Places, NDArray[np.float64]]:
    """For each direction and each of these pixels, the first clear one and its weight: next to nothing, if none."""
    width, count = mask.shape[1], len(places)
    framed = np.pad(mask.view(np.uint8), 1, constant_values=_OUTSIDE).ravel()
    starts, strides = places + 2 * (places // width) + width + 3, _DIRECTIONS @ (width + 2, 1)
    lengths, found = np.zeros((len(_DIRECTIONS), count), int), np.zeros(count, int)
    (ways, owners), steps = np.indices(lengths.shape).reshape(2, -1), 0
    while len(owners):
        steps += 1
        met = framed[starts[owners] + steps * strides[ways]]
        lengths[ways[met == 0], owners[met == 0]] = steps
        # A pixel with four sources this near looks no further along a line.
        found += np.bincount(owners[met == 0], minlength=count)
        going = (met == 1) & (steps < 6 or found[owners] < 4)
        ways, owners = ways[going], owners[going]
    squares = lengths**2 * np.square(_DIRECTIONS).sum(axis=1, keepdims=True)
    return places + lengths * (_DIRECTIONS @ (width, 1))[:, None], 1 / np.where(squares, squares, 1e12)
