"""What a tracker needs of a feature."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.simd import (
    NATIVE,
    allocate,
    empty,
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

_TAPS = 5  # pixels that are blended at once: as many as most cells of about 4 touch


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
    def slabs(self, patch: Floats) -> Iterator[Floats]:
        """The `maps`, one or more vectors of channels at a time, since all of them can overflow the CPU's cache.

        A last channel that would have a vector to itself may come without the spare lanes.
        """

    def maps(self, patch: Floats) -> Floats:
        """The feature of one patch at one pixel per cell."""
        return np.concatenate([_widened(slab) for slab in self.slabs(patch)], axis=2)

    def __call__(self, patches: Floats, cell: int) -> Floats:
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


def _widened(slab: Floats) -> Floats:
    return pooled(slab[None, None, :, :, 0], 1)[0] if slab.shape[2] == 1 else slab


def cell_means(slabs: Iterable[Floats], channels: int, shape: Shape, sides: NDArray[np.float64]) -> Floats:
    """Average maps over centred grids of square cells: one grid for each side, in pixels."""
    cells, lane = empty(len(sides), *shape, padded(channels)), 0
    for slab in map(_widened, slabs):
        _cell_means(slab, sides, cells, lane)
        lane += slab.shape[2]
    assert lane == padded(channels)
    return cells


@kernel
def _shares(length: int, count: int, sides: NDArray[np.float64]) -> tuple[NDArray[np.intp], Floats]:
    """For each grid's cells along one axis, the first pixel, and the share that this and each next pixel has."""
    taps = (int(np.ceil(max(sides))) // _TAPS + 1) * _TAPS
    first, shares = np.empty(len(sides) * count, np.intp), np.zeros((len(sides) * count, taps), np.float32)
    for n, side in enumerate(sides):
        for cell in range(count):
            start = length / 2 + (cell - count / 2) * side
            first[n * count + cell] = int(start)
            for tap, pixel in enumerate(range(int(start), min(int(np.ceil(start + side)), length))):
                shares[n * count + cell, tap] = (min(pixel + 1, start + side) - max(pixel, start)) / side
    return first, shares


@inline
def _blend(source: Floats, at: int, step: int, shares: Floats, k: int) -> Any:
    """The weighted sum of `_TAPS` vectors."""
    mean = load_native(source, at) * item(shares, k)
    for tap in range(1, _TAPS):
        mean += load_native(source, at + tap * step) * item(shares, k + tap)
    return mean


@kernel
def _cell_means(maps: Floats, sides: NDArray[np.float64], cells: Floats, lane: int) -> None:
    (height, width, lanes), (_, rows, cols, all_lanes) = maps.shape, cells.shape
    assert lane + lanes <= all_lanes
    (tops, down), (lefts, across) = _shares(height, rows, sides), _shares(width, cols, sides)
    taps, pitch = down.shape[1], width * lanes
    line = allocate((width + taps) * NATIVE)
    line[:] = 0
    # All grids go down the maps together, so that these are read from memory once.
    for vector in range(0, lanes, NATIVE):
        for row in range(rows):
            for n in range(len(sides)):
                k, top = n * rows + row, tops[n * rows + row]
                whole = _TAPS if top + _TAPS <= height else 0
                for x in range(width):
                    at = top * pitch + x * lanes + vector
                    store(line, x * NATIVE, _blend(maps, at, pitch, down, k * taps) if whole else splat_native(0))
                for tap in range(whole, taps):
                    if down[k, tap]:
                        for x in range(width):
                            more = load_native(maps, (top + tap) * pitch + x * lanes + vector) * item(
                                down, k * taps + tap
                            )
                            store(line, x * NATIVE, load_native(line, x * NATIVE) + more)
                for col in range(cols):
                    j = n * cols + col
                    at = lefts[np.uintp(j)] * NATIVE
                    mean = _blend(line, at, NATIVE, across, j * taps)
                    for tap in range(_TAPS, taps, _TAPS):
                        if item(across, j * taps + tap):
                            mean += _blend(line, at + tap * NATIVE, NATIVE, across, j * taps + tap)
                    store(cells, (k * cols + col) * all_lanes + lane + vector, mean)
