"""Accuracy and failures under the supervised protocol, for a sequence and for a tag."""

from dataclasses import dataclass

import numpy as np

from vot_trackers.toolkit.analyses.runs import FAILURE, START, Run, Truth

UNTAGGED = "(no tag)"


@dataclass(frozen=True)
class Part:
    """A tracker's result on some frames. Accuracy is None if none of them counts."""

    frames: int
    accuracy: float | None
    failures: float


def frame_accuracy(runs: list[Run], burn_in: int) -> np.ndarray:
    """Each frame's overlap, averaged over the repetitions in which it counts; NaN if it counts in none."""
    overlaps = np.array([run.overlaps for run in runs])
    for row, run in zip(overlaps, runs, strict=True):
        for start in np.flatnonzero(run.states == START):
            row[start : start + burn_in] = np.nan
    # Averaging offsets keeps identical repetitions exact, so that equal trackers differ by exactly zero.
    highest = np.fmax.reduce(overlaps)
    return highest + np.nansum(overlaps - highest, axis=0) / np.maximum(np.isfinite(overlaps).sum(axis=0), 1)


def frame_failures(runs: list[Run]) -> np.ndarray:
    """The share of repetitions that fail on each frame."""
    return np.mean([run.states == FAILURE for run in runs], axis=0)


def failure_counts(runs: list[Run]) -> np.ndarray:
    return np.array([np.sum(run.states == FAILURE) for run in runs], float)


def summarise(accuracy: np.ndarray, failures: np.ndarray) -> Part:
    counted = accuracy[np.isfinite(accuracy)]
    return Part(len(accuracy), float(counted.mean()) if len(counted) else None, float(failures.sum()))


def by_tag(truths: list[Truth], accuracy: list[np.ndarray], failures: list[np.ndarray]) -> dict[str, Part]:
    """Pools each tag's frames over the sequences. A sequence without tag files is unlabelled, and takes no part."""
    masks = [{**t.tags, UNTAGGED: ~np.any(list(t.tags.values()), axis=0)} if t.tags else {} for t in truths]
    all_accuracy, all_failures = np.concatenate(accuracy), np.concatenate(failures)
    parts = {}
    for tag in [*sorted({tag for truth in truths for tag in truth.tags}), UNTAGGED]:
        chosen = np.concatenate([m.get(tag, np.zeros(len(t), bool)) for m, t in zip(masks, truths, strict=True)])
        if chosen.any():
            parts[tag] = summarise(all_accuracy[chosen], all_failures[chosen])
    return parts
