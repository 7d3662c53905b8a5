"""FLIR's `.fff`, `.seq` and `.csq` files: one FFF block for each frame, each a directory of records.

The offsets are those of ExifTool's table of FLIR tags. The directory and each record have a byte order of their own.
"""

import struct
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from typing import IO, NamedTuple

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.radiometry import Calibration
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Name, unknown_format

MAGIC = b"FFF\0"
_HEADER, _ENTRY = 64, 32  # bytes of a block's header, and of a directory entry or an image's header
_IMAGE, _CAMERA = 1, 32  # types of record
_LARGEST = 2**28  # bytes in a block
_PADDING = 4096  # bytes that may lie between blocks


class _Camera(NamedTuple):
    calibration: Calibration | None = None
    time: int | None = None  # milliseconds
    fps: float | None = None


@contextmanager
def read_flir(name: Name, file: IO[bytes], origin: int | None = None) -> Iterator[Footage]:
    """Times count from `origin`, in the camera's milliseconds, or else from the first frame."""
    blocks = _images(name, file)
    first = next(blocks, None)
    if first is None:
        raise unknown_format(name, "it is a FLIR file without a thermal image")
    origin = first[1].time if origin is None else origin

    def decode(start: int) -> Exposures:
        for number, (image, camera) in enumerate(chain([first], blocks)):
            if number >= start:
                time = None if camera.time is None or origin is None else (camera.time - origin) / 1000
                pixels = _pixels(f"{name}, frame {number}", image)
                yield Exposure(number, pixels, time, camera.calibration and camera.calibration.celsius)

    yield Footage(name, None, decode, fps=first[1].fps)


def _images(name: Name, file: IO[bytes]) -> Iterator[tuple[memoryview, _Camera]]:
    """Each image record, with the camera's state then. Not every block repeats the calibration."""
    camera, count = _Camera(), 0
    try:
        while header := _next_header(file):
            records = _records(header, file)
            camera = _camera(records[_CAMERA]) if _CAMERA in records else camera
            if _IMAGE in records:
                yield records[_IMAGE], camera
                camera, count = camera._replace(time=None), count + 1
    except (EOFError, struct.error):
        raise InputError(f"{name} is damaged or cut short at frame {count}") from None


def _next_header(file: IO[bytes]) -> bytes:
    """Empty at the end of the file."""
    data = file.read(_HEADER)
    while MAGIC not in data and len(data) < _PADDING and (more := file.read(_HEADER - len(MAGIC))):
        data += more
    if MAGIC in data:
        return _extended(data[data.index(MAGIC) :], _HEADER, file)
    if data.strip(b"\0") or file.read(_LARGEST).strip(b"\0"):
        raise EOFError
    return b""


def _records(header: bytes, file: IO[bytes]) -> dict[int, memoryview]:
    order = "<" if 100 <= struct.unpack_from("<I", header, 20)[0] < 200 else ">"  # by the format's version
    offset, count = struct.unpack_from(f"{order}2I", header, 24)
    block = _extended(header, offset + count * _ENTRY, file)
    entries = [struct.unpack_from(f"{order}H10x2I", block, offset + index * _ENTRY) for index in range(count)]
    spans = [(kind, start, start + length) for kind, start, length in entries if kind]
    if not spans:
        raise EOFError
    whole = memoryview(_extended(block, max(end for _, _, end in spans), file))
    return {kind: whole[start:end] for kind, start, end in reversed(spans)}


def _extended(data: bytes, size: int, file: IO[bytes]) -> bytes:
    if size > _LARGEST:
        raise EOFError
    data += file.read(max(size - len(data), 0))
    # A file may end with its last JPEG-LS image, without the few bytes of padding that the directory counts.
    if len(data) < size and not (size - len(data) <= 16 and data.rstrip(b"\0").endswith(b"\xff\xd9")):
        raise EOFError
    return data


def _order(record: memoryview) -> str:
    """A record begins with the number 2."""
    return ">" if record[:2] == b"\0\2" else "<"


def _camera(record: memoryview) -> _Camera:
    data, order = bytes(record).ljust(0x466, b"\0"), _order(record)
    calibration = Calibration(
        *struct.unpack_from(f"{order}6f4xf", data, 0x20),
        *struct.unpack_from(f"{order}3f12x5f", data, 0x58),
        *struct.unpack_from(f"{order}if", data, 0x308),
    )
    seconds, milliseconds = struct.unpack_from(f"{order}2I", data, 0x384)
    (fps,) = struct.unpack_from(f"{order}H", data, 0x464)
    time = 1000 * seconds + (milliseconds & 0xFFFF)
    return _Camera(calibration if calibration.is_usable() else None, time or None, fps if 0 < fps <= 1000 else None)


def _pixels(place: str, record: memoryview) -> Pixels:
    order, data = _order(record), record[_ENTRY:]
    cols, rows = struct.unpack_from(f"{order}2H", record, 2) if data else (0, 0)
    check_size(place, cols, rows)
    try:
        if data[:4] not in (b"\xff\xd8\xff\xf7", b"\x89PNG") and len(data) >= 2 * rows * cols:
            return np.frombuffer(data, f"{order}u2", rows * cols).reshape(rows, cols).astype(np.uint16)
        return _decompressed(place, bytes(data)).reshape(rows, cols)
    except InputError:
        raise
    except (RuntimeError, ValueError) as error:
        raise InputError(f"{place} is damaged ({error})") from None


def _decompressed(place: str, data: bytes) -> Pixels:
    import imagecodecs

    if data.startswith(b"\xff\xd8"):
        return imagecodecs.jpegls_decode(data).astype(np.uint16, copy=False)
    if data.startswith(b"\x89PNG"):
        # Most cameras write it in the wrong byte order, and nothing says so. The right one is the smoother.
        image = imagecodecs.png_decode(data)
        return min(image, image.byteswap(), key=lambda pixels: np.abs(np.diff(pixels.astype(np.int32))).sum())
    raise unknown_format(place, "its image is neither bare, JPEG-LS nor PNG")
