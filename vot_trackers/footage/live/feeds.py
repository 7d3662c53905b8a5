"""Sources that are read once, from start to end: a pipe, a FIFO or an HTTP response."""

import io
import os
import select
import shutil
import struct
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.files.containers import HEAD
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.files.signatures import SIGNATURE, own_reader, raw_advice
from vot_trackers.footage.stream import Footage, Live, Name, stalled

_CHUNK = 2**20  # bytes; also the largest buffer that Linux gives a user's pipe


class Feed(io.RawIOBase):
    """Bytes as they arrive. `receive` fills part of a buffer and returns how much, 0 at the end."""

    def __init__(self, receive: Callable[[memoryview], int]) -> None:
        self._receive, self._ahead = receive, b""

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        if size := min(len(buffer), len(self._ahead)):
            buffer[:size], self._ahead = self._ahead[:size], self._ahead[size:]
            return size
        return self._receive(buffer)

    def peek(self, size: int) -> bytes:
        """The next bytes, which stay to be read; fewer only at the end."""
        while len(self._ahead) < size and (
            got := self._receive(buffer := memoryview(bytearray(size - len(self._ahead))))
        ):
            self._ahead += buffer[:got]
        return self._ahead[:size]


@contextmanager
def read_pipe(path: Path | None, raw: Raw | None, stream: int | None, timeout: float) -> Iterator[Footage]:
    """A FIFO, or standard input for None."""
    name = path or "standard input"
    # Without O_NONBLOCK, opening a FIFO waits for its writer for ever.
    with open(os.open(path, os.O_RDONLY | os.O_NONBLOCK) if path else os.dup(0), "rb", buffering=0) as pipe:
        if pipe.isatty():
            raise InputError(f"{name} is a terminal; pipe the frames into it")
        if sys.platform == "linux":
            import fcntl

            with suppress(OSError):  # The usual 64 kB would take ten turns of both processes for one frame.
                fcntl.fcntl(pipe, fcntl.F_SETPIPE_SZ, _CHUNK)

        def receive(buffer: memoryview) -> int:
            while select.select([pipe], [], [], timeout)[0]:
                if (size := pipe.readinto(buffer)) is not None:
                    return size
            raise stalled(name, timeout)

        with read_feed(name, Feed(receive), raw, stream) as footage:
            yield footage


@contextmanager
def read_feed(
    name: Name, feed: Feed, raw: Raw | None, stream: int | None, live: Live | None = None
) -> Iterator[Footage]:
    """Whatever the first bytes say that it is."""
    if reader := own_reader(name, b"" if raw else feed.peek(SIGNATURE), raw):
        with reader(name, io.BufferedReader(feed)) as footage:
            yield replace(footage, live=live) if raw else footage  # The other formats are recordings.
        return
    from vot_trackers.footage.files.video import HURRY, read_video

    avi = feed.peek(4) == b"RIFF"
    head = feed.peek(HEAD if avi else 256)
    if _index_comes_last(feed):
        with tempfile.TemporaryFile() as copy:
            shutil.copyfileobj(feed, copy, _CHUNK)
            copy.seek(0)
            with read_video(name, copy, head, stream=stream) as footage:
                yield footage
        return
    options = {} if avi else HURRY  # An AVI's numbering rests on the rate that FFmpeg measures.
    with (
        _Quiet(feed) as quiet,
        read_video(name, quiet, head, quiet.drain, live, stream, raw_advice(head), options=options) as footage,
    ):
        yield footage


def _index_comes_last(feed: Feed) -> bool:
    """An MP4 whose index follows its frames cannot be played before all of it is there."""
    offset, size, kind = 0, 0, b"ftyp"
    while feed.peek(8)[4:] == b"ftyp" and kind not in (b"moov", b"mdat") and (offset := offset + size) < _CHUNK:
        size, kind = struct.unpack(">I4s", feed.peek(offset + 8)[offset:].ljust(8, b"\0"))
        if size < 8:
            break
    return kind == b"mdat"


class _Quiet:
    """A feed for FFmpeg, which no exception can pass through: one ends the data, and is raised afterwards."""

    def __init__(self, feed: Feed) -> None:
        self._feed, self._count = feed, 0
        self._error: BaseException | None = None

    def read(self, size: int) -> bytes:
        try:
            data = b"" if self._error else self._feed.read(size) or b""
        except BaseException as error:
            data, self._error = b"", error
        self._count += len(data)
        return data

    def drain(self) -> int:
        """Read to the end, and return the count of all bytes."""
        while self.read(_CHUNK):
            pass
        return self._count

    def __enter__(self) -> "_Quiet":
        return self

    def __exit__(self, kind: type[BaseException] | None, *_: object) -> None:
        if self._error and kind is not GeneratorExit:
            raise self._error from None
