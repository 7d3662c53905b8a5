"""Storing a recording's frames as files that the toolkit loads."""

import math
import os
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.datasets.links import Copier, share
from vot_trackers.datasets.png import encode_png
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.files.jpeg import sound_size
from vot_trackers.footage.stream import Footage

_LOADABLE = {".png": ".png", ".jpg": ".jpg", ".jpeg": ".jpg"}


class FrameStore:
    """PNG and JPEG files are kept as they are, by `Copier`. All else becomes PNG, and a thermal video's frames grey."""

    def __init__(self, footage: Footage, may_link: bool, in_colour: bool = False) -> None:
        endings = {_LOADABLE.get(file.suffix.lower()) for file in footage.files}
        self._footage, self._copy, self._greys = footage, Copier(may_link), footage.is_video and not in_colour
        self._kept = endings.pop() if len(endings) == 1 and footage.plain_files else None
        self.shape = next(footage.frames()).shape[:2]

    def path(self, folder: Path, index: int) -> str:
        return f"{folder}{os.sep}{index + 1:08d}{self._kept or '.png'}"

    def store(self, start: int, places: Callable[[int], list[str]]) -> Iterator[int]:
        """Check each frame from `start` on, store it under all the paths that `places` gives, and yield its index."""
        for index, frame in enumerate(
            self._jpegs(start) if self._kept == ".jpg" else self._footage.frames(start), start
        ):
            if paths := places(index):
                if frame is None or self._kept:
                    self._copy(self._footage.files[index], paths[0])
                else:
                    Path(paths[0]).write_bytes(encode_png(self._storable(frame)))
                for path in paths[1:]:
                    share(paths[0], path)
            yield index

    def _jpegs(self, start: int) -> Iterator[None]:
        """Their pixels are not needed."""
        rows, cols = self.shape
        for file in self._footage.files[start:]:
            if (
                sound_size(file, file.read_bytes()) != self.shape
                and (shape := read_image(file).shape[:2]) != self.shape
            ):
                raise InputError(f"{file}: the frames change from {cols}x{rows} to {shape[1]}x{shape[0]}")
            yield None

    def _storable(self, frame: Pixels) -> Pixels:
        """The frame as a PNG can hold it."""
        if self._greys:
            frame = to_grey(frame)
        if frame.dtype.name in ("uint8", "uint16"):
            return frame.astype(frame.dtype.name, copy=False)  # in this machine's byte order
        low, high = self._limits
        levels = (_filled(frame).astype(np.float64) - low) * (65535 / (high - low))
        return np.clip(np.nan_to_num(levels), 0, 65535).round().astype(np.uint16)

    @cached_property
    def _limits(self) -> tuple[float, float]:
        return _limits(self._footage)


def _filled(frame: Pixels) -> Pixels:
    """A pixel without a value takes the nearest one that has. As the darkest level, it would draw an edge."""
    holes = np.isnan(frame).reshape(*frame.shape[:2], -1).any(axis=2)
    if not holes.any() or holes.all():
        return frame
    mask = np.asarray(holes, np.uint8)
    _, nearest = cv2.distanceTransformWithLabels(mask, cv2.DIST_L2, 3, labelType=cv2.DIST_LABEL_PIXEL)
    return frame[~holes][np.asarray(nearest, np.intp) - 1]  # Labels count the pixels that have a value, row by row.


def _limits(footage: Footage) -> tuple[float, float]:
    """One range for the whole sequence. Wild pixels are cut off, so that the bulk keeps about 1000 levels or more."""
    least = low = math.inf
    most = high = -math.inf
    for frame in footage:
        if (finite := frame[np.isfinite(frame)].astype(np.float64)).size:
            a, b, c, d = np.percentile(finite, [0, 1, 99, 100])
            least, low, high, most = min(least, a), min(low, b), max(high, c), max(most, d)
    if least > most:
        raise InputError(f"{footage.path} holds only NaN or infinite values")
    reach = 32 * (high - low) or math.inf
    low, high = max(least, low - reach), min(most, high + reach)
    return low, high if high > low else low + 1
