"""What every source of frames is opened as, and the checks that all of them share."""

import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from vot_trackers.core.frames import MAX_PIXELS, checked_pixels
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError


@dataclass(frozen=True)
class Footage:
    """Frames that are decoded one at a time, as often as they are asked for. They count from 0."""

    path: Path
    length: int | None  # None for a video whose header does not say
    decode: Callable[[int], Iterator[Pixels]]  # the frames from this one on, unchecked
    files: tuple[Path, ...] = ()  # a folder's frames, in order
    fps: float | None = None
    is_video: bool = False  # A video's length is only its header's estimate.

    def __iter__(self) -> Iterator[Pixels]:
        return self.frames()

    def frames(self, start: int = 0) -> Iterator[Pixels]:
        """The frames from `start` on: at least one, and all of one size and pixel type."""
        first = None
        for index, frame in enumerate(self.decode(start), start):
            try:
                rows, cols = checked_pixels(frame).shape[:2]
                form = f"{cols}x{rows} {frame.dtype.name}"
                first = first or form
                if form != first:
                    raise InputError(f"the frames change from {first} to {form}")
            except InputError as error:
                raise InputError(f"{self.place(index)}: {error}") from None
            yield frame
        if first is None:
            count = f": its {self.length} frames count from 0" if self.length and start else " that can be read"
            raise InputError(f"{self.path} has no frame {start}{count}")

    def place(self, index: int) -> str:
        """Where a frame is, for a message."""
        return str(self.files[index]) if self.files else f"{self.path}, frame {index}"


def check_size(path: Path, width: int, height: int) -> None:
    """Refuse, before anything is decoded, a file whose header announces frames past the limit."""
    if width * height > MAX_PIXELS:
        raise InputError(f"{path}: a frame is {width}x{height}, and the limit is {MAX_PIXELS:,} pixels")


def opencv_path(path: Path) -> Any:
    """Bytes, as OpenCV crashes on a name that is not UTF-8; absolute, as FFmpeg takes `cam:1.mp4` for a protocol."""
    return os.fsencode(path.absolute())
