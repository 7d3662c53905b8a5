"""Decoding a JPEG so that a hole, which other decoders paint over, is an error."""

import re
from collections.abc import Iterator

import simplejpeg

from vot_trackers.core.types import Pixels, Shape
from vot_trackers.errors import InputError
from vot_trackers.footage.limits import check_size

_SLACK = 16  # bytes that a sound JPEG may leave unused before a marker
_ZEROS, _ONES = bytes(24), b"\xff" * 24
_DAMAGE = ("Corrupt JPEG data", "Premature end", "Unsupported marker", "Bogus", "Invalid JPEG file structure")
_BASELINE, _TABLES, _SCAN = 0xC0, 0xC4, 0xDA  # markers
_BRIGHTNESS_TABLE, _END_OF_BLOCK = 0x10, 0


def strict_jpeg(name: object, data: bytes) -> Pixels | None:
    """A plain JPEG's pixels: grey or BGR. None for other data, and for a JPEG that is unusual but may be whole."""
    return decoded[1] if (decoded := _decode(name, data, briefly=False)) else None


def sound_size(name: object, data: bytes) -> Shape | None:
    """Checks the data as `strict_jpeg` does, in a quarter of the time, and gives only the picture's size."""
    return decoded[0] if (decoded := _decode(name, data, briefly=True)) else None


def header_segments(data: bytes | bytearray) -> Iterator[tuple[int, int, int]]:
    """The marker, and the start and end of the content, of each segment up to that which begins the first scan."""
    at, marker = 2, 0
    while marker != _SCAN and data[at : at + 1] == b"\xff" and at + 4 <= len(data):
        marker, end = data[at + 1], at + 2 + int.from_bytes(data[at + 2 : at + 4], "big")
        if marker == 0xFF:  # padding
            at += 1
            continue
        yield marker, at + 4, end
        at = end


def _decode(name: object, data: bytes, briefly: bool) -> tuple[Shape, Pixels] | None:
    if not data.startswith(b"\xff\xd8"):
        return None
    try:
        rows, cols, space, _ = simplejpeg.decode_jpeg_header(data, strict=False)
    except (ValueError, KeyError):  # KeyError: a kind of chroma sampling that it has no name for
        return None
    check_size(name, cols, rows)
    if _is_overwritten(data):
        raise InputError(f"cannot read the image {name}: it is damaged (a part is overwritten)")
    try:
        if briefly or space == "Gray":  # At an eighth of the size, every byte is still read.
            return (rows, cols), simplejpeg.decode_jpeg(data, "GRAY", min_height=briefly, min_width=briefly)[:, :, 0]
        return (rows, cols), simplejpeg.decode_jpeg(data, "BGR")
    except ValueError as error:
        if _spoils_picture(str(error), data):
            raise InputError(f"cannot read the image {name}: it is damaged or cut short ({error})") from None
        return None


def _spoils_picture(complaint: str, data: bytes) -> bool:
    """Some cameras pad a JPEG, or get a header wrong, and the picture is whole all the same."""
    if unused := re.search("([0-9]+) extraneous bytes before marker 0x(d[0-79])", complaint):
        padding = data[: data.rfind(b"\xff\xd9")][-int(unused[1]) :] if unused[2] == "d9" else b"data"
        return int(unused[1]) > _SLACK and len(set(padding)) > 1
    return complaint.startswith(_DAMAGE) and "extraneous" not in complaint


def _is_overwritten(data: bytes) -> bool:
    """Zeros, or the ones of erased flash memory, decode without complaint if the blocks happen to add up.

    Zeros repeat the shortest Huffman code. A flat area does that too, but only if that code ends a block.
    """
    if _ZEROS not in data and _ONES not in data:
        return False
    at, segments = 2, dict[int, bytes]()
    for marker, start, at in header_segments(data):
        segments[marker] = segments.get(marker, b"") + data[start:at]
    tables, scan = segments.get(_TABLES, b""), data[at : data.find(b"\xff\xd9", at)].rstrip(b"\0\xff")
    if _SCAN in segments and _ONES in scan:
        return True
    while tables and tables[0] != _BRIGHTNESS_TABLE:
        tables = tables[17 + sum(tables[1:17]) :]  # its number, 16 counts of codes, and their symbols
    if not {_BASELINE, _SCAN} <= set(segments) or tables[17:18] == bytes([_END_OF_BLOCK]):
        return False
    return _ZEROS in scan
