"""Painting masked pixels out of a frame."""

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels

Mask = NDArray[np.bool_]
Places = NDArray[np.intp]  # flat indices of pixels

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
    (height, width), count = mask.shape, len(places)
    sources, weights = np.tile(places, len(_DIRECTIONS)), np.full(len(_DIRECTIONS) * count, 1e-12)
    rays, found, steps = np.arange(len(sources)), np.zeros(count, int), 0
    while len(rays):
        steps += 1
        (down, across), (rows, cols) = _DIRECTIONS[rays // count].T, np.divmod(places[rays % count], width)
        rows, cols = rows + steps * down, cols + steps * across
        inside = (rows >= 0) & (rows < height) & (cols >= 0) & (cols < width)
        clear = inside & ~mask[rows * inside, cols * inside]
        sources[rays[clear]] = (rows * width + cols)[clear]
        weights[rays[clear]] = 1 / (steps**2 * (down**2 + across**2)[clear])
        # A pixel with four sources this near looks no further along a line.
        found += np.bincount(rays[clear] % count, minlength=count)
        rays = rays[inside & ~clear & ((found < 4) | (steps < 6))[rays % count]]
    return sources.reshape(-1, count), weights.reshape(-1, count)
