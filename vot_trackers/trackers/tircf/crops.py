"""What the refiner's network sees. Training and tracking both make its input here."""

import cv2
import numpy as np

from vot_trackers.core.types import Floats

SHAPE = 48, 48  # pixels of a crop, whatever the box's proportions
CONTEXT = 2.0  # a crop's width and height, in those of the box
_NOISE = 3.0  # grey levels; a crop with less contrast than this is not amplified further


def network_input(first: Floats, now: Floats, earlier: Floats) -> Floats:
    """Three planes: the start box's crop, the present box's, and what has changed in that one of late."""
    planes = np.empty((3, *SHAPE), np.float32)
    for plane, crop in zip(planes, (first, now), strict=False):
        mean, deviation = (value.item() for value in cv2.meanStdDev(crop))
        np.multiply(crop - mean, 1 / (deviation + _NOISE), out=plane)
    np.multiply(now - earlier, 1 / (deviation + _NOISE), out=planes[2])
    return planes
