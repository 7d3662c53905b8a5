"""What every layout is read into: the labels of one target."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from vot_trackers.datasets.labels.groundtruth import Region
from vot_trackers.datasets.labels.marks import MAX_FRAME
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.labels.rows import read_lines
from vot_trackers.errors import InputError
from vot_trackers.footage.files.series import natural

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

Value = TypeVar("Value")
_FRAMES = ".jpg", ".jpeg", ".png", ".bmp"


@dataclass(frozen=True)
class Target:
    name: str
    truth_file: Path
    truth: list[Region]  # from 0
    span: range | None = None  # the frames that the truth is for, if not all
    origin: int = 0  # the data set's number for the first pixel
    notes: dict[str, list[float]] = field(default_factory=dict)  # by the name of a tag or value file
    labels: Labels | None = None  # as a benchmark published them
    one_of_many: bool = False  # a track of a scene, whose other tracks are worth having without it
    thermal: bool = False  # The boxes fit the thermal channel, and no other.
    skipped: int = 0  # rows of the published labels that come before `truth`
    tracked: bool = False  # A tracker filled in some of the boxes.

    def without(self, absent: Sequence[float]) -> "Target":
        """The target, absent on the flagged frames whatever box they have."""
        gone = {row for row, flag in enumerate(absent) if flag}
        return replace(self, truth=[None if row in gone else region for row, region in enumerate(self.truth)])


def numbered(path: Path, rows: Mapping[int, Value], footage: "Footage | None") -> tuple[list[Value | None], range]:
    """Rows by `track`'s frame numbers, as one for each of the footage's frames from their first to their last."""
    if min(rows) < 0 or max(rows) > MAX_FRAME:
        raise InputError(f"{path} names a frame before the first, or past the limit of {MAX_FRAME:,}")
    if footage and footage.numbers:  # Some frames' files are missing.
        rows = {index: rows[frame] for index, frame in enumerate(footage.numbers) if frame in rows}
        if not rows:
            raise InputError(f"{path} has a track only on frames that {footage.path} lacks")
    span = range(min(rows), max(rows) + 1)
    return [rows.get(frame) for frame in span], span


def read_settings(folder: Path, name: str = "sequence") -> dict[str, str]:
    """The toolkit's `sequence` file, or another of key=value lines; empty if there is none."""
    pairs = (text.partition("=") for _, text in (read_lines(folder / name) if (folder / name).is_file() else ()))
    return {key.strip(): value.strip() for key, _, value in pairs}


def selected(found: dict[str, Value], only: Sequence[str], source: Path) -> dict[str, Value]:
    """The sequences that `only` names; all if it names none."""
    if unknown := [name for name in only if name not in found]:
        raise InputError(f"{source} has no labels for {', '.join(unknown)}")
    return {name: value for name, value in found.items() if not only or name in only}


def folder_name(folder: Path) -> str:
    return (folder.resolve() if folder.name in ("", "..") else folder).name


def beside_frames(folder: Path) -> list[Path]:
    """What a folder holds besides litter and the usual kinds of frame, in natural order. Many frames cost little."""
    names = [name for name in os.listdir(folder) if not name.lower().endswith(_FRAMES)]
    return [folder / name for name in sorted(names, key=natural) if name[0] != "." and name != "__MACOSX"]
