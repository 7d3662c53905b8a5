"""All that TIRCF has learned of the target's looks."""

from typing import NamedTuple

from vot_trackers.trackers.tircf.memory import Memory
from vot_trackers.trackers.tircf.outline import Outline
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.pictures import Picture, Sight
from vot_trackers.trackers.tircf.refiner import Refiner
from vot_trackers.trackers.tircf.search import Keepsake


class Looks(NamedTuple):
    start: Keepsake
    memory: Memory
    outline: Outline
    refiner: Refiner

    @classmethod
    def study(cls, start: Keepsake, later: Picture, options: TircfOptions, parameters: Parameters) -> "Looks":
        """Learn the start frame. It takes a later one to tell what moves in it."""
        sight, box = Sight(start.picture, later), start.box
        memory = Memory(sight, box, options, parameters.filter)
        return cls(start, memory, Outline(sight, box, memory.tone, options, parameters.outline), Refiner(*start))
