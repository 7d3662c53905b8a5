"""Fitting the box's place, width and height to a template."""

from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.features.thermal import ThermalCues
from vot_trackers.trackers.tircf.alignment import align
from vot_trackers.trackers.tircf.parameters import OutlineParameters, TircfOptions
from vot_trackers.trackers.tircf.pictures import Sight

_CELLS, _CELL = 16, 3  # cells along a square target's side, and pixels along a cell's
_CONTEXT = 1.2  # the template's size, in target sizes
_MOTION, _TONE = 0.3, 0.66  # The outline leans on edges more than the filter does.
_MOTION_RATE = 0.2  # per frame, of the map of moving edges
_PERIOD = 4  # least frames between two samples of the template


class Correction(NamedTuple):
    dx: float  # in the box's widths
    dy: float
    across: float  # the logarithm of the stretch
    down: float


class Outline:
    """Cells that move count most. The still background fits best at the old size, and would hold the box there."""

    def __init__(
        self, sight: Sight, box: Box, tone: tuple[float, ...], options: TircfOptions, parameters: OutlineParameters
    ) -> None:
        self._cues = ThermalCues(_MOTION * options.motion_weight, _TONE * options.tone_weight)
        self._freedom, self._parameters = options.aspect_gain, parameters
        self._rate = parameters.rate if options.learning_rate else 0.0
        aspect = min(max((box.w / box.h) ** 0.25, 0.6), 1.6)
        self._shape = round(_CELLS / aspect), round(_CELLS * aspect)
        down, across = (np.linspace(-_CONTEXT, _CONTEXT, 2 * side + 1, dtype=np.float32)[1::2] for side in self._shape)
        self._taper = np.exp(-(down[:, None] ** 2 + across**2))
        self._first = self._sample(sight, box, tone)
        self._cues.assume_moving(self._first, 0.5)
        self._running, self._template = self._first.copy(), self._first
        self._moving, self._frames = np.full(self._shape, 0.3, np.float32), 0
        self._weights = self._taper

    def fit(self, sight: Sight, box: Box, tone: tuple[float, ...]) -> Correction:
        dx, dy, across, down = align(self._sample(sight, box, tone), self._template, self._weights, self._freedom)
        return Correction(dx * _CONTEXT / self._shape[1], dy * _CONTEXT / self._shape[0], across, down)

    def learn(self, sight: Sight, box: Box, tone: tuple[float, ...], trust: float, frames: int) -> None:
        period = self._frames = self._frames + frames
        if period < _PERIOD:
            return
        self._frames = 0
        cells, parameters = self._sample(sight, box, tone), self._parameters
        self._running += period * self._rate * trust * (cells - self._running)
        self._template = self._running + parameters.anchor * (self._first - self._running)
        self._moving += (1 - (1 - _MOTION_RATE) ** period) * (self._cues.moving_shares(cells) - self._moving)
        self._weights = self._taper * np.square(self._moving + (parameters.still * self._moving.mean() + 0.01))

    def _sample(self, sight: Sight, box: Box, tone: tuple[float, ...]) -> Floats:
        pixels = self._shape[0] * _CELL, self._shape[1] * _CELL
        return self._cues(*sight.patches(box.scaled(_CONTEXT, _CONTEXT), pixels), _CELL, *tone)
