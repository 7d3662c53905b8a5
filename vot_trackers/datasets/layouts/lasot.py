"""LaSOT's layout: the plain one, with a line of flags each for full occlusion and out of view."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from vot_trackers.datasets.labels.tags import read_flags
from vot_trackers.datasets.layouts import plain
from vot_trackers.datasets.targets import Target
from vot_trackers.footage.stream import Footage

_CAUSES = "full_occlusion", "out_of_view"


def claims(folder: Path) -> bool:
    return all((folder / f"{cause}.txt").is_file() for cause in _CAUSES) and plain.claims(folder)


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    for target in plain.read(folder, footage):
        for cause in _CAUSES:
            flags = [*map(float, read_flags(folder / f"{cause}.txt", len(target.truth)))]
            target = replace(target, notes={**target.notes, f"{cause}.tag": flags}).without(flags)
        yield target
