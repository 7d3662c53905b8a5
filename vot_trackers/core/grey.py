"""The one conversion from colour to grey, with the weights of ITU-R BT.601."""

from typing import Any

import numpy as np

from vot_trackers.core.types import Pixels


def luma(blue: Any, green: Any, red: Any) -> Any:
    """Of floats or arrays of them. Written around green, so that grey stored as BGR comes out exactly."""
    return green + 0.114 * (blue - green) + 0.299 * (red - green)


def to_grey(frame: Pixels) -> Pixels:
    """Any frame as rows x columns. 8- and 16-bit colour keeps its type, and other colour becomes floats."""
    if frame.ndim == 2 or frame.shape[2] == 1:
        return frame.reshape(frame.shape[:2])
    if frame.dtype in (np.uint8, np.uint16):
        import cv2  # The same weights, vectorised. Most trackers start without OpenCV.

        return cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)
    return luma(*np.moveaxis(frame[:, :, :3], 2, 0).astype(np.float64))
