"""Felzenszwalb's HOG with the arithmetic of Piotr Dollar's toolbox, as DSST and SRDCF use it."""

import math

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.simd import LANES, allocate, inline, kernel, load, minimum, splat, store, total
from vot_trackers.core.types import Floats

_WIDTH = 2 * LANES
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


class PixelHog:
    """DSST's 28 channels, at one pixel per cell: the 27 orientations, then the intensity."""

    channels = 28

    def __call__(self, patches: Floats, cell: int) -> Floats:
        assert cell == 1 and min(patches.shape[1:]) >= 2
        return _pixel_hog(patches, _VOTES).reshape(*patches.shape, _WIDTH)


@inline
def _orientation(gx: np.float32, gy: np.float32) -> np.int32:
    """The nearest of 18 directions, by comparing slopes, so that no arctangent is needed."""
    x, y = abs(gx), abs(gy)
    quarter = np.int32(y > x * _EDGES[0]) + np.int32(y > x * _EDGES[1])
    quarter += np.int32(y > x * _EDGES[2]) + np.int32(y > x * _EDGES[3])
    left = (gx < 0) | ((gx == 0) & (gy > 0))
    upper = 9 + quarter if left else 18 - quarter if quarter else 0
    lower = 9 - quarter if left else quarter
    return np.int32(upper if gy < 0 else lower)


@kernel
def _gradients(patch: Floats, magnitude: Floats, direction: NDArray[np.int32]) -> None:
    """Fill the two flat arrays. The inner pixels are one long loop; the border's one-sided differences follow."""
    rows, cols = patch.shape
    flat, half = patch.ravel(), np.float32(0.5)
    above, below, left, right = flat, flat[2 * cols :], flat[cols - 1 :], flat[cols + 1 :]
    lengths, directions = magnitude[cols:], direction[cols:]
    for at in range((rows - 2) * cols):
        gx, gy = (right[at] - left[at]) * half, (below[at] - above[at]) * half
        lengths[at], directions[at] = np.sqrt(gx * gx + gy * gy), _orientation(gx, gy)
    for row in range(rows):
        up, down = max(row - 1, 0), min(row + 1, rows - 1)
        for col in range(0, cols, cols - 1 if down - up == 2 else 1):
            before, after = max(col - 1, 0), min(col + 1, cols - 1)
            gx = (patch[row, after] - patch[row, before]) * (half if after - before == 2 else np.float32(1))
            gy = (patch[down, col] - patch[up, col]) * (half if down - up == 2 else np.float32(1))
            magnitude[row * cols + col], direction[row * cols + col] = np.sqrt(gx * gx + gy * gy), _orientation(gx, gy)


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
def _vote(magnitude: Floats, direction: NDArray[np.int32], width: int, cell: int, votes: Floats, cells: Floats) -> None:
    """Share each pixel bilinearly among four cells. `cells` has a ring of spare cells for what falls outside."""
    rows, cols = cells.shape[0] - 2, cells.shape[1] - 2
    cells.ravel()[:] = 0
    lead, pitch = cell // 2, (cols + 2) * _WIDTH
    start, step = np.float32((lead + 0.5) / cell - 0.5), np.float32(1 / cell)
    for row in range(rows * cell):
        place = (row + 0.5) / cell + 0.5
        lower = np.float32((place - int(place)) / cell**2)
        upper = np.float32(1 / cell**2) - lower
        carry_low = carry_high = splat(0)
        for col in range(cols + 1):
            # The pixels between the centres of two cells.
            low, high, next_low, next_high = carry_low, carry_high, splat(0), splat(0)
            first = (col - 1) * cell + lead
            for pixel in range(max(first, 0), min(first + cell, cols * cell)):
                at = np.uintp(row * width + pixel)
                right = magnitude[at] * (start + step * np.float32(pixel - first))
                left = magnitude[at] - right
                vote_low, vote_high = load(votes, direction[at] * _WIDTH), load(votes, direction[at] * _WIDTH + LANES)
                low, high = low + vote_low * left, high + vote_high * left
                next_low, next_high = next_low + vote_low * right, next_high + vote_high * right
            carry_low, carry_high = next_low, next_high
            to = int(place) * pitch + col * _WIDTH
            store(cells, to, load(cells, to) + low * upper)
            store(cells, to + LANES, load(cells, to + LANES) + high * upper)
            store(cells, to + pitch, load(cells, to + pitch) + low * lower)
            store(cells, to + pitch + LANES, load(cells, to + pitch + LANES) + high * lower)


@kernel
def _hog(patches: Floats, cell: int, votes: Floats) -> Floats:
    count, height, width = patches.shape
    rows, cols = height // cell, width // cell
    result = allocate(count * rows * cols * _WIDTH)
    magnitude, direction = np.empty(height * width, np.float32), np.empty(height * width, np.int32)
    cells = allocate((rows + 2) * (cols + 2) * _WIDTH).reshape(rows + 2, cols + 2, _WIDTH)
    energy, factors = np.empty((rows, cols), np.float32), np.empty((rows + 1, cols + 1), np.float32)
    signed, unsigned, clip = load(votes, _SIGNED), load(votes, _UNSIGNED), splat(_CLIP)
    for n in range(count):
        _gradients(patches[n], magnitude, direction)
        _vote(magnitude, direction, width, cell, votes, cells)
        for row in range(rows):
            for col in range(cols):
                high = load(cells, ((row + 1) * (cols + 2) + col + 1) * _WIDTH + LANES) * unsigned
                energy[row, col] = total(high * high) * (_border_gain(row, rows) * _border_gain(col, cols)) ** 2
        _block_factors(energy, 1e-4 / (4 * cell**4), factors)
        for row in range(rows):
            for col in range(cols):
                at, to = ((row + 1) * (cols + 2) + col + 1) * _WIDTH, ((n * rows + row) * cols + col) * _WIDTH
                gain = _border_gain(row, rows) * _border_gain(col, cols)
                low, high = load(cells, at) * gain, load(cells, at + LANES) * gain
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
def _pixel_hog(patches: Floats, votes: Floats) -> Floats:
    """A cell of one pixel holds one vote, so it is normalised as a number and spread over the channels last."""
    count, rows, cols = patches.shape
    result = allocate(count * rows * cols * _WIDTH)
    magnitude, direction = np.empty((rows, cols), np.float32), np.empty(rows * cols, np.int32)
    energy, factors = np.empty((rows, cols), np.float32), np.empty((rows + 1, cols + 1), np.float32)
    clip = np.float32(_CLIP)
    for n in range(count):
        _gradients(patches[n], magnitude.ravel(), direction)
        for row in range(rows):
            for col in range(cols):
                magnitude[row, col] *= _border_gain(row, rows) * _border_gain(col, cols)
                energy[row, col] = magnitude[row, col] * magnitude[row, col]
        _block_factors(energy, 1e-4 / 4, factors)
        for row in range(rows):
            for col in range(cols):
                m = magnitude[row, col]
                above = min(m * factors[row, col], clip) + min(m * factors[row, col + 1], clip)
                below = min(m * factors[row + 1, col], clip) + min(m * factors[row + 1, col + 1], clip)
                energy[row, col] = (above + below) * np.float32(0.5)
            for col in range(cols):
                at, to = direction[row * cols + col] * _WIDTH, ((n * rows + row) * cols + col) * _WIDTH
                store(result, to, load(votes, at) * energy[row, col])
                store(result, to + LANES, load(votes, at + LANES) * energy[row, col])
                result[np.uintp(to + 27)] = patches[n, row, col] * np.float32(1 / 255) - np.float32(0.5)
    return result
