"""The places where the target may be in one frame."""

from enum import IntEnum
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.flow import Drifter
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
    FAR = 4  # what the search has found


class Candidate(NamedTuple):
    kind: Kind
    place: complex  # of the centre, x + iy
    reading: Reading
    sight: Sight
    response: Response  # that the reading was taken from
    find: Find | None = None
    opinion: Opinion | None = None

    @property
    def box(self) -> Box:
        return Box.around(self.place.real, self.place.imag, self.response.box.w, self.response.box.h)


class Proposal(NamedTuple):
    candidates: list[Candidate]
    usual: float  # the height of a good peak
    drifter: Drifter
    rivals: list[Rival]
    sudden: bool  # whether a far candidate would mean that the camera has slewed unnoticed
