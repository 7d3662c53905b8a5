"""What the report shows for an experiment, in order."""

from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.methods import Evaluation
from vot_trackers.toolkit.report import failures, tables
from vot_trackers.toolkit.report.document import Heading, Item, Notice
from vot_trackers.toolkit.report.looks import Palette
from vot_trackers.toolkit.report.plots import Plots
from vot_trackers.toolkit.report.scoreboard import Board


def section(evaluation: Evaluation, palette: Palette) -> list[Item]:
    notices: list[Item] = [Notice(line) for line in tables.left_out(evaluation)]
    if not evaluation.entries:
        return notices
    plots, several = Plots(evaluation, palette), len(evaluation.truths) > 1
    kind = "tag" if isinstance(evaluation.method, methods.Supervised) else "attribute"
    headed: dict[str, list] = {
        "Results": [*notices, tables.overview(evaluation), Board.of(evaluation), *plots.overall()],
        "Uncertainty": [tables.intervals(evaluation), *plots.intervals()] if several else [],
        f"Per {kind}": [*tables.by_attribute(evaluation), *plots.by_attribute()],
        "Per sequence": tables.by_sequence(evaluation),
        "Failures": failures.gallery(evaluation),
        "Overlap over time": plots.timelines() if evaluation.frame_file else [],
        "Trackers": _versions(evaluation),
    }
    return [item for title, items in headed.items() if items for item in (Heading(title), *items)]


def _versions(evaluation: Evaluation) -> list[Item]:
    rows = [[tables.Cell(entry.label), tables.Cell(entry.reference)] for entry in evaluation.entries]
    caption = "The results behind each name. A reference is also the name of their folder under results/."
    named = any(entry.label.removesuffix(methods.THERMAL_MARK) != entry.reference for entry in evaluation.entries)
    return [tables.Table("trackers", caption, ["Tracker", "Reference"], rows, keys=2)] if named else []
