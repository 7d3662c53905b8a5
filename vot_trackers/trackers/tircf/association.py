"""Association: which candidate is the target, given its course and the other targets'."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Reading
from vot_trackers.trackers.tircf.parameters import Parameters

SAME_OBJECT = 0.5  # the overlap from which two boxes are on one object


class Candidate(NamedTuple):
    prior: Motion  # that its crop was cut around
    reading: Reading
    doubt: float = 0.0  # the odds that it loses for reasons that the network cannot see
    far: bool = False  # whether the search proposed it

    @property
    def odds(self) -> float:
        return self.reading.odds - self.doubt

    @property
    def on_target(self) -> float:
        """The odds that the target is there, be it hidden or not."""
        return self.reading.on_target - self.doubt

    @property
    def box(self) -> Box:
        (x, y, across, down), aim = self.reading.measured, self.prior.box
        return aim.moved(x * aim.w, y * aim.h).scaled(math.exp(across), math.exp(down))


def associate(
    near: Candidate, finds: Sequence[Candidate], course: Motion, recent: float, reach: float, parameters: Parameters
) -> Candidate:
    """The target has either kept its course, in view or hidden, or jumped. `recent` are its odds in the last frames."""
    # Occlusions come gradually. A target that is gone from its course all at once is more likely somewhere else.
    drop = max(recent - max(near.odds, parameters.accept), 0)
    best, least = near, max(near.odds, max(near.on_target, parameters.found) - parameters.abrupt * drop)
    for find in finds:
        distance = math.dist(find.box.centre, course.box.centre) / course.box.side
        cost = parameters.jump + parameters.jump_slope * distance / (reach + course.unseen)
        if find.odds - cost > least:
            best, least = find._replace(doubt=find.doubt + cost), find.odds - cost
    return best


def is_taken(box: Box, own: Box | None, others: Iterable[Box]) -> bool:
    """Whether another target's prediction fits the box better than the own one. An unseen target has none."""
    least = max(SAME_OBJECT, own.overlap(box) if own else 0)
    return any(other.overlap(box) > least for other in others)
