"""All measures of a supervised experiment, for a field of trackers."""

from dataclasses import dataclass

import numpy as np

from vot_trackers.toolkit.analyses import accuracy, bootstrap, eao, ranking, speed
from vot_trackers.toolkit.analyses.accuracy import Part
from vot_trackers.toolkit.analyses.bootstrap import Interval
from vot_trackers.toolkit.analyses.runs import Run, Truth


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


def score_supervised(
    truths: list[Truth], field: list[list[list[Run]]], lengths: tuple[int, int], burn_in: int, sensitivity: float
) -> list[SupervisedScores]:
    """`field[tracker][sequence]` holds the repetitions; `lengths` is EAO's interval."""
    count, frames = len(truths), np.array([len(truth) for truth in truths])
    draws = bootstrap.resample(count)
    overlaps = [[accuracy.frame_accuracy(runs, burn_in) for runs in tracker] for tracker in field]
    counts = [[accuracy.failure_counts(runs) for runs in tracker] for tracker in field]
    accuracy_ranks = [ranking.accuracy_ranks([o[s] for o in overlaps], truths[s].noise) for s in range(count)]
    robustness_ranks = [ranking.robustness_ranks([c[s] for c in counts]) for s in range(count)]

    terms = [np.array([eao.curve_terms(runs, max(frames.max(), lengths[1])) for runs in tracker]) for tracker in field]
    curves = [eao.curve(each.sum(axis=0)) for each in terms]
    eaos = [eao.score(phi, *lengths) for phi in curves]
    eao_samples = [_resampled_eao(each, draws, lengths) for each in terms]
    best_samples = eao_samples[int(np.argmax(eaos))]

    scores = []
    for t, tracker in enumerate(field):
        failing = [accuracy.frame_failures(runs) for runs in tracker]
        parts = [accuracy.summarise(*pair) for pair in zip(overlaps[t], failing, strict=True)]
        weighted = frames * [part.accuracy or 0.0 for part in parts]
        failures = np.array([part.failures for part in parts])
        scores.append(
            SupervisedScores(
                accuracy_rank=float(np.mean([ranks[t] for ranks in accuracy_ranks])),
                robustness_rank=float(np.mean([ranks[t] for ranks in robustness_ranks])),
                accuracy=float(weighted.sum() / frames.sum()),
                failures=float(failures.mean()),
                eao=eaos[t],
                efo=speed.efo(tracker),
                fps=speed.fps(tracker),
                total_failures=float(failures.sum()),
                reliability=float(np.exp(-sensitivity * failures.sum() / frames.sum())),
                accuracy_interval=bootstrap.interval(draws @ weighted / (draws @ frames), count),
                failures_interval=bootstrap.interval(draws @ failures / count, count),
                eao_interval=bootstrap.interval(eao_samples[t], count),
                eao_gap_interval=bootstrap.interval(eao_samples[t] - best_samples, count),
                eao_lengths=lengths,
                eao_curve=curves[t].tolist(),
                sequences={truth.name: part for truth, part in zip(truths, parts, strict=True)},
                tags=accuracy.by_tag(truths, overlaps[t], failing),
            )
        )
    return scores


def _resampled_eao(terms: np.ndarray, draws: np.ndarray, lengths: tuple[int, int]) -> np.ndarray:
    needed = terms[:, :, : lengths[1]].reshape(len(terms), -1)
    return np.array([eao.score(eao.curve((draw @ needed).reshape(2, -1)), *lengths) for draw in draws])
