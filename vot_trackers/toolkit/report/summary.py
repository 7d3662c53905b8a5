"""A workspace's results table for the terminal."""

from collections.abc import Iterable

from vot.tracker import Tracker
from vot.workspace import Workspace

from vot_trackers.toolkit.plugins import evaluate, methods_for
from vot_trackers.toolkit.report import tables
from vot_trackers.toolkit.report.terminal import table_lines


def summary_table(workspace: Workspace, trackers: Iterable[Tracker]) -> str:
    """The overview of each experiment, and a line for each tracker whose results are not complete."""
    trackers, blocks = list(trackers), []
    for experiment in workspace.stack:
        for method in methods_for(experiment):
            evaluation = evaluate(method, experiment, trackers, experiment.transform(workspace.dataset))
            lines = [f"{workspace.stack.title}: {experiment.identifier}"]
            if evaluation.entries:
                lines += ["", *table_lines(tables.overview(evaluation))]
            blocks.append("\n".join(lines + tables.left_out(evaluation)))
    return "\n\n".join(blocks)
