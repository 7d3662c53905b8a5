"""A workspace's trajectories and ground truth, read into the arrays that the measures take."""

import glob
import json
import os
import struct
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np
from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.experiment.multistart import MultiStartExperiment, find_anchors
from vot.region import Polygon, Rectangle, Region, Special, calculate_overlap
from vot.tracker import Tracker, Trajectory
from vot.workspace import Workspace

from vot_trackers.datasets.labels.published import Answers, Labels
from vot_trackers.datasets.labels.results import origin_of
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.analyses.overlap import pixel_overlaps
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth
from vot_trackers.toolkit.running.efo import REFERENCE_PROPERTY
from vot_trackers.toolkit.store.arrays import Arrays, read_arrays
from vot_trackers.toolkit.store.records import read_record
from vot_trackers.toolkit.workspace.paths import ORIGIN

UNREADABLE = struct.error, IndexError, OSError, ValueError  # what the toolkit raises for a damaged file
_PROPERTIES = "time", REFERENCE_PROPERTY, "confidence"


@dataclass(frozen=True)
class Scene:
    """What a sequence's trajectories are compared with."""

    truth: Truth
    regions: list[Region]
    size: tuple[int, int]

    @cached_property
    def upright(self) -> np.ndarray:
        return _upright(self.regions)

    def run(self, trajectory: Trajectory, frames: range | None = None, shift: int = 0) -> Run:
        """`frames` are those of a run from an anchor. `shift` is added to every coordinate."""
        regions = trajectory.regions()
        if not all(map(compat.is_region, regions)):
            raise ValueError("a line that is no region")
        regions = [moved(region, shift) for region in regions] if shift else regions
        states = np.array([region.code if isinstance(region, Special) else TRACKED for region in regions])
        stored = [trajectory.properties(row) for row in range(len(regions))]
        properties = [np.array([each.get(key, np.nan) for each in stored], float) for key in _PROPERTIES]
        return self.run_of_arrays(Arrays(states, as_boxes(regions), properties), frames, regions)

    def run_of_arrays(self, arrays: Arrays, frames: range | None, regions: list[Region] | None = None) -> Run:
        """Without `regions`, the answers are the upright boxes."""
        rows = np.array(frames) if frames else np.arange(len(self.regions))
        states, boxes, (seconds, reference, confidence) = arrays
        if len(states) != len(rows):
            raise InputError(f"results of {len(states)} frames in place of {len(rows)}")
        overlaps = pixel_overlaps(boxes, self.truth.boxes[rows], self.size)
        upright = self.upright[rows] & (_upright(regions) if regions else True)
        for row in np.flatnonzero(np.isfinite(overlaps) & ~upright):
            answer = regions[row] if regions else Rectangle(*boxes[row])
            overlaps[row] = calculate_overlap(answer, self.regions[rows[row]], self.size)
        unlabelled = None if self.truth.unlabelled is None else self.truth.unlabelled[rows]
        return Run(states, overlaps, boxes, seconds, reference, confidence, unlabelled, rows if frames else None)


def load_scene(sequence: Sequence) -> Scene:
    frames, regions = range(len(sequence)), sequence.groundtruth()
    tagged = [sequence.tags(frame) for frame in frames] if sequence.tags() else []
    tags = {tag: np.array([tag in present for present in tagged]) for tag in sorted(sequence.tags())}
    noise = np.array([sequence.values(f)["practical"] for f in frames]) if "practical" in sequence.values() else None
    # A folder's name must be plain ASCII; the name that the sequence came with is in its metadata.
    given = sequence.metadata("name") or sequence.name
    name = sequence.name if given == sequence.name else f"{given} ({sequence.name})"
    truth = Truth(name, as_boxes(regions), tags, noise)
    # A transformer may have made other frames of an imported sequence.
    version = int(sequence.metadata("import_format") or 0) if sequence.metadata("length") == len(sequence) else 0
    folder = Path(sequence.metadata("root") or "")
    if version == 1:
        truth = replace(truth, origin=_origin_of_first_format(folder, given))
    elif version:
        # The toolkit loads an absent target's NaN and an unlabelled frame's 0 as the same thing.
        unlabelled = np.array((folder / "groundtruth.txt").read_bytes().split()[: len(sequence)]) == b"0"
        truth = replace(
            truth,
            unlabelled=unlabelled if unlabelled.any() and len(unlabelled) == len(sequence) else None,
            labels=Labels.load(folder),
            origin=int(sequence.metadata("origin", 0)),
            skipped=int(sequence.metadata("skipped_rows", 0)),
        )
    return Scene(truth, regions, sequence.size)


def load_runs(experiment: Experiment, tracker: Tracker, sequence: Sequence, scene: Scene) -> list[Run]:
    """Every stored repetition, or the run from each anchor. Results that cannot be used are an `InputError`."""
    folder = compat.results_folder(experiment, tracker, sequence)
    try:
        results, anchors = experiment.results(tracker, sequence), anchor_runs(experiment, sequence)
        endings = anchors or dict.fromkeys(f"_{n + 1:03d}" for n in range(getattr(experiment, "repetitions", 1)))
        names = {sequence.name + ending: frames for ending, frames in endings.items()}
        names = {name: frames for name, frames in names.items() if Trajectory.exists(results, name)}
        if len(names) < (len(anchors) if anchors else 1):
            raise InputError("no results")
        runs, shift = [], None
        for name, frames in names.items():
            if arrays := read_arrays(folder, name, _PROPERTIES):
                runs.append(scene.run_of_arrays(arrays, frames))
            else:
                trajectory = Trajectory.read(results, name)
                shift = -_origin_of_copy(tracker, folder, trajectory, scene.truth) if shift is None else shift
                runs.append(scene.run(trajectory, frames, shift))
        return [replace(runs[0], published=Answers.load(folder)), *runs[1:]]
    except UNREADABLE as error:
        cause = error if isinstance(error, InputError) else "damaged result files"
        raise InputError(f"{cause} for {sequence.name}") from error


def anchor_runs(experiment: Experiment, sequence: Sequence) -> dict[str, range] | None:
    """What `runs_from` gives for a multi-start experiment's anchors; None for another experiment."""
    if not isinstance(experiment, MultiStartExperiment):
        return None
    forward, backward = find_anchors(sequence, experiment.anchor)
    return runs_from(dict.fromkeys(forward, 1) | dict.fromkeys(backward, -1), len(sequence))


def runs_from(anchors: Mapping[int, float], length: int) -> dict[str, range]:
    """The frames of the run from each anchor, by the ending of its trajectory's name. A value gives the direction."""
    ahead = [range(start, length) for start, value in sorted(anchors.items()) if value > 0]
    back = [range(start, -1, -1) for start, value in sorted(anchors.items()) if value < 0]
    return {f"_{frames.start:08d}": frames for frames in ahead + back}


def choose_experiment(workspace: Workspace, name: str | None) -> Experiment:
    known = {experiment.identifier: experiment for experiment in workspace.stack}
    if name is not None and name not in known:
        raise InputError(f"the stack has no experiment {name!r}; the choices are {', '.join(known)}")
    return known[name or next(iter(known))]


def thermal_file(sequence: Sequence, frame: int) -> str:
    return str(sequence.frame(frame).filename("ir" if "ir" in sequence.channels() else None))


def as_region(values: tuple[float, ...] | None) -> Region:
    if not values:
        return Special(Trajectory.UNKNOWN)
    return Rectangle(*values) if len(values) == 4 else Polygon(list(zip(values[::2], values[1::2], strict=True)))


def moved(region: Region, pixels: int) -> Region:
    return region if isinstance(region, Special) or not pixels else region.move(pixels, pixels)


def as_boxes(regions: list[Region]) -> np.ndarray:
    """Upright x, y, w, h; NaN for a code or an empty shape."""
    boxes = np.array([*map(_box, regions)], float).reshape(-1, 4)
    boxes[~(boxes[:, 2:] > 0).all(axis=1)] = np.nan
    return boxes


def _box(region: Region) -> tuple[float, ...]:
    if not isinstance(region, Rectangle):
        if isinstance(region, Special) or region.is_empty():
            return (np.nan,) * 4
        region = compat.bounding_box(region)
    return region.x, region.y, region.width, region.height


def _upright(regions: list[Region]) -> np.ndarray:
    return np.array([isinstance(region, Rectangle) for region in regions])


def _origin_of_first_format(folder: Path, name: str) -> int:
    """It was not recorded, and was 1 for OTB's files. The source shows which they were; failing that, the template."""
    try:
        record = json.loads((folder.resolve().parents[1] / ORIGIN).read_bytes())
        source, template = Path(record["source"]), record["template"]
    except (OSError, KeyError, TypeError, ValueError):
        return 0
    stems = [glob.escape(stem) for stem in (name, name.rpartition("_")[0]) if stem]  # The second is for `Jogging_1`.
    places = ["", *(f"{'*/' * depth}{stem}/" for depth in range(3) for stem in stems)]
    files = (file for place in places for file in glob.iglob(f"{place}[gG]round[tT]ruth*", root_dir=source))
    file = next(files, None)
    return int("_rect" in os.path.basename(file) if file else template == "otb")


def _origin_of_copy(tracker: Tracker, folder: Path, trajectory: Trajectory, truth: Truth) -> int:
    """Text files that were copied in by hand count pixels as their data set does; a workspace counts from 0."""
    first = as_boxes([region for region in trajectory.regions()[:1] if compat.is_region(region)])
    made_here = tracker.describe()["command"] and np.isnan(first).all()  # The toolkit's first row is a code.
    if made_here or not len(first) or not any(folder.glob("*.txt")) or read_record(folder):
        return 0
    return origin_of(first[0], truth.boxes[0], truth.origin)
