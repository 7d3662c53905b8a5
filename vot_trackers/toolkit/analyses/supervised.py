"""All measures of a supervised experiment, for a field of trackers."""

from dataclasses import dataclass

import numpy as np

from vot_trackers.toolkit.analyses import accuracy, bootstrap, eao, ranking, speed
from vot_trackers.toolkit.analyses.accuracy import Part
from vot_trackers.toolkit.analyses.bootstrap import Interval
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth


@dataclass(frozen=True)
class SupervisedScores:
    accuracy_rank: float
    robustness_rank: float
    accuracy: float  # weighted by the sequences' lengths
    failures: float  # plain mean per sequence
    eao: float
    efo: float | None
    fps: float | None
    total_failures: float
    reliability: float  # exp(-sensitivity x failures per frame)
    accuracy_interval: Interval | None
    failures_interval: Interval | None
    eao_interval: Interval | None
    eao_gap_interval: Interval | None  # of this EAO minus the best tracker's, on the same resamples
    eao_lengths: tuple[int, int]
    eao_curve: list[float]  # from length 1
    sequences: dict[str, Part]
    tags: dict[str, Part]


@dataclass(frozen=True)
class Totals:
    """One tracker's result over all sequences, as far as it does not depend on the other trackers."""

    accuracy: float
    failures: float  # in all
    eao: float
    eao_curve: np.ndarray
    parts: list[Part]  # this and the rest by sequence
    weights: np.ndarray  # in the accuracy
    terms: np.ndarray  # of the EAO curve
    overlaps: list[np.ndarray]
    failing: list[np.ndarray]


def totals(tracker: list[list[Run]], lengths: tuple[int, int], burn_in: int) -> Totals:
    """`tracker[sequence]` holds the repetitions; `lengths` is EAO's interval."""
    overlaps = [accuracy.frame_accuracy(runs, burn_in) for runs in tracker]
    failing = [accuracy.frame_failures(runs) for runs in tracker]
    parts = [accuracy.summarise(*pair) for pair in zip(overlaps, failing, strict=True)]
    frames = np.array([part.frames for part in parts])
    weights = frames * [_can_score(runs[0], burn_in) for runs in tracker]
    terms = np.array([eao.curve_terms(runs, max(*frames, lengths[1])) for runs in tracker])
    curve = eao.curve(terms.sum(axis=0))
    mean = float(_weighted_accuracy(parts, weights, np.ones(len(parts))))
    failures = float(sum(part.failures for part in parts))
    return Totals(mean, failures, eao.score(curve, *lengths), curve, parts, weights, terms, overlaps, failing)


def score_supervised(
    truths: list[Truth], field: list[list[list[Run]]], lengths: tuple[int, int], burn_in: int, sensitivity: float
) -> list[SupervisedScores]:
    """`field[tracker][sequence]` holds the repetitions; `lengths` is EAO's interval."""
    count, frames = len(truths), sum(map(len, truths))
    draws = bootstrap.resample(count)
    results = [totals(tracker, lengths, burn_in) for tracker in field]
    counts = [[accuracy.failure_counts(runs) for runs in tracker] for tracker in field]
    accuracy_ranks = [ranking.accuracy_ranks([r.overlaps[s] for r in results], truths[s].noise) for s in range(count)]
    robustness_ranks = [ranking.robustness_ranks([c[s] for c in counts]) for s in range(count)]
    eao_samples = [eao.resampled(result.terms, draws, *lengths) for result in results]
    best_samples = eao_samples[int(np.argmax([result.eao for result in results]))]
    return [
        SupervisedScores(
            accuracy_rank=float(np.mean([ranks[t] for ranks in accuracy_ranks])),
            robustness_rank=float(np.mean([ranks[t] for ranks in robustness_ranks])),
            accuracy=result.accuracy,
            failures=result.failures / count,
            eao=result.eao,
            efo=speed.efo(tracker),
            fps=speed.fps(tracker),
            total_failures=result.failures,
            reliability=float(np.exp(-sensitivity * result.failures / frames)),
            accuracy_interval=bootstrap.interval(_weighted_accuracy(result.parts, result.weights, draws), count),
            failures_interval=bootstrap.interval(draws @ [part.failures for part in result.parts] / count, count),
            eao_interval=bootstrap.interval(eao_samples[t], count),
            eao_gap_interval=bootstrap.interval(eao_samples[t] - best_samples, count),
            eao_lengths=lengths,
            eao_curve=result.eao_curve.tolist(),
            sequences={truth.name: part for truth, part in zip(truths, result.parts, strict=True)},
            tags=accuracy.by_tag(truths, result.overlaps, result.failing),
        )
        for t, (tracker, result) in enumerate(zip(field, results, strict=True))
    ]


def _can_score(run: Run, burn_in: int) -> bool:
    """False if there are frames after the burn-in, and none has a true box: no tracker could have an accuracy."""
    later = slice(burn_in, None)
    return not len(run.states[later]) or not ((run.states[later] == TRACKED) & np.isnan(run.overlaps[later])).all()


def _weighted_accuracy(parts: list[Part], weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    values = np.array([part.accuracy or 0.0 for part in parts])
    return bootstrap.weighted_mean(values, weights if weights.any() else np.ones(len(parts)), draws)
