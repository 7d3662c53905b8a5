"""Frames from one file that holds them all: a `.npy` array or a multi-page TIFF."""

import struct
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.fill import FILL_TAG, without_fill
from vot_trackers.footage.limits import check_size
from vot_trackers.footage.stream import Footage, numbered


def open_npy(path: Path) -> Footage:
    return _mapped(path, lambda: np.lib.format.open_memmap(path, mode="r"))


def open_tiff(path: Path) -> Footage:
    import tifffile  # A tracker process reads single images, and starts sooner without it.

    with _reading(path), tifffile.TiffFile(path) as tiff:
        page, length = tiff.pages.first, len(tiff.pages)
        _check_one_series(path, tiff)
        fill = page.tags.valueof(FILL_TAG)
        # ImageJ lists only the first page of a stack past 4 GB.
        unlisted = length == 1 and tiff.series[0].is_truncated
        tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
        complete = tiff.filehandle.read(tiff.tiff.offsetsize) == bytes(tiff.tiff.offsetsize)
    check_size(path, page.imagewidth, page.imagelength)
    if unlisted:
        return _mapped(path, lambda: tifffile.memmap(path, mode="r"), fill)

    def pages(start: int) -> Iterator[Pixels]:
        with tifffile.TiffFile(path) as tiff:
            for index in range(start, length):
                with _reading(f"{path}, frame {index}"):
                    page = tiff.pages[index].aspage()
                    check_size(path, page.imagewidth, page.imagelength)
                    frame = np.moveaxis(page.asarray(), 0, -1) if page.axes == "SYX" else page.asarray()
                if frame.ndim == 3:  # RGB or grey, with or without alpha
                    frame = frame[:, :, 2::-1] if frame.shape[2] > 2 else frame[:, :, 0]
                yield without_fill(frame, page.tags.valueof(FILL_TAG, fill))
        if not complete:
            raise InputError(f"{path} is cut short after {length} pages")

    return Footage(path, length, lambda start: numbered(pages(start), start))


def _check_one_series(path: Path, tiff: Any) -> None:
    """A hyperstack keeps its channels or slices as pages in turn, and they would play as one flickering film."""
    if not (tiff.is_imagej or tiff.is_ome or tiff.is_shaped):
        return
    series = tiff.series[0]
    outer = series.shape[: max(len(series.shape) - len(series.keyframe.shape), 0)]
    sizes = [(size, axis) for size, axis in zip(outer, series.axes, strict=False) if size > 1]
    films = sum("T" in other.axes for other in tiff.series) if tiff.is_ome else 1
    if len(sizes) > 1 or films > 1:
        names = {"T": " frames", "C": " channels", "Z": " slices"}
        what = " x ".join(f"{size}{names.get(axis, '')}" for size, axis in sizes) if films < 2 else f"{films} films"
        raise InputError(
            f"{path} holds more than one series of frames ({what}); save one channel as a stack of its own"
        )


@contextmanager
def _reading(place: object) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, RuntimeError, struct.error) as error:
        raise InputError(f"cannot read {place}: it is damaged or not a TIFF file ({error})") from None


def _mapped(path: Path, mapping: Callable[[], Pixels], fill: str | None = None) -> Footage:
    try:
        shape = mapping().shape
    except (ValueError, EOFError, TokenError) as error:
        raise InputError(f"{path} is damaged, cut short or not an array of numbers ({error})") from None
    channels = (1, 2, 3, 4) if mapping().dtype == np.uint8 else (1, 3, 4)  # Two bytes are YUYV.
    if not (len(shape) == 3 and shape[2] > 4) and not (len(shape) == 4 and shape[3] in channels):
        raise InputError(f"{path} must be frames x rows x columns, with any 1, 3 or 4 channels last, but is {shape}")
    check_size(path, shape[2], shape[1])

    def frames(start: int) -> Iterator[Pixels]:
        # Mapped anew for each frame: one lasting map would keep every page that it has touched in memory.
        return (without_fill(np.array(mapping()[index]), fill) for index in range(start, shape[0]))

    return Footage(path, shape[0], lambda start: numbered(frames(start), start))
