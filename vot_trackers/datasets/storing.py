"""Storing a recording's frames as files that the toolkit loads, with no second copy where that can be avoided."""

import math
import os
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path

import numpy as np

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.datasets.png import encode_png
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.files.jpeg import sound_size
from vot_trackers.footage.stream import Footage

_LOADABLE = {".png": ".png", ".jpg": ".jpg", ".jpeg": ".jpg"}


class FrameStore:
    """PNG and JPEG files get a hard link. Where that fails, they get a symbolic one if `may_point`, or else a copy."""

    def __init__(self, footage: Footage, may_point: bool) -> None:
        endings = {_LOADABLE.get(file.suffix.lower()) for file in footage.files}
        self._footage, self._may_point = footage, may_point
        self._linked = endings.pop() if len(endings) == 1 else None
        self.shape = next(footage.frames()).shape[:2]

    def path(self, folder: Path, index: int) -> str:
        return f"{folder}{os.sep}{index + 1:08d}{self._linked or '.png'}"

    def store(self, start: int, places: Callable[[int], list[str]]) -> Iterator[int]:
        """Check each frame from `start` on, store it under all the paths that `places` gives, and yield its index."""
        for index, frame in enumerate(
            self._jpegs(start) if self._linked == ".jpg" else self._footage.frames(start), start
        ):
            if paths := places(index):
                if frame is None or self._linked:
                    _link(self._footage.files[index], paths[0], self._may_point)
                else:
                    Path(paths[0]).write_bytes(encode_png(self._storable(frame)))
                for path in paths[1:]:
                    _link(paths[0], path, may_point=False)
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
        if self._footage.is_video:
            frame = to_grey(frame)
        if frame.dtype.name in ("uint8", "uint16"):
            return frame.astype(frame.dtype.name, copy=False)  # in this machine's byte order
        low, high = self._limits
        levels = (frame.astype(np.float64) - low) * (65535 / (high - low))
        return np.clip(np.nan_to_num(levels), 0, 65535).round().astype(np.uint16)

    @cached_property
    def _limits(self) -> tuple[float, float]:
        return _limits(self._footage)


def _link(source: Path | str, path: str, may_point: bool) -> None:
    source = os.path.realpath(source) if os.path.islink(source) else os.path.abspath(source)
    for link in (os.link, os.symlink)[: 1 + may_point]:
        try:
            return link(source, path)
        except OSError:  # another disk, a file of another user, or a file system without links
            continue
    shutil.copyfile(source, path)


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
