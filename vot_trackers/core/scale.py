"""DSST's scale filter: a one-dimensional ridge filter over samples of the target at many sizes."""

import math

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.feature import Feature
from vot_trackers.core.frames import Factors, Frame
from vot_trackers.core.linear import product
from vot_trackers.core.ridge import RidgeFilter
from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError

_CELL = 4


def scale_factors(count: int, step: float) -> Factors:
    """Rows (across, down) of `count` sizes, in rising order about the present one."""
    if count % 2 == 0:
        raise InputError(f"the number of scales must be odd, not {count}")
    return np.repeat(step ** (np.arange(count)[:, None] - count // 2), 2, axis=1)


class ScaleFilter:
    def __init__(
        self,
        frame: Frame,
        box: Box,
        feature: Feature,
        factors: Factors,
        *,
        sigma: float,
        area: float,
        regularisation: float,
    ) -> None:
        """`factors` has an odd number of rows (across, down), the middle one being (1, 1).

        `sigma` is the label's deviation in rows, and `area` the most pixels that a sample is resampled to.
        """
        self._feature, self._factors = feature, factors
        shrink = min(1.0, math.sqrt(area / (box.w * box.h)))
        rows, cols = (int(min(max(side * shrink, 2 * _CELL), area / (2 * _CELL))) for side in (box.h, box.w))
        self._shape = rows, cols
        count = len(factors)
        turns = np.fft.rfft(np.diag(np.hanning(count)), axis=0)
        self._basis = np.stack([turns.real, turns.imag], axis=1).astype(np.float32, order="C").reshape(-1, count)
        label = np.fft.rfft(np.exp(-0.5 * (np.fft.fftfreq(count, 1 / count) / sigma) ** 2)).real
        self._filter = RidgeFilter(label[:, None].astype(np.float32), regularisation)
        self.learn(self.sample(frame, box), 1.0)

    def sample(self, frame: Frame, box: Box) -> Floats:
        """The spectrum, along the scale axis, of the windowed samples; each feature value is a channel."""
        cells = self._feature(frame.patches(box, self._shape, self._factors), _CELL)
        return product(self._basis, cells.reshape(len(cells), -1)).reshape(len(self._basis) // 2, 1, 2, -1)

    def respond(self, sample: Floats) -> Floats:
        """A score for each row of the factors."""
        count = len(self._factors)
        scores = np.fft.irfft(self._filter.respond(sample)[:, 0], count)
        return np.concatenate([scores[count // 2 + 1 :], scores[: count // 2 + 1]])

    def learn(self, sample: Floats, rate: float) -> None:
        self._filter.learn(sample, rate)
