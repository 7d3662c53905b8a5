"""What is known of the target's looks: the start frame's template, a recent one, and a correlation filter."""

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf import geometry, network
from vot_trackers.trackers.tircf.geometry import (
    CONTEXT,
    CROP,
    FILTER_SHAPE,
    FILTER_WIDTH,
    FINE_CELLS,
    FIRST_CELLS,
    HALF,
    TEMPLATE_CELLS,
    WIDTH,
)
from vot_trackers.trackers.tircf.network import Answer, Query


def still_crops(frame: Frame, aim: Box) -> Floats:
    """The network's crops where there is no earlier frame."""
    return np.array([frame.patch(aim.scaled(CONTEXT, CONTEXT), (CROP, CROP))] * 3)


def crops_around(aim: Box, frame: Frame, earlier: Frame, warp: Warp, back: complex) -> Floats:
    """`warp` leads from the frame to the earlier one, and `back` from there to where the target should have been."""
    region = aim.scaled(CONTEXT, CONTEXT)
    ground = warp.box(region)
    regions = (frame, region), (earlier, ground), (earlier, ground.moved(back.real, back.imag))
    return np.array([source.patch(part, (CROP, CROP)) for source, part in regions])


class Appearance:
    def __init__(self, frame: Frame, box: Box, filtered: bool) -> None:
        """Learn from the start frame."""
        self._first = np.zeros((len(FIRST_CELLS), WIDTH), np.float32)
        self._recent = np.zeros((TEMPLATE_CELLS**2, WIDTH), np.float32)
        self._filter, self._filtered = np.zeros(FILTER_SHAPE, np.float32), filtered
        self._correlation = np.zeros((FILTER_WIDTH, HALF, FINE_CELLS), np.complex64)
        self._power = np.zeros((HALF, FINE_CELLS), np.float32)
        (answer,) = network.ask([self.query(box, still_crops(frame, box))])
        self._first = answer.features.reshape(WIDTH, -1).T[FIRST_CELLS]
        self.learn(answer, box, 1.0)

    def query(self, aim: Box, crops: Floats) -> Query:
        return Query(aim, crops, self._first, self._recent, self._filter)

    def learn(self, answer: Answer, box: Box, rate: float) -> None:
        """Move the recent template and the filter's sums towards those of the target in this box."""
        aim = answer.query.aim
        x, y = (box.centre[0] - aim.centre[0]) / aim.w, (box.centre[1] - aim.centre[1]) / aim.h
        weights = geometry.template_weights(x, y, box.w / aim.w, box.h / aim.h)
        self._recent = (1 - rate) * self._recent + (rate * weights) @ answer.features.reshape(WIDTH, -1).T
        if self._filtered:
            squares = np.einsum("crk,crk->rk", answer.spectrum, answer.spectrum)
            self._power += rate * (squares[:, ::2] + squares[:, 1::2] - self._power)
            self._correlation *= 1 - rate
            self._correlation += answer.spectrum.view(np.complex64) * (rate * geometry.desired_peak(x, y))
            self._filter = geometry.solve_filter(self._correlation, self._power).view(np.float32)
