"""What every source of frames is opened as, and the checks that all of them share."""

import threading
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Container, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.relay import relay

Name = Path | str  # a file, or a stream as messages call it
# What may wait of a live source: frames that are asked for by number, and all until it is known to be a camera.
_WAITING_FRAMES, _WAITING_BYTES = 256, 128 * 2**20
_LARGE_BLOCK = 30 * 2**20  # bytes


class Exposure(NamedTuple):
    """A frame, and what its source knows about it."""

    number: int  # from 0; frames that were dropped or are missing count too
    pixels: Pixels
    time: float | None = None  # seconds after the source's first frame
    celsius: Callable[[Pixels], Pixels] | None = None  # turns pixel values into temperatures
    aspect: float = 1.0  # a pixel's width over its height, as a player shows it


Exposures = Generator[Exposure, None, None]


class Stalled(InputError):
    """A source has been silent for too long."""


@dataclass(frozen=True)
class Live:
    """A source that may send frames whether or not they are taken."""

    timeout: float  # seconds without a frame after which it has stalled
    is_camera: Callable[[], bool] = lambda: True  # False for as long as it could be a download, which loses no frame
    has_finished: Callable[[], bool] = lambda: False  # once its frames end: whether they were meant to
    patience: float = 0.0  # seconds by which the reader must fall behind once, before any frame is dropped
    outage: Callable[[], InputError | None] = lambda: None  # why no frame comes, if that is known
    abandoned: threading.Event = field(default_factory=threading.Event)  # set when no more frames are wanted


@dataclass(frozen=True)
class Index:
    """What one pass over a recording has found. A place is a frame's position in it, from 0."""

    count: int
    keys: Sequence[int] = ()  # the places from which decoding can begin; empty if it can from all
    marks: Any = None  # what the recording's reader needs to go to a place

    def key(self, place: int) -> int:
        """Where decoding begins for a place."""
        return self.keys[bisect_right(self.keys, place) - 1] if self.keys else place


@dataclass(frozen=True)
class Footage:
    """Frames that are decoded one at a time. Iterating gives them as arrays: a file's as often as asked."""

    path: Name
    length: int | None  # None if no header says
    decode: Callable[[int], Exposures]  # the frames from this place on, unchecked
    files: tuple[Path, ...] = ()  # a folder's frames, in order
    numbers: tuple[int, ...] = ()  # the number of each of those files, if some are missing between them
    counters: tuple[int, ...] = ()  # the number in each of those files' names, unless the names are times
    fps: float | None = None
    is_video: bool = False  # A video's length is only its header's estimate.
    repeatable: bool = True  # False for a stream, which is read once
    live: Live | None = None
    began: datetime | None = None  # when the first frame was taken, if the file says
    streams: int = 1  # how many films the source holds side by side
    shape: tuple[int, int] | None = None  # a video's rows and columns, by its header
    survey: Callable[[], Index] | None = None  # None if `length` is exact, and `decode` goes straight to any place
    resume: Callable[[Index, int], Exposures] | None = None  # as `decode`, by way of the index

    def __iter__(self) -> Iterator[Pixels]:
        return self.frames()

    def frames(self, start: int = 0) -> Iterator[Pixels]:
        """The frames after the first `start`: at least one, and all of one size and pixel type."""
        number = self.numbers[start] if start < len(self.numbers) else start + max(self.numbers, default=0)
        with closing(self.exposures(number)) as exposures:
            for exposure in exposures:
                yield exposure.pixels

    def exposures(self, start: int = 0, keep: Container[int] = ()) -> Exposures:
        """The frames from the number `start` on, with their numbers and times.

        A live source gives its newest frame each time. It never drops the first, or those numbered in `keep`.
        """
        if not (live := self.live):
            return self._checked(start)

        dropping = False

        def stale(waiting: Exposure, seconds: float) -> bool:
            nonlocal dropping
            if waiting.number == start or waiting.number in keep:
                return False
            dropping = dropping or (live.is_camera() and seconds >= live.patience)
            return dropping

        def room(exposure: Exposure) -> int:
            return max(8, min(_WAITING_FRAMES, _WAITING_BYTES // exposure.pixels.nbytes))

        def late() -> InputError:
            return live.outage() or stalled(self.path, live.timeout)

        # The frames before the start pass through too, or a late start would look like a stall.
        return _from(start, relay(self._checked(0), room, stale, live.timeout, late), self.path, live)

    @cached_property
    def plain_files(self) -> bool:
        """Whether the frames are simply the pictures in `files`, and not counts that those carry."""
        if not self.files:
            return False
        frame = next(self.frames())
        try:
            picture = read_image(self.files[0])
        except InputError:
            return False
        return (picture.shape, picture.dtype) == (frame.shape, frame.dtype)

    def place(self, index: int) -> str:
        """Where a frame is, for a message."""
        return str(self.files[index]) if self.files else f"{self.path}, frame {index}"

    def _checked(self, start: int) -> Exposures:
        # Once glibc has seen so large a block freed, it stops handing each frame's memory back to the system,
        # which costs more than decoding the frame.
        np.empty(_LARGE_BLOCK, np.uint8)
        first, skipped = None, bisect_left(self.numbers, start) if self.numbers else start
        with closing(self.decode(skipped)) as exposures:
            for index, exposure in enumerate(exposures, skipped):
                try:
                    form = *checked_pixels(exposure.pixels).shape[1::-1], exposure.pixels.dtype.newbyteorder("=")
                    first = first or form
                    if form != first:
                        raise InputError("the frames change from {}x{} {} to {}x{} {}".format(*first, *form))
                except InputError as error:
                    raise InputError(f"{self.place(index)}: {error}") from None
                yield exposure
        if first is None:
            count = f": its {self.length} frames count from 0" if self.length and start else " that can be read"
            raise InputError(f"{self.path} has no frame {start}{count}")


Opener = Callable[[], AbstractContextManager[Footage]]


def numbered(frames: Iterable[Pixels], start: int) -> Exposures:
    """Frames about which nothing is known but their order."""
    return (Exposure(number, frame) for number, frame in enumerate(frames, start))


def _from(start: int, exposures: Exposures, name: Name, live: Live) -> Exposures:
    with closing(exposures), ExitStack() as stack:
        stack.callback(live.abandoned.set)
        first = next((exposure for exposure in exposures if exposure.number >= start), None)
        if first is None:
            raise InputError(f"{name} ended before frame {start}")
        yield first
        yield from exposures


def reopening(opener: Opener) -> Footage:
    """Footage that holds no file open, and opens it anew for each reading. Once it is surveyed, readings seek."""
    known: list[Index] = []
    surveying = threading.Lock()

    def survey() -> Index:
        with surveying:
            if not known:
                with opener() as again:
                    known.append(again.survey() if again.survey else Index(again.length or 0))
        return known[0]

    def decode(start: int) -> Exposures:
        with opener() as again:
            seeks = known and 0 < start < known[0].count
            yield from again.resume(known[0], start) if seeks and again.resume else again.decode(start)

    with opener() as footage:
        return replace(footage, decode=decode, survey=survey, resume=None)


def once(opener: Opener) -> Footage:
    """Footage that stays connected until its one reading ends."""
    connection = ExitStack()
    footage, unread = connection.enter_context(opener()), [connection]

    def decode(start: int) -> Exposures:
        if not unread:
            raise InputError(f"{footage.path} is a stream, and has been read already")
        with unread.pop():
            yield from footage.decode(start)

    return replace(footage, decode=decode, repeatable=False, survey=None, resume=None)


def stalled(name: Name, timeout: float) -> InputError:
    return Stalled(f"{name} stalled: nothing came for {timeout:g} seconds (--timeout sets this time)")


def damaged(name: Name, number: int) -> InputError:
    return InputError(f"{name} is damaged or cut short at frame {number}")


def unknown_format(name: Name, detail: str = "") -> InputError:
    return InputError(f"{name} is in a format that vot-trackers does not read" + f"; {detail}" * bool(detail))


def no_such_stream(name: Name, stream: int, count: int) -> InputError:
    has = "only stream 0" if count == 1 else f"the streams 0 to {count - 1}"
    return InputError(f"{name} has {has}, so --stream cannot be {stream}")
