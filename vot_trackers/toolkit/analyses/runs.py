"""Trajectories and ground truth as arrays, the form that every measure takes."""

from dataclasses import dataclass

import numpy as np

from vot_trackers.datasets.labels.published import Answers, Labels

TRACKED, SKIPPED, START, FAILURE = -1, 0, 1, 2  # the last three are the toolkit's codes


@dataclass(frozen=True)
class Run:
    """One pass of one tracker over one sequence. Each array has a row per frame, NaN where nothing is known."""

    states: np.ndarray  # TRACKED, SKIPPED, START or FAILURE
    overlaps: np.ndarray  # the toolkit's pixel overlap, clipped to the image; NaN without a true box
    boxes: np.ndarray  # upright x, y, w, h
    seconds: np.ndarray
    reference: np.ndarray  # seconds of EFO's reference filter
    confidence: np.ndarray | None = None
    unlabelled: np.ndarray | None = None  # which frames lack a true box although the target is not known to be absent
    frames: np.ndarray | None = None  # the sequence's frame of each row, for a run from an anchor
    published: Answers | None = None  # the rows as their authors wrote them, if they were made elsewhere


@dataclass(frozen=True)
class Truth:
    name: str
    boxes: np.ndarray  # upright x, y, w, h; NaN where the target is absent or not labelled
    tags: dict[str, np.ndarray]  # a flag per frame
    noise: np.ndarray | None = None  # the annotation noise gamma per frame, where the data set has it
    unlabelled: np.ndarray | None = None
    labels: Labels | None = None  # as a benchmark published them
    origin: int = 0  # the data set's number for the first pixel
    skipped: int = 0  # frames of the data set's sequence that come before the first one here

    def __len__(self) -> int:
        return len(self.boxes)

    def in_origin(self, boxes: np.ndarray) -> np.ndarray:
        """Boxes as the data set counts pixels, to the four decimals that TraX carries."""
        return (boxes + np.array([self.origin, self.origin, 0, 0])).round(4)

    @property
    def first_published(self) -> np.ndarray:
        """The first box as the data set gives it."""
        return self.labels.boxes[0] if self.labels else self.in_origin(self.boxes[0])


def bridged(overlaps: np.ndarray, unlabelled: np.ndarray | None) -> np.ndarray:
    """The overlaps, with those of unlabelled frames interpolated. A frame without a target stays NaN."""
    known = np.flatnonzero(np.isfinite(overlaps))
    if unlabelled is None or not len(known):
        return overlaps
    return np.where(unlabelled, np.interp(np.arange(len(overlaps)), known, overlaps[known]), overlaps)
