"""Frames from one file that holds them all: a `.npy` array or a multi-page TIFF."""

import struct
from collections.abc import Callable, Iterator
from pathlib import Path
from tokenize import TokenError

import cv2
import numpy as np

from vot_trackers.core.levels import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage, check_size, opencv_path

WHOLE = cv2.IMREAD_ANYDEPTH | cv2.IMREAD_ANYCOLOR
_BATCH_BYTES = 16 << 20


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
    except (ValueError, IndexError, TypeError, struct.error) as error:
        raise InputError(f"{path} is damaged or not a TIFF file ({error})") from None
    check_size(path, page.imagewidth, page.imagelength)
    if unlisted:
        return _mapped(path, lambda: tifffile.memmap(path, mode="r"))
    # OpenCV has the codecs that tifffile lacks, but walks from the first page at each call: hence batches.
    batch = max(1, _BATCH_BYTES // max(page.nbytes, 1))

    def decode(start: int) -> Iterator[Pixels]:
        for first in range(start, length, batch):
            count = min(batch, length - first)
            pages = _tiff_pages(path, first, count)
            yield from pages
            if len(pages) < count:
                raise InputError(f"{path}, frame {first + len(pages)}: the page is damaged or of an unknown kind")
            del pages
        if not complete:
            raise InputError(f"{path} is cut short after {length} pages")

    return Footage(path, length, decode)


def _tiff_pages(path: Path, first: int, count: int) -> list[Pixels]:
    try:
        return list(cv2.imreadmulti(opencv_path(path), first, count, flags=WHOLE)[1])
    except cv2.error:
        return []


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
