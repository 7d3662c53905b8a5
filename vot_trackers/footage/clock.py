"""From a source's timestamps to the seconds since its first frame."""

import logging
import math
from functools import lru_cache

UNEVEN = 1.6  # the factor by which a step may differ from the frames' period
_DISORDER = 4.5  # frame periods by which a timestamp may fall back without the clock having restarted
_USUAL_PERIOD = 0.04  # seconds
_log = logging.getLogger(__name__)


@lru_cache(256)
def warn_once(name: object, words: str) -> None:
    """A recording may be read many times over."""
    _log.warning("%s: %s", name, words)


class Clock:
    """Gives times that never run backwards: where the source's clock restarts, they go on by one frame's period.

    Parameters
    ----------
    name
        The source, for a warning of the first restart or uneven step. None gives no warning.
    rate, fps
        Ticks and frames to the second.
    modulus
        The count of ticks at which the source's clock wraps round.
    longest
        The seconds past which a step forwards is a restart too.
    """

    def __init__(
        self, name: object, rate: float, fps: float | None, modulus: int = 0, longest: float = math.inf
    ) -> None:
        self._name, self._rate, self._modulus, self._longest = name, rate, modulus, longest
        self._period, self._step = 1 / fps if fps else None, _USUAL_PERIOD
        self._stamp: int | None = None
        self._ticks, self._base, self._last = 0, 0.0, 0.0  # ticks since the clock's last start, and the time of that

    def time(self, stamp: int | None, number: int) -> float | None:
        if stamp is None:
            return None
        first = self._stamp is None
        ticks, self._stamp = 0 if self._stamp is None else stamp - self._stamp, stamp
        if self._modulus and ticks < 0 and ticks % self._modulus < 60 * self._rate:
            ticks %= self._modulus
        self._ticks += ticks
        period, time = self._period or self._step, self._base + self._ticks / self._rate
        step = time - self._last
        if self._ticks < 0 or (ticks < 0 and not self._ticks) or not -_DISORDER * period <= step <= self._longest:
            self._warn(f"its clock restarts at frame {number}; the times go on from the frame before")
            self._ticks, self._base = 0, self._last + period
            time = self._base
        elif self._period and not first and not 1 / UNEVEN <= step / self._period <= UNEVEN:
            self._warn(f"the rate varies, or frames were dropped, before frame {number}")
        self._step = time - self._last if time > self._last + 1e-6 else self._step
        self._last = max(self._last, round(time, 9))
        return self._last

    def _warn(self, words: str) -> None:
        if self._name is not None:
            warn_once(self._name, words)
        self._name = None
