"""Following a target through a calm frame by its grey levels alone, which costs far less than the five steps."""

from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import LANES
from vot_trackers.trackers.tircf.camera.blocks import middle_shift
from vot_trackers.trackers.tircf.candidates import Kind, Proposal, Verdict
from vot_trackers.trackers.tircf.parameters import GlanceParameters
from vot_trackers.trackers.tircf.pictures import Picture

_SIDE = LANES + 8  # pixels of a patch: one block, and room for it to move


class Glimpse(NamedTuple):
    """The target's grey levels in the last frame that took all five steps."""

    patch: Floats
    parameters: GlanceParameters

    @classmethod
    def of(cls, proposal: Proposal, verdict: Verdict, box: Box, parameters: GlanceParameters) -> "Glimpse | None":
        """None unless the target was one clear peak."""
        chosen = verdict.candidate
        sure = verdict.confidence >= parameters.confidence and verdict.quality >= parameters.quality
        if not sure or chosen.kind != Kind.PEAK or proposal.runner_up(chosen) > parameters.second:
            return None
        return cls(_patch(chosen.sight.now, box, parameters), parameters)

    def find(self, picture: Picture, expected: Box, glances: int, speed: float) -> complex | None:
        """The target's centre, if one more glance will do: it is slow, looks the same, and is where it was expected."""
        parameters = self.parameters
        if glances >= parameters.most or (glances + 2) * speed > parameters.travel * expected.side:
            return None
        shift = middle_shift(self.patch, _patch(picture, expected, parameters), parameters.misfit)
        if shift is None or abs(shift := shift * parameters.context / LANES) > parameters.reach:
            return None
        return complex(*expected.centre) + complex(shift.real * expected.w, shift.imag * expected.h)


def _patch(picture: Picture, box: Box, parameters: GlanceParameters) -> Floats:
    factor = parameters.context * _SIDE / LANES
    return picture.patch(box.scaled(factor, factor), (_SIDE, _SIDE))
