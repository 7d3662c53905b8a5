"""What a tracker needs of a feature.

Grey levels are nominally 0..255. Results are C-contiguous float32 with `padded(channels)` values on the last axis.
"""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.simd import NATIVE, allocate, inline, item, kernel, load_native, splat_native, store
from vot_trackers.core.types import Floats, Shape


class CellFeature(Protocol):
    """Channels that exist only for cells of pixels."""

    channels: int

    def __call__(self, patches: Floats, cell: int) -> Floats:
        """Turn (n, rows, cols) grey levels into (n, rows // cell, cols // cell, lanes) values."""


class PixelFeature(ABC):
    """Channels with a value at each pixel. A cell's value is their mean."""

    channels: int

    @abstractmethod
    def __call__(self, patch: Floats) -> Floats:
        """Turn (rows, cols) grey levels into (rows, cols, lanes) values."""


def cell_means(maps: Floats, shape: Shape, sides: NDArray[np.float64]) -> Floats:
    """Average (rows, cols, lanes) maps over centred grids of square cells: one grid for each side, in pixels."""
    assert (sides.max() * shape[0] <= maps.shape[0] + 1e-6) and (sides.max() * shape[1] <= maps.shape[1] + 1e-6)
    return _cell_means(maps, *shape, sides).reshape(len(sides), *shape, -1)


@kernel
def _shares(length: int, count: int, sides: NDArray[np.float64]) -> tuple[NDArray[np.intp], Floats]:
    """For each cell along one axis, its first pixel, and the share that this and each next pixel has in it."""
    taps = min(int(np.ceil(max(sides))) + 1, length)
    first, shares = np.empty((len(sides), count), np.intp), np.empty((len(sides), count, taps), np.float32)
    for n, side in enumerate(sides):
        for cell in range(count):
            start = length / 2 + (cell - count / 2) * side
            first[n, cell] = min(max(int(start), 0), length - taps)
            for tap in range(taps):
                pixel = first[n, cell] + tap
                shares[n, cell, tap] = max(min(pixel + 1, start + side) - max(pixel, start), 0) / side
    return first, shares


@inline
def _blend(source: Floats, at: int, step: int, shares: Floats, index: int, target: Floats, to: int) -> None:
    """The weighted sum of runs of `step` floats that follow one another."""
    taps = shares.shape[2]
    for offset in range(0, step, NATIVE):
        mean = splat_native(0)
        for tap in range(taps):
            mean += load_native(source, at + tap * step + offset) * item(shares, index * taps + tap)
        store(target, to + offset, mean)


@kernel
def _cell_means(maps: Floats, rows: int, cols: int, sides: NDArray[np.float64]) -> Floats:
    height, width, lanes = maps.shape
    (tops, down), (lefts, across) = _shares(height, rows, sides), _shares(width, cols, sides)
    cells, line = allocate(len(sides) * rows * cols * lanes), allocate(width * lanes)
    # All grids go down the maps together, so that these are read from memory once.
    for row in range(rows):
        for n in range(len(sides)):
            _blend(maps, tops[n, row] * len(line), len(line), down, n * rows + row, line, 0)
            for col in range(cols):
                _blend(
                    line,
                    lefts[n, col] * lanes,
                    lanes,
                    across,
                    n * cols + col,
                    cells,
                    ((n * rows + row) * cols + col) * lanes,
                )
    return cells
