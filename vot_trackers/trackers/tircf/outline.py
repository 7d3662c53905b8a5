"""TIRCF's estimate of width and height."""

import math
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.features.thermal import ThermalCues
from vot_trackers.trackers.tircf.alignment import align
from vot_trackers.trackers.tircf.scene import Scene

_CELLS, _CELL = 16, 3  # cells along a square target's side, and pixels along a cell's
_CONTEXT = 1.2  # the template's size, in target sizes
_RATE = 0.02  # per frame, of the template
_ANCHOR = 0.17  # the first frame's share of the template, which holds off drift
_MOTION_RATE = 0.2  # per frame, of the map of moving edges
_STILL = 0.3  # the weight of a cell that does not move, against the mean of all
_SHIFT_GAIN = 0.6
_MOST_STRETCH = 0.06  # per frame


class OutlineFit(NamedTuple):
    shift: tuple[float, float]
    stretch: tuple[float, float]
    strengths: Floats


class Outline:
    """Aligns the box with a template of the target.

    Cells that move count most. The still background fits best at the old size, and would hold the box there.
    """

    def __init__(self, scene: Scene, box: Box, cues: ThermalCues, gain: float, freedom: float) -> None:
        self._cues, self._gain, self._freedom = cues, gain, freedom
        aspect = min(max((box.w / box.h) ** 0.25, 0.6), 1.6)
        self._shape = round(_CELLS / aspect), round(_CELLS * aspect)
        down, across = (np.linspace(-_CONTEXT, _CONTEXT, 2 * side + 1, dtype=np.float32)[1::2] for side in self._shape)
        self._taper = np.exp(-(down[:, None] ** 2 + across**2))
        self._first = self._sample(scene, box)
        cues.assume_moving(self._first, 0.5)
        self._template = self._first.copy()
        self._strengths = np.full((2, *self._shape), 0.1, np.float32)

    def fit(self, scene: Scene, box: Box, trust: float) -> OutlineFit:
        """The shift (dx, dy) in pixels and the factors (across, down) that bring the box closer to the target."""
        cells = self._sample(scene, box)
        strengths = self._strengths + _MOTION_RATE * (self._cues.strengths(cells) - self._strengths)
        moving = strengths[1] / (strengths[0] + 0.2)
        weights = self._taper * np.square(moving + (_STILL * moving.mean() + 0.01))
        template = self._template + _ANCHOR * (self._first - self._template)
        dx, dy, *stretches = align(cells, template, weights, self._freedom)
        across, down = (math.exp(min(max(s * trust * self._gain, -_MOST_STRETCH), _MOST_STRETCH)) for s in stretches)
        pixels = _SHIFT_GAIN * trust * _CONTEXT
        shift = dx * pixels * box.w / self._shape[1], dy * pixels * box.h / self._shape[0]
        return OutlineFit(shift, (across, down), strengths)

    def learn(self, scene: Scene, box: Box, fit: OutlineFit, trust: float) -> None:
        self._strengths = fit.strengths
        self._template += _RATE * trust * (self._sample(scene, box) - self._template)

    def _sample(self, scene: Scene, box: Box) -> Floats:
        return scene.channels(self._cues, box.scaled(_CONTEXT, _CONTEXT), self._shape, _CELL)
