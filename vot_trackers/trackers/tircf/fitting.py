"""The fourth step: fitting the box to the target, by the outline in some frames and by the refiner in others."""

import math
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.candidates import Kind, Verdict
from vot_trackers.trackers.tircf.looks import Looks
from vot_trackers.trackers.tircf.parameters import FitParameters, TircfOptions
from vot_trackers.trackers.tircf.ramps import ramp, sigmoid
from vot_trackers.trackers.tircf.refiner import Opinion

_MOST_STRETCH = 0.08  # in one fit
_USUAL_ERRORS = 0.045, 0.045, 0.1, 0.1  # of the refiner's four corrections; a smaller one earns up to twice the gain
_ALIKE = 0.85, 0.1  # a likeness from which, and over which, the refiner yields to the outline, which is then exact
_DEFAULTS = TircfOptions()
_BOLD = FitParameters(refiner_shift=1, refiner_size=0.6)


class Fit(NamedTuple):
    box: Box
    opinion: Opinion | None = None
    shift: complex = 0j  # that the refiner asked for, in box sizes


def by_outline(verdict: Verdict, looks: Looks, trust: float, options: TircfOptions, parameters: FitParameters) -> Fit:
    box = verdict.box
    if not trust or verdict.candidate.kind < Kind.PEAK:
        return Fit(box)
    dx, dy, *stretches = looks.outline.fit(verdict.candidate.sight, box, looks.memory.tone)
    shift, gain = trust * parameters.outline_shift, trust * parameters.outline_size * options.size_gain
    across, down = (math.exp(min(max(gain * stretch, -_MOST_STRETCH), _MOST_STRETCH)) for stretch in stretches)
    return Fit(box.moved(shift * dx * box.w, shift * dy * box.h).scaled(across, down))


def by_refiner(verdict: Verdict, looks: Looks, trust: float, options: TircfOptions, parameters: FitParameters) -> Fit:
    box = verdict.box
    opinion = looks.refiner.examine(verdict.candidate.sight, box)
    if verdict.candidate.kind != Kind.COAST:
        trust += parameters.doubtful * (1 - trust)
    trust *= sigmoid(opinion.logit) * (1 - ramp(opinion.likeness, *_ALIKE))
    return _corrected(box, opinion, trust, options, parameters)


def boldly(box: Box, opinion: Opinion, options: TircfOptions) -> Box:
    """The refiner's own box, for a lead, which has no track record to go by."""
    return _corrected(box, opinion, sigmoid(opinion.logit + 1), options, _BOLD).box


def _corrected(box: Box, opinion: Opinion, trust: float, options: TircfOptions, parameters: FitParameters) -> Fit:
    gains = (trust * min(usual / error, 2.0) for usual, error in zip(_USUAL_ERRORS, opinion.errors, strict=True))
    dx, dy, across, down = (gain * value for gain, value in zip(gains, opinion.correction, strict=True))
    size, aspect = options.size_gain / _DEFAULTS.size_gain, options.aspect_gain / _DEFAULTS.aspect_gain
    both = min(size * parameters.refiner_size, 1.0) * (across + down) / 2
    apart = min(size * aspect * parameters.refiner_aspect, 1.0) * (across - down) / 2
    box = box.moved(parameters.refiner_shift * dx * box.w, parameters.refiner_shift * dy * box.h)
    return Fit(box.scaled(math.exp(both + apart), math.exp(both - apart)), opinion, complex(dx, dy))
