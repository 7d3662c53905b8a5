"""Association: which candidate is the target, given its course and the other targets'."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Candidate
from vot_trackers.trackers.tircf.parameters import Parameters

SAME_OBJECT = 0.5  # the overlap from which two boxes are on one object


class Choice(NamedTuple):
    candidate: Candidate
    odds: float  # by its looks and its place together
    prior: Motion
    far: bool  # whether the target has jumped off that course


def associate(
    candidates: Sequence[Candidate], prior: Motion, recent: float, reach: float, parameters: Parameters
) -> Choice:
    """The target has either kept its course or jumped. `recent` are its odds in the last frames."""
    on_course, beside, far = [], [], []
    for candidate in candidates:
        distance = abs(candidate.place - prior.place) / prior.box.side
        keeping = parameters.distance * math.log1p(distance**2 / (prior.place_variance + parameters.gate**2) / 4)
        jumping = parameters.jump + parameters.jump_slope * distance / (reach + prior.unseen)
        choice = Choice(candidate, candidate.odds - min(keeping, jumping), prior, False)
        if keeping <= jumping:
            on_course.append(choice)
            continue
        far.append(choice._replace(far=True))
        if math.dist(candidate.answer.query.aim.centre, prior.box.centre) < 1e-6:
            beside.append(choice)  # In the prediction's own crop, one too faint for a jump may still pull the box.
    # Occlusions come gradually. A target that is gone from its course all at once is more likely somewhere else.
    drop = recent - max((choice.odds for choice in on_course), default=parameters.accept)
    least = parameters.sure - parameters.abrupt * min(max(drop, 0), recent - parameters.accept)
    return max([choice for choice in far if choice.odds >= least] + on_course + beside, key=lambda choice: choice.odds)


def is_taken(box: Box, own: Box | None, others: Iterable[Box]) -> bool:
    """Whether another target's prediction fits the box better than the own one. An unseen target has none."""
    least = max(SAME_OBJECT, own.overlap(box) if own else 0)
    return any(other.overlap(box) > least for other in others)
