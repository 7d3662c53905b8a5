"""One-pass measures: OTB's success and precision curves, and the columns of the OT-CS paper's table."""

from dataclasses import dataclass

import numpy as np

from vot_trackers.toolkit.analyses import bootstrap, speed
from vot_trackers.toolkit.analyses.bootstrap import Interval
from vot_trackers.toolkit.analyses.runs import START, Run, Truth

OVERLAPS = np.arange(21) / 20  # thresholds of the success curve
DISTANCES = np.arange(51)  # thresholds of the precision curve, pixels
PRECISION_AT = 20  # pixels


@dataclass(frozen=True)
class Pass:
    """A tracker's result on one sequence."""

    seconds: float | None
    accuracy: float  # the OT-CS paper's name for the precision
    error: float  # 1 - accuracy
    auc: float
    precision: float


@dataclass(frozen=True)
class OnePassScores:
    auc: float
    precision: float
    accuracy: float
    error: float
    seconds: float | None  # all sequences together
    efo: float | None
    fps: float | None
    auc_interval: Interval | None
    precision_interval: Interval | None
    success_curve: list[float]
    precision_curve: list[float]
    sequences: dict[str, Pass]


def compare(run: Run, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """Exact overlap and centre distance of upright boxes, per frame; NaN where the target is absent.

    As in OTB, the start frame counts as a perfect answer. A frame without an answer is a miss.
    """
    boxes = np.where((run.states == START)[:, None], truth.boxes, run.boxes)
    (corner, size), (true_corner, true_size) = (each.T.copy().reshape(2, 2, -1) for each in (boxes, truth.boxes))
    sides = np.minimum(corner + size, true_corner + true_size) - np.maximum(corner, true_corner)
    common = sides.clip(0).prod(axis=0)
    overlap = (common / (size.prod(axis=0) + true_size.prod(axis=0) - common)).clip(max=1)
    distance = np.hypot(*(corner + size / 2 - true_corner - true_size / 2))
    missed = np.isnan(boxes[:, 0]) & np.isfinite(truth.boxes[:, 0])
    return np.where(missed, 0, overlap), np.where(missed, np.inf, distance)


def curves(runs: list[Run], truth: Truth) -> tuple[np.ndarray, np.ndarray]:
    """The success and precision curves of one sequence."""
    overlap, distance = np.concatenate([compare(run, truth) for run in runs], axis=1)
    present = ~np.isnan(overlap)
    return (overlap[present, None] > OVERLAPS).mean(axis=0), (distance[present, None] <= DISTANCES).mean(axis=0)


def losses(overlap: np.ndarray) -> np.ndarray:
    """Flags the frames on which the overlap falls to 0. Frames without a true box are passed over."""
    lost, known = np.zeros(len(overlap), bool), np.flatnonzero(np.isfinite(overlap))
    lost[known[1:]] = (overlap[known[1:]] == 0) & (overlap[known[:-1]] > 0)
    return lost


def elapsed(runs: list[Run]) -> float | None:
    """Seconds for the whole sequence, its start included."""
    totals = [np.nansum(run.seconds) for run in runs if np.isfinite(run.seconds).any()]
    return float(np.mean(totals)) if totals else None


def score_one_pass(truths: list[Truth], tracker: list[list[Run]]) -> OnePassScores:
    """`tracker[sequence]` holds the repetitions. Every sequence has the same weight."""
    success, precision = map(np.array, zip(*map(curves, tracker, truths), strict=True))
    passes = [
        Pass(elapsed(runs), p, 1 - p, float(s.mean()), p)
        for runs, s, p in zip(tracker, success, precision[:, PRECISION_AT].tolist(), strict=True)
    ]
    seconds = [each.seconds for each in passes if each.seconds is not None]
    count = len(truths)
    shares = bootstrap.resample(count) / count
    near = float(precision[:, PRECISION_AT].mean())
    return OnePassScores(
        auc=float(success.mean()),
        precision=near,
        accuracy=near,
        error=1 - near,
        seconds=sum(seconds) if len(seconds) == count else None,
        efo=speed.efo(tracker),
        fps=speed.fps(tracker),
        auc_interval=bootstrap.interval(shares @ success.mean(axis=1), count),
        precision_interval=bootstrap.interval(shares @ precision[:, PRECISION_AT], count),
        success_curve=success.mean(axis=0).tolist(),
        precision_curve=precision.mean(axis=0).tolist(),
        sequences={truth.name: each for truth, each in zip(truths, passes, strict=True)},
    )
