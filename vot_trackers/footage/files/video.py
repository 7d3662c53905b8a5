"""Frames from anything that FFmpeg demuxes: a video file, a pipe, a network stream or a camera."""

import logging
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.containers import is_container, stated_size, y16_shape
from vot_trackers.footage.files.jpeg import strict_jpeg
from vot_trackers.footage.files.planes import Unpacker
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Exposure, Exposures, Footage, Live, Name, stalled, unknown_format

# Without these, FFmpeg studies seconds of a stream before it gives the first frame.
HURRY = {"analyzeduration": "200000", "fpsprobesize": "0"}
_TEXT_ART = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg would play a text file.
# Before release 19, PyAV by default refuses a file whose tags are not UTF-8.
_ANY_TAGS: dict[str, Any] = {"metadata_errors": "ignore"} if hasattr(av.container.Container, "metadata_errors") else {}
_UNSTATED = 2**30  # the length that an AVI claims when it is written to a pipe
_UNEVEN = 1.6  # frame periods between two frames
_log = logging.getLogger(__name__)


@contextmanager
def read_video(
    name: Name,
    source: Any,
    head: bytes = b"",
    size: Callable[[], int] | None = None,
    live: Live | None = None,
    **settings: Any,
) -> Iterator[Footage]:
    """`source` and `settings` are for `av.open`. `head` is its first bytes, and `size` counts them all at the end."""
    try:
        container = av.open(source, "r", **_ANY_TAGS, **settings)
    except av.FFmpegError as error:
        if is_container(head):
            raise InputError(f"{name} is damaged or cut short ({error.strerror})") from None
        raise (unknown_format(name) if head else InputError(f"cannot open {name}: {error.strerror}")) from None
    with container:
        live = None if head and container.duration else live  # A recording, served without its length.
        video = _Video(name, container, head, size, live)
        yield Footage(name, video.length, video.decode, fps=video.fps, is_video=True, live=live)


class _Video:
    """A live source passes over damage, and any other ends there."""

    def __init__(
        self, name: Name, container: Any, head: bytes, size: Callable[[], int] | None, live: Live | None
    ) -> None:
        self._name, self._container, self._head, self._size, self._live = name, container, head, size, live
        self._stream = stream = container.streams.best("video")
        if stream is None:
            raise InputError(f"{name} holds no video, or is cut short") if is_container(head) else unknown_format(name)
        self._codec, self._y16, self._avi = stream.codec_context, y16_shape(head), container.format.name == "avi"
        if self._y16:
            check_size(name, *self._y16[::-1])
        elif self._codec is None:
            raise unknown_format(name, "there is no decoder for its video")
        elif self._codec.name in _TEXT_ART:
            raise unknown_format(name)
        else:
            check_size(name, self._codec.width, self._codec.height)
            self._codec.thread_count = int(self._codec.name == "h264")  # With threads, it does not report damage.
        form = container.format  # FFmpeg makes up times for bare pictures.
        self._timed = not (av.format.Flags.no_timestamps in av.format.Flags(form.flags) or "_pipe" in form.name)
        # An AVI's header counts ticks, and FFmpeg writes some with several ticks to a frame.
        rate = (stream.base_rate if self._avi else None) or stream.average_rate or stream.guessed_rate
        self.fps = float(rate) if rate and self._timed and (rate <= 1000 or self._avi) else None
        self._tick = float(stream.time_base or 1)
        self._listed = stream.frames if stream.frames < _UNSTATED else 0
        if self._avi:
            self.length = math.ceil(self._listed * self._tick * (self.fps or 0) - 1e-6) or None
        else:
            self.length = self._listed or round((container.duration or 0) / av.time_base * (self.fps or 0)) or None
        self._number, self._warned = 0, False

    def decode(self, start: int) -> Exposures:
        """From the beginning: seeking lands on the wrong frame in many files."""
        unpack: Callable[[Any], Pixels] | None = np.array if self._y16 else None
        for frame, seconds in self._timeline():
            if frame is not None:
                unpack = unpack or Unpacker(frame)
                if self._number >= start:
                    yield Exposure(self._number, unpack(frame), seconds)
            elif self._number >= start and not self._live:
                raise self._damage()
            self._number += 1
        if self._avi and self._number < (self.length or 0):
            self._warn(f"the frames from {self._number} on were dropped in recording")

    def _timeline(self) -> Iterator[tuple[Any, float | None]]:
        """The pictures with their times since the first. Only an AVI keeps places for those that were dropped."""
        period = 1 / self.fps if self.fps else math.inf
        before, first, last = None, 0.0 if self._avi else None, -period
        for frame, stamp in self._pictures():
            if stamp is None:
                yield frame, None
                continue
            first = stamp if first is None else first
            if (periods := (stamp - first - last) / period) > _UNEVEN and not self._live:
                if self._avi:
                    self._warn(f"frame {self._number} was dropped in recording; a neighbour stands in for each such")
                    for place in range(1, round(periods)):
                        yield frame if before is None else before, last + place * period
                else:
                    self._warn(f"the rate varies, or frames were dropped, before frame {self._number}")
            before, last = frame, stamp - first
            yield frame, last

    def _warn(self, words: str) -> None:
        if not self._warned:
            _log.warning("%s: %s", self._name, words)
        self._warned = True

    def _pictures(self) -> Iterator[tuple[Any, float | None]]:
        """Each frame in the order of showing, with its time in seconds. A frame that is lost to damage is None."""
        places, begun = deque[int](), False
        for packet in self._packets():
            if self._avi and packet.size and packet.dts is not None:
                places.append(packet.dts)  # An AVI has no other times.
            try:
                frames = self._frames(packet)
            except (av.FFmpegError, InputError):
                if not (begun or packet.is_keyframe):  # A recording of a stream may begin between two key frames.
                    continue
                if not (self._live or self._codec.codec.intra_only):  # Nothing tells how many frames go with it.
                    raise self._damage() from None
                frames = [None]
            for frame in frames:
                ticks = (places.popleft() if places else None) if self._avi else frame and frame.pts
                if ticks is None and not begun and self._container.format.name == "rtsp":
                    ticks = 0  # RTSP counts from its first frame, whose time FFmpeg loses.
                begun = True
                arrival = time.monotonic() if self._live and not self._timed else None
                yield frame, ticks * self._tick if ticks is not None and self._timed else arrival

    def _packets(self) -> Iterator[av.Packet]:
        count = end = 0
        for packet in self._demux():
            if packet.size:
                count, end = count + 1, max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
                yield packet
            elif packet.dts is None:  # The last drains the decoder, whose frames may lie beyond a cut.
                if not self._live and self._is_cut(count, end):
                    raise self._damage()
                yield packet

    def _demux(self) -> Iterator[av.Packet]:
        """When FFmpeg tires of waiting for a camera, it may report an error, the end, or the packet that it held."""
        packets = self._container.demux(self._stream)
        while True:
            asked, failure = time.monotonic(), None
            try:
                packet = next(packets, None)
            except av.FFmpegError as error:
                failure = InputError(f"{self._name} broke off: {error.strerror}") if self._live else self._damage()
            if self._live and time.monotonic() - asked >= self._live.timeout:
                raise stalled(self._name, self._live.timeout)
            if failure:
                raise failure
            if packet is None:
                return
            yield packet

    def _frames(self, packet: av.Packet) -> list[Any]:
        if self._y16:
            return [_y16_frame(bytes(packet), *self._y16)] if packet.size else []
        if self._live:
            return self._codec.decode(packet)
        if packet.is_corrupt and self._container.format.name != "mpegts":  # read only in part
            return [None]
        if self._codec.name == "mjpeg" and packet.size:
            strict_jpeg(self._name, bytes(packet))
        spoilt = self._codec.name in ("h264", "hevc") and _has_hole(bytes(packet))
        frames = self._codec.decode(packet)
        if spoilt and not frames:
            raise self._damage()
        return [None if spoilt or frame.is_corrupt else frame for frame in frames]

    def _is_cut(self, count: int, end: int) -> bool:
        """Fewer packets than are listed is no proof: an edit list may hide some, and an AVI may drop some."""
        stated = stated_size(self._head)
        if stated and self._size and (size := self._size()) <= stated:
            return size < stated
        promised = self._listed if self._avi else (self._stream.start_time or 0) + (self._stream.duration or 0)
        return count < self._listed and (promised - end) * self._tick * (self.fps or 25) > 0.9

    def _damage(self) -> InputError:
        return InputError(f"{self._name} is damaged or cut short at frame {self._number}")


def _has_hole(data: bytes) -> bool:
    """H.264 and H.265 escape zeros, so a run of them is padding or damage, which may decode without complaint."""
    at = data.find(bytes(64), 256)  # Some encoders pad their headers.
    return at > 0 and data[at:].lstrip(b"\0")[:1] not in (b"", b"\1")  # 1 starts the next unit.


def _y16_frame(data: bytes, rows: int, cols: int) -> Pixels | None:
    padded = -(-2 * cols // 4) * 4  # Some writers fill each row up to four bytes.
    line = padded if len(data) == rows * padded else 2 * cols
    return np.ndarray((rows, cols), "<u2", data, strides=(line, 2)) if len(data) >= rows * line else None
