"""Trajectories and ground truth as arrays, the form that every measure takes."""

from dataclasses import dataclass

import numpy as np

TRACKED, SKIPPED, START, FAILURE = -1, 0, 1, 2  # the last three are the toolkit's codes


@dataclass(frozen=True)
class Run:
    """One repetition of one tracker on one sequence. Each array has a row per frame, NaN where nothing is known."""

    states: np.ndarray  # TRACKED, SKIPPED, START or FAILURE
    overlaps: np.ndarray  # the toolkit's pixel overlap, clipped to the image
    boxes: np.ndarray  # upright x, y, w, h
    seconds: np.ndarray
    reference: np.ndarray  # seconds of EFO's reference filter


@dataclass(frozen=True)
class Truth:
    name: str
    boxes: np.ndarray  # upright x, y, w, h; NaN where the target is absent
    tags: dict[str, np.ndarray]  # a flag per frame
    noise: np.ndarray | None = None  # the annotation noise gamma per frame, where the data set has it

    def __len__(self) -> int:
        return len(self.boxes)
