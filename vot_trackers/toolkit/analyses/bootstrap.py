"""Percentile bootstrap over sequences."""

from functools import lru_cache

import numpy as np

RESAMPLES = 2000
Interval = tuple[float, float]


@lru_cache(maxsize=32)  # enough for the attributes of any benchmark
def resample(sequences: int) -> np.ndarray:
    """How often each resample draws each sequence. The seed is fixed, so all trackers meet the same resamples."""
    return np.random.default_rng(0).multinomial(sequences, np.full(sequences, 1 / sequences), RESAMPLES).astype(float)


def weighted_mean(values: np.ndarray, weights: np.ndarray, draws: np.ndarray) -> np.ndarray:
    """The mean over the sequences in each draw; NaN for a draw without weight."""
    with np.errstate(invalid="ignore"):
        return draws @ (values * weights) / (draws @ weights)


def interval(samples: np.ndarray, sequences: int) -> Interval | None:
    """The central 95% of the resampled values; None for a single sequence, which shows no spread."""
    low, high = np.nanpercentile(samples, [2.5, 97.5])
    return (float(low), float(high)) if sequences > 1 else None
