"""What must hold whatever the judge's network says, which can be wrong on footage unlike its training."""

from collections.abc import Sequence

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.candidates import Candidate, Kind, Proposal
from vot_trackers.trackers.tircf.motion import Prior
from vot_trackers.trackers.tircf.ramps import ramp
from vot_trackers.trackers.tircf.rivals import claim
from vot_trackers.trackers.tircf.state import State

_ON_COURSE = 0.25  # sizes from the prediction
_STRONG = 0.6, 0.25  # the quality from which, and over which, a peak on course is not to be left
_LOYALTY = 10.0  # merit that it then takes from another, unless that is recalled better
_BETTER = 1.15  # by this factor
_GONE, _ELSEWHERE = 0.2, 0.22  # qualities at the prediction and at another place, when the target has jumped
_JUMPED = 4.0  # merit for that place
_KNOWN, _CLOSE, _ACROSS = 5, 0.7, 0.04  # sightings, sizes from the prediction, and sizes per frame, of a crossing rival
_CROSSED = 3.0  # merit that it takes from a peak which is nearer to it than to the prediction
_SAME_OBJECT = 0.5  # overlap

Entry = tuple[Candidate, Sequence[float]]  # with its merit and its logit of being on the target


def amended(entries: Sequence[Entry], state: State, prior: Prior, proposal: Proposal) -> Sequence[Entry]:
    """Stay with a strong peak on course, follow a target that has jumped, and leave a crossing rival its own peak."""
    seen = [candidate for candidate, _ in entries if candidate.kind >= Kind.PEAK]
    if not seen:
        return entries
    usual, side, coast = proposal.usual, prior.box.side, proposal.candidates[0]
    nearest = min(seen, key=lambda candidate: abs(candidate.place - prior.place))
    highest = max(seen, key=lambda candidate: candidate.reading.height)
    loyalty = ramp(nearest.reading.height / usual, *_STRONG) * (abs(nearest.place - prior.place) < _ON_COURSE * side)
    jumped = (
        (state.slew or state.record.quality > 0.5)
        and coast.reading.height < _GONE * usual
        and highest.reading.height > max(_ELSEWHERE * usual, 2 * coast.reading.height)
        and claim(proposal.rivals, highest.place, side)[1] < 0.2
    )

    step = prior.place - prior.start
    crossing = [
        rival.place
        for rival in proposal.rivals
        if rival.seen >= _KNOWN
        and abs(rival.place - prior.place) < _CLOSE * side
        and abs(rival.velocity - step) > _ACROSS * side
    ]

    def change(candidate: Candidate) -> float:
        if jumped:
            return _JUMPED * (candidate is highest)
        if candidate.kind == Kind.PEAK and any(
            abs(candidate.place - r) < abs(candidate.place - prior.place) for r in crossing
        ):
            return -_CROSSED
        other = candidate.kind >= Kind.PEAK and candidate is not nearest
        return -_LOYALTY * loyalty * (other and candidate.reading.recall < _BETTER * nearest.reading.recall)

    return [(candidate, (merit + change(candidate), logit)) for candidate, (merit, logit) in entries]


def is_taken(candidate: Candidate, prior: Prior, usual: float, others: Sequence[State]) -> bool:
    """Whether another target's box is on this place, with as much quality for its distance."""
    if candidate.kind == Kind.COAST:
        return False
    box, place = candidate.box, candidate.place
    ours = min(candidate.reading.height / usual, 1.0) - abs(place - prior.place) / box.side
    near = (other for other in others if on_one_object(other.box, box))
    return any(min(o.record.quality, 1.0) - abs(place - complex(*o.box.centre)) / box.side >= ours - 0.1 for o in near)


def on_one_object(first: Box, second: Box) -> bool:
    return first.overlap(second) > _SAME_OBJECT
