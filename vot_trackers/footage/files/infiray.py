"""InfiRay's and Topdon's USB cameras, whose YUYV frames hold a picture above 16-bit counts of 1/64 kelvin.

Nothing declares this layout. It is known by the frame's proportions, a picture without colour, and counts that are
temperatures of an ordinary scene.
"""

from contextlib import closing
from dataclasses import replace

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.footage.files.radiometry import Linear
from vot_trackers.footage.stream import Exposure, Exposures, Footage, no_such_stream

DOUBLE_SHAPE = 384, 256  # rows and columns of the P2 Pro and the TC001
_CELSIUS = Linear(1 / 64, -273.15)
_SCENE = -60, 200  # °C of a frame's median
_NEUTRAL, _BLANK = 0x80, 0x8000  # a byte of no colour; a black pixel, which fills the frames while the camera starts


def is_double(pixels: Pixels) -> bool:
    """Of rows x columns x 2 bytes, or the same as 16-bit numbers."""
    if not _may_be_double(pixels):
        return False
    picture, counts = _halves(pixels)
    usual = pixels.shape[:2] == DOUBLE_SHAPE
    if (counts == _BLANK).all():
        return usual
    # A palette gives the picture colour. Only data that are known to be YUYV can then be told from plain counts.
    if not ((picture >> 8 == _NEUTRAL).all() or (usual and pixels.ndim == 3)):
        return False
    smooth = np.median(np.abs(np.diff(counts.astype(np.int32)))) < 256  # A colour's U and V would differ.
    return bool(smooth and _SCENE[0] < _CELSIUS(np.median(counts)) < _SCENE[1])


def halved(footage: Footage, stream: int | None) -> Footage:
    """Footage that gives a double frame's counts, or for stream 0 its picture. Any other YUYV gives its luma."""
    wish = stream if footage.streams == 1 else None
    verdicts: list[bool] = []

    def double(exposure: Exposure) -> bool:
        """The first frame decides for all, in whatever order they are read."""
        if not _may_be_double(exposure.pixels):
            return False
        if not verdicts:
            if exposure.number and footage.repeatable:
                with closing(footage.decode(0)) as exposures:
                    exposure = next(exposures)
            verdicts.append(is_double(exposure.pixels))
        return verdicts[0]

    def decode(start: int) -> Exposures:
        with closing(footage.decode(start)) as exposures:
            for exposure in exposures:
                streams, pixels = 1 + double(exposure), exposure.pixels
                if wish and wish >= streams:
                    raise no_such_stream(footage.path, wish, streams)
                if streams == 2:
                    yield _half(exposure, wish)
                else:
                    yield exposure._replace(pixels=pixels[:, :, 0].copy()) if _is_yuyv(pixels) else exposure

    return replace(footage, decode=decode)


def _half(exposure: Exposure, stream: int | None) -> Exposure:
    picture, counts = _halves(exposure.pixels)
    if stream == 0:
        return exposure._replace(pixels=picture.astype(np.uint8))  # the low bytes
    blank = counts[0, 0] == _BLANK and (counts == _BLANK).all()
    return exposure._replace(pixels=counts.astype(np.uint16), celsius=Linear(np.nan, 0) if blank else _CELSIUS)


def _is_yuyv(pixels: Pixels) -> bool:
    return pixels.shape[2:] == (2,) and pixels.dtype == np.uint8


def _may_be_double(pixels: Pixels) -> bool:
    """Each half is 4:3 or 5:4."""
    if not (_is_yuyv(pixels) or (pixels.ndim == 2 and pixels.dtype == np.uint16)):
        return False
    rows, cols = pixels.shape[:2]
    return rows > 0 and rows % 2 == 0 and (2 * rows == 3 * cols or 5 * rows == 8 * cols)


def _halves(pixels: Pixels) -> list[Pixels]:
    return np.split(np.ascontiguousarray(pixels).view("<u2")[:, :, 0] if pixels.ndim == 3 else pixels, 2)
