"""Which reader a file or feed needs, by its first bytes."""

import io
import re
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial

from vot_trackers.errors import InputError
from vot_trackers.footage.files.flir import MAGIC, read_flir
from vot_trackers.footage.files.raw import Raw, read_raw
from vot_trackers.footage.stream import Footage, Name

SIGNATURE = 8  # bytes that decide
_GZIP = b"\x1f\x8b"
_PACKED = re.compile(
    rb"PK\x03\x04|Rar!|7z\xbc\xaf|\xfd7zXZ|BZh|\x28\xb5\x2f\xfd|%PDF|\x89PNG|\x89HDF|\xff\xd8\xff|RIFF"
)
_TEXT = re.compile(rb"(?:\xef\xbb\xbf)?(?=.*[\n<{])[\t\r\n -~]+", re.DOTALL)
Reader = Callable[[Name, io.BufferedReader], AbstractContextManager[Footage]]


def own_reader(name: Name, head: bytes, raw: Raw | None) -> Reader | None:
    """None for what is left to FFmpeg."""
    if raw:
        return partial(read_raw, form=raw)
    if len(head) < SIGNATURE:
        raise InputError(f"{name} is empty or cut short")
    if MAGIC.match(head):
        return read_flir
    if head.startswith(_GZIP):
        from vot_trackers.footage.files.cptv import read_cptv

        return read_cptv
    if head.startswith((b"\x93NUMPY", b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")):
        raise InputError(f"{name} is a stack, which is read only from a file that ends in .npy, .tif or .tiff")
    return None


def is_camera_file(head: bytes) -> bool:
    """Whether it begins as FLIR's files or CPTV do."""
    return bool(MAGIC.match(head)) or head.startswith(_GZIP)


def raw_advice(head: bytes) -> str:
    """What to try on data in no known format. Text and packed files are not frames of any size."""
    if _TEXT.fullmatch(head[:256]):
        return "it is text, or a web page"
    if _PACKED.match(head):
        return ""
    return "if it holds uncompressed frames, describe them as --raw WxH:TYPE[+FILE_HEADER[+FRAME_HEADER]]"
