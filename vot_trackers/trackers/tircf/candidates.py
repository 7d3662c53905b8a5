"""The places where the target may be in one frame, and the choice among them."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.flow import Drifter
from vot_trackers.trackers.tircf.leads import Lead
from vot_trackers.trackers.tircf.memory import Reading, Response
from vot_trackers.trackers.tircf.pictures import Sight
from vot_trackers.trackers.tircf.refiner import Opinion
from vot_trackers.trackers.tircf.rivals import Rival
from vot_trackers.trackers.tircf.search import Find


class Kind(IntEnum):
    COAST = 0  # the prediction itself
    DRIFT = 1  # where the flow has carried the box
    PEAK = 2  # of the filter's response around the prediction
    STILL = 3  # the same, if the target has stopped
    FAR = 4  # what the search has found, now or as a lead


class Candidate(NamedTuple):
    kind: Kind
    place: complex  # of the centre, x + iy
    reading: Reading
    sight: Sight
    response: Response  # that the reading was taken from
    find: Find | None = None
    opinion: Opinion | None = None
    lead: Lead | None = None  # that it is, or would start

    @property
    def box(self) -> Box:
        return Box.around(self.place.real, self.place.imag, self.response.box.w, self.response.box.h)

    @property
    def led(self) -> bool:
        """Whether it is a lead that has been looked at before."""
        return self.lead is not None and self.lead.looks > 1


class Proposal(NamedTuple):
    candidates: list[Candidate]
    usual: float  # the height of a good peak
    drifter: Drifter
    rivals: list[Rival]

    def runner_up(self, peak: Candidate) -> float:
        """The height of the highest other peak, over this one's."""
        others = (c.reading.height for c in self.candidates if c.kind == Kind.PEAK and c is not peak)
        return max(others, default=0.0) / max(peak.reading.height, 1e-6)


Entry = tuple[Candidate, Sequence[float]]  # with its merit and its logit of being on the target


class Verdict(NamedTuple):
    candidate: Candidate
    place: complex
    box: Box  # around that place
    quality: float  # the candidate's height over the usual one
    confidence: float  # that the box is on the target
    belief: float = 0.0  # the share of a peak in the place, if it lies between that peak and a guess
