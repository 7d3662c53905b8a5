"""The results table for the terminal."""

import textwrap
from collections.abc import Iterable

from vot.tracker import Tracker
from vot.workspace import Workspace

from vot_trackers.toolkit.plugins import measures_for
from vot_trackers.toolkit.report import tables


def summary_table(workspace: Workspace, trackers: Iterable[Tracker]) -> str:
    """The overview of each experiment, and a line for each tracker whose results are not complete."""
    trackers, blocks = list(trackers), []
    for experiment in workspace.stack:
        for analysis in measures_for(experiment):
            evaluation = analysis.evaluate(experiment, trackers, experiment.transform(workspace.dataset))
            lines = [f"{workspace.stack.title}: {experiment.identifier}"]
            if evaluation.entries:
                lines += _lines(tables.overview(analysis, evaluation))
            blocks.append("\n".join(lines + tables.left_out(evaluation)))
    return "\n\n".join(blocks)


def _lines(table: tables.Table) -> list[str]:
    rows = [table.header, *([cell.text for cell in row] for row in table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    lines = ["  ".join([name.ljust(first), *map(str.rjust, values, widths)]) for name, *values in rows]
    return ["", *lines, "", *textwrap.wrap(table.caption, max(len(lines[0]), 78))]
