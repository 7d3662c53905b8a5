"""Finding the rows of status words that cameras such as FLIR's Lepton and Boson send above or below the picture."""

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels

_MOST = 4  # rows at either edge; a Lepton sends 2 to 4
_FOREIGN, _WILD = 1, 3  # how far a value lies outside the picture's range, in such ranges
_FOREIGN_SHARE, _WILD_SHARE = 0.05, 0.01


def picture_rows(pixels: Pixels, box: Box) -> range:
    """The rows of a (rows, cols, channels) frame that are not telemetry. The target's own row never is."""
    rows, cols = pixels.shape[:2]
    if rows < 6 * _MOST:
        return range(rows)
    values = pixels[:, :: 1 + cols // 1024, 0]
    scene = _bulk(values[_MOST : -_MOST : 1 + rows // 16, :: 1 + values.shape[1] // 32], 0.05)
    top, bottom = (_telemetry(edge[: 2 * _MOST].astype(np.float64), scene) for edge in (values, values[::-1]))
    middle = box.centre[1]
    return range(top if middle >= top else 0, rows - bottom if middle <= rows - bottom else rows)


def _telemetry(edge: Pixels, scene: tuple[float, float]) -> int:
    """How many of the first rows are foreign to the picture, if some of their values are wild too.

    The picture's range takes in the rows next to them, so an object that reaches over the edge is not foreign.
    """
    beside = _bulk(edge[_MOST:], 0.01)
    low, high = np.fmin(scene[0], beside[0]), np.fmax(scene[1], beside[1])
    outside = np.fmax(low - edge[:_MOST], edge[:_MOST] - high)
    if not (outside > _WILD * (high - low)).mean() >= _WILD_SHARE:
        return 0
    foreign = (outside > _FOREIGN * (high - low)).mean(axis=1) >= _FOREIGN_SHARE
    return int(np.flatnonzero(foreign).max(initial=-1)) + 1


def _bulk(values: Pixels, share: float) -> tuple[float, float]:
    """The range of the finite values, without this share at each end."""
    ordered = np.sort(values[np.isfinite(values)])
    cut = int(share * len(ordered))
    return (float(ordered[cut]), float(ordered[-1 - cut])) if len(ordered) else (np.nan, np.nan)
