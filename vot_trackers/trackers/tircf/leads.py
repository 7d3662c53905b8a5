"""A place that may hold a lost target, kept under watch until the judge takes it or it disappoints.

One look at a find proves little, least of all at the wrong size. A lead is looked at again in each frame, while the
refiner brings its box to the object's own size.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.search import Find

_RATE = 0.3  # per look, of the means
_QUALITY, _STALE = 4.0, 0.15  # the promise of a unit of quality, and what each look takes from it
_PROMISING = 1.0  # the least for which a lead is kept
_STALEST = 20  # looks after which none takes any more
_SIZES = 3.0  # factor by which a lead's size may differ from the target's last one


class Lead(NamedTuple):
    box: Box
    find: Find  # that it began as
    looks: int = 0
    logit: float = 0.0  # the mean of the refiner's
    quality: float = 0.0  # and of the filter's
    velocity: complex = 0j  # over the ground

    @classmethod
    def at(cls, box: Box) -> "Lead":
        return cls(box, Find(box, 0.0, 0.0))

    @property
    def promise(self) -> float:
        return self.logit + _QUALITY * self.quality - _STALE * min(self.looks, _STALEST)

    def expected(self, camera: Warp) -> Box:
        return camera.box(self.box).moved(self.velocity.real, self.velocity.imag)

    def seen(self, expected: Box, box: Box, logit: float, quality: float) -> "Lead":
        """The lead after one more look."""
        rate, miss = max(1 / (self.looks + 1), _RATE), complex(*box.centre) - complex(*expected.centre)
        logit, quality = self.logit + rate * (logit - self.logit), self.quality + rate * (quality - self.quality)
        return Lead(box, self.find, self.looks + 1, logit, quality, self.velocity + _RATE * miss * (self.looks > 0))


def likeliest(leads: Iterable[Lead], side: float) -> Lead | None:
    sound = (lead for lead in leads if lead.promise > _PROMISING and abs(math.log(lead.box.side / side, _SIZES)) < 1)
    return max(sound, key=lambda lead: lead.promise, default=None)
