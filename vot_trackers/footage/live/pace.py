"""Telling a camera from a download, when a server states no length for either."""

import time
from typing import NamedTuple

from vot_trackers.footage.stream import Exposure

_SPAN, _SPANS = 1.0, 5  # seconds over which the pace is judged, and how often before it is taken for a download
_FEWEST = 4  # steps between frames that show a pace
_WAITING = 0.3  # the least share of its time that a camera's reader waits for data
_REAL_TIME = 0.75, 1.33  # seconds of film to the second
_FASTEST = 125  # frames a second, of a camera that gives no times


class _Moment(NamedTuple):
    clock: float
    waited: float
    number: int
    time: float | None


class Pace:
    """A camera keeps its reader waiting, and sends its frames in real time. In doubt, no frame may be lost."""

    def __init__(self) -> None:
        self.is_camera = False
        self.waited = 0.0  # seconds in all; the reader adds to it
        self._spans = 0
        self._first: _Moment | None = None
        self._last: _Moment | None = None

    def note(self, exposure: Exposure) -> None:
        """Call when a frame has arrived."""
        self._last = now = _Moment(time.monotonic(), self.waited, exposure.number, exposure.time)
        self._first = first = self._first or now
        if now.clock - first.clock >= _SPAN and now.number - first.number >= _FEWEST:
            self.judge()
            self._first, self._spans = now, self._spans + 1

    def judge(self) -> bool:
        """By the frames since the last judgement. Once a camera, always a camera."""
        first, last = self._first, self._last
        if first and last and last.number - first.number >= _FEWEST and self._spans < _SPANS:
            seconds = last.clock - first.clock
            if first.time is None or last.time is None:
                steady = last.number - first.number <= _FASTEST * seconds
            else:
                steady = _REAL_TIME[0] * seconds <= last.time - first.time <= _REAL_TIME[1] * seconds
            self.is_camera |= steady and last.waited - first.waited >= _WAITING * seconds
        return self.is_camera
