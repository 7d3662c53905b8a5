"""Accuracy, robustness and EAO of the multi-start protocol of VOT2020, in the toolkit's arithmetic."""

import numpy as np

from vot_trackers.toolkit.analyses import bootstrap, eao, speed
from vot_trackers.toolkit.analyses.runs import START, Run, Truth, bridged
from vot_trackers.toolkit.analyses.scores import Scores, Values, known


def run_overlaps(run: Run, truth: Truth) -> np.ndarray:
    """NaN where the target is absent. As in the toolkit, the start frame and a frame without an answer have 0."""
    labelled = np.isfinite(truth.boxes[run.frames, 0])
    overlaps = np.where(labelled & (run.states != START), np.nan_to_num(run.overlaps), np.nan)
    return np.where(run.states == START, 0, bridged(overlaps, run.unlabelled))


def progress(overlaps: np.ndarray, threshold: float, grace: int) -> int:
    """The frames before the failure, which is the first of `grace` in a row whose overlap is at most the threshold."""
    lows = np.r_[0, np.cumsum(overlaps <= threshold)]
    failures = np.flatnonzero(lows[grace:] - lows[:-grace] == grace)
    return int(failures[0]) if len(failures) else len(overlaps)


def score_multistart(
    truths: list[Truth], tracker: list[list[Run]], lengths: tuple[int, int], threshold: float, grace: int
) -> Scores:
    """`tracker[sequence]` holds a run for each anchor. `lengths` count from 0 and leave out the upper end."""
    count, (low, high) = len(truths), lengths
    overlap, counted, held, total = np.zeros((4, count))
    terms = np.zeros((2, count, high))
    for index, (truth, runs) in enumerate(zip(truths, tracker, strict=True)):
        for run in runs:
            overlaps = run_overlaps(run, truth)
            good = overlaps[: progress(overlaps, threshold, grace)]
            overlap[index] += np.nansum(good)
            counted[index] += np.isfinite(good).sum()
            held[index] += len(good)
            total[index] += len(overlaps)
            means = _expected(good, len(overlaps), high)
            terms[0, index, 1 : len(means) + 1] += means
            terms[1, index, 1 : len(means) + 1] += 1
    accuracy, robustness, frames = overlap / counted.clip(1), held / total, np.array([*map(len, truths)])

    def curve(draws: np.ndarray) -> np.ndarray:
        return draws @ terms[0] / (draws @ terms[1]).clip(1)

    def measures(draws: np.ndarray) -> dict[str, np.ndarray]:
        return {
            "accuracy": np.nan_to_num(bootstrap.weighted_mean(accuracy, counted, draws)),
            "robustness": bootstrap.weighted_mean(robustness, frames, draws),
            "eao": curve(draws)[..., min(low, high - 1) :].mean(axis=-1),
        }

    values: Values = {name: known(value) for name, value in measures(np.ones(count)).items()}
    reach = np.count_nonzero(terms[1].sum(axis=0))
    return Scores(
        {**values, "efo": speed.efo(tracker), "fps": speed.fps(tracker)},
        measures(bootstrap.resample(count)),
        {"eao": curve(np.ones(count))[1 : reach + 1].tolist()},
        {
            t.name: {"accuracy": known(a), "robustness": known(r)}
            for t, a, r in zip(truths, accuracy, robustness, strict=True)
        },
    )


def _expected(good: np.ndarray, length: int, high: int) -> np.ndarray:
    """A run's mean overlap over 1, 2, ... frames after its start, as far as it counts."""
    if len(good) == length:
        return eao.running_means(good[1:])[: high - 1]
    padded = np.pad(good[1:], (0, high))
    counts, means = np.cumsum(np.isfinite(padded)), eao.running_means(padded)
    # Past the run's last frame, the toolkit divides by one frame less.
    return np.where(np.arange(1, len(means) + 1) < length, means, means * counts / (counts - 1).clip(1))[: high - 1]
