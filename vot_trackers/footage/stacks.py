"""Frames from one file that holds them all: a `.npy` array or a multi-page TIFF."""

import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import cache
from pathlib import Path
from tokenize import TokenError
from typing import TYPE_CHECKING

import numpy as np
from PIL import Image

from vot_trackers.core.levels import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage, check_size

if TYPE_CHECKING:
    from tifffile import TiffPage

_PLAIN = 1, 8, 32946  # TIFF's codes for no compression and for deflate
_DAMAGE = ValueError, IndexError, TypeError, OSError, EOFError, struct.error, zlib.error


def open_npy(path: Path) -> Footage:
    return _mapped(path, lambda: np.lib.format.open_memmap(path, mode="r"))


def open_tiff(path: Path) -> Footage:
    import tifffile  # A tracker process reads single images, and starts sooner without it.

    try:
        with tifffile.TiffFile(path) as tiff:
            page, length = tiff.pages.first, len(tiff.pages)
            # ImageJ lists only the first page of a stack past 4 GB.
            unlisted = length == 1 and tiff.series[0].is_truncated
            tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
            complete = tiff.filehandle.read(tiff.tiff.offsetsize) == bytes(tiff.tiff.offsetsize)
    except _DAMAGE as error:
        raise InputError(f"cannot read {path}: it is damaged or not a TIFF file ({error})") from None
    check_size(path, page.imagewidth, page.imagelength)
    if unlisted:
        return _mapped(path, lambda: tifffile.memmap(path, mode="r"))

    def decode(start: int) -> Iterator[Pixels]:
        with tifffile.TiffFile(path) as tiff, ExitStack() as opened:
            pillow = cache(lambda: opened.enter_context(Image.open(path)))
            for index in range(start, length):
                try:
                    page = tiff.pages.get(index)
                    check_size(path, page.imagewidth, page.imagelength)
                    frame = _pixels(page, index, pillow)
                except InputError:
                    raise
                except _DAMAGE as error:
                    raise InputError(f"{path}, frame {index}: it is damaged or of an unknown kind ({error})") from None
                yield frame
        if not complete:
            raise InputError(f"{path} is cut short after {length} pages")

    return Footage(path, length, decode)


def _pixels(page: "TiffPage", index: int, pillow: Callable[[], Image.Image]) -> Pixels:
    """A page as grey or BGR. Pillow has the codecs that tifffile lacks, such as LZW, but fewer pixel types."""
    if page.compression in _PLAIN and page.predictor in (1, 2) and page.bitspersample in (8, 16, 32, 64):
        frame = page.asarray()
        frame = np.moveaxis(frame, 0, -1) if page.axes == "SYX" else frame
    else:
        pillow().seek(index)
        frame = np.asarray(pillow())
        if frame.itemsize * 8 < page.bitspersample:
            raise ValueError(f"{page.bitspersample}-bit colour can be read only uncompressed or deflated")
    if frame.ndim == 2:
        return frame
    return frame[:, :, 2::-1] if frame.shape[2] > 2 else frame[:, :, 0]


def _mapped(path: Path, mapping: Callable[[], Pixels]) -> Footage:
    try:
        shape = mapping().shape
    except (ValueError, EOFError, TokenError) as error:
        raise InputError(f"{path} is damaged, cut short or not an array of numbers ({error})") from None
    if not (len(shape) == 3 and shape[2] > 4) and not (len(shape) == 4 and shape[3] in (1, 3, 4)):
        raise InputError(f"{path} must be frames x rows x columns, with any 1, 3 or 4 channels last, but is {shape}")
    check_size(path, shape[2], shape[1])
    # Mapped anew for each frame: one lasting map would keep every page that it has touched in memory.
    return Footage(path, shape[0], lambda start: (np.array(mapping()[index]) for index in range(start, shape[0])))
