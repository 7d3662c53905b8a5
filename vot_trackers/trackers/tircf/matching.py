"""Following the target between runs of the network, by matching its grey levels."""

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.types import Floats

_CONTEXT = 1.2  # the template's sides, in the box's, so that it holds the target's edges
_SIDE, _REACH = 16, 3  # samples along the template's side, and samples by which a match may miss the prediction


def grey_template(frame: Frame, box: Box) -> Floats:
    return frame.patch(box.scaled(_CONTEXT, _CONTEXT), (_SIDE, _SIDE))


def match_near(frame: Frame, template: Floats, prediction: Box) -> tuple[complex, float]:
    """The centre of the best match, and its correlation: 0 if it lies at the end of the reach."""
    side, prediction = _SIDE + 2 * _REACH, prediction.scaled(_CONTEXT, _CONTEXT)
    patch = frame.patch(prediction.scaled(side / _SIDE, side / _SIDE), (side, side))
    windows = np.lib.stride_tricks.as_strided(patch, (2 * _REACH + 1,) * 2 + template.shape, patch.strides * 2)
    windows = windows.reshape(-1, template.size) - template.mean()
    wanted = template.ravel() - template.mean()
    spread = np.einsum("ij,ij->i", windows, windows) - np.square(windows.sum(axis=1)) / template.size
    scores = (windows @ wanted / np.sqrt(np.abs(spread) * (wanted @ wanted) + 1)).reshape(2 * _REACH + 1, -1)
    _, best, _, (col, row) = cv2.minMaxLoc(scores)
    if not (0 < col < 2 * _REACH and 0 < row < 2 * _REACH):
        return 0j, 0.0
    x = col + _vertex(*scores[row, col - 1 : col + 2].tolist()) - _REACH
    y = row + _vertex(*scores[row - 1 : row + 2, col].tolist()) - _REACH
    return complex(*prediction.centre) + complex(x * prediction.w, y * prediction.h) / _SIDE, best


def _vertex(before: float, peak: float, after: float) -> float:
    return (after - before) / (2 * (2 * peak - before - after) + 1e-9)
