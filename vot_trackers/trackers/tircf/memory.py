"""TIRCF's filters: a short memory that follows the target's look, and a long one that outlasts an occlusion."""

import numpy as np

from vot_trackers.core.regularised import RegularisedFilter
from vot_trackers.core.response import Complexes
from vot_trackers.core.simd import LANES, Floats

_FIRST_STEPS, _STEPS = 30, 4  # of conjugate gradients
_YOUNG = 8  # A filter is solved after each of its first samples.
_PERIOD = 4  # After those it is solved once in this many; the long memory also takes one frame in this many.


class _Filter:
    """All samples weigh alike until there are 1 / rate of them; then the older ones fade."""

    def __init__(self, label: Floats, penalty: Floats, sample: Floats, rate: float) -> None:
        self._filter, self._rate = RegularisedFilter(label, penalty, LANES, sample), rate
        self._filter.solve(_FIRST_STEPS)
        self._mass, self.count = 1.0, 0

    def learn(self, sample: Floats, trust: float) -> None:
        self._filter.learn(sample, trust * max(self._rate, 1 / (self._mass + 1)))
        self._mass, self.count = self._mass + trust, self.count + 1
        if self.count <= _YOUNG or self.count % _PERIOD == 0:
            self._filter.solve(_STEPS)

    def respond(self, sample: Floats) -> Complexes:
        return self._filter.respond(sample)


class Memory:
    def __init__(
        self, label: Floats, penalty: Floats, sample: Floats, rates: tuple[float, float], share: float
    ) -> None:
        """`rates` are the short and the long memory's, per frame. `share` is the long one's part of the response."""
        self._short = _Filter(label, penalty, sample, rates[0])
        self._long = _Filter(label, penalty, sample, min(_PERIOD * rates[1], 1.0))
        self._share = np.float32(share)

    def learn(self, sample: Floats, trust: float) -> None:
        self._short.learn(sample, trust)
        # Never on a frame in which the short memory is solved, which keeps the slowest frames short.
        if self._short.count % _PERIOD == _PERIOD // 2:
            self._long.learn(sample, trust)

    def respond(self, sample: Floats) -> Complexes:
        short = self._short.respond(sample)
        return short + self._share * (self._long.respond(sample) - short)
