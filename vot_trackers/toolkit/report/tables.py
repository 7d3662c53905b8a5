"""The result tables as text cells with captions, for the terminal, HTML and LaTeX alike."""

from collections.abc import Sequence
from dataclasses import dataclass

from vot.analysis import Sorting

from vot_trackers.toolkit.analyses.bootstrap import RESAMPLES, Interval
from vot_trackers.toolkit.analyses.onepass import OnePassScores
from vot_trackers.toolkit.analyses.supervised import SupervisedScores
from vot_trackers.toolkit.plugins import Evaluation, Measures, OtbMeasures, VotMeasures

MISSING = "-"
DECIMALS = {"accuracy_rank": 2, "robustness_rank": 2, "failures": 2, "efo": 1, "fps": 0, "seconds": 2}  # others: 3
SPEED = "EFO and fps are the toolkit's times per update, which include reading the frame."


@dataclass(frozen=True)
class Cell:
    text: str
    place: int | None = None  # 1, 2 or 3 for the best values


@dataclass(frozen=True)
class Table:
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    keys: int = 1  # leading columns that name the row
    by_tracker: bool = False  # the other columns are trackers, and may be many


def placed(values: Sequence[float | None], decimals: int, direction: Sorting) -> list[Cell]:
    """Cells for values that compete. Those that print alike share a place, and the worst value takes none."""
    sign = {Sorting.DESCENDING: -1, Sorting.ASCENDING: 1, Sorting.UNSORTABLE: 0}[direction]
    costs = [sign * round(value, decimals) for value in values if value is not None]
    cells = []
    for value in values:
        if value is None:
            cells.append(Cell(MISSING))
            continue
        cost = sign * round(value, decimals)
        place = 1 + sum(other < cost for other in costs)
        cells.append(Cell(f"{value:.{decimals}f}", place if place <= 3 and cost < max(costs) else None))
    return cells


def _compare(records: Sequence[object], columns: Sequence[tuple[str, str, Sorting]]) -> list[tuple[Cell, ...]]:
    cells = [placed([getattr(r, key) for r in records], DECIMALS.get(key, 3), way) for key, _, way in columns]
    return list(zip(*cells, strict=True))


def _span(interval: Interval | None, decimals: int = 3) -> Cell:
    return Cell(MISSING if interval is None else f"{interval[0]:.{decimals}f} to {interval[1]:.{decimals}f}")


def overview(analysis: Measures, evaluation: Evaluation) -> Table:
    entries, truths = evaluation.entries, evaluation.truths
    caption = f"Results on {len(truths)} sequence{'s' * (len(truths) > 1)}, {sum(map(len, truths)):,} frames. "
    if isinstance(analysis, VotMeasures):
        low, high = entries[0].scores.eao_lengths
        source = "set in the stack" if analysis.low else "estimated from the sequences' lengths"
        caption += (
            "Ranks are means over sequences, and trackers that no test tells apart share the better rank. Accuracy is "
            f"the mean overlap. Failures are per sequence. EAO is taken over lengths {low} to {high}, {source}. "
        )
    else:
        caption += (
            "Success is the area under the success curve, and precision the share of frames within 20 pixels. Accuracy "
            "is the share of frames with overlap above 0.5, and average error is 1 - accuracy. "
        )
    cells = _compare([entry.scores for entry in entries], analysis.COLUMNS)
    rows = [[Cell(entry.label), *row] for entry, row in zip(entries, cells, strict=True)]
    return Table(caption + SPEED, ["Tracker", *(heading for _, heading, _ in analysis.COLUMNS)], rows)


def supervised_intervals(evaluation: Evaluation[SupervisedScores]) -> Table:
    best, rows = evaluation.entries[0], []
    for entry in evaluation.entries:
        s = entry.scores
        gap = None if entry is best else s.eao_gap_interval
        verdict = Cell(MISSING if gap is None else "yes" if gap[1] < 0 else "no")
        spans = _span(s.accuracy_interval), _span(s.failures_interval, 2), _span(s.eao_interval), _span(gap)
        rows.append([Cell(entry.label), *spans, verdict])
    caption = (
        f"95% intervals from {RESAMPLES} resamples of the sequences. The gap is a tracker's EAO minus that of "
        f"{best.label} on the same resample; a tracker is clearly behind if the whole interval is below zero. With few "
        "sequences the intervals are too narrow."
    )
    return Table(caption, ["Tracker", "Accuracy", "Failures", "EAO", "EAO gap", "Clearly behind"], rows)


def one_pass_intervals(evaluation: Evaluation[OnePassScores]) -> Table:
    rows = [
        [Cell(e.label), _span(e.scores.auc_interval), _span(e.scores.precision_interval)] for e in evaluation.entries
    ]
    caption = f"95% intervals from {RESAMPLES} resamples of the sequences. With few sequences they are too narrow."
    return Table(caption, ["Tracker", "Success (AUC)", "Precision"], rows)


def breakdown(evaluation: Evaluation[SupervisedScores], by: str) -> list[Table]:
    """Accuracy and failures by "sequence" or "tag"; no table if there are no tags."""
    parts = [getattr(entry.scores, f"{by}s") for entry in evaluation.entries]
    header = [by.capitalize(), "Frames", *(entry.label for entry in evaluation.entries)]
    whole = all(abs(part.failures - round(part.failures)) < 1e-9 for each in parts for part in each.values())
    tables = []
    for key, decimals, direction, caption in (
        ("accuracy", 2, Sorting.DESCENDING, f"Accuracy per {by}. A dash means that no frame counts."),
        ("failures", 0 if whole else 2, Sorting.UNSORTABLE, f"Failures per {by}, as a mean over repetitions."),
    ):
        rows = [
            [Cell(name), Cell(str(part.frames)), *placed([getattr(p[name], key) for p in parts], decimals, direction)]
            for name, part in parts[0].items()
        ]
        tables.append(Table(caption, header, rows, keys=2, by_tracker=True))
    return tables if parts[0] else []


def one_pass_sequences(evaluation: Evaluation[OnePassScores]) -> Table:
    known = {column[0]: column for column in OtbMeasures.COLUMNS}
    columns = [known[key] for key in ("seconds", "accuracy", "error", "auc", "precision")]
    rows = []
    for truth in evaluation.truths:
        cells = _compare([entry.scores.sequences[truth.name] for entry in evaluation.entries], columns)
        rows += [[Cell(truth.name), Cell(e.label), *row] for e, row in zip(evaluation.entries, cells, strict=True)]
    caption = (
        "Elapsed time, accuracy and average error per sequence, as in the OT-CS paper. That paper does not define its "
        "accuracy; ours is the share of frames with overlap above 0.5, and average error is 1 - accuracy."
    )
    return Table(caption, ["Sequence", "Tracker", *(heading for _, heading, _ in columns)], rows, keys=2)


def left_out(evaluation: Evaluation) -> list[str]:
    return [f"{label} is left out: {cause}." for label, cause in evaluation.left_out.items()]
