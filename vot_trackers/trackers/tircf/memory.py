"""When TIRCF's filter learns, and when it is solved."""

from vot_trackers.core.regularised import RegularisedFilter
from vot_trackers.core.simd import LANES
from vot_trackers.core.types import Complexes, Floats

_FIRST_STEPS, _STEPS = 30, 3  # of conjugate gradients; more steps fit the samples closer, and track worse
_YOUNG, _PERIOD = 8, 4  # The filter is solved after each of its first samples, and then after every so many.


class Memory:
    """All samples weigh alike until there are 1 / rate of them; then the older ones fade."""

    def __init__(self, label: Floats, penalty: Floats, sample: Floats, rate: float) -> None:
        self._filter, self._rate = RegularisedFilter(label, penalty, LANES, sample), rate
        self._filter.solve(_FIRST_STEPS)
        self._mass, self._count = 1.0, 0

    def learn(self, sample: Floats, trust: float) -> None:
        self._filter.learn(sample, trust * max(self._rate, 1 / (self._mass + 1)))
        self._mass, self._count = self._mass + trust, self._count + 1
        if self._count <= _YOUNG or self._count % _PERIOD == 0:
            self._filter.solve(_STEPS)

    def respond(self, sample: Floats) -> Complexes:
        return self._filter.respond(sample)
