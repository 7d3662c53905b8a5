"""Turning the frames' times into steps, so that dropped frames count as time gone by."""

import math
import statistics
from collections import deque
from numbers import Real

from vot_trackers.errors import InputError

_GAPS = 15  # recent gaps between frames, whose median is the usual one
_JITTER = 1.25  # A gap up to this many times the usual one is one step.
_LONGEST = 300.0  # steps; nothing is predicted further


class Clock:
    def __init__(self) -> None:
        self._last: float | None = None
        self._gaps: deque[float] = deque(maxlen=_GAPS)

    def tick(self, time: float | None) -> float:
        """The steps since the last tick: 1, unless both have times that lie further apart than is usual."""
        if time is not None and not (isinstance(time, Real) and math.isfinite(time)):
            raise InputError(f"a frame's time must be a finite number of seconds, not {time!r}")
        last, self._last = self._last, None if time is None else float(time)
        if last is None or self._last is None or self._last <= last:
            return 1.0
        self._gaps.append(self._last - last)
        steps = self._gaps[-1] / statistics.median_low(self._gaps)
        return min(steps, _LONGEST) if steps > _JITTER else 1.0
