"""MOTChallenge's layout: `gt/gt.txt` beside the frames, with a track for each target."""

from collections.abc import Iterator
from pathlib import Path

from vot_trackers.datasets.labels.mot import first_pixel, read_mot
from vot_trackers.datasets.labels.rows import read_sheet
from vot_trackers.datasets.layouts.tracks import targets_of
from vot_trackers.datasets.targets import Target
from vot_trackers.footage.stream import Footage


def claims(folder: Path) -> bool:
    return _labels(folder) is not None


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    path = _labels(folder)
    assert path
    sheet = read_sheet(path)
    marks = sorted(read_mot(sheet, footage), key=lambda mark: (int(mark.track), mark.frame))
    return targets_of(folder, path, marks, footage, first_pixel(sheet))


def _labels(folder: Path) -> Path | None:
    return next((path for path in (folder / "gt" / "gt.txt", folder / "gt.txt") if path.is_file()), None)
