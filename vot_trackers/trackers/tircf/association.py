"""Association: which candidate is the target, given its course and the other targets'."""

import math
from collections.abc import Iterable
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
    far: bool  # whether it comes from another crop than the prediction's


def associate(candidates: Iterable[Candidate], prior: Motion, reach: float, parameters: Parameters) -> Choice:
    def weigh(candidate: Candidate) -> Choice:
        squared = abs((candidate.place - prior.place) / prior.box.side) ** 2
        own = squared / (prior.place_variance + parameters.gate**2)
        # The target has either kept its course or jumped, which it does further the longer it has been unseen.
        jump = parameters.jump + parameters.jump_slope * math.sqrt(squared) / (reach + prior.unseen)
        cost = min(parameters.distance * math.log1p(own / 4), jump)
        return Choice(
            candidate,
            candidate.odds - cost,
            prior,
            abs(complex(*candidate.answer.query.aim.centre) - prior.place) > 1e-6,
        )

    choices = (choice for choice in map(weigh, candidates) if not choice.far or choice.odds >= parameters.sure)
    return max(choices, key=lambda choice: choice.odds)


def is_taken(box: Box, own: Box | None, others: Iterable[Box]) -> bool:
    """Whether another target's prediction fits the box better than the own one. An unseen target has none."""
    least = max(SAME_OBJECT, own.overlap(box) if own else 0)
    return any(other.overlap(box) > least for other in others)
