"""Random access to a recording: any frame by its number, and runs of frames in either direction."""

import tempfile
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from contextlib import closing
from functools import cached_property
from itertools import islice
from typing import IO, Self

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Index

_NEAR = 8  # frames within which a request is a step from the one before
_BLOCK = 32  # frames that are worth decoding at a time, on the way backwards
_RECENT_BYTES = 32 * 2**20  # of the frames that `at` remembers
_MEMORY_BYTES, _DISK_BYTES = 96 * 2**20, 2**30  # of a block that is read backwards: in memory, or else in a file


class Seeker:
    """Gives the pixels, numbers and times that reading in order gives, in any order.

    A Seeker belongs to one thread. Those of one `Footage` share its index, which is made when it is first needed.

    Examples
    --------
    >>> with Seeker(open_frames("night.mp4")) as frames:
    ...     last = frames.at(frames.numbers[-1])
    ...     for exposure in frames.backwards(500, 400):
    ...         print(exposure.number, exposure.time)
    """

    def __init__(self, footage: Footage) -> None:
        if not footage.repeatable:
            raise InputError(f"{footage.path} is a stream, which can be read only once and in order; record it first")
        self._footage = footage
        self._run: Exposures | None = None
        self._reached = self._asked = -1  # the numbers that the run gave last, and that `at` was last asked for
        self._recent: dict[int, Exposure] = {}

    @property
    def numbers(self) -> Sequence[int]:
        """Those of all frames, in order. A cut file has those before the cut."""
        return self._footage.numbers or range(self._index.count)

    def __len__(self) -> int:
        return len(self.numbers)

    def at(self, number: int) -> Exposure:
        exposure = self._recent.get(number) or self._decoded(number)
        self._asked = number
        return exposure._replace(pixels=exposure.pixels.copy())

    def forwards(self, start: int = 0, end: int | None = None) -> Exposures:
        """The frames from the number `start` up to and with `end`."""
        if end is not None and end < start:
            return
        if start > 0 and start > max(self.numbers[-1:], default=0):
            raise self._missing(start)
        with closing(self._footage.exposures(max(start, 0))) as exposures:
            for exposure in exposures:
                if end is None or exposure.number <= end:
                    yield exposure
                if end is not None and exposure.number >= end:
                    return

    def backwards(self, start: int, end: int = 0) -> Exposures:
        """The frames from the number `start` down to and with `end`. Damage is raised where it is met."""
        numbers, failure = self.numbers, None
        if start > max(numbers[-1:], default=-1):
            raise self._missing(start)
        low, stop = bisect_left(numbers, end), bisect_right(numbers, start)
        least = most = 1  # frames in a block; the first block is one frame, which comes soon and tells their size
        while stop > low:
            first, block = max(low, stop - most, self._index.key(max(stop - least, 0))), list[Exposure]()
            with tempfile.SpooledTemporaryFile(_MEMORY_BYTES) as store:
                try:
                    with closing(self._footage.exposures(numbers[first])) as exposures:
                        block.extend(_stored(exposure, store) for exposure in islice(exposures, stop - first))
                except InputError as error:  # The frames after the damaged one come first.
                    failure, low = error, first + len(block) + 1
                    continue
                for place in reversed(range(len(block))):
                    pixels = np.empty(block[place].pixels.shape, block[place].pixels.dtype)
                    store.seek(place * pixels.nbytes)
                    store.readinto(pixels.view(np.uint8).data)
                    yield block[place]._replace(pixels=pixels)
            size = block[0].pixels.nbytes
            stop, least, most = first, min(_BLOCK, _RECENT_BYTES // size + 1), _DISK_BYTES // size + 1
        if failure:
            raise failure

    def close(self) -> None:
        if self._run:
            self._run.close()
        self._run = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @cached_property
    def _index(self) -> Index:
        return self._footage.survey() if self._footage.survey else Index(self._footage.length or 0)

    def _decoded(self, number: int) -> Exposure:
        """The first frame and the next one need no index."""
        run = self._run
        if run is None or number != self._reached + 1:
            first = number and self._first_to_decode(number)
            if run is None or not self._reached < number or first > self._reached + 1:
                self.close()
                run = self._footage.exposures(first)
        self._run = None  # An error ends it.
        for exposure in run:
            self._remember(exposure)
            if exposure.number >= number:
                self._run, self._reached = run, exposure.number
                break
        if number not in self._recent:
            raise self._missing(number)
        return self._recent[number]

    def _first_to_decode(self, number: int) -> int:
        """Who steps back wants the frames before too. Who skips ahead can keep the decoder, if it is near."""
        place = bisect_left(self.numbers, number)
        if number not in self.numbers[place : place + 1]:
            raise self._missing(number)
        key = self._index.key(place)
        if self._recent and 0 < self._asked - number <= _NEAR:
            return self.numbers[max(key, place - min(_BLOCK, self._room()) + 1)]
        if self._run and 0 < number - self._reached <= (place - key + 1) // 2:
            return self._reached + 1
        return number

    def _remember(self, exposure: Exposure) -> None:
        self._recent.pop(exposure.number, None)
        self._recent[exposure.number] = exposure
        if len(self._recent) > self._room():
            del self._recent[next(iter(self._recent))]

    def _room(self) -> int:
        return _RECENT_BYTES // next(iter(self._recent.values())).pixels.nbytes + 1

    def _missing(self, number: int) -> InputError:
        span = f"its frames are 0 to {self.numbers[-1]}" if self.numbers else "none can be read"
        return InputError(
            f"{self._footage.path} has no frame {number}: {span}" + ", with gaps" * bool(self._footage.numbers)
        )


def _stored(exposure: Exposure, store: IO[bytes]) -> Exposure:
    """The exposure with pixels that take no memory, and keep only their shape and type."""
    pixels = exposure.pixels
    store.write(np.ascontiguousarray(pixels).view(np.uint8).data)
    return exposure._replace(pixels=np.broadcast_to(np.zeros((), pixels.dtype), pixels.shape))
