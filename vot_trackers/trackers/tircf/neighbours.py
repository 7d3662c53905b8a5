"""Keeping two targets that are tracked together off one object."""

from collections.abc import Sequence

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.candidates import Candidate, Kind, Verdict
from vot_trackers.trackers.tircf.motion import Prior
from vot_trackers.trackers.tircf.state import State

_SAME_OBJECT = 0.5  # overlap
_WEAK, _FRINGE = 0.4, 0.2  # A peak of less quality may be the fringe of an object that it overlaps this much.
_HIDDEN = 0.3  # the most confidence in a guess that lies on another target


def is_taken(candidate: Candidate, prior: Prior, usual: float, others: Sequence[State]) -> bool:
    """Whether another target's box is on this place, with as much quality for its distance. A find always yields."""
    if not others or candidate.kind == Kind.COAST:
        return False
    box, place, quality = candidate.box, candidate.place, candidate.reading.height / usual
    if candidate.kind == Kind.FAR:
        return any(other.box.overlap(box) > _FRINGE for other in others)
    ours = min(quality, 1.0) - abs(place - prior.place) / box.side
    near = (other for other in others if other.box.overlap(box) > (_FRINGE if quality < _WEAK else _SAME_OBJECT))
    return any(min(o.record.quality, 1.0) - abs(place - complex(*o.box.centre)) / box.side >= ours - 0.1 for o in near)


def doubted(verdict: Verdict, others: Sequence[State]) -> Verdict:
    """What shows in another target's box says nothing for this one."""
    hidden = verdict.candidate.kind == Kind.COAST and any(other.box.overlap(verdict.box) > _FRINGE for other in others)
    return verdict._replace(confidence=min(verdict.confidence, _HIDDEN)) if hidden else verdict


def on_one_object(first: Box, second: Box) -> bool:
    return first.overlap(second) > _SAME_OBJECT
