"""CVAT's layout: one XML file beside the frames, or beside the recordings that its tasks were made of."""

from collections.abc import Iterator
from pathlib import Path

from vot_trackers.datasets.labels.cvat import read_cvat, read_document
from vot_trackers.datasets.labels.cvat_tasks import read_tasks
from vot_trackers.datasets.layouts.tracks import targets_of
from vot_trackers.datasets.targets import Target, beside_frames
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import RECORDINGS
from vot_trackers.footage.stream import Footage


def claims(folder: Path) -> bool:
    return bool(_files(folder))


def recordings(folder: Path) -> list[Path]:
    """Those of the folder's recordings that the file names as its tasks' sources."""
    sources = {task.source.casefold() for task in read_tasks(read_document(_file(folder)))}
    found = [path for path in beside_frames(folder) if path.suffix.lower() in RECORDINGS and path.is_file()]
    if (folder / "images").is_dir():  # The frames that CVAT saved are the ones that were labelled.
        return []
    stems = {Path(source).stem for source in sources}
    return [p for p in found if p.name.casefold() in sources] or [p for p in found if p.stem.casefold() in stems]


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    path = _file(folder)
    return targets_of(folder, path, read_cvat(path, footage), footage, says_absence=True)


def _file(folder: Path) -> Path:
    path, *others = _files(folder)
    if others:
        raise InputError(f"{folder} holds both {path.name} and {others[0].name}; keep one")
    return path


def _files(folder: Path) -> list[Path]:
    found = []
    for path in beside_frames(folder):
        if path.suffix.lower() == ".xml" and path.is_file():
            with path.open("rb") as file:
                found += [path] * (b"<annotations" in file.read(2000))
    return found
