"""What a tracker needs of a feature."""

from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.simd import (
    NATIVE,
    allocate,
    inline,
    item,
    kernel,
    load_native,
    padded,
    splat_native,
    store,
    zeros,
)
from vot_trackers.core.types import Floats, Shape


class Feature(Protocol):
    channels: int

    def __call__(self, patches: Floats, cell: int) -> Floats:
        """Turn (n, rows, cols) grey levels into (n, rows // cell, cols // cell, padded(channels)) values.

        Grey levels are nominally 0..255. The result is C-contiguous float32, and its spare channels are zero.
        """


class PixelFeature(ABC):
    """A feature whose cells are the means of maps with a value at each pixel."""

    channels: int

    @abstractmethod
    def maps(self, patch: Floats) -> Floats:
        """The feature of one patch at one pixel per cell."""

    def __call__(self, patches: Floats, cell: int) -> Floats:
        if len(patches) == cell == 1:
            return self.maps(patches[0])[None]
        return pooled(np.array([self.maps(patch).transpose(2, 0, 1) for patch in patches]), cell)


def pooled(maps: NDArray[np.floating], cell: int) -> Floats:
    """Turn (n, channels, rows, cols) maps into a feature's result, by averaging them over cells."""
    count, channels, height, width = maps.shape
    rows, cols = height // cell, width // cell
    if cell > 1:
        maps = maps[:, :, : rows * cell, : cols * cell].reshape(count, channels, rows, cell, cols, cell).mean((3, 5))
    cells = zeros(count, rows, cols, padded(channels))
    cells[..., :channels] = maps.transpose(0, 2, 3, 1)
    return cells


def cell_means(maps: Floats, shape: Shape, sides: NDArray[np.float64]) -> Floats:
    """Average (rows, cols, lanes) maps over centred grids of square cells: one grid for each side, in pixels."""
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
