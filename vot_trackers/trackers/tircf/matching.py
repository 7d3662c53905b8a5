"""Following the target between runs of the network, by matching its grey levels."""

import math

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.types import Floats

_CONTEXT = 1.2  # the template's sides, in the box's, so that it holds the target's edges
_SIDE, _REACH = 16, 3  # samples along the template's side, and samples by which a match may miss the prediction
_EVEN = np.full(_SIDE**2, 1 / _SIDE, np.float32)
_PLACES = np.arange((_SIDE + 2 * _REACH) ** 2).reshape(_SIDE + 2 * _REACH, -1)
_WINDOWS = np.lib.stride_tricks.sliding_window_view(_PLACES, (_SIDE, _SIDE)).reshape(-1, _SIDE**2)


def grey_template(frame: Frame, box: Box) -> Floats:
    """Two columns, whose products with a patch are its correlation, times its norm, and its mean, times a side."""
    grey = frame.patch(box.scaled(_CONTEXT, _CONTEXT), (_SIDE, _SIDE)).ravel()
    grey -= grey.sum() / grey.size
    return np.array([grey / math.sqrt(grey @ grey + 1), _EVEN]).T


def match_near(frame: Frame, template: Floats, prediction: Box) -> tuple[complex, float]:
    """The centre of the best match, and its correlation: 0 if it lies at the end of the reach."""
    side, prediction = _SIDE + 2 * _REACH, prediction.scaled(_CONTEXT, _CONTEXT)
    patch = frame.patch(prediction.scaled(side / _SIDE, side / _SIDE), (side, side))
    windows = (patch - patch.item(side // 2, side // 2)).take(_WINDOWS)
    products, means = (windows @ template).T
    scores = (products / np.sqrt(np.einsum("ij,ij->i", windows, windows) - means * means + 1)).reshape(
        2 * _REACH + 1, -1
    )
    _, best, _, (col, row) = cv2.minMaxLoc(scores)
    if not (0 < col < 2 * _REACH and 0 < row < 2 * _REACH):
        return 0j, 0.0
    x = col + _vertex(*scores[row, col - 1 : col + 2].tolist()) - _REACH
    y = row + _vertex(*scores[row - 1 : row + 2, col].tolist()) - _REACH
    return complex(*prediction.centre) + complex(x * prediction.w, y * prediction.h) / _SIDE, best


def _vertex(before: float, peak: float, after: float) -> float:
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
