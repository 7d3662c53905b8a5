"""Association: which candidate is the target, given its course, its distractors' and the other targets'."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Candidate
from vot_trackers.trackers.tircf.parameters import Parameters

SAME_OBJECT = 0.5  # the overlap from which two boxes are on one object
_VELOCITY_RATE = 0.3  # per frame, of a distractor's velocity


class Distractor(NamedTuple):
    place: complex
    velocity: complex = 0j
    unseen: float = 0.0  # frames

    def predict(self, camera: Warp, elapsed: float) -> "Distractor":
        return Distractor(camera.point(self.place) + elapsed * self.velocity, self.velocity, self.unseen + elapsed)


class Choice(NamedTuple):
    candidate: Candidate
    odds: float  # by its looks, its place and its distractors' claims together
    far: bool  # whether it is out of the motion model's reach


def associate(
    candidates: Iterable[Candidate], prior: Motion, distractors: Sequence[Distractor], parameters: Parameters
) -> Choice:
    def weigh(candidate: Candidate) -> Choice:
        own = _squared_distance(candidate.place, prior.place, prior.box) / (prior.place_variance + parameters.gate**2)
        cost = parameters.distance * math.log1p(own / 4)
        claim = 0.0
        for other in distractors:
            theirs = _squared_distance(candidate.place, other.place, prior.box) / parameters.gate**2
            claim = max(claim, math.exp(-theirs / 8) * own / (own + theirs + 1))
        odds = candidate.odds - min(cost, parameters.far) - parameters.claim * claim
        return Choice(candidate, odds, candidate.answer.query.aim.centre != prior.box.centre)

    choices = (choice for choice in map(weigh, candidates) if not choice.far or choice.odds >= parameters.sure)
    return max(choices, key=lambda choice: choice.odds)


def is_taken(box: Box, own: Box | None, others: Iterable[Box]) -> bool:
    """Whether another target's prediction fits the box better than the own one. An unseen target has none."""
    least = max(SAME_OBJECT, own.overlap(box) if own else 0)
    return any(other.overlap(box) > least for other in others)


def follow_distractors(
    distractors: Sequence[Distractor], candidates: Iterable[Candidate], target: Box, parameters: Parameters
) -> list[Distractor]:
    """The predicted distractors, corrected by the candidates that lie beside the target."""
    unmatched, followed = [other for other in distractors if other.unseen < parameters.memory], []
    for candidate in candidates:
        if candidate.odds > parameters.distractor and candidate.box.overlap(target) < SAME_OBJECT / 2:
            place, velocity = candidate.place, 0j
            nearest = min(unmatched, key=lambda other: abs(other.place - place), default=None)
            if nearest and abs(nearest.place - place) < target.side / 2:
                unmatched.remove(nearest)
                velocity = nearest.velocity + _VELOCITY_RATE * (place - nearest.place) / max(nearest.unseen, 1)
            followed.append(Distractor(place, velocity))
    return followed + unmatched


def _squared_distance(first: complex, second: complex, box: Box) -> float:
    return abs((first - second) / box.side) ** 2
