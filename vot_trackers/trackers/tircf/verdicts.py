"""From weighed candidates to one place and a confidence."""

from collections.abc import Sequence

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.candidates import Entry, Kind, Proposal, Verdict
from vot_trackers.trackers.tircf.ramps import ramp, sigmoid

_BLEND = 0.2  # sizes; a peak and a guess this close are the same place, and the box goes between them
# The quality from which, and over which, something of a hidden target shows. Even bare ground has low peaks.
_SHOWS = {Kind.COAST: (0.06, 0.16), Kind.PEAK: (0.15, 0.15)}
_SALIENT = 0.4, 0.2  # the same, for its salience
_STRONG = 0.55, 0.25  # for the quality of a peak that is believed in any case
_ALIKE = 0.65, 0.2  # and for the likeness to the start box
_MOVING = 0.2, 0.2  # and for the share of its edges that move
_ON_COURSE = 0.08  # sizes from the prediction
_CERTAIN, _CLEAR = 0.7, 0.65  # a confidence and a quality
_BELIEVED = 0.3  # Such a peak is learned if it has this share in the box's place.


def decide(entries: Sequence[Entry], usual: float, likeness: float) -> Verdict:
    """The best place that the filter sees, against the best guess.

    `likeness` is the last known one of the box to the start box.
    """
    ranked = sorted(entries, key=lambda entry: -entry[1][0])
    guess, (guess_merit, _) = next(entry for entry in ranked if entry[0].kind < Kind.PEAK)
    seen, (merit, _) = next((entry for entry in ranked if entry[0].kind >= Kind.PEAK), ranked[0])
    chosen, (_, logit) = ranked[0]
    place, size, belief = chosen.place, chosen.response.box, 0.0
    if seen.kind != Kind.FAR and abs(seen.place - guess.place) <= _BLEND * size.side:
        belief = max(
            sigmoid(merit - guess_merit), 0.5 * ramp(seen.reading.height / usual, *_STRONG) * (guess.kind == Kind.COAST)
        )
        chosen, place = seen if belief > _BELIEVED else guess, guess.place + belief * (seen.place - guess.place)
    box = Box.around(place.real, place.imag, size.w, size.h)
    quality, confidence = chosen.reading.height / usual, sigmoid(logit)
    if chosen.kind in _SHOWS:  # However sure the course, a target of which nothing shows is not found.
        confidence *= 0.15 + 0.85 * max(ramp(quality, *_SHOWS[chosen.kind]), ramp(chosen.reading.salience, *_SALIENT))
    # A strong peak that looks just like the start box needs no further proof, unless it may be the ground that does.
    proof = ramp(quality, *_STRONG) * ramp(likeness, *_ALIKE) * ramp(chosen.reading.moving, *_MOVING)
    confidence = max(confidence, 0.85 * proof)
    return Verdict(chosen, place, box, quality, confidence, belief)


def as_before(last: Verdict | None, proposal: Proposal) -> Verdict | None:
    """The last frame's verdict over again, if that was beyond doubt and this frame has one clear peak on course."""
    coast, peak, *_ = proposal.candidates
    quality, miss, size = peak.reading.height / proposal.usual, peak.place - coast.place, coast.response.box
    if not last or last.confidence < _CERTAIN or last.belief < 0.5 or min(last.quality, quality) < _CLEAR:
        return None
    if abs(miss) > _ON_COURSE * size.side or proposal.runner_up(peak) > 0.5 or proposal.candidates[-1].opinion:
        return None
    place = coast.place + last.belief * miss
    return Verdict(peak, place, Box.around(place.real, place.imag, size.w, size.h), quality, last.confidence)
