"""TIRCF's 16 channels: edges, the edges that move, change, and how close each grey level is to the target's."""

from typing import Any

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import (
    LANES,
    NATIVE,
    allocate,
    inline,
    kernel,
    load,
    load_native,
    maximum,
    minimum,
    root,
    splat,
    splat_native,
    store,
)

EDGES, MOVING, CHANGE, TONE = slice(0, 7), slice(7, 12), slice(12, 13), slice(13, 16)

# An edge of direction a gives its strength times 1, cos a, sin a, cos 2a, sin 2a, cos 4a and sin 4a.
_GAINS = np.array([0.3, 0.4, 0.4, 0.4, 0.4, 0.2, 0.2, 0.3, 0.4, 0.4, 0.4, 0.4, 0.25, 0.2, 0.3, 0.1], np.float32)
_NORMALISED = (np.arange(LANES) < MOVING.stop).astype(np.float32)
_NOISE = 1.0  # grey levels per pixel; weaker edges fade, where normalising would amplify them
_FARTHEST = 2.0  # contrasts; a grey level counts as no further than this from the target's


class ThermalCues:
    def __init__(self, motion: float, tone: float) -> None:
        """The two numbers weight the channels of motion and of grey level against the edges."""
        self._motion, self._gains = np.float32(motion), _GAINS.copy()
        self._gains[MOVING] *= motion
        self._gains[CHANGE] *= motion
        self._gains[TONE] *= tone

    def __call__(self, patch: Floats, earlier: Floats, cell: int, level: float, contrast: float) -> Floats:
        """(rows // cell, cols // cell, 16) channels of a patch. `earlier` is the same region some frames ago."""
        rows, cols = patch.shape
        assert earlier.shape == (rows, cols)
        cells = _pool(_bordered(patch), _bordered(earlier), rows, cols, cell, level, contrast)
        _normalise(cells, self._gains, _NORMALISED)
        return cells

    def assume_moving(self, cells: Floats, share: Floats | float) -> None:
        """Mark this share of each cell's edges as moving."""
        cells[..., MOVING] = cells[..., : MOVING.stop - MOVING.start] * (np.atleast_3d(share) * self._motion)

    def moving_shares(self, cells: Floats) -> Floats:
        """For each cell, about the share of its edges that move."""
        return _moving_shares(cells, self._gains[EDGES.start], max(self._gains[MOVING.start], np.float32(1e-6)))


@kernel
def _moving_shares(cells: Floats, edge_gain: np.float32, moving_gain: np.float32) -> Floats:
    rows, cols, _ = cells.shape
    shares = np.empty((rows, cols), np.float32)
    for row in range(rows):
        for col in range(cols):
            shares[row, col] = cells[row, col, 7] / moving_gain / (cells[row, col, 0] / edge_gain + np.float32(0.2))
    return shares


@kernel
def _bordered(patch: Floats) -> Floats:
    """The patch with its border repeated once, and to the right up to a whole number of vectors."""
    rows, cols = patch.shape
    framed = np.empty((rows + 2, -(-cols // LANES) * LANES + 2), np.float32)
    for row in range(rows + 2):
        source, line = patch[min(max(row - 1, 0), rows - 1)], framed[row]
        line[0] = source[0]
        for col in range(cols):
            line[col + 1] = source[col]
        for col in range(cols + 1, len(line)):
            line[col] = source[cols - 1]
    return framed


@inline
def _absolute(vector: Any) -> Any:
    return maximum(vector, 0 - vector)


@inline
def _pixels(now: Floats, before: Floats, at: int, level: float, contrast: float) -> Any:
    """All channels of a few neighbouring pixels, each channel as one vector."""
    pitch, grey = now.shape[1], load_native(now, at)
    gx, gy = (
        (load_native(now, at + 1) - load_native(now, at - 1)) * 0.5,
        (load_native(now, at + pitch) - load_native(now, at - pitch)) * 0.5,
    )
    dx = gx - (load_native(before, at + 1) - load_native(before, at - 1)) * 0.5
    dy = gy - (load_native(before, at + pitch) - load_native(before, at - pitch)) * 0.5
    edge = root(gx * gx + gy * gy + 1e-6)
    # An edge moves if it is in the frame and in the difference; the ghost that it leaves is only in the difference.
    moving = minimum(edge, root(dx * dx + dy * dy))
    inverse = 1 / edge
    cos, sin = gx * inverse, gy * inverse
    cos2, sin2 = cos * cos - sin * sin, 2 * cos * sin
    change = _absolute(grey - load_native(before, at))
    offset, farthest = (grey - level) * (1 / contrast), splat_native(_FARTHEST)
    clipped = maximum(minimum(offset, farthest), 0 - farthest)
    edges = edge, gx, gy, edge * cos2, edge * sin2, edge * (cos2 * cos2 - sin2 * sin2), 2 * edge * cos2 * sin2
    motion = moving, moving * cos, moving * sin, moving * cos2, moving * sin2, change / (change + (0.2 * contrast + 1))
    return edges + motion + (clipped, 1 / (1 + 3 * offset * offset), _absolute(clipped))


@kernel
def _pool(now: Floats, before: Floats, height: int, width: int, cell: int, level: float, contrast: float) -> Floats:
    """Share each pixel bilinearly among four cells: down the rows channel by channel, then across."""
    rows, cols, pitch = height // cell, width // cell, now.shape[1]
    wide = pitch - 2
    cells, sums, line = allocate(rows * cols * LANES), allocate(2 * LANES * wide), allocate(wide * LANES)
    sums[:] = 0
    for row in range(-1, rows):
        upper, lower = (row & 1) * LANES * wide, ((row + 1) & 1) * LANES * wide
        for y in range(row * cell + cell // 2, (row + 1) * cell + cell // 2):
            share = ((y + 0.5) / cell - 0.5 - row) / cell
            up, down = splat_native(1 / cell - share), splat_native(share)
            for x in range(0, wide, NATIVE):
                at = (min(max(y, 0), height - 1) + 1) * pitch + x + 1
                for channel, value in enumerate(_pixels(now, before, at, level, contrast)):
                    to = channel * wide + x
                    store(sums, upper + to, load_native(sums, upper + to) + value * up)
                    store(sums, lower + to, load_native(sums, lower + to) + value * down)
        if row >= 0:
            for x in range(width):
                for channel in range(LANES):
                    line[np.uintp(x * LANES + channel)] = sums[np.uintp(upper + channel * wide + x)]
            for col in range(cols):
                added = splat(0)
                for x in range((col - 1) * cell + cell // 2, (col + 1) * cell + cell // 2):
                    share = (1 - abs((x + 0.5) / cell - 0.5 - col)) / cell
                    added += load(line, min(max(x, 0), width - 1) * LANES) * share
                store(cells, (row * cols + col) * LANES, added)
        sums[upper : upper + LANES * wide] = 0
    return cells.reshape(rows, cols, LANES)


@kernel
def _normalise(cells: Floats, gains: Floats, normalised: Floats) -> None:
    """Divide the edge channels by the root of the edge energy in the 3x3 cells around, and apply the gains."""
    rows, cols, _ = cells.shape
    energy = np.empty((rows + 2, cols + 2), np.float32)
    for row in range(rows + 2):
        for col in range(cols + 2):
            energy[row, col] = cells[min(max(row - 1, 0), rows - 1), min(max(col - 1, 0), cols - 1), 0] ** 2
    gain, mask = load(gains, 0), load(normalised, 0)
    for row in range(rows):
        for col in range(cols):
            around = np.float32(16 * _NOISE**2)
            for down in range(3):
                line = (
                    energy[row + down, col] + np.float32(2) * energy[row + down, col + 1] + energy[row + down, col + 2]
                )
                around += line * np.float32(2 if down == 1 else 1)
            at = (row * cols + col) * LANES
            store(cells, at, load(cells, at) * gain * (mask * (np.float32(4) / np.sqrt(around)) + (1 - mask)))
