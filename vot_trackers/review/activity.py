"""How much moves in each frame, for the timeline: the share of the picture that has just changed."""

import math
from collections import deque

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Floats, Pixels

_WIDTH = 160  # pixels of the thumbnail that is compared, at least
_EDGE = 4  # rows at the top and the bottom that may be telemetry
_LAGS = 4, 10  # frames. A pixel must differ from both, or the place that an object has left would count too.
_NOISES = 9  # A pixel has changed if it is this many median deviations off,
_LEAST_CHANGE = 0.2  # and also this share of the picture's deviation, since a codec leaves most pixels without noise.


class Activity:
    """Give it a recording's frames in order."""

    def __init__(self) -> None:
        self._past = deque[Floats](maxlen=max(_LAGS))  # the newest first

    def measure(self, frame: Pixels) -> float:
        """From 0 if nothing moves to 1 if everything does. It is logarithmic, so that a speck shows."""
        small = _thumbnail(frame)
        earlier = [self._past[min(lag, len(self._past)) - 1] if self._past else small for lag in _LAGS]
        self._past.appendleft(small)
        least = _LEAST_CHANGE * float(_sample(small).std())
        moved = np.count_nonzero(np.logical_and(*(_changed(small, other, least) for other in earlier)))
        return math.log1p(moved) / math.log1p(small.size)


def _changed(now: Floats, then: Floats, least: float) -> NDArray[np.bool_]:
    change = now - then
    # A jump of the whole picture, as when the shutter closes, is no movement.
    change = np.abs(cv2.blur(np.nan_to_num(change - np.median(_sample(change))), (2, 2)))
    return change > max(_NOISES * float(np.median(_sample(change))), least)


def _sample(picture: Pixels) -> Pixels:
    """Some of its pixels that have a value, or else one zero."""
    some = picture[::3, ::3]
    return known if (known := some[~np.isnan(some)]).size else np.zeros(1, np.float32)


def _thumbnail(frame: Pixels) -> Floats:
    grey = to_grey(frame[_EDGE:-_EDGE] if len(frame) > 6 * _EDGE else frame).astype(np.float32)
    step = max(min(grey.shape[1] // _WIDTH, len(grey)), 1)
    rows, cols = len(grey) // step, grey.shape[1] // step
    small = cv2.resize(grey[: rows * step, : cols * step], (cols, rows), interpolation=cv2.INTER_AREA)
    return np.where(np.isfinite(small), small, np.float32("nan"))
