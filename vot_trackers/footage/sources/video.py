"""Frames from a video file."""

import logging
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.sources.stream import Footage, check_size, opencv_path

_GREY_16 = b"Y1\0\x10"  # FFmpeg's tag for gray16le
_INDEXED = {".mp4", ".m4v", ".mov", ".avi"}  # These list their frames; other containers give only a duration.
_RETRIES = 100  # reads after a failed one, to tell damage from the end
_log = logging.getLogger(__name__)


def open_video(path: Path) -> Footage:
    with _capture(path) as capture:
        check_size(path, int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        length, fps = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
        deep = _is_deep(path, int(capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT)))

    def decode(start: int) -> Iterator[Pixels]:
        count, seconds = 0, 0.0
        with _capture(path, cv2.CAP_PROP_CONVERT_RGB, int(not deep)) as capture:
            # Decoded from the beginning: seeking lands on the wrong frame in many files.
            while capture.grab():
                seconds = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                if count >= start:
                    with _quiet():
                        frame = capture.retrieve()[1]
                    yield frame
                count += 1
            if any(capture.grab() for _ in range(_RETRIES)):
                raise InputError(f"{path} is damaged or cut short at frame {count}")
        if count < length:
            _explain_shortfall(path, count, length, reached_end=seconds * fps + 1.5 >= length)

    return Footage(path, length if length > 0 else None, decode, fps=fps if 0 < fps <= 1000 else None, is_video=True)


def stored_frames(path: Path) -> int:
    """How many frames the file holds, counted without decoding them."""
    with _capture(path, cv2.CAP_PROP_FORMAT, -1) as packets:
        return sum(iter(packets.grab, False))


def _is_deep(path: Path, pixel_format: int) -> bool:
    """Whether OpenCV can give 16 bits. It would cut other radiometric formats to 8, and so erase a narrow band."""
    tag = (pixel_format & 0xFFFFFFFF).to_bytes(4, "little")
    for order in (tag, tag[::-1]):  # A big-endian format's tag is reversed.
        if tag != _GREY_16 and order[3] > {b"Y1": 8, b"Y3": 12}.get(order[:2], 255) and order[3] <= 32:
            raise InputError(
                f"{path} has {order[3]}-bit pixels in a form that cannot be read whole; "
                "convert it with `ffmpeg -i IN -c:v ffv1 -pix_fmt gray16le OUT.mkv`"
            )
    return tag == _GREY_16


def _explain_shortfall(path: Path, count: int, length: int, reached_end: bool) -> None:
    """Fewer frames than the header announces is normal after a lossless cut, or with a varying rate or long sound."""
    words = f"{path} announces {length} frames, but only {count} can be decoded"
    if path.suffix.lower() not in _INDEXED:
        if count < length - 2:
            _log.warning("%s: its rate varies, its sound runs on, or it is damaged", words)
    elif not reached_end and stored_frames(path) < length:
        raise InputError(f"{words}: it is damaged or cut short")


@contextmanager
def _capture(path: Path, *settings: int) -> Iterator[cv2.VideoCapture]:
    with _quiet():
        capture = cv2.VideoCapture(opencv_path(path), cv2.CAP_FFMPEG, settings)
    try:
        # FFmpeg plays a text file as ANSI art.
        if not capture.isOpened() or capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"ansi"):
            cause = "it is damaged, or not a video, a TIFF or a .npy stack"
            raise InputError(f"cannot read {path}: {cause if os.access(path, os.R_OK) else 'permission denied'}")
        yield capture
    finally:
        capture.release()


@contextmanager
def _quiet() -> Iterator[None]:
    """OpenCV warns about every frame that it is asked not to convert."""
    level = cv2.utils.logging.getLogLevel()
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
    try:
        yield
    finally:
        cv2.utils.logging.setLogLevel(level)
