"""Where TIRCF expects the target, and how firmly."""

import math

import numpy as np

from vot_trackers.core.response import offsets
from vot_trackers.core.types import Floats
from vot_trackers.core.window import Window

_SURPRISE_RATE = 0.1  # per frame
_GROWTH_SHARE, _GROWTH_FADE = 0.3, 0.98  # growth is learned at this share of the velocity's rate, and fades
_FLOOR = 0.1  # The prior never falls below this.
_SPREAD, _PER_SURPRISE, _PER_LOST_FRAME = 0.45, 2.5, 0.02  # the prior's width, in target sizes


class Motion:
    """Steady velocity and growth, with a heavy-tailed prior that widens when predictions miss or the target is lost."""

    def __init__(self, window: Window, rate: float) -> None:
        rows, cols = window.shape
        self._squares = ((offsets(rows)[:, None] ** 2 + offsets(cols) ** 2) / window.target_side**2).astype(np.float32)
        self._rate, self._surprise, self._growth = rate, 0.0, 0.0
        self.velocity = 0.0, 0.0  # pixels per frame
        self.lost = 0  # frames since the last good one

    def prior(self) -> Floats:
        """A weight for each displacement from the predicted place."""
        spread = _SPREAD + _PER_SURPRISE * self._surprise + _PER_LOST_FRAME * self.lost
        return _FLOOR + (1 - _FLOOR) / (1 + self._squares / spread**2)

    @property
    def growth(self) -> float:
        """The factor by which the size is expected to have changed."""
        return math.exp(self._growth)

    def fade(self) -> None:
        self._growth *= _GROWTH_FADE

    def resized(self, factor: float) -> None:
        """The target was this many times as large as predicted."""
        self._growth += _GROWTH_SHARE * self._rate * math.log(factor)

    def correct(self, dx: float, dy: float, side: float, trust: float) -> None:
        """The target, `side` pixels across, was found this many pixels from the prediction."""
        self.velocity = self.velocity[0] + self._rate * trust * dx, self.velocity[1] + self._rate * trust * dy
        self._surprise += _SURPRISE_RATE * (math.hypot(dx, dy) / side - self._surprise)
        self.lost = 0 if trust > 0.5 else self.lost + 1
