"""Speed in frames per second and in equivalent filter operations (EFO). Start frames are left out of both."""

import numpy as np

from vot_trackers.toolkit.analyses.runs import START, Run


def _updates(run: Run) -> np.ndarray:
    """A real-time experiment gives a time of 0 to the frames that it skips."""
    return (run.states != START) & np.isfinite(run.seconds) & (run.seconds != 0)


def fps(sequences: list[list[Run]]) -> float | None:
    """All updates over all their time; a sequence counts once however often it was repeated."""
    frames = sum(_updates(run).sum() / len(runs) for runs in sequences for run in runs)
    seconds = sum(run.seconds[_updates(run)].sum() / len(runs) for runs in sequences for run in runs)
    return float(frames / seconds) if seconds > 0 else None


def efo(sequences: list[list[Run]]) -> float | None:
    """The reference time over the mean time per frame, averaged over sequences; None unless each has a reference."""
    speeds = []
    for runs in sequences:
        costs = np.concatenate([(run.seconds / run.reference)[_updates(run)] for run in runs])
        if len(costs) == 0:
            continue
        costs = costs[np.isfinite(costs)]
        if costs.sum() <= 0:
            return None
        speeds.append(1 / costs.mean())
    return float(np.mean(speeds)) if speeds else None
