"""Trackers' stored results against the truth: as a video, or as a strip of stills."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from vot.dataset import Sequence as VotSequence

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.analyses.runs import FAILURE, START, Run, Truth
from vot_trackers.toolkit.plugins import labels
from vot_trackers.toolkit.report.canvas import COLUMN, PAGE
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.comparison import Course, write_comparison
from vot_trackers.toolkit.report.looks import Look
from vot_trackers.toolkit.report.plugin import elements, stored_palette
from vot_trackers.toolkit.report.settings import Settings
from vot_trackers.toolkit.report.stills import Stills
from vot_trackers.toolkit.report.summary import with_results
from vot_trackers.toolkit.running import experiments
from vot_trackers.toolkit.store.trajectories import choose_experiment, load_runs, load_scene, thermal_file
from vot_trackers.toolkit.workspace.loading import load_workspace, resolve_trackers
from vot_trackers.tracking.drawing.annotate import Screen


@dataclass(frozen=True)
class Show:
    sequence: VotSequence
    truth: np.ndarray
    courses: list[Course]

    def write_video(self, path: Path) -> None:
        frames = map(self._frame, range(len(self.truth)))
        write_comparison(path, float(self.sequence.metadata("fps") or 30), frames, self.truth, self.courses)

    def stills(self, frames: Sequence[int], zoom: float = 1, wide: bool = False) -> Chart:
        """`frames` count from 1. Where the target has no box, the view stays where it last had one."""
        if outside := [frame for frame in frames if not 1 <= frame <= len(self.truth)]:
            raise InputError(f"{self.sequence.name} has no frame {outside[0]}; its frames are 1 to {len(self.truth)}")
        rows, known = np.array(frames) - 1, np.flatnonzero(np.isfinite(self.truth[:, 0]))
        targets = [Box(*box) for box in self.truth[known[(known.searchsorted(rows, "right") - 1).clip(0)]]]
        shots = zip(map(self._frame, rows.tolist()), targets, strict=True)
        pictures = [Screen(frame, target).show(frame, target) for frame, target in shots]
        boxes = {course.look: course.boxes[rows] for course in self.courses}
        centres, width = np.array([target.centre for target in targets]), PAGE if wide else COLUMN
        return Chart("stills", "", Stills(list(frames), pictures, self.truth[rows], boxes, centres, zoom, width))

    def _frame(self, index: int) -> Pixels:
        return read_image(thermal_file(self.sequence, index))


def load_show(
    folder: Path, name: str, references: Sequence[str], experiment_name: str | None, settings: Settings
) -> Show:
    """The first repetition, or the run from the first anchor. Without `references`, of all that have results."""
    workspace = load_workspace(folder)
    experiment = choose_experiment(workspace, experiment_name)
    sequences = experiment.transform(workspace.dataset)
    named = [s for s in sequences if s.name == name] or [s for s in sequences if s.metadata("name") == name]
    if not named:
        some = ", ".join(sequence.name for sequence in sequences[:30]) + ", ..." * (len(sequences) > 30)
        raise InputError(f"the workspace has no sequence {name!r}; the choices are {some}")
    sequence, scene = named[0], load_scene(named[0])
    if references:
        trackers = resolve_trackers(workspace, references)
    else:
        stored = sorted(with_results(workspace), key=lambda tracker: tracker.reference)
        trackers = [tracker for tracker in stored if compat.results_folder(experiment, tracker, sequence).is_dir()]
    if not trackers:
        raise InputError(f"no tracker has results for {name}; `vot-trackers run` makes them")
    read, runs = [], []
    for tracker in trackers:
        try:
            read.append(experiments.as_stored(experiment, tracker, [sequence]))
            runs.append(load_runs(experiment, read[-1], sequence, scene)[0])
        except InputError as error:
            raise InputError(f"{tracker.reference} cannot be shown: {error}") from None
    names = labels(read)
    settings.check(names)
    for element in elements(workspace):
        settings = settings.over(element.settings)
    palette = stored_palette(Path(workspace.directory, "results"), trackers, settings)
    looks = [palette.look(tracker.reference, names[tracker.reference]) for tracker in trackers]
    return Show(sequence, scene.truth.boxes, [_course(*pair, scene.truth) for pair in zip(looks, runs, strict=True)])


def _course(look: Look, run: Run, truth: Truth) -> Course:
    rows = slice(None) if run.frames is None else run.frames
    boxes, failed = np.full((len(truth), 4), np.nan), np.zeros(len(truth), bool)
    boxes[rows] = np.where((run.states == START)[:, None], truth.boxes[rows], run.boxes)
    failed[rows] = run.states == FAILURE
    return Course(look, boxes, failed.cumsum())
