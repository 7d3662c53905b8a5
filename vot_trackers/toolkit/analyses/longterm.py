"""Tracking precision, recall and F-score of the VOT long-term challenges, in the toolkit's arithmetic."""

import numpy as np

from vot_trackers.toolkit.analyses import bootstrap, speed
from vot_trackers.toolkit.analyses.runs import Run, Truth
from vot_trackers.toolkit.analyses.scores import Scores, Values, known

RESOLUTION = 100  # thresholds of confidence


def score_longterm(truths: list[Truth], tracker: list[list[Run]]) -> Scores:
    """The three measures at the one threshold of confidence that gives the best F-score."""
    count = len(truths)
    limits = thresholds(np.concatenate([_confidence(run) for runs in tracker for run in runs]))
    curves = [np.mean([_curves(r, t, limits) for r in runs], axis=0) for t, runs in zip(truths, tracker, strict=True)]
    precisions, recalls = np.moveaxis(np.array(curves), 1, 0)

    def measures(draws: np.ndarray) -> dict[str, np.ndarray]:
        precision, recall = draws @ precisions / count, draws @ recalls / count
        curves = {"precision": precision, "recall": recall, "f_score": _f_score(precision, recall)}
        best = curves["f_score"].argmax(axis=1)
        return {name: curve[np.arange(len(draws)), best] for name, curve in curves.items()}

    values: Values = {name: known(value[0]) for name, value in measures(np.ones((1, count))).items()}
    precision, recall = precisions.mean(axis=0), recalls.mean(axis=0)
    best = _f_score(precision, recall).argmax()
    return Scores(
        {**values, "efo": speed.efo(tracker), "fps": speed.fps(tracker)},
        measures(bootstrap.resample(count)),
        {"precision": precision.tolist(), "recall": recall.tolist(), "f_score": _f_score(precision, recall).tolist()},
        {
            truth.name: {"f_score": known(_f_score(p, r)), "precision": known(p), "recall": known(r)}
            for truth, p, r in zip(truths, precisions[:, best], recalls[:, best], strict=True)
        },
    )


def thresholds(confidence: np.ndarray) -> np.ndarray:
    """Falling from infinity to minus infinity, at evenly spaced ranks of the confidences."""
    falling, inner = np.sort(confidence)[::-1], RESOLUTION - 2
    if len(falling) > inner:
        margin = len(falling) // inner
        falling = falling[np.linspace(margin, len(falling) - margin, inner).round().astype(int)]
    return np.r_[np.inf, falling, -np.inf]


def _confidence(run: Run) -> np.ndarray:
    return np.zeros(len(run.states)) if run.confidence is None else np.nan_to_num(run.confidence)


def _curves(run: Run, truth: Truth, limits: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A box where the target is absent costs precision, as it should. An unlabelled frame does not count."""
    present = np.isfinite(truth.boxes[:, 0])
    overlaps = np.where(present, np.nan_to_num(run.overlaps), np.isnan(run.boxes[:, 0]))
    counted = np.ones(len(truth), bool) if truth.unlabelled is None else ~truth.unlabelled
    reported = (_confidence(run) >= limits[:, None]) & counted
    sums, counts = reported @ overlaps, reported.sum(axis=1)
    return np.where(counts, sums / counts.clip(1), 1), sums / present.sum()


def _f_score(precision: np.ndarray, recall: np.ndarray) -> np.ndarray:
    return 2 * precision * recall / np.maximum(precision + recall, 1e-300)
