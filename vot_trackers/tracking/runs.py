"""Runs of a tracker from a prompt in one direction, and taking many of them through a recording in one pass."""

from array import array
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Pixels
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.stream import Exposure, Footage
from vot_trackers.tracking.prompts import Target, about
from vot_trackers.tracking.sources import ahead, tracker_time
from vot_trackers.tracking.tracks import Values

FORWARDS, BACKWARDS = 1, -1
Starter = Callable[[Pixels, Box, float | None], Tracker]
_PATIENCE = 30  # frames for which a target may be lost before its first prompt; further back it would be a look-alike
_NEAR = 32  # frames that are quicker to decode than to seek over


class Run:
    """What a tracker reports from one box on. It depends on no other prompt, so it serves whichever come and go."""

    def __init__(self, place: int, box: Box, step: int, edition: int) -> None:
        self.place, self.box, self.step = place, box, step  # A place counts the frames that exist, from 0.
        self.edition = edition  # higher for a later edit of the prompts
        self.sighted = 0  # its rows up to the last sighting, before the first long loss
        self.given_up = False  # whether that loss has come
        self._rows = array("d")
        self._tracker: Tracker | None = None

    @property
    def length(self) -> int:
        return len(self._rows) // 5

    def rows(self, count: int) -> Values:
        """The first rows of x, y, w, h and confidence, in the order of tracking."""
        return np.frombuffer(self._rows[: 5 * count]).reshape(-1, 5)

    @property
    def next_place(self) -> int:
        """A run that has released its tracker must begin again to get further."""
        return self.place + self.step * self.length * (self._tracker is not None)

    def advance(self, pixels: Pixels, time: float | None, start: Starter) -> None:
        time = time and time * self.step  # A tracker's clock runs forwards.
        if self._tracker is None:
            self._tracker = start(pixels, self.box, time)
            self._rows, self.sighted, self.given_up = array("d", (*self.box, 1.0)), 1, False
            return
        estimate = self._tracker.update(pixels, time)
        self._rows.extend(array("d", (*estimate.box, estimate.confidence)))
        (x, y), (rows, cols) = estimate.box.centre, pixels.shape[:2]
        if estimate.found and 0 <= x <= cols and 0 <= y <= rows and not self.given_up:
            self.sighted = self.length
        self.given_up |= self.length - self.sighted >= _PATIENCE

    def release(self) -> None:
        self._tracker = None


@dataclass(frozen=True)
class Goal:
    """How far a run is needed."""

    run: Run
    length: int  # in frames, with the prompt's own
    target: Target
    open_ended: bool = False  # No prompt lies at the other end.

    @property
    def left(self) -> int:
        if self.open_ended and self.run.step == BACKWARDS and self.run.given_up:
            return 0
        return max(self.length - self.run.length, 0)


def sweep(
    footage: Footage, numbers: Sequence[int], goals: Sequence[Goal], start: Starter
) -> Generator[None, None, None]:
    """Take runs of one direction to their goals, with each frame decoded once. Yields after every step of a run."""
    step = goals[0].run.step
    waiting = sorted(goals, key=lambda goal: -step * goal.run.next_place)
    with Seeker(footage) as frames:
        while waiting:
            place, active = waiting[-1].run.next_place, list[Goal]()
            last = step * max(step * goal.run.place + goal.length - 1 for goal in waiting)
            read = frames.forwards if step == FORWARDS else frames.backwards
            with closing(ahead(read(numbers[place], numbers[last]))) as exposures:
                while active or (waiting and step * (waiting[-1].run.next_place - place) < _NEAR):
                    exposure = next(exposures)
                    while waiting and waiting[-1].run.next_place == place:
                        active.append(waiting.pop())
                    yield from _advance(active, exposure, tracker_time(exposure, footage), start)
                    active, place = [goal for goal in active if goal.left], place + step


def _advance(goals: Sequence[Goal], exposure: Exposure, time: float | None, start: Starter) -> Iterator[None]:
    for goal in goals:
        with about(exposure.number, goal.target):
            goal.run.advance(exposure.pixels, time, start)
        if not goal.left:
            goal.run.release()
        yield
