"""Frames from a video file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import cv2

from vot_trackers.core.levels import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage, check_size

_GREY_16 = cv2.VideoWriter.fourcc("Y", "1", "\0", "\x10")


def open_video(path: Path) -> Footage:
    with _capture(path) as capture:
        check_size(path, int(capture.get(cv2.CAP_PROP_FRAME_WIDTH)), int(capture.get(cv2.CAP_PROP_FRAME_HEIGHT)))
        length, fps = int(capture.get(cv2.CAP_PROP_FRAME_COUNT)), capture.get(cv2.CAP_PROP_FPS)
        deep = capture.get(cv2.CAP_PROP_CODEC_PIXEL_FORMAT) == _GREY_16

    def decode(start: int) -> Iterator[Pixels]:
        with _capture(path, cv2.CAP_PROP_CONVERT_RGB, int(not deep)) as capture:
            index = 0
            while capture.grab():
                if index >= start:
                    yield capture.retrieve()[1]
                index += 1

    return Footage(path, length if length > 0 else None, decode, fps=fps if 0 < fps <= 1000 else None, is_video=True)


@contextmanager
def _capture(path: Path, *settings: int) -> Iterator[cv2.VideoCapture]:
    # An absolute path, so that FFmpeg cannot take `12:30.mp4` for a protocol.
    capture = cv2.VideoCapture(os.fspath(path.absolute()), cv2.CAP_FFMPEG, settings)
    try:
        if not capture.isOpened():
            raise InputError(f"cannot read {path}: it is damaged, or not a video, a TIFF or a .npy stack")
        yield capture
    finally:
        capture.release()
