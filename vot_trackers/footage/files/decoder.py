"""One video stream that FFmpeg has opened: its packets, and the pictures that they decode to."""

import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.containers import is_container, stated_size, y16_shapes
from vot_trackers.footage.files.damage import SliceChecksums, has_hole
from vot_trackers.footage.files.jpeg import strict_jpeg
from vot_trackers.footage.files.planes import Unpacker
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Live, Name, no_such_stream, stalled, unknown_format

_TEXT_ART = {"ansi", "bintext", "xbin", "idf"}  # FFmpeg would play a text file.
_UNSTATED = 2**30  # the length that an AVI claims when it is written to a pipe
_DELAY = 256  # packets that a decoder holds back at most
_POLL = 0.002  # seconds


class Damage(Exception):
    """The stream cannot be followed past this point."""


class Picture(NamedTuple):
    frame: Any  # None if it is lost to damage
    packet: int | None  # the place in the stream of the packet that it came from
    ticks: int | None


class Decoder:
    """`head` is the source's first bytes, and `size` counts them all at the end. A live source passes over damage."""

    def __init__(
        self,
        name: Name,
        container: Any,
        head: bytes,
        size: Callable[[], int] | None,
        live: Live | None,
        wish: int | None,
        advice: str,
    ) -> None:
        self.name, self.container, self.live, self._head, self._size = name, container, live, head, size
        if not (streams := list(container.streams.video)):
            cut = InputError(f"{name} holds no video, or is cut short")
            raise cut if is_container(head) else unknown_format(name, advice)
        shapes = y16_shapes(head)
        chosen = _chosen(name, container, shapes, wish)
        self.stream, self._y16, self.is_avi = streams[chosen], shapes.get(chosen), container.format.name == "avi"
        stream, self.codec = self.stream, None if self._y16 else self.stream.codec_context
        if not (self._y16 or self.codec):
            raise unknown_format(name, "there is no decoder for its video")
        self.shape = self._y16 or (self.stream.codec_context.height, self.stream.codec_context.width)
        self.kind: str = self.codec.name if self.codec else "rawvideo"
        self.is_intra = self.codec is None or self.codec.codec.intra_only
        if self.kind in _TEXT_ART:
            raise unknown_format(name, advice)
        check_size(name, *self.shape[::-1])
        if self.codec:
            self.codec.thread_count = int(self.kind == "h264")  # With threads, it does not report damage.
        self._checksums = SliceChecksums()
        self.flags = av.format.Flags(container.format.flags)
        # FFmpeg makes up times for bare pictures.
        self.is_timed = not (av.format.Flags.no_timestamps in self.flags or "_pipe" in container.format.name)
        # An AVI's header counts ticks, and FFmpeg writes some with several ticks to a frame.
        rate = (stream.base_rate if self.is_avi else None) or stream.average_rate or stream.guessed_rate
        self.fps = float(rate) if rate and self.is_timed and (rate <= 1000 or self.is_avi) else None
        self.tick = float(stream.time_base or 1)
        self._listed = stream.frames if stream.frames < _UNSTATED else 0
        if self.is_avi:
            self.length = math.ceil(self._listed * self.tick * (self.fps or 0) - 1e-6) or None
        else:
            self.length = self._listed or round((container.duration or 0) / av.time_base * (self.fps or 0)) or None

    def unpacker(self, first: Any) -> tuple[Callable[[Any], Pixels], float]:
        """What turns frames like the first into arrays, and the aspect of those arrays' pixels."""
        if not self.codec:
            return np.array, 1.0
        codec = self.codec.codec
        lossless = (codec.lossless and not codec.lossy) or self.codec.profile == "High 4:4:4 Predictive"
        unpacker = Unpacker(first, float(self.stream.sample_aspect_ratio or 1), lossless)
        return unpacker, unpacker.aspect

    def packets(self) -> Iterator[av.Packet]:
        """From the stream's beginning. The last is empty and drains the decoder, unless the file is cut."""
        count = end = 0
        for packet in self.demux():
            if packet.size:
                count, end = count + 1, max(end, (packet.pts or packet.dts or 0) + (packet.duration or 0))
            elif not self.live and self._is_cut(count, end):  # The decoder's frames may lie beyond the cut.
                raise Damage
            yield packet

    def demux(self) -> Iterator[av.Packet]:
        """When FFmpeg tires of waiting for a camera, it may report an error, the end, or the packet that it held."""
        packets, asked = self.container.demux(self.stream), time.monotonic()
        while True:
            packet, failure = None, None
            try:
                packet = next(packets, None)
            except av.FFmpegError as error:
                failure = error
            if self.live and time.monotonic() - asked >= self.live.timeout:
                raise stalled(self.name, self.live.timeout)
            if self.live and isinstance(failure, BlockingIOError):  # macOS says "try again" when no frame waits.
                time.sleep(_POLL)
                packets = self.container.demux(self.stream)
                continue
            if failure:
                raise InputError(f"{self.name} broke off: {failure.strerror}") if self.live else Damage
            if packet is None:
                return
            if packet.size or packet.dts is None:
                yield packet
            asked = time.monotonic()

    def pictures(self, packets: Iterable[av.Packet], first: int = 0) -> Iterator[Picture]:
        """In the order of showing. `first` is the first packet's place. Damage spoils all up to the next key frame."""
        places, stamps, begun, spoilt = deque[int](), dict[int, int | None](), False, False
        for place, packet in enumerate(packets, first):
            if packet.size:
                if self.is_avi and packet.dts is not None:
                    places.append(packet.dts)  # An AVI has no other times.
                stamps[place], packet.pts = packet.pts, place  # A frame keeps its packet's timestamp, and so its place.
                stamps.pop(place - _DELAY, None)
            try:
                frames = self._frames(packet)
            except (av.FFmpegError, InputError, Damage):
                if not (begun or packet.is_keyframe):  # A recording of a stream may begin between two key frames.
                    continue
                if not (self.live or self.is_intra):  # Nothing tells how many frames go with it.
                    raise Damage from None
                frames = [None]
            for frame in frames:
                source = frame.pts if isinstance(frame, av.VideoFrame) else place if self.is_intra else None
                ticks = (
                    (places.popleft() if places else None)
                    if self.is_avi
                    else stamps.get(-1 if source is None else source)
                )
                if ticks is None and not begun and self.container.format.name == "rtsp":
                    ticks = 0  # RTSP counts from its first frame, whose time FFmpeg loses.
                begun = True
                spoilt = not (self.live or self.is_intra) and (frame is None or (spoilt and not frame.key_frame))
                yield Picture(None if spoilt else frame, source, ticks if self.is_timed else None)

    def _frames(self, packet: av.Packet) -> list[Any]:
        if not self.codec:
            return [_y16_frame(bytes(packet), *self.shape)] if packet.size else []
        if self.live:
            return self.codec.decode(packet)
        if packet.is_corrupt and self.container.format.name != "mpegts":  # read only in part
            return [None]
        if self.kind == "mjpeg" and packet.size:
            strict_jpeg(self.name, bytes(packet))
        spoilt = self.kind in ("h264", "hevc") and has_hole(bytes(packet))
        spoilt |= self.kind == "ffv1" and self._checksums.fail(bytes(packet))
        frames = self.codec.decode(packet)
        if spoilt and not frames:
            raise Damage
        return [None if spoilt or frame.is_corrupt else frame for frame in frames]

    def _is_cut(self, count: int, end: int) -> bool:
        """Fewer packets than are listed is no proof: an edit list may hide some, and an AVI may drop some."""
        stated = stated_size(self._head)
        if stated and self._size and (size := self._size()) <= stated:
            return size < stated
        promised = self._listed if self.is_avi else (self.stream.start_time or 0) + (self.stream.duration or 0)
        return count < self._listed and (promised - end) * self.tick * (self.fps or 25) > 0.9


def _chosen(name: Name, container: Any, y16: Iterable[int], wish: int | None) -> int:
    """The stream that is asked for, else the one with counts, else the one that a player would show."""
    streams = list(container.streams.video)
    if wish is not None and len(streams) > 1:
        if wish >= len(streams):
            raise no_such_stream(name, wish, len(streams))
        return wish
    best = container.streams.best("video")
    shown = next((place for place, stream in enumerate(streams) if best and stream.index == best.index), 0)
    return max(range(len(streams)), key=lambda place: (16 if place in y16 else _depth(streams[place]), place == shown))


def _depth(stream: Any) -> int:
    """The bits of a stream that may hold counts, or else 0. Ten bits in colour are a picture."""
    form = stream.codec_context and stream.codec_context.format
    if not form or av.stream.Disposition.attached_pic in stream.disposition:
        return 0
    bits = form.components[0].bits
    return bits if bits > (8 if len(form.components) == 1 else 10) else 0


def _y16_frame(data: bytes, rows: int, cols: int) -> Pixels | None:
    padded = -(-2 * cols // 4) * 4  # Some writers fill each row up to four bytes.
    line = padded if len(data) == rows * padded else 2 * cols
    return np.ndarray((rows, cols), "<u2", data, strides=(line, 2)) if len(data) >= rows * line else None
