"""Felzenszwalb's HOG with the arithmetic of Piotr Dollar's toolbox, as DSST and SRDCF use it."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import (
    LANES,
    NATIVE,
    allocate,
    inline,
    item,
    kernel,
    load,
    minimum,
    padded,
    splat,
    splat_native,
    store,
    total,
)

_WIDTH = 2 * LANES
_BINS = padded(18)
_CLIP = 0.2
_EDGES = tuple(np.float32(math.tan(math.radians(angle))) for angle in (10, 30, 50, 70))

# Row o is the vote of orientation o: its signed channel and its unsigned one. Two masks for the upper lanes follow.
_VOTES = np.zeros((19, _WIDTH), np.float32)
_VOTES[np.arange(18), np.arange(18)] = _VOTES[np.arange(18), 18 + np.arange(18) % 9] = 1
_VOTES[18, :2] = _VOTES[18, 18:27] = 1
_SIGNED, _UNSIGNED = 18 * _WIDTH, 18 * _WIDTH + LANES


class Hog:
    """18 signed orientations, 9 unsigned ones and 4 texture channels."""

    channels = 31

    def __call__(self, patches: Floats, cell: int) -> Floats:
        count, rows, cols = patches.shape
        assert min(rows, cols) >= 2 * cell
        return _hog(patches, cell, _VOTES).reshape(count, rows // cell, cols // cell, _WIDTH)


class PixelHog(PixelFeature):
    """DSST's 28 channels, at one pixel per cell: the 27 orientations, then the intensity."""

    channels = 28

    def slabs(self, patch: Floats) -> Iterator[Floats]:
        assert min(patch.shape) >= 2
        yield _pixel_hog(patch, _VOTES).reshape(*patch.shape, _WIDTH)


@inline
def _orientation(gx: np.float32, gy: np.float32) -> np.int32:
    """The nearest of 18 directions, by comparing slopes. Counting in floats keeps the vectors of the loop full."""
    x, y, none, one = abs(gx), abs(gy), np.float32(0), np.float32(1)
    quarter = (one if y > x * _EDGES[0] else none) + (one if y > x * _EDGES[1] else none)
    quarter += (one if y > x * _EDGES[2] else none) + (one if y > x * _EDGES[3] else none)
    half = np.float32(9) - quarter if (gx < none) | ((gx == none) & (gy > none)) else quarter
    return np.int32(np.float32(18) - half if (gy < none) & (half > none) else half)


@kernel
def _gradients(patch: Floats, magnitude: Floats, direction: NDArray[np.int32], gy: Floats) -> None:
    """Fill the two flat arrays, with `gy` as scratch. Differences are central, and one-sided on the border."""
    rows, cols = patch.shape
    flat, half, gx, last = patch.ravel(), np.float32(0.5), magnitude, (rows - 1) * cols
    for at in range(rows * cols - 2):
        gx[at + 1] = (item(flat, at + 2) - item(flat, at)) * half
    for at in range(0, rows * cols, cols):
        gx[np.uintp(at)] = item(flat, at + 1) - item(flat, at)
        gx[np.uintp(at + cols - 1)] = item(flat, at + cols - 1) - item(flat, at + cols - 2)
    for at in range(last - cols):
        gy[np.uintp(at + cols)] = (item(flat, at + 2 * cols) - item(flat, at)) * half
    for col in range(cols):
        gy[col] = item(flat, cols + col) - item(flat, col)
        gy[np.uintp(last + col)] = item(flat, last + col) - item(flat, last - cols + col)
    for at in range(rows * cols):
        magnitude[at], direction[at] = np.sqrt(gx[at] * gx[at] + gy[at] * gy[at]), _orientation(gx[at], gy[at])


@kernel
def _block_factors(energy: Floats, epsilon: float, factors: Floats) -> None:
    """One over the norm of each 2x2 block of cells, with the edge repeated."""
    rows, cols = energy.shape
    for row in range(rows + 1):
        top = np.uintp(min(max(row - 1, 0), rows - 2))
        bottom = top + np.uintp(1)
        for col in range(cols - 1):
            block = energy[top, col] + energy[top, col + 1] + energy[bottom, col] + energy[bottom, col + 1]
            factors[row, col + 1] = np.float32(1) / np.sqrt(block + np.float32(epsilon))
        factors[row, 0], factors[row, cols] = factors[row, 1], factors[row, cols - 1]


@inline
def _border_gain(index: int, count: int) -> np.float32:
    return np.float32(8 / 7 if index == 0 or index == count - 1 else 1)


@kernel
def _vote(magnitude: Floats, direction: NDArray[np.int32], width: int, cell: int, sums: Floats, cells: Floats) -> None:
    """Share each pixel bilinearly among four cells, in their signed channels: first down, then across.

    `sums` holds a histogram for each pixel column in two rows of cells. It is zero before and after.
    """
    rows, cols, _ = cells.shape
    lead, pitch, zero = cell // 2, cols * cell * _BINS, splat_native(0)
    start, step = np.float32((lead + 0.5) / cell - 0.5), np.float32(1 / cell)
    for row in range(-1, rows):
        upper, lower, top = (row & 1) * pitch, (~row & 1) * pitch, row * cell + lead
        for y in range(max(top, 0), min(top + cell, rows * cell)):
            down = (start + step * np.float32(y - top)) * step * step
            # What falls outside the grid is lost.
            up, down = step * step - down if row >= 0 else np.float32(0), down if row < rows - 1 else np.float32(0)
            for x in range(cols * cell):
                length, at = item(magnitude, y * width + x), x * _BINS + direction[np.uintp(y * width + x)]
                sums[np.uintp(upper + at)] += length * up
                sums[np.uintp(lower + at)] += length * down
        if row < 0:
            continue
        low = high = splat(0)
        for col in range(-1, cols):
            next_low, next_high, left = splat(0), splat(0), col * cell + lead
            for x in range(max(left, 0), min(left + cell, cols * cell)):
                share, at = start + step * np.float32(x - left), upper + x * _BINS
                first, rest = load(sums, at), load(sums, at + LANES)
                low, high = low + first * (np.float32(1) - share), high + rest * (np.float32(1) - share)
                next_low, next_high = next_low + first * share, next_high + rest * share
            if col >= 0:
                store(cells, (row * cols + col) * _WIDTH, low)
                store(cells, (row * cols + col) * _WIDTH + LANES, high)
            low, high = next_low, next_high
        for at in range(upper, upper + pitch, NATIVE):
            store(sums, at, zero)


@inline
def _unsigned(cells: Floats, at: int, mask: Any) -> Any:
    """The sums of a cell's opposite directions, in the lanes that they have in its upper vector."""
    return (load(cells, at - 2) + load(cells, at + 7)) * mask


@kernel
def _hog(patches: Floats, cell: int, votes: Floats) -> Floats:
    count, height, width = patches.shape
    rows, cols = height // cell, width // cell
    result = allocate(count * rows * cols * _WIDTH)
    magnitude, direction = np.empty(height * width, np.float32), np.empty(height * width, np.int32)
    memory = allocate((rows * cols + 1) * _WIDTH)
    memory[:_WIDTH] = 0  # `_unsigned` reads a little before the first cell.
    cells = memory[_WIDTH:].reshape(rows, cols, _WIDTH)
    scratch, sums = np.empty(height * width, np.float32), allocate(2 * cols * cell * _BINS + LANES)
    sums[:] = 0
    energy, factors = np.empty((rows, cols), np.float32), np.empty((rows + 1, cols + 1), np.float32)
    signed, unsigned, clip = load(votes, _SIGNED), load(votes, _UNSIGNED), splat(_CLIP)
    for n in range(count):
        _gradients(patches[n], magnitude, direction, scratch)
        _vote(magnitude, direction, width, cell, sums, cells)
        for row in range(rows):
            for col in range(cols):
                at = (row * cols + col) * _WIDTH
                high = _unsigned(cells, at, unsigned)
                energy[row, col] = total(high * high) * (_border_gain(row, rows) * _border_gain(col, cols)) ** 2
        _block_factors(energy, 1e-4 / (4 * cell**4), factors)
        for row in range(rows):
            for col in range(cols):
                at, to = (row * cols + col) * _WIDTH, ((n * rows + row) * cols + col) * _WIDTH
                gain = _border_gain(row, rows) * _border_gain(col, cols)
                low, high = (
                    load(cells, at) * gain,
                    (load(cells, at + LANES) * signed + _unsigned(cells, at, unsigned)) * gain,
                )
                f0, f1, f2, f3 = (
                    factors[row + 1, col + 1],
                    factors[row, col + 1],
                    factors[row + 1, col],
                    factors[row, col],
                )
                l0, l1 = minimum(low * f0, clip), minimum(low * f1, clip)
                l2, l3 = minimum(low * f2, clip), minimum(low * f3, clip)
                h0, h1 = minimum(high * f0, clip), minimum(high * f1, clip)
                h2, h3 = minimum(high * f2, clip), minimum(high * f3, clip)
                store(result, to, (l0 + l1 + l2 + l3) * 0.5)
                store(result, to + LANES, (h0 + h1 + h2 + h3) * 0.5)
                for k, texture in enumerate((l0 + h0 * signed, l1 + h1 * signed, l2 + h2 * signed, l3 + h3 * signed)):
                    result[np.uintp(to + 27 + k)] = total(texture) * np.float32(0.2357)
    return result


@kernel
def _pixel_hog(patch: Floats, votes: Floats) -> Floats:
    """A cell of one pixel holds one vote, so it is normalised as a number and spread over the channels last."""
    rows, cols = patch.shape
    result = allocate(rows * cols * _WIDTH)
    magnitude, direction = np.empty((rows, cols), np.float32), np.empty(rows * cols, np.int32)
    energy, factors = np.empty((rows, cols), np.float32), np.empty((rows + 1, cols + 1), np.float32)
    clip = np.float32(_CLIP)
    _gradients(patch, magnitude.ravel(), direction, energy.ravel())
    for row in range(rows):
        magnitude[row, 0] *= _border_gain(0, cols)
        magnitude[row, cols - 1] *= _border_gain(0, cols)
        for col in range(cols):
            magnitude[row, col] *= _border_gain(row, rows)
            energy[row, col] = magnitude[row, col] * magnitude[row, col]
    _block_factors(energy, 1e-4 / 4, factors)
    for row in range(rows):
        for col in range(cols):
            m = magnitude[row, col]
            above = min(m * factors[row, col], clip) + min(m * factors[row, col + 1], clip)
            below = min(m * factors[row + 1, col], clip) + min(m * factors[row + 1, col + 1], clip)
            energy[0, col] = (above + below) * np.float32(0.5)
        for col in range(cols):
            at, to = direction[np.uintp(row * cols + col)] * _WIDTH, (row * cols + col) * _WIDTH
            value, grey = item(energy, col), item(patch, row * cols + col) * np.float32(1 / 255) - np.float32(0.5)
            store(result, to, load(votes, at) * value)
            store(result, to + LANES, load(votes, at + LANES) * value)
            result[np.uintp(to + 27)] = grey
    return result
