"""MOTChallenge's `gt/gt.txt`: rows of frame, track, x, y, w, h and more, with frames and pixels from 1."""

from collections.abc import Iterator
from pathlib import Path

from vot_trackers.datasets.labels.groundtruth import UNLABELLED, Region, checked, shifted
from vot_trackers.datasets.labels.rows import at, number, read_sheet, trimmed
from vot_trackers.datasets.targets import Target, folder_name, numbered
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage


def claims(folder: Path) -> bool:
    return _labels(folder) is not None


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    """A target for each track, which is absent where it has no row."""
    path = _labels(folder)
    assert path
    rows = {}
    for line, fields in read_sheet(path).rows.items():
        with at(path, line):
            rows[line] = values = [number(field) for field in trimmed(fields)[:7]]
            if len(values) < 6 or values[0] % 1 or values[1] % 1 or min(values[0] - 1, values[1]) < 0:
                raise InputError("a row must start with the frame from 1, the track's number, x, y, w and h")
    # In labels, a 0 in the seventh column marks a box to be ignored. In results, that column is the confidence.
    flagged = all(values[6:] in ([], [0], [1]) for values in rows.values())
    tracks: dict[int, dict[int, Region]] = {}
    for line, (frame, track, *values) in rows.items():
        with at(path, line):
            if int(frame) - 1 in (own := tracks.setdefault(int(track), {})):
                raise InputError(f"track {track:g} has a row for frame {frame:g} already")
            box = shifted(checked(values[:4], tuple(values[:4])), -1)
            own[int(frame) - 1] = UNLABELLED if flagged and values[4:] == [0] else box
    for track, own in sorted(tracks.items()):
        if any(own.values()):
            truth, span = numbered(path, own, None, footage)
            yield Target(f"{folder_name(folder)}_{track}", path, truth, span, origin=1, one_of_many=True)


def _labels(folder: Path) -> Path | None:
    return next((path for path in (folder / "gt" / "gt.txt", folder / "gt.txt") if path.is_file()), None)
