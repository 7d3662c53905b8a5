"""The one-pass benchmarks' own measures, with the quirks of each one's toolkit as its `Rules` state them."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from vot_trackers.datasets.labels.published import Answers, Labels
from vot_trackers.datasets.labels.results import read_answers
from vot_trackers.datasets.rules import Rules
from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import bootstrap, speed
from vot_trackers.toolkit.analyses.onepass import DISTANCES
from vot_trackers.toolkit.analyses.runs import START, Run, Truth
from vot_trackers.toolkit.analyses.scores import Group, Scores, known

SHARES = np.arange(51) / 100  # thresholds of the normalised precision curve, shares of the true box
FOUND = 0.5  # A lower confidence claims that the target is absent, as for `Estimate.found`.
_log = logging.getLogger(__name__)


def as_published(run: Run, truth: Truth, claims_absence: bool) -> Answers:
    """A run in the benchmark's own terms. Reports score this and exports write it, so the two agree."""
    if run.published:
        return run.published
    boxes = truth.in_origin(np.where((run.states == START)[:, None], truth.boxes, run.boxes))
    claims = np.isnan(boxes).any(axis=1)
    if claims_absence and run.confidence is not None:
        claims |= (run.confidence < FOUND) & (run.states != START)
    boxes = np.where(claims[:, None], 0, boxes)
    return Answers(np.pad(boxes, ((truth.skipped, 0), (0, 0))), np.r_[np.ones(truth.skipped, bool), claims])


def read_results(path: Path, rules: Rules, truth: Truth) -> Answers:
    """A number of rows that the benchmark's toolkit would refuse is an error."""
    rows, step = (len(truth.labels.boxes), truth.labels.step) if truth.labels else (len(truth) + truth.skipped, 1)
    frames, claims = (rows - 1) * step + 1, "state_accuracy" in rules.measures
    answers = read_answers(
        path, truth.first_published, rules.rounds_corners, origin=truth.origin, claims_absence=claims, frames=frames
    )
    missing = rows - len(answers.boxes[::step])
    words = f"{path} has {len(answers.boxes)} rows for {frames} frames"
    if missing > rules.missing_rows or (missing < 0 and not rules.spare_rows):
        raise InputError(words)
    if missing:
        _log.warning("%s; the longer of the two is cut", words)
    return answers


def score_official(rules: Rules, truths: list[Truth], tracker: list[list[Run]], claims_absence: bool) -> Scores:
    """Scores the first repetition, as the benchmarks take one."""
    pairs = [_paired(t, as_published(runs[0], t, claims_absence)) for t, runs in zip(truths, tracker, strict=True)]
    found = [_curves(rules, *pair) for pair in pairs]
    frames = np.array([len(labels.boxes) if rules.pooled else 1 for labels, _ in pairs])
    curves = {measure: np.array([each[measure] for each in found]) for measure in rules.measures}
    values = {measure: _value(rules, measure, each) for measure, each in curves.items()}
    weights = {m: frames * (each.any(axis=1) if rules.drops_zero_curves else 1) for m, each in curves.items()}

    def means(chosen: np.ndarray, draws: np.ndarray) -> dict[str, np.ndarray]:
        return {m: np.nan_to_num(bootstrap.weighted_mean(values[m][chosen], weights[m][chosen], draws)) for m in values}

    def group(chosen: np.ndarray) -> Group:
        count = len(chosen)
        spans = {m: bootstrap.interval(each, count) for m, each in means(chosen, bootstrap.resample(count)).items()}
        drawn = {m: (weights[m][chosen], each[chosen]) for m, each in curves.items() if each.shape[1] > 1}
        mean_curves = {m: (weight @ each / max(weight.sum(), 1)).tolist() for m, (weight, each) in drawn.items()}
        return Group(count, {m: known(each) for m, each in means(chosen, np.ones(count)).items()}, spans, mean_curves)

    members: dict[str, list[int]] = {}
    for index, (labels, _) in enumerate(pairs):
        for attribute in labels.attributes:
            members.setdefault(attribute, []).append(index)
    everything = np.arange(len(truths))
    overall = group(everything)
    return Scores(
        {**overall.values, "efo": speed.efo(tracker), "fps": speed.fps(tracker)},
        means(everything, bootstrap.resample(len(truths))),
        overall.curves,
        {truth.name: {m: known(values[m][index]) for m in values} for index, truth in enumerate(truths)},
        {attribute: group(np.array(members[attribute])) for attribute in sorted(members, key=str.casefold)},
    )


def _paired(truth: Truth, answers: Answers) -> tuple[Labels, Answers]:
    """The labels and the answers that are scored, row by row."""
    if labels := truth.labels:
        rows = np.arange(0, len(answers.boxes), labels.step)[: len(labels.boxes)]
        cut = slice(len(rows))
        visible = None if labels.visible is None else labels.visible[cut]
        labels = replace(labels, boxes=labels.boxes[cut], present=labels.present[cut], visible=visible)
    else:  # The sequence did not come in the benchmark's layout.
        kept = np.arange(len(truth)) if truth.unlabelled is None else np.flatnonzero(~truth.unlabelled)
        kept = kept[kept + truth.skipped < len(answers.boxes)]
        boxes, rows = truth.in_origin(truth.boxes[kept]), kept + truth.skipped
        labels = Labels(np.nan_to_num(boxes), np.isfinite(boxes[:, 0]))
    return labels, Answers(answers.boxes[rows], answers.claims[rows])


def _curves(rules: Rules, labels: Labels, answers: Answers) -> dict[str, np.ndarray]:
    """Each measure's share of frames at each threshold; a single value for those without thresholds."""
    truth, boxes = labels.boxes, _repaired(rules, answers.boxes, labels.boxes)
    truth, boxes = np.asfortranarray(truth), np.asfortranarray(boxes)  # NumPy is slow along rows of two or four.
    with np.errstate(all="ignore"):
        overlap, distance = _overlap(boxes, truth, rules.inclusive_ends), _distance(boxes, truth, 1)
        share = _distance(boxes, truth, truth[:, 2:])
        if labels.visible is not None:
            visible = np.asfortranarray(labels.visible)
            overlap = np.fmax(overlap, _overlap(boxes, visible, rules.inclusive_ends))
            distance = np.fmin(distance, _distance(boxes, visible, 1))
        states = _state_accuracies(labels, answers) if "state_accuracy" in rules.measures else {}
    if rules.from_otb:
        unscored = ~(truth > 0).all(axis=1)
        overlap[unscored] = distance[unscored] = share[unscored] = -1
    return {
        "success": 1 - _share_below(np.nan_to_num(overlap, nan=-1), np.array(rules.overlaps), strictly=False),
        "precision": _share_below(distance, DISTANCES, rules.strictly_within),
        "normalised_precision": _share_below(share, SHARES, strictly=False),
        **states,
    }


def _share_below(values: np.ndarray, thresholds: np.ndarray, strictly: bool) -> np.ndarray:
    return np.sort(values).searchsorted(thresholds, "left" if strictly else "right") / len(values)  # NaN sorts last.


def _value(rules: Rules, measure: str, curves: np.ndarray) -> np.ndarray:
    if measure == "success" and rules.trapezoid:
        return (curves[:, 1:] + curves[:, :-1]) / 2 @ np.diff(rules.overlaps)
    point = {"precision": rules.pixels, "normalised_precision": rules.normalised_at}.get(measure)
    return curves.mean(axis=1) if point is None else curves[:, point]


def _repaired(rules: Rules, boxes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    rows = np.arange(len(boxes))
    if rules.repair:
        missing = np.isnan(boxes).all(axis=1) if rules.repair == "all NaN" else np.isnan(boxes).any(axis=1)
        bad = (missing | (boxes[:, 2:] <= 0).any(axis=1)) & ~np.isnan(truth).any(axis=1)
        rows = np.maximum.accumulate(np.where(bad, 0, rows))
    boxes = boxes[rows]
    if rules.from_otb:
        boxes[0] = truth[0]
    return boxes


def _overlap(boxes: np.ndarray, truth: np.ndarray, inclusive_ends: bool) -> np.ndarray:
    """With `inclusive_ends`, in MATLAB's arithmetic, whose `min` and `max` pass over NaN."""
    ends = [each[:, :2] + each[:, 2:] - inclusive_ends for each in (boxes, truth)]
    least, most = (np.fmin, np.fmax) if inclusive_ends else (np.minimum, np.maximum)
    common = most(0, least(*ends) - most(boxes[:, :2], truth[:, :2]) + inclusive_ends).prod(axis=1)
    overlap = common / (boxes[:, 2:].prod(axis=1) + truth[:, 2:].prod(axis=1) - common)
    return overlap if inclusive_ends else overlap.clip(0, 1)


def _distance(boxes: np.ndarray, truth: np.ndarray, unit: np.ndarray | int) -> np.ndarray:
    """Each centre is divided by the unit before the two are subtracted, as the toolkits do; ties depend on it."""
    first, second = ((each[:, :2] + (each[:, 2:] - 1) / 2) / unit for each in (boxes, truth))
    return np.sqrt(((first - second) ** 2).sum(axis=1))


def _state_accuracies(labels: Labels, answers: Answers) -> dict[str, np.ndarray]:
    """Anti-UAV's mean of the overlap where the target is there, and of a right claim of absence where it is not."""
    present, boxes = labels.present, answers.boxes
    overlap = np.nan_to_num(_overlap(boxes, labels.boxes, inclusive_ends=False))
    counted = ~present | (labels.boxes.sum(axis=1) != 0)
    state = np.where(present, overlap, answers.claims)[counted].mean()
    zeros = (boxes[:, 0] == 0) & (boxes[:, 2] == 0)  # the penalised form's claim
    missed = (present & (zeros | (overlap < 1e-5))).mean()
    penalised = np.where(present, overlap, zeros).mean() - 0.2 * missed**0.3
    return {"state_accuracy": np.nan_to_num([state]), "penalised_accuracy": np.array([penalised])}
