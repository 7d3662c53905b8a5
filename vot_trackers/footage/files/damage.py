"""Damage in a video's packets that FFmpeg decodes without complaint."""

import zlib

_MIRRORED = bytes(int(f"{byte:08b}"[::-1], 2) for byte in range(256))
_FOOTER = 8  # bytes after an FFV1 slice: its size, a status and its checksum


def has_hole(data: bytes) -> bool:
    """H.264 and H.265 escape zeros, so a run of them is padding or damage."""
    at = data.find(bytes(64), 256)  # Some encoders pad their headers.
    return at > 0 and data[at:].lstrip(b"\0")[:1] not in (b"", b"\1")  # 1 starts the next unit.


class SliceChecksums:
    """FFV1 may end each slice with a checksum. Where one fails, FFmpeg silently shows the frame before in its place."""

    def __init__(self) -> None:
        self._present = False  # known from the first slice that passes

    def fail(self, data: bytes) -> bool:
        if not self._present:
            size = int.from_bytes(data[-_FOOTER:][:3], "big") + _FOOTER
            self._present = _FOOTER < size <= len(data) and _passes(data[-size:])
        return self._present and not _passes(data)


def _passes(slices: bytes) -> bool:
    """Their CRC-32 is 0, from a start of 0 and with the highest bit first. zlib's has both inverted, and the lowest."""
    return zlib.crc32(slices.translate(_MIRRORED), 0xFFFFFFFF) == 0xFFFFFFFF
