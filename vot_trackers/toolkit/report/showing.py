"""A video of trackers' stored results against the truth."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.analyses.runs import FAILURE, START, Run, Truth
from vot_trackers.toolkit.report.comparison import Course, write_comparison
from vot_trackers.toolkit.running import experiments
from vot_trackers.toolkit.store.trajectories import choose_experiment, load_runs, load_scene, thermal_file
from vot_trackers.toolkit.workspace.loading import load_workspace, resolve_trackers


def show(
    folder: Path, name: str, references: Sequence[str], video: Path, experiment_name: str | None = None
) -> list[str]:
    """Shows the first repetition, or the run from the first anchor, and returns the trackers shown.

    Without `references`, those are all that have results for the sequence.
    """
    workspace = load_workspace(folder)
    experiment = choose_experiment(workspace, experiment_name)
    sequences = experiment.transform(workspace.dataset)
    named = [s for s in sequences if s.name == name] or [s for s in sequences if s.metadata("name") == name]
    if not named:
        some = ", ".join(sequence.name for sequence in sequences[:30]) + ", ..." * (len(sequences) > 30)
        raise InputError(f"the workspace has no sequence {name!r}; the choices are {some}")
    sequence, scene = named[0], load_scene(named[0])
    stored = [t for t in workspace.registry if compat.results_folder(experiment, t, sequence).is_dir()]
    if not (trackers := resolve_trackers(workspace, references) if references else stored):
        raise InputError(f"no tracker has results for {name}; `vot-trackers run` makes them")
    courses = []
    for tracker in trackers:
        try:
            runs = load_runs(experiment, experiments.as_stored(experiment, tracker, [sequence]), sequence, scene)
        except InputError as error:
            raise InputError(f"{tracker.reference} cannot be shown: {error}") from None
        courses.append(_course(tracker.reference, runs[0], scene.truth))
    frames = (read_image(thermal_file(sequence, index)) for index in range(len(sequence)))
    write_comparison(video, float(sequence.metadata("fps") or 30), frames, scene.truth.boxes, courses)
    return [course.name for course in courses]


def _course(name: str, run: Run, truth: Truth) -> Course:
    rows = slice(None) if run.frames is None else run.frames
    boxes, failed = np.full((len(truth), 4), np.nan), np.zeros(len(truth), bool)
    boxes[rows] = np.where((run.states == START)[:, None], truth.boxes[rows], run.boxes)
    failed[rows] = run.states == FAILURE
    return Course(name, boxes, failed.cumsum())
