"""All that TIRCF has learned of the target's looks."""

from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.candidates import Candidate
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
    opening: tuple[float, float]  # in the start box: how much was under graphics, and the share of edges that moved

    @classmethod
    def study(
        cls, start: Keepsake, later: Picture, hidden: float, options: TircfOptions, parameters: Parameters
    ) -> "Looks":
        """Learn the start frame. It takes a later one to tell what moves in it. Graphics hide a share of the box."""
        sight, box = Sight(start.picture, later), start.box
        memory = Memory(sight, box, options, parameters.filter)
        outline = Outline(sight, box, memory.tone, options, parameters.outline)
        return cls(start, memory, outline, Refiner(*start), (min(3 * hidden, 1.5), memory.moving))

    def learn(self, chosen: Candidate, box: Box, trust: float, clear: float, speed: float, frames: int) -> None:
        """The target is at `box`, in a frame that stands for so many."""
        self.outline.learn(chosen.sight, box, self.memory.tone, trust, frames)
        self.memory.learn(chosen.sight, chosen.response, box, trust, clear, speed, frames)
