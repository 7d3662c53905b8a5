"""OT-CS (Augasta and Rinosha), reconstructed: the local domain has a filter trained on selected real shifts."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from vot_trackers.core.linear import product
from vot_trackers.core.response import gaussian
from vot_trackers.core.solvers import cholesky_solve
from vot_trackers.core.types import Floats
from vot_trackers.core.window import Window
from vot_trackers.trackers.attentive import AttentiveOptions, AttentiveTracker, LocalModel, local_reach, local_shifts


class ShiftFilter:
    """Eqs. 1 and 2: a filter of the target's size, fitted to the shifts whose centres lie in the local domain.

    Every such shift is cut from real pixels, so none wraps round a border.
    """

    def __init__(self, window: Window, options: AttentiveOptions) -> None:
        self._ridge = options.regularisation
        rows, cols = window.shape
        down, across = local_reach(window, options)
        height, width = max(2, round(window.target[1])), max(2, round(window.target[0]))
        area = height + 2 * down, width + 2 * across  # the cells under all the shifts
        self._pool_rows, self._pool_cols = (
            _pooling(rows, area[0], window.cell),
            _pooling(cols, area[1], window.cell).T.copy(),
        )
        shifts = local_shifts(window, options)
        self._rows = 2 * down + 1
        self._label = gaussian(window.shape, options.label_sigma * window.target_side)[shifts].reshape(1, -1)
        places = np.arange(area[0] * area[1]).reshape(area)
        self._places = sliding_window_view(places, (height, width)).reshape(-1, height * width)
        self._moments = np.zeros((height * width, height * width), np.float32)
        self._mean = np.zeros(height * width, np.float32)

    def learn(self, patch: Floats, rate: float) -> None:
        samples = self._shifted(patch)
        self._moments += rate * (product(samples.T.copy(), samples) - self._moments)
        self._mean += rate * (product(self._label, samples)[0] - self._mean)
        self.weights = cholesky_solve(self._moments, self._mean, self._ridge)

    def respond(self, patch: Floats) -> Floats:
        return product(self._shifted(patch), self.weights.reshape(-1, 1)).reshape(self._rows, -1)

    def _shifted(self, patch: Floats) -> Floats:
        """One row for each selected shift: the cells' grey levels under the filter, with the area at unit norm."""
        area = product(product(self._pool_rows, patch), self._pool_cols).ravel()
        area -= area.sum() / area.size
        area /= np.sqrt(area.dot(area)) + np.float32(1e-2)
        return area.take(self._places)


def _pooling(cells: int, kept: int, cell: int) -> Floats:
    """The matrix that averages an axis's pixels over its `kept` middle cells."""
    return np.repeat(np.eye(kept, cells, (cells - kept) // 2, np.float32), cell, axis=1) / np.float32(cell)


class Otcs(AttentiveTracker):
    def _local_model(self) -> LocalModel:
        return ShiftFilter(self._window, self.options)
