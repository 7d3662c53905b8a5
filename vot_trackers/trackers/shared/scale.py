"""DSST's scale filter: a one-dimensional ridge filter over samples of the target at many sizes."""

import math
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.feature import Feature
from vot_trackers.core.frames import Factors, Frame
from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError
from vot_trackers.numerics.linear import product
from vot_trackers.numerics.ridge import RidgeFilter

_CELL = 4


def scale_factors(count: int, step: float) -> Factors:
    """Rows (across, down) of `count` sizes, in rising order about the present one."""
    if count % 2 == 0:
        raise InputError(f"the number of scales must be odd, not {count}")
    return np.repeat(step ** (np.arange(count)[:, None] - count // 2), 2, axis=1)


class Sample(NamedTuple):
    box: Box
    cells: Floats  # the feature's values, in a row for each size
    spectrum: Floats  # of the windowed rows, along the scale axis; each value is a channel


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
        """`factors` come from `scale_factors`.

        `sigma` is the label's deviation in rows, and `area` the most pixels that a sample is resampled to.
        """
        self._feature, self._factors, self._widest = feature, factors, factors[-1].tolist()
        shrink = min(1.0, math.sqrt(area / (box.w * box.h)))
        rows, cols = (int(min(max(side * shrink, 2 * _CELL), area / (2 * _CELL))) for side in (box.h, box.w))
        self._shape = rows, cols
        count = len(factors)
        turns = np.fft.rfft(np.diag(np.hanning(count)), axis=0)
        self._basis = np.stack([turns.real, turns.imag], axis=1).astype(np.float32, order="C").reshape(-1, count)
        label = np.fft.rfft(np.exp(-0.5 * (np.fft.fftfreq(count, 1 / count) / sigma) ** 2)).real
        inverse = np.fft.irfft(np.eye(2 * len(label)).view(complex), count)
        self._inverse = np.ascontiguousarray(np.fft.fftshift(inverse, 1), np.float32)
        self._filter = RidgeFilter(label[:, None].astype(np.float32), regularisation)
        self.learn(self.sample(frame, box), 1.0)

    def sample(self, frame: Frame, box: Box) -> Sample:
        return self._transformed(box, self._cells(frame, box, self._factors))

    def resample(self, frame: Frame, box: Box, old: Sample, row: int) -> Sample:
        """`sample`, after the box was scaled by one row of the factors. The frame's old sample has most sizes."""
        steps = row - len(self._factors) // 2
        if not steps or math.dist(box, old.box.scaled(*self._factors[row].tolist())) > 1e-6:  # It met a limit.
            return self.sample(frame, box)
        if steps > 0:
            parts = old.cells[steps:], self._cells(frame, box, self._factors[-steps:])
        else:
            parts = self._cells(frame, box, self._factors[:-steps]), old.cells[:steps]
        return self._transformed(box, np.concatenate(parts))

    def respond(self, sample: Sample) -> Floats:
        """A score for each row of the factors."""
        return product(self._filter.respond(sample.spectrum).view(np.float32).reshape(1, -1), self._inverse)[0]

    def learn(self, sample: Sample, rate: float) -> None:
        self._filter.learn(sample.spectrum, rate)

    def _cells(self, frame: Frame, box: Box, factors: Factors) -> Floats:
        excerpt = frame.excerpt(box, self._shape, *self._widest)
        return self._feature(excerpt.patches(box, self._shape, factors), _CELL).reshape(len(factors), -1)

    def _transformed(self, box: Box, cells: Floats) -> Sample:
        return Sample(box, cells, product(self._basis, cells).reshape(len(self._basis) // 2, 1, 2, -1))
