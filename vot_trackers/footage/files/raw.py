"""Frames that say nothing of themselves, one after another, whose size and type the user gives."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Index, Name

_FORM = re.compile(
    r"([1-9][0-9]{0,8}) *[x\u00d7] *([1-9][0-9]{0,8}) *: *(?:(u?int(?:8|16|32)|float(?:16|32|64))(le|be)?|yuyv(?:422)?)"
    r"(?: *\+ *([0-9]{1,9}))?(?: *\+ *([0-9]{1,9}))?"
)


class Raw(NamedTuple):
    width: int
    height: int
    kind: np.dtype[Any]  # of one pixel: a number, or the two bytes of YUYV
    file_header: int = 0  # bytes before the first frame's header
    frame_header: int = 0  # bytes before each frame

    @classmethod
    def parse(cls, text: str) -> "Raw":
        if not (match := _FORM.fullmatch(text.strip().lower())):
            raise InputError(
                f"--raw must be WxH:TYPE[+FILE_HEADER[+FRAME_HEADER]], such as 160x120:uint16, not {text!r}. TYPE is "
                "yuyv, or uint8, uint16, uint32, int8, int16, int32, float16, float32 or float64, with `be` after it "
                "for big-endian. The headers are numbers of bytes"
            )
        check_size("--raw", int(match[1]), int(match[2]))
        kind = np.dtype(match[3]).newbyteorder(">" if match[4] == "be" else "<") if match[3] else np.dtype("(2,)u1")
        return cls(int(match[1]), int(match[2]), kind, int(match[5] or 0), int(match[6] or 0))

    @property
    def size(self) -> int:
        """Of a frame with its header, in bytes."""
        return self.frame_header + self.width * self.height * self.kind.itemsize

    def __str__(self) -> str:
        headers = f", after {self.file_header} bytes and with {self.frame_header} before each"
        kind = "YUYV" if self.kind.shape else self.kind.name
        return f"{self.width}x{self.height} {kind}" + headers * bool(self.file_header or self.frame_header)


@contextmanager
def read_raw(name: Name, file: io.BufferedReader, form: Raw) -> Iterator[Footage]:
    size = max(file.seek(0, io.SEEK_END) - form.file_header, 0) if file.seekable() else None
    whole, rest = divmod(size or 0, form.size)

    def decode(start: int) -> Exposures:
        first = min(start, whole)
        if size is None:
            _skip(file, form.file_header)
        else:
            file.seek(form.file_header + first * form.size)
        for number in count(first):
            frame = np.empty((form.height, form.width), form.kind)
            if not (got := _skip(file, form.frame_header) + file.readinto(frame.view(np.uint8).data)):
                return
            if got < form.size:
                raise InputError(
                    f"{name} ends {got} bytes into frame {number}: it is cut short, or its frames are not {form}"
                )
            if number >= start:
                yield Exposure(number, frame.astype(frame.dtype.newbyteorder("="), copy=False))

    yield Footage(name, whole if whole and not rest else None, decode, survey=lambda: Index(whole))


def _skip(file: io.BufferedReader, size: int) -> int:
    """Returns how many of the bytes were there."""
    return sum(len(file.read(min(size - at, 2**20))) for at in range(0, size, 2**20))
