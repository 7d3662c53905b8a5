"""OT-CS (Augasta and Rinosha), reconstructed: the local domain has a filter trained on selected real shifts."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vot_trackers.core.feature import cell_means
from vot_trackers.core.response import gaussian
from vot_trackers.core.simd import LANES, kernel, load, padded, splat, store, zeros
from vot_trackers.core.solvers import cholesky_solve
from vot_trackers.core.types import Floats
from vot_trackers.core.window import Window
from vot_trackers.trackers.attentive import AttentiveOptions, AttentiveTracker, LocalModel, local_reach


class ShiftFilter:
    """Eqs. 1 and 2: a filter of the target's size, fitted to the shifts whose centres lie in the local domain.

    Every such shift is cut from real pixels, so none wraps round a border.
    """

    def __init__(self, window: Window, options: AttentiveOptions) -> None:
        self._window, self._ridge = window, options.regularisation
        rows, cols = window.shape
        down, across = local_reach(window, options)
        self._size = height, width = max(2, round(window.target[1])), max(2, round(window.target[0]))
        top, left = (rows - height) // 2 - down, (cols - width) // 2 - across
        self._area = np.s_[top : top + height + 2 * down, left : left + width + 2 * across]
        self._shifts = np.ix_(np.arange(-down, down + 1), np.arange(-across, across + 1))
        self._label = gaussian(window.shape, options.label_sigma * window.target_side)[self._shifts].ravel()
        self._samples = zeros(len(self._label), padded(height * width))
        self._moments = zeros(padded(height * width), padded(height * width))
        self._mean = np.zeros(height * width, np.float32)

    def learn(self, patch: Floats, rate: float) -> None:
        self._samples[:, : len(self._mean)] = samples = self._shifted(patch)
        _accumulate(self._moments, self._samples, np.float32(rate))
        self._mean += rate * (np.einsum("s,sp->p", self._label, samples) - self._mean)
        self.weights = cholesky_solve(self._moments, self._mean, self._ridge)

    def respond(self, patch: Floats) -> Floats:
        response = np.zeros(self._window.shape, np.float32)
        scores = np.einsum("sp,p->s", self._shifted(patch), self.weights)
        response[self._shifts] = scores.reshape(self._shifts[0].size, -1)
        return response

    def _shifted(self, patch: Floats) -> Floats:
        """One row for each selected shift: the cells' grey levels under the filter, with the area at unit norm."""
        area = cell_means(patch, self._window.cell)[self._area]
        area = area - area.mean()
        area /= np.linalg.norm(area) + np.float32(1e-2)
        return sliding_window_view(area, self._size).reshape(len(self._label), -1)


@kernel
def _accumulate(moments: Floats, samples: Floats, rate: np.float32) -> None:
    """Move the lower triangle of `moments` towards samples^T samples."""
    count, size = samples.shape
    for row in range(0, size, 4):
        for col in range(0, row + 1, LANES):
            a = b = c = d = splat(0)
            for n in range(count):
                values, at = load(samples, n * size + col), np.uintp(row)
                a, b = a + values * samples[n, at], b + values * samples[n, at + np.uintp(1)]
                c, d = c + values * samples[n, at + np.uintp(2)], d + values * samples[n, at + np.uintp(3)]
            for offset, new in enumerate((a, b, c, d)):
                old = load(moments, (row + offset) * size + col)
                store(moments, (row + offset) * size + col, old + (new - old) * rate)


class Otcs(AttentiveTracker):
    def _local_model(self) -> LocalModel:
        return ShiftFilter(self._window, self.options)
