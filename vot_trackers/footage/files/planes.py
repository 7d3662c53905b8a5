"""Decoded video frames as arrays, with all the bits of any pixel format."""

from typing import cast

import cv2
import numpy as np

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.images import shows_no_colour
from vot_trackers.footage.files.infiray import is_double

_PAIRED = {"yuyv422", "uyvy422", "yuv422p"}


class Unpacker:
    """Turns one video's frames into arrays. The first frame decides whether they are grey or BGR."""

    def __init__(self, first: av.VideoFrame, aspect: float = 1.0, lossless: bool = False) -> None:
        """`aspect` is that of the pixels as they are stored. Only a `lossless` video can hold an InfiRay's counts."""
        self._scaler, self._format = av.video.reformatter.VideoReformatter(), first.format.name
        self._transposed, self._down, self._across = _orientation(first)
        self.aspect = 1 / aspect if self._transposed else aspect
        self._double = lossless and first.format.name in _PAIRED and is_double(_pairs(first))
        self._levels = self._grey_levels(first) if _is_plain_yuv(first.format) else None
        self._grey = shows_no_colour(self._as_stored(first))

    def __call__(self, frame: av.VideoFrame) -> Pixels:
        if self._double and frame.format.name == self._format:
            return _pairs(frame)
        if self._grey and self._levels is not None and frame.format.name == self._format and _is_neutral(frame):
            pixels = cv2.LUT(_plane(frame, 0), self._levels)
        else:
            pixels = to_grey(self._as_stored(frame)) if self._grey else self._as_stored(frame)
        shown = (pixels.swapaxes(0, 1) if self._transposed else pixels)[:: self._down, :: self._across]
        return shown.copy() if self._transposed or min(self._down, self._across) < 0 else pixels

    def _as_stored(self, frame: av.VideoFrame) -> Pixels:
        """Grey for grey and for deep YUV, whose luma is kept as it is; otherwise BGR."""
        form = frame.format
        parts = form.components
        deep = (form.bits_per_pixel if form.is_bayer else max(part.bits for part in parts)) > 8
        apart = len({part.plane for part in parts}) == len(parts) and not (form.is_bayer or form.has_palette)
        if form.is_rgb and deep and apart:  # Components are listed as red, green and blue.
            return np.dstack([_plane(frame, parts[index].plane) for index in (2, 1, 0)])
        if form.is_rgb or form.has_palette or (len(parts) > 2 and not deep):
            return self._converted(frame, "bgr48le" if deep else "bgr24")
        if parts[0].bits >= 8 and [part.plane for part in parts].count(0) == 1:
            return _plane(frame, 0).copy()
        return self._converted(frame, "gray16le" if deep else "gray")

    def _converted(self, frame: av.VideoFrame, form: str) -> Pixels:
        return self._scaler.reformat(frame, format=form).to_ndarray()

    def _grey_levels(self, like: av.VideoFrame) -> Pixels:
        """What each luma value comes to by way of BGR, so that leaving that way out changes no pixel."""
        ramp = av.VideoFrame(256, 4, like.format.name)
        ramp.colorspace, ramp.color_range = like.colorspace, like.color_range
        for index in range(3):
            _plane(ramp, index)[:] = 128 if index else np.arange(256)
        return to_grey(self._converted(ramp, "bgr24"))[0]


def _orientation(frame: av.VideoFrame) -> tuple[bool, int, int]:
    """How a player turns and mirrors the picture: whether it swaps the axes, then its steps down and across."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    a, b, _, c, d = (1, 0, 0, 0, 1) if matrix is None else np.frombuffer(cast(bytes, matrix), np.int32)[:5].tolist()
    transposed = abs(b) > abs(a)  # The pixel (x, y) is shown at (a x + c y, b x + d y).
    down, across = (b, c) if transposed else (d, a)
    return transposed, -1 if down < 0 else 1, -1 if across < 0 else 1


def _pairs(frame: av.VideoFrame) -> Pixels:
    """4:2:2 as a USB camera sends it: for each pixel its luma, then U and V in turn."""
    rows, cols, plane = frame.height, frame.width, frame.planes[0]
    if frame.format.is_planar:
        chroma = np.dstack([_plane(frame, 1), _plane(frame, 2)]).reshape(rows, -1)
        return np.dstack([_plane(frame, 0), chroma[:, :cols]])
    if plane.line_size < 0:
        return _pairs(_upright(frame))
    pairs = np.ndarray((rows, cols, 2), np.uint8, cast(bytes, plane), strides=(plane.line_size, 2, 1))
    return (pairs[:, :, ::-1] if frame.format.name == "uyvy422" else pairs).copy()


def _plane(frame: av.VideoFrame, index: int) -> Pixels:
    """A plane that holds one component, in this machine's byte order."""
    form, plane = frame.format, frame.planes[index]
    size = -(-form.components[0].bits // 8)
    kind = np.dtype(f"{'>' if form.is_big_endian else '<'}{'f' if f'f{8 * size}' in form.name else 'u'}{size}")
    if plane.line_size < 0:  # stored bottom-up, as in an uncompressed AVI
        return _plane(_upright(frame), index)
    values = np.ndarray((plane.height, plane.width), kind, cast(bytes, plane), strides=(plane.line_size, size))
    return values.astype(kind.newbyteorder("="), copy=False)


def _upright(frame: av.VideoFrame) -> av.VideoFrame:
    """A copy whose rows lie in memory from the top down."""
    graph = av.filter.Graph()
    source = graph.add_buffer(width=frame.width, height=frame.height, format=frame.format, time_base=frame.time_base)
    graph.link_nodes(source, graph.add("copy"), graph.add("buffersink")).configure()
    graph.vpush(frame)
    return graph.vpull()


def _is_plain_yuv(form: av.VideoFormat) -> bool:
    return not form.is_rgb and [(part.plane, part.bits) for part in form.components] == [(0, 8), (1, 8), (2, 8)]


def _is_neutral(frame: av.VideoFrame) -> bool:
    return not any((_plane(frame, index) != 128).any() for index in (1, 2))
