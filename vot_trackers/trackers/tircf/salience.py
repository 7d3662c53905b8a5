"""How much a place stands out in a window, whatever it looks like. A target in a bare sky does."""

import cv2
import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.ramps import ramp

_NOISE = 0.05  # squared grey levels per cell; a window with less detail than this shows nothing
_ALONE, _AS_ALONE = (0.45, 0.2), (0.45, 0.2)  # ramps: of a target's usual salience, and of a place's share of that


def salience(patch: Floats, cell: int, sides: tuple[int, int]) -> Floats:
    """For each cell, the share of the window's detail that a box around it holds. `sides` are the box's, in cells."""
    cells = cv2.resize(patch, None, fx=1 / cell, fy=1 / cell, interpolation=cv2.INTER_AREA)
    detail = cv2.GaussianBlur(cells, (3, 3), 0) - cv2.blur(cells, (sides[0] | 1, sides[1] | 1))
    detail *= detail
    added = cv2.boxFilter(detail, -1, (sides[0] | 1, sides[1] | 1), normalize=False, borderType=cv2.BORDER_CONSTANT)
    return np.divide(added, cv2.sumElems(detail)[0] + _NOISE * detail.size, dtype=np.float32)


def as_alone(present: float, usual: float) -> float:
    """How surely a target of this usual salience stands alone, and a place of the present one does too."""
    alone = ramp(usual, *_ALONE)
    return alone * ramp(present / usual, *_AS_ALONE) if alone else 0.0
