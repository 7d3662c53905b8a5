"""Small grey copies of the frames, and the jumps of tone between two of them."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera.jumps import blurred
from vot_trackers.core.camera.warp import Warp
from vot_trackers.core.grey import to_grey
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Floats, Pixels

GAIN_JUMP = 0.07  # the least, as a share
_LONGEST = 176  # pixels; a frame is halved until its longer side is no more than this
_INVERTED, _ALIKE = -0.4, 0.9  # correlations

Tone = tuple[float, float]  # The camera gives gain * value + offset where it gave value.


class Thumbnail(NamedTuple):
    grey: Floats
    contrast: float
    small: Pixels  # in the camera's units
    levels: Levels
    scale: int  # the frame's pixels along one of its own

    @classmethod
    def of(cls, pixels: Pixels, levels: Levels | None = None) -> "Thumbnail":
        """`levels` are the last thumbnail's."""
        small, scale = _shrink(pixels)
        whole = Box(0, 0, small.shape[1], small.shape[0])
        if levels is None:
            levels = Levels(small, whole)
        elif small.dtype != np.uint8:  # Only deeper pixels can jump out of the range.
            levels = levels.snapshot()
            levels.follow(small, whole)
        return cls._levelled(small, levels, scale)

    @property
    def middle(self) -> complex:
        return complex(*self.grey.shape[::-1]) / 2

    def resembles(self, other: "Thumbnail") -> bool:
        """Whether the two are plainly correlated. This is a quick way to rule out a swap of polarity."""
        apart = cv2.norm(self.grey, other.grey, cv2.NORM_L2SQR) / self.grey.size
        return apart < 0.9 * (self.contrast**2 + other.contrast**2)

    def retoned(self, before: "Thumbnail", tone: Tone) -> "Thumbnail":
        """This thumbnail, with the jump since the one before undone."""
        levels = before.levels.snapshot()
        levels.remap(*tone)
        return self._levelled(self.small, levels, self.scale)

    @classmethod
    def _levelled(cls, small: Pixels, levels: Levels, scale: int) -> "Thumbnail":
        grey = levels.grey(small)
        return cls(grey, cv2.meanStdDev(grey[::2])[1].item(), small, levels, scale)


def tone_jump(before: Thumbnail, after: Thumbnail, warp: Warp) -> Tone | None:
    """A swap of polarity or a jump of gain: the same picture, with another slope."""
    rows, cols = before.grey.shape
    shift = warp.shift(before.middle)
    dx, dy = round(shift.real), round(shift.imag)
    if abs(dx) >= cols or abs(dy) >= rows:
        return None
    view = Box(0, 0, cols, rows)
    # Noise has no part in a correlation.
    first, second = (blurred(t.grey[view.moved(n * dx, n * dy).slices()], 1.5) for t, n in ((before, -1), (after, 1)))
    (old_mean, old), (new_mean, new) = ([v.item() for v in cv2.meanStdDev(image)] for image in (first, second))
    if not min(old, new) > 0:
        return None
    apart = cv2.norm(first, second, cv2.NORM_L2SQR) / first.size - (new_mean - old_mean) ** 2
    correlation = (old**2 + new**2 - apart) / (2 * old * new)
    if not (correlation < _INVERTED or (correlation > _ALIKE and abs(new / old - 1) > GAIN_JUMP)):
        return None
    gain = math.copysign(new / old, correlation)
    return gain, after.levels.value(new_mean) - gain * before.levels.value(old_mean)


def _shrink(pixels: Pixels) -> tuple[Pixels, int]:
    scale = 1
    while max(pixels.shape[:2]) > 4 * _LONGEST * scale:
        scale *= 2
    small = to_grey(pixels[::scale, ::scale])
    small = np.asarray(small, small.dtype if small.dtype in (np.uint8, np.uint16, np.float32) else np.float64)
    while max(small.shape) > _LONGEST and min(small.shape) > 1:
        rows, cols = small.shape[0] // 2, small.shape[1] // 2
        small, scale = cv2.resize(small[: 2 * rows, : 2 * cols], (cols, rows), interpolation=cv2.INTER_AREA), 2 * scale
    return small[:, :, None], scale
