"""The numbers that CVAT and MOTChallenge give to frames.

`track` counts a source's frames from 0. CVAT and MOTChallenge count those of the whole recording, and write that
number into each image's name, so a folder that starts late, steps or lacks an image must be read by its names.
"""

import math
import re
from bisect import bisect_right
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import TYPE_CHECKING

from vot_trackers.datasets.labels.marks import MAX_FRAME

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

Places = dict[int, int]  # from a file's number for each frame that has an image, to `track`'s number for it
_SAVED_BY_CVAT = re.compile("frame_[0-9]{6}")


class Numbering:
    def __init__(self, footage: "Footage | None") -> None:
        self._files = footage.files if footage else ()
        self._numbers = (footage and footage.numbers) or range(len(self._files))
        names = footage.counters if footage else ()
        self._names = names = names if names and names[-1] <= MAX_FRAME else ()  # Larger numbers are a clock's.
        steps = [after - before for before, after in pairwise(names)]
        self._step = math.gcd(*steps) or 1
        by_cvat = bool(names) and all(_SAVED_BY_CVAT.fullmatch(file.stem) for file in self._files)
        self._from_zero = by_cvat or names[:1] == (0,)
        self._counts = by_cvat or (bool(names) and self._step == min(steps, default=1))  # A clock's steps are uneven.

    @property
    def step(self) -> int:
        """From one of CVAT's frames to the next."""
        return self._step if self._counts and self._from_zero else 1

    @property
    def is_plain(self) -> bool:
        """Whether the names tell no more than the order of the files: they count from 0 or 1, or hold no number."""
        return not self._names or (self._names[0] <= 1 and self._step == 1)

    def cvat(self, number: int) -> int:
        """CVAT's number for a frame. It counts images from 0 unless they are named after a video's frames."""
        return self._name(number) if self._counts and self._from_zero else number

    def mot(self, number: int) -> int:
        """MOTChallenge's number for a frame, which counts from 1."""
        return self._name(number) + self._from_zero if self._counts else number + 1

    def covers(self, frames: Collection[int]) -> bool:
        """Whether CVAT has saved an image for each of these frames."""
        return self._from_zero and bool(frames) and {*frames} <= {*self._names}

    def by_name(self, shift: int = 0) -> Places:
        return self._paired(name + shift for name in self._names)

    def of_cvat(self, frames: range, whole: bool) -> Places | None:
        """None for a recording, whose frames CVAT counts as `track` does.

        `frames` are those of the task if `whole`, and otherwise just the labelled ones.
        """
        names, own = self._names, self._paired(self._numbers)
        if not own:
            return None
        from_one = names[:1] == (1,) and not self._from_zero and names[-1] != frames[-1]
        if whole and names and not from_one and all(name in frames for name in names):
            return self.by_name()
        if whole and len(frames) == len(own):  # The task was made of these images, or they were numbered anew.
            return self._paired(frames)
        if not names or (whole and frames == range(self._numbers[-1] + 1)):
            return own
        if self._from_zero:
            return self.by_name()
        if names[0] == 1 or (whole and all(name - 1 in frames for name in names)):
            return self.by_name(-1)
        return self.by_name() if frames[0] >= names[0] else own

    def of_mot(self, labelled: Collection[int], tracked: bool) -> Places | None:
        """None for a recording. `tracked` says that `track` wrote the file, and so saw an image for every row."""
        named, own = self.by_name(self._from_zero), self._paired(number + 1 for number in self._numbers)
        if not named or all(frame in named for frame in labelled):
            return named or own or None
        if not all(frame in own for frame in labelled):
            return named
        # The numbers fit the order of the files better than their names. MOTChallenge's own names go first.
        bare = self._files[0].stem.isdecimal() and self._step == 1
        spans_all = (min(labelled), max(labelled)) == (1, max(own))
        unrelated = not self._counts or named.keys().isdisjoint(labelled)
        return own if tracked or (not bare and (spans_all or unrelated)) or (spans_all and unrelated) else named

    def _paired(self, numbers: Iterable[int]) -> Places:
        return dict(zip(numbers, self._numbers, strict=False))

    def _name(self, number: int) -> int:
        place = max(bisect_right(self._numbers, number) - 1, 0)
        return self._names[place] + (number - self._numbers[place]) * self._step
