"""Turning the marks of a MOT or CVAT file into targets."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path

from vot_trackers.datasets.labels.groundtruth import UNLABELLED, Region
from vot_trackers.datasets.labels.marks import Mark
from vot_trackers.datasets.targets import Target, folder_name, numbered
from vot_trackers.footage.stream import Footage


def targets_of(
    folder: Path, path: Path, marks: list[Mark], footage: Footage | None, origin: int = 0, says_absence: bool = False
) -> Iterator[Target]:
    """A target for each track with a box. It is absent where it has no mark, unless the file marks absence itself."""
    tracks: dict[str, dict[int, Mark]] = {}
    for mark in marks:
        tracks.setdefault(mark.track, {})[mark.frame] = mark
    for name, own in tracks.items():
        if not (shown := [frame for frame, mark in own.items() if mark.region]):
            continue
        regions: dict[int, Region] = {frame: mark.region for frame, mark in own.items()}
        if says_absence:
            regions = {frame: region for frame, region in regions.items() if frame <= shown[-1]}
            for before, after in pairwise(list(regions)):
                if regions[before]:  # the frames that a task with a step passed over
                    regions.update(dict.fromkeys(range(before + 1, after), UNLABELLED))
        truth, span = numbered(path, regions, footage)
        frames = [footage.numbers[index] for index in span] if footage and footage.numbers else span
        hidden = [float(frame in own and own[frame].occluded) for frame in frames]
        notes = {"occlusion.tag": hidden} if any(hidden) else {}
        tracked = own[shown[0]].tracked
        yield Target(
            f"{folder_name(folder)}_{name}", path, truth, span, origin, notes, one_of_many=True, tracked=tracked
        )
