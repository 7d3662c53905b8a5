"""Which reader a file or feed needs, by its first bytes."""

import io
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from vot_trackers.errors import InputError
from vot_trackers.footage.files.flir import MAGIC, read_flir
from vot_trackers.footage.files.raw import Raw, read_raw
from vot_trackers.footage.stream import Footage, Name

SIGNATURE = 8  # bytes that decide
Reader = Callable[[Name, io.BufferedReader], AbstractContextManager[Footage]]


def own_reader(name: Name, head: bytes, raw: Raw | None) -> Reader | None:
    """None for what is left to FFmpeg."""
    if raw:
        return partial(read_raw, form=raw)
    if len(head) < SIGNATURE:
        raise InputError(f"{name} is empty or cut short")
    if head.startswith(MAGIC):
        return read_flir
    if head.startswith(b"\x1f\x8b"):  # gzip
        from vot_trackers.footage.files.cptv import read_cptv

        return read_cptv
    if head.startswith((b"\x93NUMPY", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        raise InputError(f"{name} is a stack, which is read only from a file that ends in .npy, .tif or .tiff")
    return None
