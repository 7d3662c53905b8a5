"""The Cacophony Project's CPTV recordings, versions 1 and 2."""

import gzip
import io
import shutil
import struct
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from typing import IO, Any

from cptv import CPTVReader

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.clock import Clock
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Index, Name, damaged, unknown_format

_LEPTON_FPS = 9.0  # for files that state no rate
_DAMAGE = EOFError, LookupError, ValueError, struct.error, zlib.error, gzip.BadGzipFile
_CHUNK = 2**20  # bytes
_KEY_BYTES = 32 * 2**20  # of the frames that an index keeps to decode onwards from


class _Reader(CPTVReader):
    """Keeps each frame's clock, which the library leaves out for version 1."""

    clock: int | None = None  # microseconds in version 1, milliseconds in version 2

    def _read_section(self, stream: Any) -> Any:
        kind, fields = super()._read_section(stream)
        self.clock = fields.get(b"t")
        return kind, fields


@contextmanager
def read_cptv(name: Name, file: IO[bytes]) -> Iterator[Footage]:
    """The checksum comes last, so a pipe is read to its end before its first frame is given."""
    with ExitStack() as stack:
        failure = None
        if not file.seekable():
            feed, file = file, stack.enter_context(tempfile.TemporaryFile())
            try:
                shutil.copyfileobj(feed, file, io.DEFAULT_BUFFER_SIZE)
            except InputError as error:
                failure = error
        recording = _Recording(name, file, failure)
        yield Footage(
            name,
            None,
            recording.decode,
            fps=recording.fps,
            began=recording.began,
            survey=recording.survey,
            resume=recording.resume,
        )


class _Recording:
    """Each frame is stored as its difference from the one before. `failure` is what cut the file short, if known."""

    def __init__(self, name: Name, file: IO[bytes], failure: InputError | None) -> None:
        self._name, self._file, self._failure = name, file, failure
        try:
            file.seek(0)
            self._reader = reader = _Reader(file)
        except (*_DAMAGE, OSError) as error:
            if type(error) is OSError or "unsupported" in str(error):
                raise unknown_format(name, "it is compressed with gzip, but is not CPTV of version 1 or 2") from None
            raise failure or damaged(name, 0) from None
        check_size(name, reader.x_resolution, reader.y_resolution)
        self.fps = float(reader.fps or _LEPTON_FPS)
        self.began = reader.timestamp if reader.timestamp.timestamp() else None

    def decode(self, start: int) -> Exposures:
        self._check_sum()
        return (exposure for exposure in self._exposures() if exposure.number >= start)

    def survey(self) -> Index:
        """The keys are the frames after those that are kept, with their offsets. They thin out as they add up."""
        self._check_sum()
        times, stride = [], 32
        keys: dict[int, tuple[int, Pixels | int]] = {0: (self._reader.frame_file_offset, 0)}
        with suppress(InputError):  # Reading meets the cut again, at its place.
            for exposure in self._exposures():
                times.append(exposure.time)
                if len(times) % stride == 0:
                    keys[len(times)] = self._reader.s.tell(), exposure.pixels
                    if len(keys) * exposure.pixels.nbytes > _KEY_BYTES:
                        stride *= 2
                        keys = {number: key for number, key in keys.items() if number % stride == 0}
        return Index(len(times), list(keys), (keys, times))

    def resume(self, index: Index, start: int) -> Exposures:
        keys, times = index.marks
        self._reader.frame_file_offset, before = keys[index.key(start)]
        for number, difference in self._frames(index.key(start)):
            if start <= number < index.count:
                yield Exposure(number, difference + before, times[number])

    def _exposures(self) -> Exposures:
        clock = Clock(self._name, 1e6 if self._reader.version == 1 else 1e3, self.fps, modulus=2**32)
        for number, pixels in self._frames(0):
            yield Exposure(number, pixels, clock.time(self._reader.clock, number))

    def _frames(self, number: int) -> Iterator[tuple[int, Pixels]]:
        try:
            for frame in self._reader:
                if not frame.background_frame:  # the empty scene, which is no part of the film
                    yield number, frame.pix
                    number += 1
            self._reader.s.read(1)  # The library takes a cut between two frames for the end; gzip does not.
        except (*_DAMAGE, OSError):
            raise self._failure or damaged(self._name, number) from None

    def _check_sum(self) -> None:
        """One wrong bit spoils every frame after it, and nothing tells which. A file that is only cut passes."""
        file, size, sound = self._file, 0, True
        position = file.tell()
        file.seek(0)
        try:
            with gzip.GzipFile(fileobj=file) as plain:
                while data := plain.read1(_CHUNK):
                    size += len(data)
        except EOFError:  # Damage can hide the end of the data, but then the file still ends with about their size.
            file.seek(-4, io.SEEK_END)
            sound = abs(int.from_bytes(file.read(4), "little") - size) > min(size // 4, _CHUNK)
        except (zlib.error, gzip.BadGzipFile) as error:
            sound = str(error).startswith("Not a gzipped file")  # Something follows the data, which have passed.
        if not sound:
            raise InputError(f"{self._name} is damaged: it fails its checksum, so none of its frames can be trusted")
        file.seek(position)
