"""Ranks on one sequence by the rule of VOT2015: a tracker takes the best rank among those it cannot be told from."""

from collections.abc import Callable

import numpy as np
import scipy  # loads scipy.stats, which is slow to import, on first use

ALPHA = 0.05
MIN_SHARED_FRAMES = 25
REPETITIONS = 15  # of the official protocol


def accuracies_differ(first: np.ndarray, second: np.ndarray, noise: np.ndarray | None = None) -> bool:
    """Takes overlaps per frame, NaN where a frame does not count, and the annotation noise if it is known."""
    gaps = first - second
    shared = np.isfinite(gaps)
    if shared.sum() < MIN_SHARED_FRAMES:
        return True
    if noise is not None and (known := shared & (noise > 0)).any() and abs(np.mean(gaps[known] / noise[known])) < 1:
        return False
    gaps = gaps[shared & (gaps != 0)]
    return len(gaps) > 1 and bool(scipy.stats.wilcoxon(gaps).pvalue < ALPHA)


def failures_differ(first: np.ndarray, second: np.ndarray) -> bool:
    """Takes a failure count per repetition. Repetitions that were not run are filled with the mean."""
    if np.ptp(first) == np.ptp(second) == 0:
        return bool(first[0] != second[0])  # what the test below gives for deterministic trackers
    size = max(REPETITIONS, len(first), len(second))
    filled = [np.pad(counts, (0, size - len(counts)), mode="mean") for counts in (first, second)]
    return bool(scipy.stats.mannwhitneyu(*filled, method="asymptotic").pvalue < ALPHA)


def corrected_ranks(costs: list[float], differ: Callable[[int, int], bool]) -> list[int]:
    """Ranks by rising cost. `differ` compares two trackers by index; equivalence is not transitive."""
    raw = [1 + sum(other < cost for other in costs) for cost in costs]
    best_first = sorted(range(len(costs)), key=raw.__getitem__)
    return [next(raw[j] for j in best_first if raw[j] == rank or not differ(i, j)) for i, rank in enumerate(raw)]


def accuracy_ranks(overlaps: list[np.ndarray], noise: np.ndarray | None = None) -> list[int]:
    costs = [-np.nanmean(each) if np.isfinite(each).any() else 0.0 for each in overlaps]
    return corrected_ranks(costs, lambda i, j: accuracies_differ(overlaps[i], overlaps[j], noise))


def robustness_ranks(counts: list[np.ndarray]) -> list[int]:
    return corrected_ranks([each.mean() for each in counts], lambda i, j: failures_differ(counts[i], counts[j]))
