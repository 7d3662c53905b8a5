"""A target's whole track, as tracking both ways gives it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vot_trackers.tracking.prompts import Target

Flags = NDArray[np.bool_]
Values = NDArray[np.float64]
FOUND = 0.5  # the confidence from which a box counts, as in `Estimate.found`
ROW = np.dtype(
    [
        ("box", float, 4),
        ("confidence", float),
        *((flag, bool) for flag in ("prompted", "doubtful", "occluded", "pending")),
    ]
)
Rows = NDArray[np.void]  # of `ROW`, one for each frame


@dataclass(frozen=True, eq=False)
class Track:
    """Each array has a row for every frame on which the target has a box, in the order of the frames."""

    target: Target
    category: str
    numbers: NDArray[np.int64]
    boxes: Values  # x, y, w, h
    confidence: Values
    prompted: Flags
    doubtful: Flags
    occluded: Flags
    pending: Flags  # not tracked yet: the box is interpolated

    @property
    def found(self) -> Flags:
        return self.confidence >= FOUND

    def spans(self, flags: Flags) -> list[tuple[int, int]]:
        """The first and last frame of each unbroken stretch of flagged rows."""
        numbers = self.numbers[flags]
        parts = np.split(numbers, np.flatnonzero(np.diff(numbers) > 1) + 1)
        return [(int(part[0]), int(part[-1])) for part in parts if len(part)]


def stretches(flags: Flags) -> list[list[int]]:
    """The start and stop of each unbroken stretch of true values, as for a slice."""
    edges: list[list[int]] = np.flatnonzero(np.diff(flags, prepend=False, append=False)).reshape(-1, 2).tolist()
    return edges
