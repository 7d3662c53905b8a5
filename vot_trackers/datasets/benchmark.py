"""What describes a benchmark, and how its labels are found and read. Each one is a file in `benchmarks/`."""

import glob
import logging
import os
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, Region, shifted
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.labels.reader import read_listing
from vot_trackers.datasets.rules import Rules
from vot_trackers.datasets.targets import Target, beside_frames, folder_name
from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

DEEPEST = 6  # folders between a data set's top and a sequence
_ABOVE = 3  # folders above a sequence or label file in which the set's other files are looked for
_log = logging.getLogger(__name__)


def read_boxes(path: Path, origin: int) -> Labels:
    """Rows of x, y, w, h, with `origin` as the first pixel."""
    listing = read_listing(path)
    boxes = listing.boxes(origin)[0]
    if listing.lost is not None:
        boxes[listing.lost] = 0
    return Labels(boxes, boxes[:, 2:].min(axis=1) > 0)


@dataclass(frozen=True)
class Benchmark:
    name: str  # that of its template
    title: str
    truth: tuple[str, ...]
    """Where the scored labels may lie, best first: a file in the sequence's folder, or one further up with {} for the
    sequence's name."""
    result_file: str  # as its toolkit expects it
    rules: Rules
    attributes: Attributes
    origin: int = 0  # its number for the first pixel
    rgbt: bool = False
    thermal: str | None = None  # the thermal channel's own boxes, where those are not the scored ones
    visible: str | None = None  # the visible channel's boxes, where the better of the two counts
    paired_result_file: str | None = None  # if it differs for a recording that has both channels
    step: int = 1  # frames from one label to the next
    read_labels: Callable[[Path, int], Labels] = read_boxes  # from a file and `origin`

    @property
    def claims_absence(self) -> bool:
        """Whether it rewards a tracker for saying that the target is absent."""
        return "state_accuracy" in self.rules.measures

    def marks(self, folder: Path) -> bool:
        """Whether the folder itself holds this benchmark's thermal boxes."""
        return any("{}" not in name and (folder / name).is_file() for name in self._tracked)

    def claims(self, folder: Path) -> bool:
        return _near(folder, folder_name(folder), self._tracked) is not None

    def read(self, folder: Path, footage: "Footage | None", official: bool = True) -> Iterator[Target]:
        """The folder's one target; with the labels that the benchmark scores, if `official`."""
        name = folder_name(folder)
        path = _near(folder, name, self._tracked)
        assert path
        own = self._sound_labels(path)
        truth = [_region(box, there, self.origin) for box, there in zip(own.boxes.tolist(), own.present, strict=True)]
        count = footage.length if footage else None
        if official and footage and not footage.is_video and count == len(truth) - 1 and self.rules.missing_rows:
            _log.warning("%s has a row more than there are frames; it is left out", path)
            truth.pop()
        step = 1 if count == len(truth) else self.step
        if step > 1:
            least = (len(truth) - 1) * step + 1
            if count and not least <= count <= least + step:
                raise InputError(f"{path} has {len(truth)} boxes, one for every {step}th frame, for {count} frames")
            truth = [region for each in truth for region in (each, *[UNLABELLED] * (step - 1))]
            truth = [*truth, UNLABELLED][: count or least]
        labels = replace(self.labels(name, _near(folder, name, self.truth) or path), step=step) if official else None
        yield Target(name, path, truth, origin=self.origin, labels=labels, thermal=True)

    def labels(self, name: str, path: Path) -> Labels:
        labels = replace(self._sound_labels(path), step=self.step)
        if self.visible:
            if not (other := path.with_name(self.visible)).is_file():
                raise InputError(f"{other} is missing, and {self.title} scores against both channels' boxes")
            labels = replace(labels, visible=(visible := self._sound_labels(other).boxes))
            if len(visible) != len(labels.boxes):
                raise InputError(f"{path} and {other.name} differ in their number of rows")
        for place in self.attributes.places:
            file = _near(path.parent, name, (place,), anywhere=True)
            if file and (found := self.attributes.read(file, name, of_one="{}" in place)) is not None:
                return replace(labels, attributes=found)
        return labels

    def label_files(self, top: Path) -> dict[str, Path]:
        """The scored labels of each sequence in or under a folder, which needs no frames."""
        folders = list(_walk(top, DEEPEST))
        for place in self.truth:
            if "{}" in place:
                lists = (folder for folder in folders if folder.absolute().match(os.path.dirname(place)))
                files = [(path.stem, path) for folder in lists for path in _texts(folder)]
            else:
                files = [(folder_name(folder), folder / place) for folder in folders if (folder / place).is_file()]
            if files:
                break
        else:
            files = [(path.stem, path) for path in _texts(top)] if any("{}" in place for place in self.truth) else []
        if not files:
            places = " or ".join(p.format("SEQUENCE") if "{}" in p else f"SEQUENCE/{p}" for p in self.truth)
            raise InputError(f"{top} holds no labels of {self.title}: {places}")
        # A set may mix two names for the file in a sequence's folder.
        inside = [place for place in self.truth if "{}" not in place]
        others = {folder_name(f): f / place for place in inside[::-1] for f in folders if (f / place).is_file()}
        found: dict[str, Path] = {}
        for name, path in files:
            if found.setdefault(name, path) != path:
                raise InputError(f"the sequence {name} is both {found[name]} and {path}; give one of their folders")
        return found | {name: path for name, path in others.items() if name not in found}

    def _sound_labels(self, path: Path) -> Labels:
        labels = self.read_labels(path, self.origin)
        if len(odd := np.flatnonzero(~np.isfinite(labels.boxes).all(axis=1) & ~np.isnan(labels.boxes).all(axis=1))):
            raise InputError(f"{path}, row {odd[0] + 1}: a value is missing, NaN or infinite")
        return labels

    @property
    def _tracked(self) -> tuple[str, ...]:
        return (self.thermal,) if self.thermal else self.truth


def _region(box: list[float], present: bool, origin: int) -> Region:
    if present and not any(box):
        return UNLABELLED
    return shifted(tuple(box), -origin) if present and min(box[2:]) > 0 else None


def _near(folder: Path, name: str, places: tuple[str, ...], anywhere: bool = False) -> Path | None:
    """The first of the places that exists: in the folder or, if it holds the sequence's name, also further up."""
    above = [folder, *Path(os.path.abspath(folder)).parents[:_ABOVE]]
    for place in places:
        for parent in above if anywhere or "{}" in place else [folder]:
            for path in sorted(parent.glob(place.format(glob.escape(name)))):
                return path
    return None


def _walk(folder: Path, depth: int) -> Iterator[Path]:
    yield folder
    for path in beside_frames(folder) if depth else ():
        if path.is_dir():
            yield from _walk(path, depth - 1)


def _texts(folder: Path) -> list[Path]:
    return [path for path in beside_frames(folder) if path.suffix.lower() == ".txt" and path.name != "list.txt"]
