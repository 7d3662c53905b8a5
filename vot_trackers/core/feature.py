"""What a tracker needs of a feature."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.types import Floats, Shape
from vot_trackers.numerics.simd import NATIVE, allocate, empty, inline, item, kernel, load_native, padded, store, zeros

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
        if not lane:
            down, across = _shares(slab.shape[0], shape[0], sides), _shares(slab.shape[1], shape[1], sides)
        _cell_means(slab, *down, *across, cells, lane)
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
def _five(shares: Floats, at: int) -> tuple[Any, ...]:
    return item(shares, at), item(shares, at + 1), item(shares, at + 2), item(shares, at + 3), item(shares, at + 4)


@inline
def _blend(source: Floats, at: int, step: int, weights: tuple[Any, ...]) -> Any:
    """The weighted sum of `_TAPS` vectors."""
    mean = load_native(source, at) * weights[0]
    for tap in range(1, _TAPS):
        mean += load_native(source, (tap * step, at)) * weights[tap]
    return mean


@inline
def _blend_rows(maps: Floats, lane: int, top: int, shares: Floats, cell: int, line: Floats) -> None:
    """One vector of channels at each column of the maps, averaged over the rows of a cell."""
    (height, width, lanes), taps = maps.shape, shares.shape[1]
    pitch, start, done = width * lanes, top * width * lanes + lane, 0
    if top + _TAPS <= height:
        weights, done = _five(shares, cell * taps), _TAPS
        for x in range(width):
            store(line, x * NATIVE, _blend(maps, start + x * lanes, pitch, weights))
    else:
        line[:] = 0
    for tap in range(done, taps):
        share = item(shares, cell * taps + tap)
        for x in range(width if share else 0):
            more = load_native(maps, start + tap * pitch + x * lanes) * share
            store(line, x * NATIVE, load_native(line, x * NATIVE) + more)


@inline
def _blend_cols(line: Floats, lefts: NDArray[np.intp], shares: Floats, grid: int, cells: Floats, to: int) -> None:
    """One vector of channels in a row of cells."""
    (_, _, cols, lanes), taps = cells.shape, shares.shape[1]
    for col in range(cols):
        cell = grid * cols + col
        store(cells, to + col * lanes, _blend(line, lefts[np.uintp(cell)] * NATIVE, NATIVE, _five(shares, cell * taps)))
    for tap in range(_TAPS, taps, _TAPS):
        for col in range(cols):
            cell = grid * cols + col
            if item(shares, cell * taps + tap):
                more = _blend(line, (lefts[np.uintp(cell)] + tap) * NATIVE, NATIVE, _five(shares, cell * taps + tap))
                store(cells, to + col * lanes, load_native(cells, to + col * lanes) + more)


@kernel
def _cell_means(
    maps: Floats,
    tops: NDArray[np.intp],
    down: Floats,
    lefts: NDArray[np.intp],
    across: Floats,
    cells: Floats,
    lane: int,
) -> None:
    (_, width, lanes), (grids, rows, cols, all_lanes) = maps.shape, cells.shape
    assert lane + lanes <= all_lanes
    line = allocate((width + across.shape[1]) * NATIVE)
    line[:] = 0
    # All grids go down the maps together, so that these are read from memory once.
    for vector in range(0, lanes, NATIVE):
        for row in range(rows):
            for grid in range(grids):
                cell = grid * rows + row
                _blend_rows(maps, vector, tops[cell], down, cell, line)
                _blend_cols(line, lefts, across, grid, cells, cell * cols * all_lanes + lane + vector)
