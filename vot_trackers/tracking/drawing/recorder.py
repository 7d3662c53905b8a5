"""Writing pictures as a video, on a second core."""

import queue
import threading
from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Self

import cv2

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.ffmpeg import av
from vot_trackers.tracking.outputs.guard import MARK

_H264 = "libx264", "yuv420p", {"preset": "ultrafast", "tune": "zerolatency", "crf": "23", "colorspace": "smpte170m"}
CODECS = {
    ".mp4": _H264,
    ".mov": _H264,
    ".mkv": _H264,
    ".avi": ("mjpeg", "yuvj420p", {"qmin": "3", "qmax": "3"}),
    ".webm": ("libvpx", "yuv420p", {"deadline": "realtime", "cpu-used": "8", "crf": "10", "b": "8M"}),
}
# In fragments while it is written, so that even a killed process leaves a video; an ordinary file once closed.
_MP4 = {"movflags": "hybrid_fragmented+frag_keyframe+empty_moov", "flush_packets": "1"}
_WAITING = 8  # pictures
Picture = Pixels | Callable[[], Pixels]  # BGR, or a function that draws it on the second core


class Recorder:
    """A video file that is playable once it is closed, however early that is. Its sides must be even."""

    def __init__(self, path: Path, fps: float, size: tuple[int, int]) -> None:
        self._path, self._next = path, 0
        self._error: Exception | None = None
        codec, pixel_format, options = CODECS[suffix := path.suffix.lower()]
        self._container = av.open(f"file:{path}", "w", options=_MP4 if suffix in (".mp4", ".mov") else {})
        self._container.metadata["comment"] = MARK
        rate = Fraction(fps).limit_denominator(1001)
        stream = self._container.add_stream(codec, rate, {**options, "g": str(max(round(2 * fps), 12))})
        assert isinstance(stream, av.VideoStream)
        self._stream, encoder = stream, stream.codec_context
        (encoder.width, encoder.height), encoder.pix_fmt, encoder.thread_count = size, pixel_format, 1
        try:
            self._container.start_encoding()
        except av.FFmpegError as error:
            raise InputError(f"cannot write the video {path}: {error.strerror}") from None
        self._pictures = queue.Queue[tuple[Picture, int] | None](_WAITING)
        self._thread = threading.Thread(target=self._encode, name="video", daemon=True)
        self._thread.start()

    def write(self, picture: Picture, skipped: int = 0) -> None:
        """Add a picture, which must not change afterwards. The one before stays up for `skipped` more frames."""
        self._pictures.put((picture, self._next + skipped))
        self._next += skipped + 1

    def close(self) -> None:
        """Finish the file. A failure to write is raised only now, so that it ends no other output early."""
        self._pictures.put(None)
        self._thread.join()
        if self._error:
            cause = getattr(self._error, "strerror", None) or self._error
            raise InputError(f"the video {self._path} was not written whole: {cause}")

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _encode(self) -> None:
        pictures = iter(self._pictures.get, None)
        try:
            for picture, time in pictures:
                planes: Pixels = cv2.cvtColor(picture() if callable(picture) else picture, cv2.COLOR_BGR2YUV_I420)
                frame = av.VideoFrame.from_numpy_buffer(planes, "yuv420p")
                frame.pts = time
                self._container.mux(self._stream.encode(frame))
            self._container.mux(self._stream.encode(None))
            self._container.close()
        except Exception as error:
            self._error = error
            for _ in pictures:
                pass
            with suppress(av.FFmpegError):
                self._container.close()
