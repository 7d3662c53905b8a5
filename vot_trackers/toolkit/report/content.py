"""What the report shows for an experiment, in order, with its captions."""

from collections.abc import Callable
from functools import partial

import numpy as np

from vot_trackers.toolkit.analyses import onepass
from vot_trackers.toolkit.analyses.runs import FAILURE, Run, Truth
from vot_trackers.toolkit.analyses.supervised import SupervisedScores
from vot_trackers.toolkit.plugins import Evaluation, Measures, VotMeasures
from vot_trackers.toolkit.report import figures, tables
from vot_trackers.toolkit.report.document import Chart, Heading, Item, Notice
from vot_trackers.toolkit.report.figures import Look


def section(analysis: Measures, evaluation: Evaluation, numbers: dict[str, int]) -> list[Item]:
    """`numbers` gives each tracker's reference its colour and marker."""
    notices: list[Item] = [Notice(line) for line in tables.left_out(evaluation)]
    if not evaluation.entries:
        return notices
    looks = [Look(entry.label, numbers[entry.reference]) for entry in evaluation.entries]
    if isinstance(analysis, VotMeasures):
        body = _supervised(evaluation, looks, analysis.sensitivity)
    else:
        body = _one_pass(evaluation, looks)
    return [Heading("Results"), *notices, tables.overview(analysis, evaluation), *body, *_versions(evaluation)]


def _supervised(evaluation: Evaluation[SupervisedScores], looks: list[Look], sensitivity: float) -> list[Item]:
    scores = [entry.scores for entry in evaluation.entries]
    eaos, (low, high) = [s.eao for s in scores], scores[0].eao_lengths
    lengths = np.arange(1, max(high, *(len(s.eao_curve) for s in scores)) + 1)
    titles = "Sequence length (frames)", "Expected overlap"
    items: list[Item] = [
        Chart(
            "ranks",
            "Accuracy and robustness ranks, as means over sequences. The best trackers are at top right.",
            partial(figures.ranks, looks, [(s.robustness_rank, s.accuracy_rank) for s in scores]),
        ),
        Chart(
            "eao_curves",
            "Expected overlap on a sequence of each length, without restarts. EAO, in the legend, is a curve's mean "
            f"over the marked lengths, {low} to {high}.",
            partial(figures.curves, looks, lengths, [s.eao_curve for s in scores], eaos, titles, (low, high)),
        ),
        *_speed(looks, scores),
        Chart(
            "accuracy_robustness",
            f"Raw accuracy and robustness. Reliability is exp(-{sensitivity:g} x failures per frame), the chance of "
            f"holding the target for {sensitivity:g} frames. The best trackers are at top right.",
            partial(figures.raw_scores, looks, [(s.reliability, s.accuracy) for s in scores], sensitivity),
        ),
    ]
    if spans := [s.eao_interval for s in scores if s.eao_interval]:
        caption = "EAO with its 95% interval. To compare a tracker with the best, use the paired gap in the table."
        chart = Chart("eao_intervals", caption, partial(figures.intervals, looks, eaos, spans, "EAO"))
        items += [Heading("Uncertainty"), tables.supervised_intervals(evaluation), chart]
    if by_tag := tables.breakdown(evaluation, "tag"):
        items += [Heading("Per tag"), *by_tag]
    items += [Heading("Per sequence"), *tables.breakdown(evaluation, "sequence")]
    note = " A cross marks a failure, and the gap after it lasts until the restart."
    return items + _timelines(evaluation, looks, lambda run, _: np.where(run.states == FAILURE, 0, run.overlaps), note)


def _speed(looks: list[Look], scores: list[SupervisedScores]) -> list[Item]:
    """In EFO; in frames per second only if no result holds a reference time."""
    unit = "EFO" if any(s.efo for s in scores) else "fps"
    points = {
        look: (value, s.eao) for look, s in zip(looks, scores, strict=True) if (value := getattr(s, unit.lower()))
    }
    caption = "EAO against speed, on a logarithmic axis. The best trackers are at top right."
    if unit == "EFO":
        caption += " At 1 EFO, a frame takes as long as the reference filter did on the same machine."
    if absent := [look.label for look in looks if look not in points]:
        caption += f" Not shown, for lack of stored times: {', '.join(absent)}."
    draw = partial(figures.speed, list(points), list(points.values()), unit)
    return [Chart("eao_speed", caption, draw)] if points else []


def _one_pass(evaluation: Evaluation[onepass.OnePassScores], looks: list[Look]) -> list[Item]:
    scores = [entry.scores for entry in evaluation.entries]
    success = onepass.OVERLAPS, [s.success_curve for s in scores], [s.auc for s in scores]
    precision = onepass.DISTANCES, [s.precision_curve for s in scores], [s.precision for s in scores]
    items: list[Item] = [
        Chart(
            "success",
            "Success curves: the share of frames with overlap above each threshold. The legend gives their means.",
            partial(figures.curves, looks, *success, ("Overlap threshold", "Success rate")),
        ),
        Chart(
            "precision",
            "Precision curves: the share of frames whose centre is within each distance of the true one. The legend "
            "gives the share at 20 pixels.",
            partial(figures.curves, looks, *precision, ("Location error threshold (pixels)", "Precision"), (20, 20)),
        ),
    ]
    if scores[0].auc_interval:
        items += [Heading("Uncertainty"), tables.one_pass_intervals(evaluation)]
    items += [Heading("Per sequence"), tables.one_pass_sequences(evaluation)]
    return items + _timelines(evaluation, looks, lambda run, truth: onepass.compare(run, truth)[0], "")


def _timelines(
    evaluation: Evaluation, looks: list[Look], overlaps: Callable[[Run, Truth], np.ndarray], note: str
) -> list[Item]:
    items: list[Item] = [Heading("Overlap over time")]
    for index, truth in enumerate(evaluation.truths):
        runs = [entry.runs[index][0] for entry in evaluation.entries]
        strips = [overlaps(run, truth) for run in runs], [run.states == FAILURE for run in runs]
        caption = f"Overlap on {truth.name} in the first repetition, from 0 at a strip's foot to 1 at its top.{note}"
        draw = partial(figures.timeline, looks, *strips, truth.name)
        items.append(Chart(f"overlap_{index + 1:03d}_{truth.name}", caption, draw, fold=truth.name))
    return items


def _versions(evaluation: Evaluation) -> list[Item]:
    rows = [[tables.Cell(entry.label), tables.Cell(entry.reference)] for entry in evaluation.entries]
    caption = "The results behind each name. A reference is also the name of their folder under results/."
    named = any(entry.label != entry.reference for entry in evaluation.entries)
    return [Heading("Trackers"), tables.Table(caption, ["Tracker", "Reference"], rows, keys=2)] if named else []
