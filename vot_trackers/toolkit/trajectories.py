"""A workspace's trajectories and ground truth, read into the arrays that the measures take."""

import struct

import numpy as np
from vot.dataset import Sequence
from vot.experiment.multirun import MultiRunExperiment
from vot.region import Region, RegionType, calculate_overlap
from vot.tracker import Tracker, Trajectory

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth
from vot_trackers.toolkit.efo import REFERENCE_PROPERTY


def load_truth(sequence: Sequence) -> Truth:
    frames = range(len(sequence))
    tagged = [sequence.tags(frame) for frame in frames]
    tags = {tag: np.array([tag in present for present in tagged]) for tag in sorted(sequence.tags())}
    noise = np.array([sequence.values(f)["practical"] for f in frames]) if "practical" in sequence.values() else None
    # A folder's name must be plain ASCII; the name that the sequence came with is in its metadata.
    given = sequence.metadata("name") or sequence.name
    name = sequence.name if given == sequence.name else f"{given} ({sequence.name})"
    return Truth(name, _boxes(sequence.groundtruth()), tags, noise)


def load_runs(experiment: MultiRunExperiment, tracker: Tracker, sequence: Sequence) -> list[Run]:
    """Every stored repetition. Results that are missing, cut short or made for other frames are an `InputError`."""
    try:
        trajectories = experiment.gather(tracker, sequence)
        return _convert(trajectories, sequence)
    except (struct.error, IndexError, OSError, ValueError) as error:
        cause = error if isinstance(error, InputError) else "damaged result files"
        raise InputError(f"{cause} for {sequence.name}") from error


def _convert(trajectories: list[Trajectory], sequence: Sequence) -> list[Run]:
    if not trajectories:
        raise InputError("no results")
    truth, size = sequence.groundtruth(), sequence.size
    runs: list[Run] = []
    for trajectory in trajectories:
        regions = trajectory.regions()
        if len(regions) != len(truth):
            raise InputError(f"results of {len(regions)} frames in place of {len(truth)}")
        if any(region is None for region in regions):
            raise ValueError("a line that is no region")
        states = np.array([r.code if r.type == RegionType.SPECIAL else TRACKED for r in regions])
        boxes = _boxes(regions)
        upright = all(r.type in (RegionType.SPECIAL, RegionType.RECTANGLE) for r in regions)
        if runs and upright and np.array_equal(boxes, runs[-1].boxes, equal_nan=True):
            overlaps = runs[-1].overlaps  # a deterministic tracker's repetition: rasterising is the slow part
        else:
            pairs = zip(regions, truth, strict=True)
            overlaps = np.array([calculate_overlap(*p, size) if all(map(_is_shape, p)) else np.nan for p in pairs])
        properties = [trajectory.properties(frame) for frame in range(len(regions))]
        seconds, reference = (
            np.array([p.get(key, np.nan) for p in properties], float) for key in ("time", REFERENCE_PROPERTY)
        )
        runs.append(Run(states, overlaps, boxes, seconds, reference))
    return runs


def _is_shape(region: Region) -> bool:
    return region.type != RegionType.SPECIAL and not region.is_empty()


def _boxes(regions: list[Region]) -> np.ndarray:
    boxes = np.full((len(regions), 4), np.nan)
    for row, region in zip(boxes, regions, strict=True):
        if _is_shape(region):
            box = region if region.type == RegionType.RECTANGLE else region.convert(RegionType.RECTANGLE)
            row[:] = box.x, box.y, box.width, box.height
    return boxes
