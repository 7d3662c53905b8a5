"""Checking a frame, and cutting resampled grey patches out of it."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Floats, Pixels, Shape
from vot_trackers.errors import InputError
from vot_trackers.numerics.simd import kernel

MAX_PIXELS = 8192 * 8192
_SAMPLES = 4  # Source pixels read along each axis of a patch pixel; past twice this, some are skipped.
Factors = NDArray[np.float64]  # rows of (across, down)
_UNSCALED = np.ones((1, 2))


def checked_pixels(frame: Any) -> Pixels:
    """The frame as (rows, cols, channels), without a copy."""
    if not isinstance(frame, np.ndarray):
        hint = " (was the file readable?)" if frame is None else ""
        raise InputError(f"a frame must be a NumPy array, not {type(frame).__name__}{hint}")
    if frame.dtype.kind not in "uif":
        raise InputError(f"a frame must hold integers or floats, not {frame.dtype}")
    if frame.size == 0 or not (frame.ndim == 2 or (frame.ndim == 3 and frame.shape[2] in (1, 3, 4))):
        raise InputError(f"a frame must be rows x columns with 1, 3 or 4 channels last, but its shape is {frame.shape}")
    rows, cols = frame.shape[:2]
    if rows * cols > MAX_PIXELS:
        raise InputError(f"the frame is {cols}x{rows}, and the limit is {MAX_PIXELS:,} pixels")
    pixels = np.asarray(frame)
    return pixels if pixels.ndim == 3 else pixels[:, :, None]


def checked_mask(mask: Any, pixels: Pixels) -> NDArray[np.bool_]:
    """Where the mask is non-zero."""
    values, (rows, cols) = np.asarray(mask), pixels.shape[:2]
    if values.dtype.kind not in "buif" or values.shape != (rows, cols):
        raise InputError(
            f"a mask must be {rows} rows of {cols} numbers, like the frame, but its shape is {values.shape}"
        )
    if (share := np.count_nonzero(values) / values.size) > 0.5:
        raise InputError(f"the mask hides {share:.0%} of the frame; it must be 0 except on graphics: is it inverted?")
    return values != 0


def is_blank(pixels: Pixels) -> bool:
    """Whether the frame shows nothing: its pixels are all equal or NaN, as behind a closed shutter."""
    rows, cols = pixels.shape[:2]
    first, middle, last = pixels.item(0, 0, 0), pixels.item(rows // 2, cols // 2, 0), pixels.item(-1, -1, 0)
    if abs(first - middle) > 0 or abs(middle - last) > 0:
        return False
    parts = (pixels[:: 1 + rows // 16, :, :3], pixels[:, :, :3])
    return not any((np.fmax.reduce(part, (0, 1)) > np.fmin.reduce(part, (0, 1))).any() for part in parts)


class Excerpt(NamedTuple):
    """A copy of the grey levels in one part of a frame. Beyond that part, its border repeats."""

    grey: Floats
    cols: slice = slice(0, None, 1)  # the frame's pixels that `grey` holds
    rows: slice = slice(0, None, 1)

    def patches(self, region: Box, shape: Shape, factors: Factors = _UNSCALED) -> Floats:
        """As `Frame.patches`."""
        (x, y), cols, rows = region.centre, self.cols, self.rows
        x, y = (x - cols.start - 0.5) / cols.step + 0.5, (y - rows.start - 0.5) / rows.step + 0.5
        return _resample(self.grey, x, y, region.w / cols.step, region.h / rows.step, factors, *shape)


class Frame:
    """One frame, seen through the sequence's grey levels. Only the pixels under a patch are ever converted."""

    def __init__(self, pixels: Pixels, levels: Levels) -> None:
        self.pixels, self.levels = pixels, levels
        self.height, self.width = pixels.shape[:2]

    def patch(self, region: Box, shape: Shape) -> Floats:
        """The region, resampled to `shape`: by area when shrinking, bilinearly when enlarging, the border repeated."""
        return self.excerpt(region, shape).patches(region, shape)[0]

    def patches(self, region: Box, shape: Shape, factors: Factors) -> Floats:
        """One `patch` for each row (across, down) of factors by which the region is scaled about its centre."""
        return self.excerpt(region, shape, *factors.max(axis=0).tolist()).patches(region, shape, factors)

    def excerpt(self, region: Box, shape: Shape, across: float = 1.0, down: float = 1.0) -> Excerpt:
        """The region, widened by two factors, with as much detail as a patch of `shape` over the region needs."""
        x, y = region.centre
        cols, rows = _span(x, region.w, across, shape[1], self.width), _span(y, region.h, down, shape[0], self.height)
        return Excerpt(self.levels.grey(self.pixels[rows, cols]), cols, rows)


def _span(centre: float, length: float, factor: float, count: int, limit: int) -> slice:
    """The source pixels to read along one axis."""
    reach = length * factor / 2 + 2
    start = min(max(math.floor(centre - reach), 0), limit - 1)
    return slice(start, max(math.ceil(centre + reach), start + 1), max(1, int(length / count / _SAMPLES)))


@kernel
def _taps(centre: float, length: float, count: int, limit: int) -> tuple[NDArray[np.uint32], Floats]:
    """For each output pixel, the source pixels under a box at least one pixel wide, and their shares."""
    step = length / count
    width = max(step, 1.0)
    taps = math.ceil(width) + 1
    index, weight = np.empty((taps, count), np.uint32), np.empty((taps, count), np.float32)
    for tap in range(taps):
        for out in range(count):
            start = centre - length / 2 + (out + 0.5) * step - width / 2
            source = np.floor(start) + tap
            index[tap, out] = min(max(source, 0.0), limit - 1.0)
            weight[tap, out] = max(min(source + 1, start + width) - max(source, start), 0.0) / width
    return index, weight


@kernel
def _resample(grey: Floats, x: float, y: float, w: float, h: float, factors: Factors, rows: int, cols: int) -> Floats:
    height, width = grey.shape
    patches, line = np.empty((len(factors), rows, cols), np.float32), np.empty(width, np.float32)
    for n in range(len(factors)):
        lefts, across = _taps(x, w * factors[n, 0], cols, width)
        tops, down = _taps(y, h * factors[n, 1], rows, height)
        needed = range(lefts[0, 0], lefts[-1, -1] + np.uint32(1))
        for row in range(rows):
            # Differences from the first tap are blended, so that a flat area stays exactly flat.
            base, other, share = tops[0, row], tops[1, row], down[1, row]
            for col in needed:
                line[col] = grey[base, col] + share * (grey[other, col] - grey[base, col])
            for tap in range(2, len(tops)):
                other, share = tops[tap, row], down[tap, row]
                for col in needed:
                    line[col] += share * (grey[other, col] - grey[base, col])
            for col in range(cols):
                first = line[lefts[0, col]]
                patches[n, row, col] = first + across[1, col] * (line[lefts[1, col]] - first)
            for tap in range(2, len(lefts)):
                for col in range(cols):
                    patches[n, row, col] += across[tap, col] * (line[lefts[tap, col]] - line[lefts[0, col]])
    return patches
