"""The numbers that the judge weighs. They are ratios, free of the frame's size, grey levels and the target's place."""

from math import exp, log, log1p

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.camera import Shot
from vot_trackers.trackers.tircf.camera.painting import covered
from vot_trackers.trackers.tircf.candidates import Kind, Proposal
from vot_trackers.trackers.tircf.looks import Looks
from vot_trackers.trackers.tircf.motion import Motion, Prior
from vot_trackers.trackers.tircf.rivals import claim
from vot_trackers.trackers.tircf.state import State

_KINDS = [[float(kind == other) for other in Kind] for kind in Kind]
_SLOW = 0.01  # sizes per frame; speeds are measured against this


def of_frame(state: State, motion: Motion, looks: Looks, prior: Prior, proposal: Proposal, shot: Shot) -> list[float]:
    """What holds for all candidates."""
    record, side, drifter, memory = state.record, prior.box.side, proposal.drifter, looks.memory
    grown = side / (looks.start.box.side * state.pose.zoom * shot.warp.zoom)
    return [
        log1p(min(state.age, 60)) / 2,
        log1p(min(state.lost, 100)) / 2,
        log1p(min(state.weak, 100)) / 2,
        _speed(motion.steady, side),
        _speed(prior.carried, side),
        _speed(motion.miss, 1.0),
        _speed(record.top_speed, 1.0),
        shot.support,
        float(state.slew != 0),
        float(state.left),
        memory.moving,
        memory.gate,
        proposal.usual,
        min(3 * covered(shot.graphics, prior.box), 1.5),
        float(abs(shot.warp.zoom - 1) > 0.05),
        min(abs(log(grown)), 1.0),
        *looks.opening,
        float(state.glances > 0),
        record.salience,
        record.quality,
        record.recent_quality,
        record.worst_quality,
        record.recall,
        record.logit,
        record.recent_logit,
        record.lasting_logit,
        record.recent_likeness,
        log1p(record.missed) / 2,
        log1p(2 * record.leaps),
        log1p(2 * record.stray),
        drifter.coherence,
        drifter.focus,
        min(drifter.strength, 1.5),
        log1p(min(drifter.flows, 12)) / 2,
        float(drifter.missed > 0),
        _speed(drifter.velocity, side),
        abs(drifter.velocity - motion.steady) / (abs(drifter.velocity) + abs(motion.steady) + _SLOW * side),
    ]


def of_candidates(
    state: State, motion: Motion, prior: Prior, proposal: Proposal, shot: Shot, view: Box
) -> list[list[float]]:
    candidates, usual, drifter, rivals = proposal
    side, steady, expected, start = prior.box.side, motion.steady, prior.place, prior.start
    spread, inside = (0.03 + 2 * motion.miss + 0.02 * state.lost) * side, view.share_of(candidates[0].box.scaled(4, 4))
    last_peak = expected if state.peak is None else state.peak + prior.carried
    first, second, *_ = sorted([c.reading.height for c in candidates if c.kind >= Kind.PEAK] + [0.0, 0.0])[::-1]
    nearest = min((c.place for c in candidates if c.kind == Kind.PEAK), key=lambda p: abs(p - expected))
    heading, pace = steady / (abs(steady) + 1e-9), abs(steady) + _SLOW * side
    stretch = 1 / prior.box.w, 1 / prior.box.h
    rows = []
    for candidate in candidates:
        kind, place, (height, recall, moving, salience), _, _, find, opinion, lead = candidate
        off = place - expected
        rows.append(
            [
                *_KINDS[kind],
                min(height / usual, 1.5),
                min(recall / usual, 1.5),
                min((second if height == first else first) / usual, 1.5),
                moving,
                salience,
                _speed(off, side),
                exp(-2 * (abs(off.real) * stretch[0] + abs(off.imag) * stretch[1])),
                log1p(abs(off) / spread) / 2,
                _speed(place - prior.ghost, side),
                _speed(place - last_peak, side),
                _speed(place - nearest, side),
                _speed(place - drifter.place, side),
                min(max(((place - start) * heading.conjugate()).real / pace, -2), 3) / 2,
                *claim(rivals, place, side),
                1.0 if inside > 0.999 and not find else view.share_of(candidate.box),
                *((find.score, find.before, abs(log(candidate.response.box.side / side))) if find else (0.0, 0.0, 0.0)),
                min(5 * covered(shot.graphics, candidate.box.scaled(3, 3)), 1.0) if find else 0.0,
                *((1.0, opinion.logit / 8, opinion.likeness) if opinion else (0.0, 0.0, 0.0)),
                *((log(min(lead.looks, 20)) / 2, lead.logit / 8, min(lead.quality, 1.5)) if lead else (0.0, 0.0, 0.0)),
                _speed(lead.velocity - steady, side) if lead and candidate.led else 0.0,
            ]
        )
    return rows


def _speed(step: complex, side: float) -> float:
    return log1p(abs(step) / (_SLOW * side)) / 3
