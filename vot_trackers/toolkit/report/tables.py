"""The result tables as cells with captions, for the terminal, HTML, CSV and LaTeX alike."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from vot_trackers.toolkit.analyses import bootstrap, methods
from vot_trackers.toolkit.analyses.bootstrap import RESAMPLES, Interval
from vot_trackers.toolkit.analyses.methods import SPEED, Column, Evaluation
from vot_trackers.toolkit.report import wording

MISSING = "-"
DECIMALS = {"accuracy_rank": 2, "robustness_rank": 2, "failures": 2, "efo": 1, "fps": 0, "seconds": 2}  # others: 3
_TIMES = {"seconds", *(column.key for column in SPEED)}


@dataclass(frozen=True)
class Cell:
    text: str
    place: int | None = None  # 1, 2 or 3 for the best values
    numbers: tuple[float | None, ...] = ()  # what the text rounds: one value, the ends of an interval, or a pair
    parts: tuple["Cell", ...] = ()  # the values of a pair, each with its own place


@dataclass(frozen=True)
class Table:
    name: str  # of its files
    caption: str
    header: list[str]
    rows: list[list[Cell]]
    keys: int = 1  # leading columns that name the row
    by_tracker: bool = False  # the other columns are trackers, and may be many
    halves: tuple[str, str] = "low", "high"  # what the numbers are in a cell that has two
    groups: Sequence[str] = ()  # a heading above each column's own; equal neighbours share theirs


def placed(values: Sequence[float | None], decimals: int, better: int) -> list[Cell]:
    """Cells for values that compete. Those that print alike share a place, and the worst value takes none."""
    costs = [-better * round(value, decimals) for value in values if value is not None]
    cells = []
    for value in values:
        if value is None:
            cells.append(Cell(MISSING, None, (None,)))
            continue
        cost = -better * round(value, decimals)
        place = 1 + sum(other < cost for other in costs)
        cells.append(Cell(f"{value:.{decimals}f}", place if place <= 3 and cost < max(costs) else None, (value,)))
    return cells


def untimed(evaluation: Evaluation) -> list[Column]:
    return [column for column in evaluation.method.columns if column.key not in _TIMES]


def overview(evaluation: Evaluation) -> Table:
    """Results that did not come from a workspace have no times."""
    entries, truths = evaluation.entries, evaluation.truths
    columns = evaluation.method.columns if evaluation.frame_file else untimed(evaluation)
    caption = f"Results on {len(truths)} sequence{'s' * (len(truths) > 1)}, {sum(map(len, truths)):,} frames. "
    caption += wording.measures(evaluation) + f" {wording.SPEED}" * bool(evaluation.frame_file)
    cells = [placed([entry.value(c.key) for entry in entries], DECIMALS.get(c.key, 3), c.better) for c in columns]
    rows = [[Cell(entry.label), *row] for entry, *row in zip(entries, *cells, strict=True)]
    return Table("results", caption, ["Tracker", *(column.heading for column in columns)], rows)


def intervals(evaluation: Evaluation) -> Table:
    method, best = evaluation.method, evaluation.entries[0]
    columns = [c for c in untimed(evaluation) if best.interval(c.key)]
    header = ["Tracker", *(column.heading for column in columns)]
    rows = [
        [Cell(entry.label), *(_span(entry.interval(c.key), DECIMALS.get(c.key, 3)) for c in columns)]
        for entry in evaluation.entries
    ]
    caption = f"95% intervals from {RESAMPLES} resamples of the sequences. "
    if not isinstance(method, methods.OnePass):
        name = next(column.heading for column in columns if column.key == method.headline)
        header += [f"{name} gap", "Clearly behind"]
        for entry, row in zip(evaluation.entries, rows, strict=True):
            gap = None if entry is best else _gap(evaluation, entry)
            row += [_span(gap), Cell(MISSING if gap is None else "yes" if gap[1] < 0 else "no")]
        caption += (
            f"The gap is a tracker's value minus that of {best.label} on the same resample; a tracker is clearly "
            "behind if the whole interval is below zero. "
        )
    return Table("intervals", caption + "With few sequences the intervals are too narrow.", header, rows)


def by_sequence(evaluation: Evaluation) -> list[Table]:
    if isinstance(evaluation.method, methods.Supervised):
        return _breakdown(evaluation, "sequence")
    return [_one_pass(evaluation)] if isinstance(evaluation.method, methods.OnePass) else _per_sequence(evaluation)


def by_attribute(evaluation: Evaluation) -> list[Table]:
    """By the tags of frames or the attributes of sequences; no table if there are none."""
    if isinstance(evaluation.method, methods.Supervised):
        return _breakdown(evaluation, "tag")
    return _per_attribute(evaluation) if isinstance(evaluation.method, methods.Official) else []


def left_out(evaluation: Evaluation) -> list[str]:
    return [f"{label} is left out: {cause}." for label, cause in evaluation.left_out.values()]


def _breakdown(evaluation: Evaluation, by: str) -> list[Table]:
    """A supervised experiment's accuracy and failures by "sequence" or "tag"; no table if there are no tags."""
    parts = [getattr(entry.scores, f"{by}s") for entry in evaluation.entries]
    header = [by.capitalize(), "Frames", *(entry.label for entry in evaluation.entries)]
    whole = all(abs(part.failures - round(part.failures)) < 1e-9 for each in parts for part in each.values())
    tables = []
    for key, decimals, better, caption in (
        ("accuracy", 2, 1, f"Accuracy per {by}. A dash means that no frame counts."),
        ("failures", 0 if whole else 2, 0, f"Failures per {by}, as a mean over repetitions."),
    ):
        rows = [
            [Cell(name), Cell(str(part.frames)), *placed([getattr(p[name], key) for p in parts], decimals, better)]
            for name, part in parts[0].items()
        ]
        tables.append(Table(f"{key}_per_{by}", caption, header, rows, keys=2, by_tracker=True))
    return tables if parts[0] else []


def _per_sequence(evaluation: Evaluation) -> list[Table]:
    """A table for each measure of `Scores` that a single sequence has."""
    parts = [entry.scores.sequences for entry in evaluation.entries]
    header = ["Sequence", "Frames", *(entry.label for entry in evaluation.entries)]
    tables = []
    for key, heading, _ in untimed(evaluation):
        if key in parts[0][evaluation.truths[0].name]:
            rows = [
                [Cell(t.name), Cell(str(len(t))), *placed([part[t.name][key] for part in parts], 3, 1)]
                for t in evaluation.truths
            ]
            tables.append(Table(f"{key}_per_sequence", f"{heading} per sequence.", header, rows, 2, by_tracker=True))
    return tables


def _per_attribute(evaluation: Evaluation) -> list[Table]:
    """A table for each measure of `Scores`, and one of the first measure's intervals; none without attributes."""
    parts = [entry.scores.attributes for entry in evaluation.entries]
    header = ["Attribute", "Sequences", *(entry.label for entry in evaluation.entries)]
    keys = {name: [Cell(name), Cell(str(group.sequences))] for name, group in parts[0].items()}
    tables = [_precision_and_success(evaluation, header)] if keys else []
    for key, heading, _ in untimed(evaluation) if keys else ():
        rows = [[*cells, *placed([part[name].values[key] for part in parts], 3, 1)] for name, cells in keys.items()]
        caption = f"{heading} on the sequences that have each attribute."
        tables.append(Table(f"{key}_per_attribute", caption, header, rows, 2, by_tracker=True))
        if key == evaluation.method.headline and any(group.sequences > 1 for group in parts[0].values()):
            rows = [[*cells, *(_span(part[name].intervals[key]) for part in parts)] for name, cells in keys.items()]
            caption = f"95% intervals of the {heading.lower()} per attribute. A single sequence has none."
            tables.append(replace(tables[-1], name=f"{key}_intervals_per_attribute", caption=caption, rows=rows))
    return tables


def _precision_and_success(evaluation: Evaluation, header: list[str]) -> Table:
    """The form that the RGB-T papers print."""
    scores, halves = [entry.scores for entry in evaluation.entries], ("precision", "success")
    groups = [
        (name, group.sequences, [s.attributes[name] for s in scores]) for name, group in scores[0].attributes.items()
    ]
    rows = []
    for name, count, results in *groups, ("All", len(evaluation.truths), scores):
        pairs = zip(*(placed([each.values[key] for each in results], 3, 1) for key in halves), strict=True)
        cells = [Cell(f"{a.text}/{b.text}", None, a.numbers + b.numbers, (a, b)) for a, b in pairs]
        rows.append([Cell(name), Cell(str(count)), *cells])
    caption = "Precision/success on the sequences that have each attribute."
    return Table("attributes", caption, header, rows, 2, by_tracker=True, halves=halves)


def _one_pass(evaluation: Evaluation) -> Table:
    known = {column.key: column for column in evaluation.method.columns}
    columns = [known[key] for key in ("seconds", "accuracy", "error", "auc", "precision")]
    rows = []
    for truth in evaluation.truths:
        passes = [entry.scores.sequences[truth.name] for entry in evaluation.entries]
        cells = [placed([getattr(p, c.key) for p in passes], DECIMALS.get(c.key, 3), c.better) for c in columns]
        rows += [[Cell(truth.name), Cell(e.label), *row] for e, *row in zip(evaluation.entries, *cells, strict=True)]
    caption = (
        "Elapsed time, accuracy and average error per sequence, as in the OT-CS paper. Its accuracy is the share of "
        "frames within 20 pixels, and its average error is 1 - accuracy."
    )
    return Table("per_sequence", caption, ["Sequence", "Tracker", *(c.heading for c in columns)], rows, keys=2)


def _gap(evaluation: Evaluation, entry: methods.Entry) -> Interval | None:
    if isinstance(evaluation.method, methods.Supervised):
        return entry.scores.eao_gap_interval
    own, best = (each.scores.samples[evaluation.method.headline] for each in (entry, evaluation.entries[0]))
    return bootstrap.interval(own - best, len(evaluation.truths))


def _span(interval: Interval | None, decimals: int = 3) -> Cell:
    text = MISSING if interval is None else f"{interval[0]:.{decimals}f} to {interval[1]:.{decimals}f}"
    return Cell(text, None, interval or (None, None))
