"""Following a camera through a dropped connection."""

import logging
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

import cv2

from vot_trackers.core.grey import to_grey
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Live, Opener, Stalled

_FIRST_PAUSE, _LONGEST_PAUSE = 0.05, 0.5  # seconds between two attempts
_log = logging.getLogger(__name__)


@contextmanager
def reconnecting(opener: Opener) -> Iterator[Footage]:
    """Footage whose numbers go on after an outage, and whose times include it. What is not live is left as it is."""
    with ExitStack() as connection:
        footage = connection.enter_context(opener())
        if not footage.live:
            yield footage
            return
        camera = _Camera(opener, connection, footage, footage.live)
        yield replace(footage, decode=camera.decode, live=replace(footage.live, outage=camera.outage))


class _Camera:
    def __init__(self, opener: Opener, connection: ExitStack, footage: Footage, live: Live) -> None:
        self._opener, self._connection, self._first, self._live = opener, connection, footage, live
        self._last: Exposure | None = None
        self._arrival = time.monotonic()  # of the last frame
        self._cause: str | None = None  # of the outage, while it lasts

    def outage(self) -> InputError | None:
        return self._gone() if self._cause else None

    def decode(self, start: int) -> Exposures:
        footage: Footage | None = self._first
        pause = _FIRST_PAUSE
        while True:
            last = self._last
            try:
                footage = footage or self._connection.enter_context(self._opener())
                if not footage.live:
                    raise InputError("it now serves a file")
                yield from (exposure for exposure in self._continued(footage) if exposure.number >= start)
                if footage.live.has_finished():
                    return
                self._cause = "the stream ended"
            except InputError as error:
                finished = footage and footage.live and footage.live.has_finished()
                if self._cause is None and (finished or isinstance(error, Stalled)):
                    raise
                self._cause = str(error).removeprefix(f"cannot open {self._first.path}: ")
            self._connection.close()
            footage, pause = None, min(2 * pause, _LONGEST_PAUSE) if self._last is last else _FIRST_PAUSE
            left = self._arrival + self._live.timeout - time.monotonic()
            if left <= 0 or self._live.abandoned.wait(min(pause, left)):
                raise self._gone()

    def _gone(self) -> InputError:
        return InputError(
            f"{self._first.path} dropped the connection, and was not back within {self._live.timeout:g} seconds "
            f"(--timeout sets this time): {self._cause}"
        )

    def _continued(self, footage: Footage) -> Exposures:
        """One connection's frames, which count from its own start."""
        before, numbers, seconds = self._last, None, 0.0
        for exposure in footage.decode(0):
            if before:
                if numbers is None:
                    gap, numbers = time.monotonic() - self._arrival, before.number + 1 - exposure.number
                    seconds = (before.time or 0) + max(gap, 1 / (footage.fps or 1000)) - (exposure.time or 0)
                    _log.warning("%s is back after %.1f seconds, at frame %d", footage.path, gap, before.number + 1)
                moment = None if exposure.time is None else exposure.time + seconds
                exposure = _like(before, exposure._replace(number=exposure.number + numbers, time=moment))
            self._last, self._cause = exposure, None
            yield exposure
            self._arrival = time.monotonic()


def _like(before: Exposure, exposure: Exposure) -> Exposure:
    """A connection's first frame decides between grey and colour, and a later connection must not change that."""
    pixels = exposure.pixels
    if pixels.ndim == 3 and before.pixels.ndim == 2:
        return exposure._replace(pixels=to_grey(pixels))
    if pixels.ndim == 2 and before.pixels.shape[2:] == (3,):
        return exposure._replace(pixels=cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR))
    return exposure
