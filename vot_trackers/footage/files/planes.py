"""Decoded video frames as arrays, with all the bits of any pixel format."""

from typing import cast

import cv2
import numpy as np

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.footage.ffmpeg import av


class Unpacker:
    """Turns one video's frames into arrays. The first frame decides whether they are grey or BGR."""

    def __init__(self, first: av.VideoFrame) -> None:
        self._scaler, self._format = av.video.reformatter.VideoReformatter(), first.format.name
        self._turns = round(first.rotation / 90) % 4  # as a player shows it
        self._levels = self._grey_levels(first) if _is_plain_yuv(first.format) else None
        pixels = self._as_stored(first)
        # A flat frame, as before a fade-in, says nothing about those to come.
        self._grey = pixels.ndim == 2 or bool((pixels == pixels[:, :, :1]).all() and pixels.min() < pixels.max())

    def __call__(self, frame: av.VideoFrame) -> Pixels:
        if self._grey and self._levels is not None and frame.format.name == self._format and _is_neutral(frame):
            pixels = cv2.LUT(_plane(frame, 0), self._levels)
        else:
            pixels = to_grey(self._as_stored(frame)) if self._grey else self._as_stored(frame)
        return np.rot90(pixels, self._turns).copy() if self._turns else pixels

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
