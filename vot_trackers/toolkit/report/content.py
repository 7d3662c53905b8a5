"""What the report shows for an experiment, in order, with its captions."""

from functools import partial

import numpy as np

from vot_trackers.toolkit.analyses import methods, official, onepass
from vot_trackers.toolkit.analyses.methods import Evaluation
from vot_trackers.toolkit.report import failures, figures, strips, tables
from vot_trackers.toolkit.report.document import Chart, Heading, Item, Notice
from vot_trackers.toolkit.report.figures import Look

_SUCCESS = "Overlap threshold", "Success rate"
_PRECISION = "Location error threshold (pixels)", "Precision"


def section(evaluation: Evaluation, numbers: dict[str, int]) -> list[Item]:
    """`numbers` gives each tracker's reference its colour and marker."""
    notices: list[Item] = [Notice(line) for line in tables.left_out(evaluation)]
    if not evaluation.entries:
        return notices
    looks = [Look(entry.label, numbers[entry.reference]) for entry in evaluation.entries]
    match evaluation.method:
        case methods.Supervised() as method:
            charts = _supervised(evaluation, looks, method)
        case methods.MultiStart() as method:
            charts = _multistart(evaluation, looks, method)
        case methods.LongTerm():
            charts = _longterm(evaluation, looks)
        case methods.Official() as method:
            charts = _official(evaluation, looks, method)
        case _:
            charts = _one_pass(evaluation, looks)
    kind = "tag" if isinstance(evaluation.method, methods.Supervised) else "attribute"
    headed: dict[str, list] = {
        "Results": [*notices, tables.overview(evaluation), *charts],
        "Uncertainty": _uncertainty(evaluation, looks),
        f"Per {kind}": tables.by_attribute(evaluation),
        "Per sequence": tables.by_sequence(evaluation),
        "Failures": failures.gallery(evaluation),
        "Overlap over time": _timelines(evaluation, looks) if evaluation.frame_file else [],
        "Trackers": _versions(evaluation),
    }
    return [item for title, items in headed.items() if items for item in (Heading(title), *items)]


def _values(evaluation: Evaluation, key: str) -> list[float]:
    return [entry.value(key) for entry in evaluation.entries]


def _supervised(evaluation: Evaluation, looks: list[Look], method: methods.Supervised) -> list[Chart]:
    scores, frames = [entry.scores for entry in evaluation.entries], method.sensitivity
    label = f"Robustness (reliability over {frames:g} frames)"
    return [
        Chart(
            "ranks",
            "Accuracy and robustness ranks, as means over sequences. The best trackers are at top right.",
            partial(figures.ranks, looks, [(s.robustness_rank, s.accuracy_rank) for s in scores]),
        ),
        _eao_curves(evaluation, looks, [s.eao_curve for s in scores], scores[0].eao_lengths),
        *_speed(evaluation, looks),
        Chart(
            "accuracy_robustness",
            f"Raw accuracy and robustness. Reliability is exp(-{frames:g} x failures per frame), the chance of "
            f"holding the target for {frames:g} frames. The best trackers are at top right.",
            partial(figures.raw_scores, looks, [(s.reliability, s.accuracy) for s in scores], label),
        ),
    ]


def _multistart(evaluation: Evaluation, looks: list[Look], method: methods.MultiStart) -> list[Chart]:
    points = [(entry.value("robustness"), entry.value("accuracy")) for entry in evaluation.entries]
    caption = "Accuracy and robustness. The best trackers are at top right."
    curves = [entry.scores.curves["eao"] for entry in evaluation.entries]
    return [
        Chart("accuracy_robustness", caption, partial(figures.raw_scores, looks, points, "Robustness")),
        _eao_curves(evaluation, looks, curves, method.lengths(evaluation.truths)),
        *_speed(evaluation, looks),
    ]


def _eao_curves(evaluation: Evaluation, looks: list[Look], curves: list[list[float]], span: tuple[int, int]) -> Chart:
    lengths = np.arange(1, max(span[1], *map(len, curves)) + 1)
    titles = "Sequence length (frames)", "Expected overlap"
    return Chart(
        "eao_curves",
        "Expected overlap on a sequence of each length, without restarts. EAO, in the legend, is a curve's mean "
        f"over the marked lengths, {span[0]} to {span[1]}.",
        partial(figures.curves, looks, lengths, curves, _values(evaluation, "eao"), titles, span),
    )


def _speed(evaluation: Evaluation, looks: list[Look]) -> list[Chart]:
    """In EFO; in frames per second only if no result holds a reference time."""
    unit = "EFO" if any(_values(evaluation, "efo")) else "fps"
    pairs = zip(looks, _values(evaluation, unit.lower()), _values(evaluation, "eao"), strict=True)
    points = {look: (speed, eao) for look, speed, eao in pairs if speed}
    caption = "EAO against speed, on a logarithmic axis. The best trackers are at top right."
    if unit == "EFO":
        caption += " At 1 EFO, a frame takes as long as the reference filter did on the same machine."
    if absent := [look.label for look in looks if look not in points]:
        caption += f" Not shown, for lack of stored times: {', '.join(absent)}."
    draw = partial(figures.speed, list(points), list(points.values()), unit)
    return [Chart("eao_speed", caption, draw)] if points else []


def _longterm(evaluation: Evaluation, looks: list[Look]) -> list[Chart]:
    recalls, precisions = ([e.scores.curves[key] for e in evaluation.entries] for key in ("recall", "precision"))
    caption = "Precision against recall as the threshold of confidence falls. The legend gives the best F-score."
    titles = "Tracking recall", "Tracking precision"
    draw = partial(figures.trade_off, looks, recalls, precisions, _values(evaluation, "f_score"), titles)
    return [Chart("precision_recall", caption, draw)]


def _success(looks: list[Look], thresholds: np.ndarray, curves: list[list[float]], areas: list[float]) -> Chart:
    caption = "Success curves: the share of frames with overlap above each threshold. The legend gives their areas."
    return Chart("success", caption, partial(figures.curves, looks, thresholds, curves, areas, _SUCCESS))


def _precision(looks: list[Look], curves: list[list[float]], values: list[float], pixels: int) -> Chart:
    caption = (
        "Precision curves: the share of frames whose centre is within each distance of the true one. The legend gives "
        f"the share at {pixels} pixels."
    )
    draw = partial(figures.curves, looks, onepass.DISTANCES, curves, values, _PRECISION, (pixels, pixels))
    return Chart("precision", caption, draw)


def _one_pass(evaluation: Evaluation, looks: list[Look]) -> list[Chart]:
    scores = [entry.scores for entry in evaluation.entries]
    return [
        _success(looks, onepass.OVERLAPS, [s.success_curve for s in scores], _values(evaluation, "auc")),
        _precision(looks, [s.precision_curve for s in scores], _values(evaluation, "precision"), onepass.PRECISION_AT),
    ]


def _official(evaluation: Evaluation, looks: list[Look], method: methods.Official) -> list[Chart]:
    def drawn(key: str) -> tuple[list[list[float]], list[float]]:
        return [entry.scores.curves[key] for entry in evaluation.entries], _values(evaluation, key)

    rules = method.benchmark.rules
    charts = [
        _success(looks, np.array(rules.overlaps), *drawn("success")),
        _precision(looks, *drawn("precision"), rules.pixels),
    ]
    if "normalised_precision" in rules.measures:
        at = rules.normalised_at
        caption = "Precision curves with distances as shares of the true box's sides. The legend gives "
        caption += f"the share at {at / 100:g}." if at else "their means."
        titles = "Location error threshold (box sides)", "Normalised precision"
        marked = (at / 100, at / 100) if at else None
        draw = partial(figures.curves, looks, official.SHARES, *drawn("normalised_precision"), titles, marked)
        charts.append(Chart("normalised_precision", caption, draw))
    return charts


def _uncertainty(evaluation: Evaluation, looks: list[Look]) -> list[Item]:
    if len(evaluation.truths) == 1:
        return []
    items: list[Item] = [tables.intervals(evaluation)]
    if evaluation.method.headline == "eao":
        spans = [span for entry in evaluation.entries if (span := entry.interval("eao"))]
        caption = "EAO with its 95% interval. To compare a tracker with the best, use the paired gap in the table."
        draw = partial(figures.intervals, looks, _values(evaluation, "eao"), spans, "EAO")
        items.append(Chart("eao_intervals", caption, draw))
    return items


def _timelines(evaluation: Evaluation, looks: list[Look]) -> list[Item]:
    method, items = evaluation.method, list[Item]()
    crosses = isinstance(method, methods.Supervised | methods.MultiStart)
    which = "the run from the first anchor" if isinstance(method, methods.MultiStart) else "the first repetition"
    for index, truth in enumerate(evaluation.truths):
        overlaps, failed = np.full((len(looks), len(truth)), np.nan), np.zeros((len(looks), len(truth)), bool)
        for row, entry in enumerate(evaluation.entries):
            run = entry.runs[index][0]
            frames = slice(None) if run.frames is None else run.frames
            overlaps[row, frames], failed[row, frames] = method.course(run, truth)
        caption = f"Overlap on {truth.name} in {which}, from 0 at a strip's foot to 1 at its top."
        caption += (
            " A cross marks a failure." * crosses + " In a gap, the target is absent or the tracker is not running."
        )
        shown = looks, overlaps, failed & crosses
        draw, svg = partial(figures.timeline, *shown, truth.name), partial(strips.timeline, *shown)
        items.append(Chart(f"overlap_{index + 1:03d}_{truth.name}", caption, draw, fold=truth.name, svg=svg))
    return items


def _versions(evaluation: Evaluation) -> list[Item]:
    rows = [[tables.Cell(entry.label), tables.Cell(entry.reference)] for entry in evaluation.entries]
    caption = "The results behind each name. A reference is also the name of their folder under results/."
    named = any(entry.label.removesuffix(methods.THERMAL_MARK) != entry.reference for entry in evaluation.entries)
    return [tables.Table("trackers", caption, ["Tracker", "Reference"], rows, keys=2)] if named else []
