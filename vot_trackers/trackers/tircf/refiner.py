"""The small network that compares a box with the start box: is it on the target, and how should it change?"""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.numerics.networks import open_network
from vot_trackers.resources import MODELS
from vot_trackers.trackers.tircf.crops import CONTEXT, SHAPE, network_input
from vot_trackers.trackers.tircf.outline import Correction
from vot_trackers.trackers.tircf.pictures import Picture, Sight


class Opinion(NamedTuple):
    correction: Correction
    errors: Correction  # how far off each of its numbers is likely to be
    logit: float  # of the box being on the target
    likeness: float  # the correlation of the two boxes' grey levels


class Refiner:
    def __init__(self, picture: Picture, box: Box) -> None:
        self._first = picture.patch(box.scaled(CONTEXT, CONTEXT), SHAPE)
        self._inner = _centred(self._first)
        self._inner /= cv2.norm(self._inner) + 1e-6

    def examine(self, sight: Sight, box: Box) -> Opinion:
        planes = network_input(self._first, *sight.patches(box.scaled(CONTEXT, CONTEXT), SHAPE))
        answer = _session().run(None, {"planes": planes[None]})[0][0].tolist()
        inner = _centred(planes[1])
        likeness = float(np.vdot(inner, self._inner)) / (cv2.norm(inner) + 1e-6)
        return Opinion(Correction(*answer[:4]), Correction(*answer[4:8]), answer[8], likeness)


def _centred(crop: Floats) -> Floats:
    """The box's own part of a crop, less its mean."""
    part = crop[SHAPE[0] // 4 : -SHAPE[0] // 4, SHAPE[1] // 4 : -SHAPE[1] // 4]
    return part - cv2.mean(part)[0]


@cache
def _session() -> Any:
    return open_network(MODELS / "tircf_refiner.onnx")
