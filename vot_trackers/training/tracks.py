"""Annotated targets to train on."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.types import Pixels

ON_TARGET = 0.1  # A box with more overlap than this is on its target.


class Track(NamedTuple):
    scene: str
    frames: list[Pixels]  # 8-bit grey
    boxes: NDArray[np.float64]  # a row for each frame, NaN where the target is absent


def shares(tracks: Sequence[Track]) -> NDArray[np.float64]:
    """How often to draw each. A scene counts by the root of its number of tracks, and a parked target for half."""
    counts = Counter(track.scene for track in tracks)
    travels = [np.nanstd(track.boxes[:, :2], axis=0).max() > 2 for track in tracks]
    weights = np.where(travels, 1, 0.5) / np.sqrt([counts[track.scene] for track in tracks])
    return weights / weights.sum()
