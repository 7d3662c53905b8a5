"""Expected average overlap (EAO), as defined for VOT2015. A length n counts the start frame."""

import numpy as np

from vot_trackers.toolkit.analyses.runs import FAILURE, START, Run, bridged


def pieces(run: Run) -> list[tuple[np.ndarray, bool]]:
    """Cuts a run at its restarts: each piece's overlaps after its start frame, and whether it ended in a failure.

    An overlap is NaN where the target is absent.
    """
    found, overlaps = [], np.where(run.states == FAILURE, 0, run.overlaps)
    for start in np.flatnonzero(run.states == START):
        failures = np.flatnonzero(run.states[start:] == FAILURE)
        frames = slice(start + 1, start + failures[0] + 1 if len(failures) else None)
        piece = bridged(overlaps[frames], None if run.unlabelled is None else run.unlabelled[frames])
        found.append((piece[:-1], True) if len(failures) else (piece, False))
    return found


def running_means(overlaps: np.ndarray) -> np.ndarray:
    """The mean of the overlaps so far that are not NaN. Before the first of them it is that one; empty if none is."""
    counts = np.cumsum(np.isfinite(overlaps))
    if not counts.any():
        return np.empty(0)
    return (np.nancumsum(overlaps) / counts.clip(1))[np.arange(len(counts)).clip(counts.searchsorted(1))]


def curve_terms(runs: list[Run], longest: int) -> np.ndarray:
    """A sequence's share of the curve, as rows (weighted sum of mean overlaps, weight) for n = 1..longest.

    The terms of several sequences add up, which makes resampling them cheap.
    """
    terms = np.zeros((2, longest))
    for overlaps, failed in (piece for run in runs for piece in pieces(run)):
        means = np.r_[1.0, running_means(np.pad(overlaps, (0, longest * failed)))][:longest]
        terms[0, : len(means)] += means
        terms[1, : len(means)] += 1
    return terms / len(runs)


def curve(terms: np.ndarray) -> np.ndarray:
    """Phi(n) from n = 1 to the last length for which a piece counts."""
    total, weight = terms
    return total[weight > 0] / weight[weight > 0]


def score(phi: np.ndarray, low: int, high: int) -> float:
    """The mean of Phi(low..high). A curve that ends before `low` had no failure, and gives its last value."""
    return float(phi[min(low, len(phi)) - 1 : high].mean())


def resampled(terms: np.ndarray, draws: np.ndarray, low: int, high: int) -> np.ndarray:
    """EAO for each row of `draws`, which says how often each sequence's terms count."""
    scores = []
    for some in np.array_split(draws, 20):  # to bound the memory that long intervals take
        total, weight = some @ terms[:, 0, :high], some @ terms[:, 1, :high]
        reach = np.count_nonzero(weight, axis=1)[:, None]
        lengths = np.arange(1, total.shape[1] + 1)
        counted = (lengths >= np.minimum(low, reach)) & (lengths <= reach)
        scores.append(np.divide(total, weight, out=np.zeros_like(total), where=counted).sum(1) / counted.sum(1))
    return np.concatenate(scores)


def estimate_interval(lengths: list[int]) -> tuple[int, int]:
    """The lengths around the mode that hold half the mass of a kernel density estimate of the sequences' lengths."""
    values, count, longest = np.array(lengths, float), len(lengths), max(lengths)
    spread = values.std()
    if spread == 0:
        return longest, longest
    # A plug-in bandwidth: the density's roughness is estimated with a pilot kernel of variance `pilot`.
    pilot = (4 / (3 * count)) ** 0.4
    gaps = (np.subtract.outer(values, values) / spread) ** 2 / pilot
    roughness = np.mean((gaps**2 - 6 * gaps + 3) * np.exp(-gaps / 2)) / (np.sqrt(2 * np.pi) * pilot**2.5)
    bandwidth = spread * (2 * np.sqrt(np.pi) * count * roughness) ** -0.2
    density = np.exp(-0.5 * (np.subtract.outer(np.arange(1, longest + 1), values) / bandwidth) ** 2).sum(axis=1)
    density = np.r_[-1, density / density.sum(), -1]  # indexed by length; the ends are never the higher neighbour
    low = high = int(density.argmax())
    mass = density[low]
    while mass < 0.5:
        if density[high + 1] >= density[low - 1]:
            high += 1
            mass += density[high]
        else:
            low -= 1
            mass += density[low]
    return low, high
