"""A workspace's results in short: as a table for the terminal, and as scores for a table of several benchmarks."""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from vot.experiment import Experiment
from vot.tracker import Tracker
from vot.workspace import Workspace

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses.methods import Evaluation
from vot_trackers.toolkit.plugins import evaluate, methods_for
from vot_trackers.toolkit.report import scoreboard, tables
from vot_trackers.toolkit.report.terminal import table_lines
from vot_trackers.toolkit.workspace.loading import load_workspace

_log = logging.getLogger(__name__)


def evaluations(experiments: Iterable[Experiment], trackers: list[Tracker], sequences: Any) -> dict[str, Evaluation]:
    """By experiment. One with several of our analyses has its name numbered from the second on."""
    found = {}
    for experiment in experiments:
        for index, method in enumerate(methods_for(experiment)):
            name = f"{experiment.identifier}-{index + 1}" if index else experiment.identifier
            found[name] = evaluate(method, experiment, trackers, experiment.transform(sequences))
    return found


def summary_table(workspace: Workspace, trackers: Iterable[Tracker]) -> str:
    """The overview of each experiment, and a line for each tracker whose results are not complete."""
    blocks = []
    for name, evaluation in evaluations(workspace.stack, list(trackers), workspace.dataset).items():
        lines = [f"{workspace.stack.title}: {name}"]
        if evaluation.entries:
            lines += ["", *table_lines(tables.overview(evaluation))]
        blocks.append("\n".join(lines + tables.left_out(evaluation)))
    return "\n\n".join(blocks)


def with_results(workspace: Workspace) -> list[Tracker]:
    """The trackers that `vot report` takes when none is named."""
    return list(workspace.list_results(workspace.registry)) if Path(workspace.directory, "results").is_dir() else []


def boards(folder: Path) -> dict[str, scoreboard.Board]:
    """The scores of all trackers that have complete results in a workspace."""
    workspace = load_workspace(folder)
    found = evaluations(workspace.stack, with_results(workspace), workspace.dataset)
    for line in dict.fromkeys(line for evaluation in found.values() for line in tables.left_out(evaluation)):
        _log.warning("In %s, %s", folder, line)
    if not (scored := {name: scoreboard.Board.of(each) for name, each in found.items() if each.entries}):
        raise InputError(f"no tracker has complete results in {folder}; `vot-trackers run` makes them")
    return scoreboard.titled(workspace.stack.title, scored)
