"""Taking frames from a source as a tracker needs them: soon enough, with their times."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.live.addresses import redacted
from vot_trackers.footage.opening import Source, is_stream, open_frames
from vot_trackers.footage.relay import has_spare_core, relay
from vot_trackers.footage.stream import Exposure, Exposures, Footage
from vot_trackers.rehearsal import rehearse

USUAL_FPS = 25.0  # taken for footage that states no rate
_AHEAD = 8  # frames that are decoded before the trackers need them


def connect(source: Source, name: str, **settings: Any) -> Footage:
    """Open a source for the tracker `name`. Its kernels load first, or a camera's frames would pass by meanwhile."""
    if is_stream(source):
        rehearse(name)
    return open_frames(source, **settings)


def as_recording(frames: Iterable[Pixels]) -> Footage:
    """Frames that can be read again, from any of them on."""
    if isinstance(frames, Footage):
        return frames
    if not isinstance(frames, Sequence | np.ndarray):
        raise InputError("tracking both ways reads the frames more than once: give a recording, a list or an array")
    length = len(frames)
    return Footage("the list", length, lambda start: (Exposure(n, frames[n]) for n in range(start, length)))


def ahead(exposures: Exposures) -> Exposures:
    """A recording's frames, decoded on a second core if there is one."""
    return relay(exposures, _AHEAD) if has_spare_core() else exposures


def tracker_time(exposure: Exposure, footage: Footage | None) -> float | None:
    """The time to give a tracker. Without timestamps, the frames' numbers still tell it of missing frames."""
    if exposure.time is None and footage and (footage.live or footage.numbers):
        return exposure.number / USUAL_FPS
    return exposure.time


def names_of(sources: Sequence[str]) -> list[str]:
    """A name for each source's files: the shortest form that tells them all apart."""
    paths = [Path("stream" if is_stream(source) else os.path.abspath(_shown(source))) for source in sources]
    stems = [path.name if path.is_dir() else path.stem for path in paths]
    for names in (
        stems,
        [f"{path.parent.name}_{stem}" for path, stem in zip(paths, stems, strict=True)],
        [path.name.replace(".", "_") for path in paths],
        ["_".join(path.parts[1:]).replace(".", "_") for path in paths],
    ):
        if len({name.casefold() for name in names}) == len(names):
            return names
    raise InputError("a recording is named twice")


def _shown(source: str) -> str:
    """What is not there may be a mistyped URL, with a password."""
    return source if os.path.exists(source) else redacted(source)


def read_mask(path: Path | None) -> Pixels | None:
    return to_grey(read_image(path)) if path else None
