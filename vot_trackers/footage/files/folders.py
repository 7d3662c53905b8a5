"""A folder that holds one file for each frame."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.clock import Clock, warn_once
from vot_trackers.footage.files.flir import read_flir
from vot_trackers.footage.files.images import read_bytes, read_image
from vot_trackers.footage.files.radiometric_jpeg import embedded_counts
from vot_trackers.footage.files.raw import Raw, read_raw
from vot_trackers.footage.files.series import order
from vot_trackers.footage.files.stacks import open_tiff
from vot_trackers.footage.stream import Exposure, Exposures, Footage, no_such_stream

JPEGS = {".jpg", ".jpeg"}


def open_series(files: Sequence[Path], raw: Raw | None, stream: int | None) -> Footage:
    """If the first file is a radiometric JPEG, stream 0 is the pictures and stream 1 the counts."""
    frames, numbers, times, counters = order(files)
    folder, suffix = frames[0].parent, frames[0].suffix.lower()
    if suffix in (".tif", ".tiff"):
        stack = open_tiff(frames[0])
        if len(frames) == 1:
            return stack
        if (stack.length or 0) > 2:  # A second page may be a thumbnail.
            raise InputError(f"{frames[0]} is a stack of {stack.length} pages, not one frame; give one stack at a time")
    streams = 1 + is_radiometric(frames[0])
    if streams > 1 and stream and stream >= streams:
        raise no_such_stream(folder, stream, streams)
    reader = _Reader(frames, raw, counts=streams > 1 and stream != 0)

    def decode(start: int) -> Exposures:
        for place in range(start, len(frames)):
            exposure = reader.exposure(place)
            time = times[place] if times else exposure.time
            yield exposure._replace(number=numbers[place] if numbers else place, time=time)

    return Footage(folder, len(frames), decode, frames, numbers, counters, began=reader.began, streams=streams)


def is_radiometric(path: Path) -> bool:
    return path.suffix.lower() in JPEGS and os.path.isfile(path) and embedded_counts(path, read_bytes(path)) is not None


class _Reader:
    """FLIR's files hold the camera's clock. Since that may restart, a frame's time rests on all the frames before."""

    def __init__(self, files: Sequence[Path], raw: Raw | None, counts: bool) -> None:
        self._files, self._raw, self._counts = files, raw, counts
        self._clock, self._times, self._lock = (
            Clock(files[0].parent, 1000, None),
            list[float | None](),
            threading.Lock(),
        )
        self.began = self._taken(0) if counts or files[0].suffix.lower() == ".fff" else None

    def exposure(self, place: int) -> Exposure:
        path = self._files[place]
        if not (self._raw or self._counts or path.suffix.lower() == ".fff"):
            return Exposure(0, read_image(path))
        with self._opened(path) as footage:
            exposures = footage.decode(0)
            first = next(exposures, None)
            if first is None or next(exposures, None):
                raise InputError(
                    f"{path} must hold one frame, as it is one of a folder; give a recording by its own name"
                )
        if self._counts and not place:
            _compare_with_picture(path, first)
        return first._replace(time=self._time(place, footage.began) if self.began else None)

    @contextmanager
    def _opened(self, path: Path) -> Iterator[Footage]:
        if not self._counts:
            with (
                path.open("rb") as file,
                read_raw(path, file, self._raw) if self._raw else read_flir(path, file) as footage,
            ):
                yield footage
        elif counts := embedded_counts(path, read_bytes(path)):
            yield counts
        else:
            raise InputError(f"{path} holds no counts, unlike {self._files[0].name}; --stream 0 takes the pictures")

    def _taken(self, place: int) -> datetime | None:
        with suppress(InputError, OSError), self._opened(self._files[place]) as footage:
            return footage.began
        return None

    def _time(self, place: int, taken: datetime | None) -> float | None:
        with self._lock:
            for known in range(len(self._times), place + 1):
                moment = taken if known == place else self._taken(known)
                self._times.append(self._clock.time(round(1000 * moment.timestamp()) if moment else None, known))
        return self._times[place]


def _compare_with_picture(path: Path, counts: Exposure) -> None:
    """Boxes are often read off the picture."""
    with suppress(InputError):
        if (picture := read_image(path).shape[1::-1]) != (size := counts.pixels.shape[1::-1]):
            words = "the counts are {}x{} and the picture is {}x{}".format(*size, *picture)
            warn_once(path.parent, f"{words}; boxes are in the counts' pixels, and --stream 0 takes the picture")
