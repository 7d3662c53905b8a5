"""Results that were made elsewhere, as the toolkit's trajectories with pixels from 0."""

import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from vot.region import Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.workspace import LocalStorage

from vot_trackers.datasets.labels.published import Answers
from vot_trackers.datasets.labels.results import files_under, find_results, origin_of, read_answers
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.analyses import methods, official
from vot_trackers.toolkit.analyses.runs import START, Truth
from vot_trackers.toolkit.exchange import times
from vot_trackers.toolkit.store.trajectories import UNREADABLE, as_boxes, moved

FIRST = "_001"  # what the name of the first repetition ends with


class Foreign:
    """One tracker's folder. One pass may be a file for each sequence; all else has the VOT toolkit's form."""

    def __init__(self, folder: Path, tracker: str, names: list[str], method: methods.Method, experiment: str) -> None:
        self._folder, self._method = folder, method
        self.published: dict[str, Answers] = {}  # the rows read so far that a benchmark's own rules are to score
        self._stored: dict[str, dict[str, Path]] = defaultdict(dict)
        files = files_under(folder / experiment if (folder / experiment).is_dir() else folder)
        for file in files:
            match = re.fullmatch(r"(.+)(_[0-9]{3}|_[0-9]{8})\.(txt|bin)", file.name)
            if match and self._stored[match[1]].setdefault(match[2], file).parent != file.parent:
                raise InputError(f"{folder} holds {file.name} twice; give one tracker's folder")
        binary = any(file.suffix == ".bin" for file in files)
        one_file = isinstance(method, methods.Official | methods.OnePass) and not binary
        self._files = find_results(folder, names, tracker) if one_file else {}

    def trajectories(self, name: str, truth: Truth, anchors: dict[str, range] | None) -> dict[str, Trajectory]:
        """By what follows the sequence's name in theirs. `anchors` are the runs of a multi-start experiment."""
        if self._files:
            return {FIRST: self._one_pass(name, truth)}
        stored = self._stored[name]
        lengths = {ending: len(frames) for ending, frames in (anchors or {}).items()}
        lengths = lengths or dict.fromkeys([FIRST, *(e for e in sorted(stored) if len(e) == len(FIRST))], len(truth))
        if missing := [ending for ending in lengths if ending not in stored]:
            raise InputError(f"{self._folder} has no results for {name}: {name}{missing[0]}.txt is missing")
        return {ending: _read(stored[ending], name, length, truth) for ending, length in lengths.items()}

    def _one_pass(self, name: str, truth: Truth) -> Trajectory:
        path, frames = self._files[name], len(truth) + truth.skipped
        if isinstance(self._method, methods.Official):
            answers = self.published[name] = official.read_results(path, self._method.benchmark.rules, truth)
            origin = truth.origin
        else:
            answers = read_answers(path, truth.first_published, origin=truth.origin, frames=frames)
            if len(answers.boxes) != frames:
                raise InputError(f"{path} has {len(answers.boxes)} rows for {frames} frames")
            origin = origin_of(answers.boxes[truth.skipped], truth.boxes[0], truth.origin)
        rows, trajectory = slice(truth.skipped, frames), Trajectory(len(truth))
        for frame, box in enumerate((answers.boxes[rows] - [origin, origin, 0, 0]).tolist()):
            if np.isfinite(box).all() and min(box[2:]) > 0:
                trajectory.set(frame, Rectangle(*box))
        trajectory.set(0, Special(START))
        for key, values in (("time", times.timed(answers, path, name).seconds), ("confidence", answers.confidence)):
            _add_property(trajectory, key, None if values is None else values[rows])
        return trajectory


def _read(path: Path, sequence: str, length: int, truth: Truth) -> Trajectory:
    """Text counts pixels as the data set does. The binary form is a workspace's, and counts from 0."""
    try:
        read = Trajectory.read(Results(LocalStorage(str(path.parent))), path.stem)
        rows = [(region, read.properties(frame)) for frame, region in enumerate(read.regions())]
        if not all(compat.is_region(region) for region, _ in rows):
            raise ValueError("a line that is no region")
    except UNREADABLE as error:
        raise InputError(f"{path} is damaged, or not a trajectory of the VOT toolkit ({error})") from None
    if len(rows) != length:
        raise InputError(f"{path} has {len(rows)} rows for {length} frames")
    origin = origin_of(as_boxes([rows[0][0]])[0], truth.boxes[0], truth.origin) if path.suffix == ".txt" else 0
    trajectory = Trajectory(length)
    for frame, (region, properties) in enumerate(rows):
        trajectory.set(frame, moved(region, -origin) if frame else Special(START), properties)
    ending = path.stem.removeprefix(sequence)
    if "time" not in trajectory.properties() and len(ending) == len(FIRST):
        _add_property(trajectory, "time", times.read_seconds(path, sequence, length, int(ending[1:])))
    return trajectory


def _add_property(trajectory: Trajectory, key: str, values: np.ndarray | None) -> None:
    for frame, value in enumerate(() if values is None else values.tolist()):
        if math.isfinite(value):
            trajectory.set(frame, trajectory.region(frame), {key: value})
