"""The Cacophony Project's CPTV recordings, versions 1 and 2."""

import gzip
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

from cptv import CPTVReader

from vot_trackers.errors import InputError
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Name, unknown_format

_LEPTON_FPS = 9.0  # for files that state no rate
_DAMAGE = EOFError, LookupError, ValueError, struct.error, zlib.error, gzip.BadGzipFile


class _Reader(CPTVReader):
    """Keeps each frame's clock, which the library leaves out for version 1."""

    clock: int | None = None  # microseconds in version 1, milliseconds in version 2

    def _read_section(self, stream: Any) -> Any:
        kind, fields = super()._read_section(stream)
        self.clock = fields.get(b"t")
        return kind, fields


@contextmanager
def read_cptv(name: Name, file: IO[bytes]) -> Iterator[Footage]:
    try:
        reader = _Reader(file)
    except InputError:
        raise
    except (*_DAMAGE, OSError) as error:
        if type(error) is OSError or "unsupported" in str(error):
            raise unknown_format(name, "it is compressed with gzip, but is not CPTV of version 1 or 2") from None
        raise InputError(f"{name} is damaged or cut short at frame 0") from None
    check_size(name, reader.x_resolution, reader.y_resolution)

    def decode(start: int) -> Exposures:
        number, first, unit = 0, None, 1e6 if reader.version == 1 else 1e3
        try:
            for frame in reader:
                if frame.background_frame:  # the empty scene, which is no part of the film
                    continue
                first = reader.clock if first is None else first
                if number >= start:
                    time = None if reader.clock is None or first is None else (reader.clock - first) % 2**32 / unit
                    yield Exposure(number, frame.pix, time)
                number += 1
            reader.s.read(1)  # The library takes a cut between two frames for the end; gzip does not.
        except InputError:
            raise
        except (*_DAMAGE, OSError):
            raise InputError(f"{name} is damaged or cut short at frame {number}") from None

    yield Footage(name, None, decode, fps=float(reader.fps or _LEPTON_FPS))
