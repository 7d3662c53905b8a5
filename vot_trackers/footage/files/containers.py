"""What a video's first bytes say that FFmpeg does not pass on."""

import re
import struct

HEAD = 8192  # bytes that hold all of this
_MATROSKA, _SEGMENT = b"\x1a\x45\xdf\xa3", b"\x18\x53\x80\x67"
_VIDEO_FORMAT = re.compile(rb"strh.{4}vids.*?strf.{8}(.{8}).{4}(.{4})", re.DOTALL)
_KNOWN = re.compile(rb"RIFF....AVI |....(ftyp|moov|mdat|wide)|GIF8|\x30\x26\xb2\x75|" + _MATROSKA, re.DOTALL)


def is_container(head: bytes) -> bool:
    """Whether it begins as AVI, MP4, GIF, WMV or Matroska does, so that a failure to read it means damage."""
    return bool(_KNOWN.match(head))


def y16_shapes(head: bytes) -> dict[int, tuple[int, int]]:
    """The rows and columns of an AVI's streams of bare 16-bit frames, which FFmpeg demuxes but has no decoder for.

    The keys count the video streams.
    """
    shapes = {}
    for index, match in enumerate(_VIDEO_FORMAT.finditer(head) if head.startswith(b"RIFF") else ()):
        if match[2] in (b"Y16 ", b"Y16\0"):
            cols, rows = struct.unpack("<2i", match[1])
            shapes[index] = abs(rows), abs(cols)
    return shapes


def stated_size(head: bytes) -> int | None:
    """The bytes that an AVI's first part, or a Matroska file, says it has. One written to a pipe does not say."""
    if head.startswith(b"RIFF"):
        size = int.from_bytes(head[4:8], "little")
        return size + 8 if 0 < size < 2**32 - 1 else None
    if head.startswith(_MATROSKA) and (at := head.find(_SEGMENT) + 4) in range(4, len(head)):
        width = 9 - head[at].bit_length()
        unknown = (1 << 7 * width) - 1
        size = int.from_bytes(head[at : at + width], "big") & unknown
        return at + width + size if size != unknown else None
    return None
