"""The counts that a thermal camera stores in a JPEG, beside the picture that it painted from them."""

import io
from contextlib import suppress

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.files.flir import NoThermalImage, read_flir
from vot_trackers.footage.files.jpeg import header_segments
from vot_trackers.footage.stream import Footage, Name, numbered

_APP1, _APP3, _SIZES = 0xE1, 0xE3, (0xC0, 0xC1, 0xC2)  # markers
_DJI_SENSOR = 512, 640  # rows and columns, where the picture is enlarged


def embedded_counts(name: Name, data: bytes) -> Footage | None:
    """One frame, to be read once. None for any other image."""
    segments = (
        [(marker, data[start:end]) for marker, start, end in header_segments(data)] if data[:2] == b"\xff\xd8" else []
    )
    return _flir(name, segments) or _dji(name, segments)


def _flir(name: Name, segments: list[tuple[int, bytes]]) -> Footage | None:
    """An FFF block, split over segments that each give their number and that of the last."""
    parts = [part for marker, part in segments if marker == _APP1 and part.startswith(b"FLIR\0") and len(part) >= 8]
    if not parts:
        return None
    if [part[6] for part in parts] != list(range(max(parts[0][7] + 1, len(parts)))):
        raise InputError(f"{name} is damaged: a part of its thermal data is missing")
    with suppress(NoThermalImage), read_flir(name, io.BytesIO(b"".join(part[8:] for part in parts))) as footage:
        return footage
    return None


def _dji(name: Name, segments: list[tuple[int, bytes]]) -> Footage | None:
    """Bare little-endian counts. Their calibration is not public."""
    if not any(marker == _APP1 and part.startswith(b"Exif") and b"DJI\0" in part for marker, part in segments):
        return None
    counts = b"".join(part for marker, part in segments if marker == _APP3)
    shapes = [np.frombuffer(part[1:5], ">u2").tolist() for marker, part in segments if marker in _SIZES and part[4:]]
    fitting = [(rows, cols) for rows, cols in (*shapes, _DJI_SENSOR) if len(counts) == 2 * rows * cols > 0]
    if not fitting:
        return None
    pixels = np.frombuffer(counts, "<u2").reshape(fitting[0]).astype(np.uint16)
    return Footage(name, 1, lambda start: numbered([pixels], 0))
