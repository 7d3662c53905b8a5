"""Tracking a recording forwards and backwards from every prompt. The command, `track` and the review page share this.

Each run has a tracker of its own and depends on its prompt alone. So the tracks are the same in whatever order the
prompts were made, and a correction costs only the two runs that leave from it. Only boxes are kept, never frames.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from itertools import groupby, zip_longest
from threading import Event
from typing import Any, NamedTuple

import numpy as np

from vot_trackers import catalog
from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Estimate, Tracker
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.stream import Exposure, Footage
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.joining import alone, joined
from vot_trackers.tracking.prompts import Prompt, Target, box_of, categories, check_frames, checked_prompts
from vot_trackers.tracking.runs import BACKWARDS, FORWARDS, Goal, Run, sweep
from vot_trackers.tracking.sources import ahead
from vot_trackers.tracking.tracks import ROW, Rows, Track

_SPARE = 256  # runs that no prompt needs any more, but an undo may


class Stretch(NamedTuple):
    """The frames from one place to another, with the boxes that are given at its ends: one or both."""

    first: int
    last: int
    opening: Box | None
    closing: Box | None

    @property
    def length(self) -> int:
        return self.last - self.first + 1

    def runs(self) -> list[tuple[int, Box, int]]:
        """The place, box and direction of each run that it needs: none, if all of its frames have prompts."""
        ends = (self.first, self.opening, FORWARDS), (self.last, self.closing, BACKWARDS)
        runs = [(place, box, step) for place, box, step in ends if box]
        return runs if self.length > len(runs) else []


class BothWays:
    """The tracks of one recording, kept up to date with changing prompts.

    One thread at a time may `compute`. Any thread may ask for the `tracks` so far.
    """

    def __init__(
        self,
        footage: Footage,
        name: str = catalog.DEFAULT,
        /,
        *,
        start: int = 0,
        end: int | None = None,
        mask: Pixels | None = None,
        **options: Any,
    ) -> None:
        if not footage.repeatable:
            raise InputError(f"tracking both ways needs a recording, and {footage.path} can be read only once")
        catalog.create(name, **options)  # A wrong option is named before any work.
        self.footage, self.name, self.end, self._mask, self._options = footage, name, end, mask, options
        with Seeker(footage) as frames:
            numbers = frames.numbers
            self.numbers = numbers[bisect_left(numbers, start) : None if end is None else bisect_right(numbers, end)]
            self.first = frames.at(self.numbers[0] if self.numbers else start)
        self._size = self.first.pixels.shape[1], self.first.pixels.shape[0]
        self._runs: dict[tuple[int, Box, int], Run] = {}  # the least recently needed first
        self._clicks: dict[tuple[int, Any], Box] = {}
        self._finished: dict[Stretch, Rows] = {}
        self._goals: list[Goal] = []
        self._edition = self._work = 0

    @property
    def progress(self) -> tuple[int, int]:
        """The trackers' steps that the latest `compute` has done, and those that it had to do."""
        return max(self._work - sum(goal.left for goal in self._goals), 0), self._work

    def compute(
        self,
        prompts: Iterable[tuple[Any, ...]],
        cancelled: Callable[[], bool] | None = None,
        stepped: Callable[[], object] = lambda: None,
    ) -> bool:
        """Track what the prompts need and earlier calls have not done. False if it was cancelled, which loses nothing.

        If it can be cancelled, someone is watching: the newest prompts go first, and the runs to the film's end last.
        The two directions then run side by side, and both call `cancelled` and `stepped`.
        """

        def turn(goal: Goal) -> tuple[int, ...]:
            endless = goal.open_ended and goal.run.step == FORWARDS
            return (endless, -goal.run.edition) if cancelled else ()

        def complete(goals: list[Goal]) -> bool:
            with closing(sweep(self.footage, self.numbers, goals, self._start)) as steps:
                for _ in steps:
                    stepped()
                    if cancelled and (cancelled() or stopped.is_set()):
                        stopped.set()
                        return False
            return True

        self.plan(prompts)
        stopped = Event()
        with ThreadPoolExecutor(2, "both ways") as pool:
            for _, group in groupby(sorted(self._goals, key=turn), turn):
                ways = [list(goals) for _, goals in groupby(sorted(group, key=_direction), _direction)]
                if not all(list(pool.map(complete, ways) if cancelled else map(complete, ways))):
                    return False
        return True

    def tracks(self, prompts: Iterable[tuple[Any, ...]]) -> dict[Target, Track]:
        """Each target's track, as far as it has been computed."""
        rows, tracks = self._within(prompts), {}
        classes, numbers = categories(rows), np.asarray(self.numbers, np.int64)
        for target, stretches in self._stretches(rows).items():
            parts = [self._rows(stretch) for stretch in stretches]
            firsts = [s.first if s.opening else s.last - len(part) for s, part in zip(stretches, parts, strict=True)]
            places = np.concatenate([np.arange(len(part)) + first for part, first in zip(parts, firsts, strict=True)])
            whole = np.concatenate(parts)
            tracks[target] = Track(target, classes[target], numbers[places], *(whole[name] for name in ROW.names or ()))
        return tracks

    def replay(self, prompts: Iterable[tuple[Any, ...]], pixels: bool = True) -> Generator[Estimates, None, None]:
        """The computed tracks frame by frame. Without `pixels` nothing is decoded, and each frame shows the first."""
        tracks = list(self.tracks(prompts).values())
        rows = dict.fromkeys(range(len(tracks)), 0)  # each unfinished track's next row
        with closing(self._exposures(pixels)) as exposures:
            for exposure in exposures:
                estimates = Estimates(exposure, {})
                for index, row in list(rows.items()):
                    if (track := tracks[index]).numbers[row] == exposure.number:
                        _enter(estimates, track, row)
                        rows[index] += 1
                        if rows[index] == len(track.numbers):
                            del rows[index]
                yield estimates

    def _exposures(self, pixels: bool) -> Generator[Exposure, None, None]:
        with Seeker(self.footage) as frames:
            if not pixels:
                yield from (self.first._replace(number=number, time=None) for number in self.numbers[:-1])
            # The last frame is always read, so that a file which is cut there says so.
            yield from ahead(frames.forwards(self.numbers[0 if pixels else -1], self.end))

    def _within(self, prompts: Iterable[tuple[Any, ...]]) -> list[Prompt]:
        return [prompt for prompt in checked_prompts(prompts) if self.end is None or prompt.frame <= self.end]

    def _start(self, pixels: Pixels, box: Box, time: float | None) -> Tracker:
        tracker = catalog.create(self.name, **self._options)
        tracker.init(pixels, box, mask=self._mask, time=time)
        return tracker

    def plan(self, rows: Iterable[tuple[Any, ...]]) -> int:
        """Settle which runs the prompts need, and return the steps that `compute` will take at most."""
        check_frames(prompts := self._within(rows), self.numbers)
        with Seeker(self.footage) as frames:
            for prompt in prompts:
                if prompt.is_click and (click := (prompt.frame, prompt.box)) not in self._clicks:
                    self._clicks[click] = box_of(prompt, frames.at(prompt.frame).pixels)
        self._edition += 1
        needed: dict[tuple[int, Box, int], Run] = {}
        goals: dict[Run, Goal] = {}
        planned = self._stretches(prompts)
        for target, stretches in planned.items():
            for stretch in stretches:
                for key in stretch.runs():
                    run = needed.setdefault(key, self._runs.get(key) or Run(*key, self._edition))
                    goal = Goal(run, stretch.length, target, not (stretch.opening and stretch.closing))
                    if other := goals.get(run):  # Two targets start from one box.
                        goal = Goal(run, max(goal.length, other.length), target, goal.open_ended and other.open_ended)
                    goals[run] = goal
        spare = [(key, run) for key, run in self._runs.items() if key not in needed]
        for run in (*(run for _, run in spare), *(run for run, goal in goals.items() if not goal.left)):
            run.release()
        self._runs = dict(spare[-_SPARE:]) | needed
        kept = (stretch for stretches in planned.values() for stretch in stretches)
        self._finished = {stretch: self._finished[stretch] for stretch in kept if stretch in self._finished}
        self._goals = [goal for goal in goals.values() if goal.left]
        self._work = sum(goal.left for goal in self._goals)
        return self._work

    def _stretches(self, prompts: list[Prompt]) -> dict[Target, list[Stretch]]:
        marks: dict[Target, list[tuple[int, Box | None]]] = {}
        for prompt in prompts:
            place = bisect_left(self.numbers, prompt.frame)
            box = prompt.box if isinstance(prompt.box, Box) else self._clicks.get((prompt.frame, prompt.box))
            if prompt.box is None or (box and prompt.frame in self.numbers[place : place + 1]):
                marks.setdefault(prompt.target, []).append((place, box))
        found = {target: list(_divided(own, len(self.numbers))) for target, own in marks.items()}
        return {target: stretches for target, stretches in found.items() if stretches}

    def _rows(self, stretch: Stretch) -> Rows:
        """The stretch's track, without the frame of its closing prompt: that opens the next."""
        if (rows := self._finished.get(stretch)) is not None:
            return rows
        needed = stretch.runs()
        runs = [run for key in needed if (run := self._runs.get(key))]
        given_up = any(run.given_up for run in runs)  # asked before the rows, which another thread may be adding to
        tracked = [run.rows(stretch.length) for run in runs]
        finished = [len(rows) for rows in tracked] == [stretch.length] * len(needed)
        if not stretch.opening:
            finished |= given_up
            rows = alone(tracked[0][: runs[0].sighted] if runs else np.zeros((0, 5)), self._size)[:0:-1]
        elif not stretch.closing:
            rows = alone(tracked[0] if runs and len(tracked[0]) else np.array([(*stretch.opening, 1)]), self._size)
        elif runs and finished:
            rows = joined(tracked[0], tracked[1][::-1], self._size)[:-1]
        else:
            rows = np.zeros(stretch.length - 1, ROW)
            rows["box"] = np.linspace(stretch.opening, stretch.closing, stretch.length)[:-1]
            rows["confidence"], rows["pending"][1:] = 1, True
        rows["prompted"][:1] = stretch.opening is not None
        if finished:
            self._finished[stretch] = rows
        return rows


def _direction(goal: Goal) -> int:
    return goal.run.step


def _divided(marks: list[tuple[int, Box | None]], length: int) -> Iterator[Stretch]:
    """One target's stretches, from its prompts in order. Only its very first prompt is tracked back from alone."""
    place, box = marks[0]
    if box:
        yield Stretch(0, place, None, box)
    for (place, box), (later, other) in zip_longest(marks, marks[1:], fillvalue=(length, None)):
        if box:
            yield Stretch(place, later if other else later - 1, box, other)


def _enter(estimates: Estimates, track: Track, row: int) -> None:
    box = Box(*track.boxes[row].tolist())
    before = Box(*track.boxes[row - 1].tolist()) if row and track.numbers[row - 1] == estimates.number - 1 else box
    velocity = box.centre[0] - before.centre[0], box.centre[1] - before.centre[1]
    estimates[track.target] = Estimate(box, float(track.confidence[row]), velocity)
    for marked, flags in (
        (estimates.prompted, track.prompted),
        (estimates.doubtful, track.doubtful),
        (estimates.occluded, track.occluded),
    ):
        if flags[row]:
            marked.add(track.target)
