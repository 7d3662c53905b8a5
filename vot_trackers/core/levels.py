"""Grey levels: the one place where a camera's numbers become the 0..255 that features expect.

Every pixel type is treated alike, so the units, the offset and the width of the band do not matter. The gain is set
once, from the first frame, and so nothing that enters the view later changes how the target looks. Only the offset
moves: at once when the whole frame jumps, and slowly when the target's surroundings drift out of the range.
Rows of telemetry at the top or bottom count for none of this.
"""

import math

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.grey import luma
from vot_trackers.core.telemetry import picture_rows
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.numerics.simd import inline, kernel

_NATIVE = tuple(np.dtype(kind) for kind in (np.uint8, np.uint16, np.float32, np.float64))
_WIDEST = 8  # The range is at most this many times the target's neighbourhood's, however hot the rest of the frame.
_HEADROOM = 255.0  # Levels are clipped this far outside 0..255.
_SPIKE = 64.0  # A pixel outside 0..255 that stands this far off all its neighbours is stuck.
_DRIFT_RATE = 0.1


class Levels:
    def __init__(self, frame: Pixels, box: Box) -> None:
        pixels = np.atleast_3d(frame)
        self._rows = picture_rows(pixels, box)
        pixels = self.picture(pixels)
        self._low, self._gain = 0.0, 1.0
        self._calibrated = False
        self._grid = _sample(pixels, 16).ravel()
        self._calibrate(pixels, box)

    def picture(self, pixels: Pixels) -> Pixels:
        """A whole frame, with any rows of telemetry covered by the picture's nearest row."""
        if len(self._rows) == len(pixels):
            return pixels
        return pixels[np.arange(len(pixels)).clip(self._rows[0], self._rows[-1])]

    def follow(self, pixels: Pixels, box: Box) -> None:
        """Move the offset for the next frame of the sequence, in which the target is near `box`."""
        pixels = self.picture(pixels)
        grid = _sample(pixels, 16).ravel()
        if self._calibrated:
            near = _sample(_neighbourhood(pixels, box), 8).ravel()
            self._low = _follow(self._low, self._gain, self._grid, grid, near)
        else:
            self._calibrate(pixels, box)
        self._grid = grid

    def value(self, level: float) -> float:
        """The camera's number that gives this grey level."""
        return self._low + level / self._gain

    def snapshot(self) -> "Levels":
        """A copy that later frames do not change. This is several times as fast as `copy.copy`."""
        levels = object.__new__(Levels)
        levels.__dict__.update(self.__dict__)
        return levels

    def remap(self, gain: float, offset: float) -> None:
        """From now on, the camera gives `gain * value + offset` where it gave `value`."""
        self._low, self._gain, self._grid = gain * self._low + offset, self._gain / gain, gain * self._grid + offset

    def grey(self, pixels: Pixels) -> Floats:
        """Any part of a frame as grey levels, with stuck and non-finite pixels filled in from their neighbours."""
        return _mend(_convert(_contiguous(pixels), self._low, self._gain))

    def show(self, frame: Pixels) -> NDArray[np.uint8]:
        """A whole frame for display."""
        return np.clip(self.grey(self.picture(np.atleast_3d(frame))) + 0.5, 0, 255).astype(np.uint8)

    def _calibrate(self, pixels: Pixels, box: Box) -> None:
        """Map the frame's range onto 0..255. A flat frame has none, and leaves this to the next."""
        near, whole = _sample(_neighbourhood(pixels, box), 256), _sample(pixels, 128)
        # A box of a few pixels may hold a point target, which looks just like a stuck pixel.
        low, high = _range(near, 0.0) if box.w * box.h <= 16 else _range(_without_spikes(near), 0.25)
        if not high > low:
            low, high = _range(near, 0.0)
        far_low, far_high = _range(_without_spikes(whole), 0.25)
        reach = (high - low) * (_WIDEST - 1) / 2 if high > low else math.inf
        low = float(np.fmin(low, np.fmax(far_low, low - reach)))
        high = float(np.fmax(high, np.fmin(far_high, high + reach)))
        self._calibrated = high > low
        if math.isfinite(low):
            self._low, self._gain = low, 255 / (high - low) if self._calibrated else 1.0


def _neighbourhood(pixels: Pixels, box: Box) -> Pixels:
    """The part of the frame within one box size of the box."""
    rows, cols = pixels.shape[:2]
    top, left = min(max(int(box.y - box.h), 0), rows - 1), min(max(int(box.x - box.w), 0), cols - 1)
    return pixels[top : max(top, int(box.y + 2 * box.h)) + 1, left : max(left, int(box.x + 2 * box.w)) + 1]


def _contiguous(pixels: Pixels) -> Pixels:
    return np.array(pixels, pixels.dtype if pixels.dtype in _NATIVE else np.float64, order="C")


def _sample(pixels: Pixels, side: int) -> NDArray[np.float64]:
    """At most side x side evenly spread pixels, in the camera's units."""
    rows, cols = pixels.shape[:2]
    return _brightness(_contiguous(pixels[:: -(-rows // side), :: -(-cols // side)]))


def _range(values: NDArray[np.float64], percent: float) -> tuple[float, float]:
    finite = values[np.isfinite(values)]
    low, high = np.percentile(finite, [percent, 100 - percent]) if finite.size else (math.nan, math.nan)
    return float(low), float(high)


def _without_spikes(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Each pixel held within the range of its eight neighbours."""
    rows, cols = values.shape
    border = np.pad(values, 1, constant_values=np.nan)
    around = [border[r : r + rows, c : c + cols] for r in range(3) for c in range(3) if (r, c) != (1, 1)]
    return np.clip(values, np.fmin.reduce(around), np.fmax.reduce(around))


_weighted = inline(luma)


@inline
def _luma(pixels: Pixels, row: int, col: int) -> float:
    return _weighted(np.float64(pixels[row, col, 0]), np.float64(pixels[row, col, 1]), np.float64(pixels[row, col, 2]))


@kernel
def _brightness(pixels: Pixels) -> NDArray[np.float64]:
    rows, cols, depth = pixels.shape
    values = np.empty((rows, cols))
    for row in range(rows):
        for col in range(cols):
            values[row, col] = pixels[row, col, 0] if depth == 1 else _luma(pixels, row, col)
    return values


@kernel
def _convert(pixels: Pixels, low: float, gain: float) -> Floats:
    rows, cols, depth = pixels.shape
    grey = np.empty((rows, cols), np.float32)
    if depth == 1:
        source, target = pixels.ravel(), grey.ravel()
        for index in range(rows * cols):
            target[index] = (source[index] - low) * gain
    else:
        for row in range(rows):
            for col in range(cols):
                grey[row, col] = (_luma(pixels, row, col) - low) * gain
    return grey


@kernel
def _mend(grey: Floats) -> Floats:
    rows, cols = grey.shape
    for row in range(rows):
        line, suspects = grey[row], False
        for col in range(cols):
            suspects |= not abs(line[col] - np.float32(127.5)) <= np.float32(127.5 + _SPIKE / 4)
        for col in range(cols if suspects else 0):
            value = grey[row, col]
            if abs(value - 127.5) <= 127.5 + _SPIKE / 4:
                continue
            lowest, highest, added, count = np.inf, -np.inf, 0.0, 0
            for r in range(max(row - 1, 0), min(row + 2, rows)):
                for c in range(max(col - 1, 0), min(col + 2, cols)):
                    if (r != row or c != col) and np.isfinite(grey[r, c]):
                        other = min(max(grey[r, c], -_HEADROOM), 255 + _HEADROOM)
                        lowest, highest = min(lowest, other), max(highest, other)
                        added, count = added + other, count + 1
            level = min(max(value, -_HEADROOM), 255 + _HEADROOM)
            if not (np.isfinite(value) and lowest - _SPIKE <= level <= highest + _SPIKE):
                level = added / count if count else 127.5
            grey[row, col] = level
    return grey


@inline
def _median(values: NDArray[np.float64]) -> float:
    """The lower median of the finite values, by counting: quick to compile, and quick enough for so few."""
    finite = 0
    for value in values:
        finite += np.isfinite(value)
    best = np.inf
    for value in values:
        if -np.inf < value < best:
            below = 0
            for index in range(len(values)):
                below += (values[index] <= value) & (values[index] > -np.inf)
            if 2 * below >= finite:
                best = value
    return best


@kernel
def _follow(
    low: float, gain: float, before: NDArray[np.float64], after: NDArray[np.float64], near: NDArray[np.float64]
) -> float:
    """The new offset. A jump is a change with one sign at nine pixels in ten, which no moving object causes."""
    change = np.empty(len(after))
    risen = fallen = known = 0
    for index in range(len(after)):
        change[index] = after[index] - before[index]
        risen, fallen = risen + (change[index] > 0), fallen + (change[index] < 0)
        known += np.isfinite(change[index])
    if known and max(risen, fallen) >= 0.9 * known:
        low += _median(change)
    level = (_median(near) - low) * gain
    if np.isfinite(level):
        low += _DRIFT_RATE * (level - min(max(level, 0.0), 255.0)) / gain
    return low
