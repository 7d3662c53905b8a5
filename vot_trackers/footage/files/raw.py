"""Frames without any header, one after another, whose size and type the user gives."""

import io
import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Name

_FORM = re.compile(r"([1-9][0-9]{0,8}) *[x\u00d7] *([1-9][0-9]{0,8}) *: *(u?int(?:8|16|32)|float(?:16|32|64))(le|be)?")


class Raw(NamedTuple):
    width: int
    height: int
    kind: np.dtype[Any]

    @classmethod
    def parse(cls, text: str) -> "Raw":
        if not (match := _FORM.fullmatch(text.strip().lower())):
            raise InputError(
                f"--raw must be WxH:TYPE, such as 160x120:uint16, not {text!r}. TYPE is uint8, uint16, uint32, int8, "
                "int16, int32, float16, float32 or float64, with `be` after it for big-endian"
            )
        check_size("--raw", int(match[1]), int(match[2]))
        return cls(int(match[1]), int(match[2]), np.dtype(match[3]).newbyteorder(">" if match[4] == "be" else "<"))

    @property
    def size(self) -> int:
        """Of a frame, in bytes."""
        return self.width * self.height * self.kind.itemsize


@contextmanager
def read_raw(name: Name, file: io.BufferedReader, form: Raw) -> Iterator[Footage]:
    size = file.seek(0, io.SEEK_END) if file.seekable() else None

    def decode(start: int) -> Exposures:
        first = 0 if size is None else file.seek(min(start, size // form.size) * form.size) // form.size
        for number in count(first):
            frame = np.empty((form.height, form.width), form.kind)
            if not (got := file.readinto(frame.view(np.uint8).data)):
                return
            if got < form.size:
                raise InputError(
                    f"{name} ends {got} bytes into frame {number}: it is cut short, or its frames are not "
                    f"{form.width}x{form.height} {form.kind.name}"
                )
            if number >= start:
                yield Exposure(number, frame.astype(form.kind.newbyteorder("="), copy=False))

    yield Footage(name, size // form.size if size and not size % form.size else None, decode)
