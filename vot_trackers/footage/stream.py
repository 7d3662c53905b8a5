"""What every source of frames is opened as, and the checks that all of them share."""

from bisect import bisect_left
from collections.abc import Callable, Container, Generator, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.relay import relay

Name = Path | str  # a file, or a stream as messages call it
_KEPT = 8  # frames of a live source that may wait because they are asked for by number
_LARGE_BLOCK = 30 * 2**20  # bytes


class Exposure(NamedTuple):
    """A frame, and what its source knows about it."""

    number: int  # from 0; frames that were dropped or are missing count too
    pixels: Pixels
    time: float | None = None  # seconds after the source's first frame
    celsius: Callable[[Pixels], Pixels] | None = None  # turns pixel values into temperatures


Exposures = Generator[Exposure, None, None]


@dataclass(frozen=True)
class Live:
    """A source that sends frames whether or not they are taken."""

    timeout: float  # seconds without a frame after which it has stalled
    due: Callable[[Exposure], bool] = lambda _: True  # False for a frame that came sooner than a camera could send it


@dataclass(frozen=True)
class Footage:
    """Frames that are decoded one at a time. Iterating gives them as arrays: a file's as often as asked."""

    path: Name
    length: int | None  # None if no header says
    decode: Callable[[int], Exposures]  # the frames from this place on, unchecked
    files: tuple[Path, ...] = ()  # a folder's frames, in order
    numbers: tuple[int, ...] = ()  # the number of each of those files, if some are missing between them
    fps: float | None = None
    is_video: bool = False  # A video's length is only its header's estimate.
    repeatable: bool = True  # False for a stream, which is read once
    live: Live | None = None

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

        def stale(waiting: Exposure, newer: Exposure) -> bool:
            return waiting.number != start and waiting.number not in keep and live.due(newer)

        # The frames before the start pass through too, or a late start would look like a stall.
        arriving = relay(self._checked(0), _KEPT, stale, live.timeout, stalled(self.path, live.timeout))
        return _from(start, arriving, self.path)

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


def _from(start: int, exposures: Exposures, name: Name) -> Exposures:
    with closing(exposures):
        first = next((exposure for exposure in exposures if exposure.number >= start), None)
        if first is None:
            raise InputError(f"{name} ended before frame {start}")
        yield first
        yield from exposures


def reopening(opener: Opener) -> Footage:
    """Footage that holds no file open, and opens it anew for each reading."""

    def decode(start: int) -> Exposures:
        with opener() as again:
            yield from again.decode(start)

    with opener() as footage:
        return replace(footage, decode=decode)


def once(opener: Opener) -> Footage:
    """Footage that stays connected until its one reading ends."""
    connection = ExitStack()
    footage, unread = connection.enter_context(opener()), [connection]

    def decode(start: int) -> Exposures:
        if not unread:
            raise InputError(f"{footage.path} is a stream, and has been read already")
        with unread.pop():
            yield from footage.decode(start)

    return replace(footage, decode=decode, repeatable=False)


def stalled(name: Name, timeout: float) -> InputError:
    return InputError(f"{name} stalled: nothing came for {timeout:g} seconds (--timeout sets this time)")


def unknown_format(name: Name, detail: str = "") -> InputError:
    detail = detail or "headerless frames need --raw WxH:TYPE"
    return InputError(f"{name} is in a format that vot-trackers does not read; {detail}")
