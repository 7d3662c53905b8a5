"""FLIR's `.fff`, `.seq` and `.csq` files: one FFF block for each frame, each a directory of records.

The offsets are those of ExifTool's table of FLIR tags. The directory and each record have a byte order of their own.
"""

import io
import re
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import lru_cache
from itertools import chain
from typing import IO, Any, NamedTuple

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.clock import Clock
from vot_trackers.footage.files.radiometry import Calibration
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Index, Name, damaged, unknown_format

MAGIC = re.compile(b"[AF]FF\0")
_HEADER, _ENTRY = 64, 32  # bytes of a block's header, and of a directory entry or an image's header
_IMAGE, _CAMERA = 1, 32  # types of record
_LARGEST = 2**28  # bytes in a block
_PADDING = 4096  # bytes that may lie between blocks


class _Camera(NamedTuple):
    calibration: Calibration | None = None
    time: int | None = None  # milliseconds
    fps: float | None = None


class _Image(NamedTuple):
    record: memoryview
    camera: _Camera
    offset: int  # in the file, of the blocks that follow the image before
    before: _Camera  # the camera's state at that offset


class NoThermalImage(InputError):
    pass


@contextmanager
def read_flir(name: Name, file: IO[bytes]) -> Iterator[Footage]:
    images = _images(name, file, _Camera())
    first = next(images, None)
    if first is None:
        raise NoThermalImage(unknown_format(name, "it is a FLIR file without a thermal image"))

    def timed(images: Iterator[_Image]) -> Iterator[tuple[_Image, float | None]]:
        clock = Clock(name, 1000, first.camera.fps)
        for number, image in enumerate(chain([first], images)):
            yield image, None if first.camera.time is None else clock.time(image.camera.time, number)

    def exposure(number: int, image: _Image, time: float | None) -> Exposure:
        calibration = image.camera.calibration
        pixels = _pixels(f"{name}, frame {number}", image.record)
        return Exposure(number, pixels, time, calibration.celsius if calibration else None)

    def decode(start: int) -> Exposures:
        return (exposure(number, *frame) for number, frame in enumerate(timed(images)) if number >= start)

    def survey() -> Index:
        marks = []
        with suppress(InputError):  # Reading meets the damage again, at its place.
            for image, time in timed(_images(name, file, first.camera, 1, skim=True)):
                marks.append((image.offset, image.before, time))
        return Index(len(marks), marks=marks)

    def resume(index: Index, start: int) -> Exposures:
        offset, camera, _ = index.marks[start]
        file.seek(offset)
        for number, image in zip(range(start, index.count + 1), _images(name, file, camera, start), strict=False):
            if number < index.count:  # Only a file that has grown holds more.
                yield exposure(number, image, index.marks[number][2])

    began = None if first.camera.time is None else datetime.fromtimestamp(first.camera.time / 1000, UTC)
    yield Footage(name, None, decode, fps=first.camera.fps, began=began, survey=survey, resume=resume)


def _images(name: Name, file: IO[bytes], camera: _Camera, count: int = 0, skim: bool = False) -> Iterator[_Image]:
    """Each image record, with the camera's state then. Not every block repeats the calibration, or has a time."""
    try:
        while True:
            offset, records = file.tell() if file.seekable() else 0, dict[int, memoryview]()
            camera = before = camera._replace(time=None)
            while _IMAGE not in records:
                if not (header := _next_header(file)):
                    return
                records = _records(header, file, skim)
                camera = _camera(records[_CAMERA]) if _CAMERA in records else camera
            yield _Image(records[_IMAGE], camera, offset, before)
            count += 1
    except (EOFError, struct.error):
        raise damaged(name, count) from None


def _next_header(file: IO[bytes]) -> bytes:
    """Empty at the end of the file."""
    data = file.read(_HEADER)
    while not MAGIC.search(data) and len(data) < _PADDING and (more := file.read(_HEADER - 4)):
        data += more
    if match := MAGIC.search(data):
        return _extended(data[match.start() :], _HEADER, file)
    if data.strip(b"\0") or file.read(_LARGEST).strip(b"\0"):
        raise EOFError
    return b""


def _records(header: bytes, file: IO[bytes], skim: bool) -> dict[int, memoryview]:
    """Skimming reads only the camera's record, and leaves the others empty."""
    order = "<" if 100 <= struct.unpack_from("<I", header, 20)[0] < 200 else ">"  # by the format's version
    offset, count = struct.unpack_from(f"{order}2I", header, 24)
    block = _extended(header, offset + count * _ENTRY, file)
    entries = [struct.unpack_from(f"{order}H10x2I", block, offset + index * _ENTRY) for index in range(count)]
    spans = [(kind, start, start + length) for kind, start, length in entries if kind]
    if not spans:
        raise EOFError
    size = max(len(block), *(end for _, _, end in spans))
    if skim and size <= _LARGEST:
        origin, records = file.tell() - len(block), {}
        if origin + size <= file.seek(0, io.SEEK_END):
            for kind, start, end in reversed(spans):
                file.seek(origin + start)
                records[kind] = memoryview(file.read(end - start if kind == _CAMERA else 0))
            file.seek(origin + size)
            return records
        file.seek(origin + len(block))
    whole = memoryview(_extended(block, size, file))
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
    calibration = _calibration(
        *struct.unpack_from(f"{order}6f4xf", data, 0x20),
        *struct.unpack_from(f"{order}3f12x5f", data, 0x58),
        *struct.unpack_from(f"{order}if", data, 0x308),
    )
    seconds, milliseconds = struct.unpack_from(f"{order}2I", data, 0x384)
    (fps,) = struct.unpack_from(f"{order}H", data, 0x464)
    time = 1000 * seconds + (milliseconds & 0xFFFF)
    return _Camera(calibration, time or None, fps if 0 < fps <= 1000 else None)


@lru_cache(16)  # The frames of a long recording share theirs.
def _calibration(*values: Any) -> Calibration | None:
    calibration = Calibration(*values)
    return calibration if calibration.is_usable() else None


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
