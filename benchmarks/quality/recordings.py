"""The real recordings that TIRCF is judged on, as single tracks."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import clips
from vot_trackers.core.types import Pixels
from vot_trackers.training.tircf.recordings import Boxes, boxes_of, is_validation

# The kinds of footage that are reported apart, and the sets that each is made of.
ROWS = {"thermal": ("thermal", "moving"), "crowds": ("crowds",), "tight": ("tight",), "visible": ("visible",)}


class Track(NamedTuple):
    scene: str
    frames: list[Pixels]
    boxes: Boxes


def track_of(clip: clips.Clip) -> Track:
    return Track(clip.scene, clip.frames, boxes_of(clip.truth))


def load(folders: Iterable[Path | None], wanted: Callable[[str], bool] = bool) -> Iterator[clips.Clip]:
    for folder in folders:
        yield from clips.load(folder, wanted)


def validation(data: Path, row: str) -> list[clips.Clip]:
    return list(load((data / name for name in ROWS[row]), is_validation))
