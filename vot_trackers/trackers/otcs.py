"""OT-CS (Augasta and Rinosha), reconstructed: the local domain has a filter trained on selected real shifts."""

import numpy as np

from vot_trackers.core.types import Floats, Shape
from vot_trackers.numerics.linear import product
from vot_trackers.numerics.response import gaussian
from vot_trackers.numerics.simd import item, kernel
from vot_trackers.trackers.shared.attentive import (
    AttentiveOptions,
    AttentiveTracker,
    LocalModel,
    local_reach,
    local_shifts,
    ridge_weights,
)
from vot_trackers.trackers.shared.window import Window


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
        self._label = gaussian(window.shape, options.label_sigma * window.target_side)[local_shifts(window, options)]
        self._shape = height, width
        self._moments = np.zeros((height * width, height * width), np.float32)
        self._mean = np.zeros(height * width, np.float32)

    def learn(self, patch: Floats, rate: float) -> None:
        samples = _shifted(patch, self._pool_rows, self._pool_cols, self._shape)
        _accumulate(self._moments, self._mean, samples, self._label, np.float32(rate))
        self.weights = ridge_weights(self._moments, self._mean, self._ridge)

    def respond(self, patch: Floats) -> Floats:
        samples = _shifted(patch, self._pool_rows, self._pool_cols, self._shape)
        return product(samples, self.weights.reshape(-1, 1)).reshape(self._label.shape)


@kernel
def _shifted(patch: Floats, pool_rows: Floats, pool_cols: Floats, shape: Shape) -> Floats:
    """One row for each selected shift: the cells' grey levels under the filter, with the area at unit norm."""
    area, (height, width) = product(product(pool_rows, patch), pool_cols), shape
    (rows, cols), mean, energy = area.shape, 0.0, 0.0
    for at in range(area.size):
        mean += item(area, at) / area.size
    for at in range(area.size):
        energy += (item(area, at) - mean) ** 2
    offset, gain = np.float32(mean), np.float32(1 / (np.sqrt(energy) + 1e-2))
    samples, n = np.empty(((rows - height + 1) * (cols - width + 1), height * width), np.float32), 0
    for top in range(rows - height + 1):
        for left in range(cols - width + 1):
            for row in range(height):
                for col in range(width):
                    value = item(area, (top + row) * cols + left + col)
                    samples[np.uintp(n), np.uintp(row * width + col)] = (value - offset) * gain
            n += 1
    return samples


@kernel
def _accumulate(moments: Floats, mean: Floats, samples: Floats, label: Floats, rate: np.float32) -> None:
    count, size = samples.shape
    left = np.empty((size + 1, count), np.float32)  # the transposed samples, and then the label
    for n in range(count):
        left[size, n] = item(label, n)
        for cell in range(size):
            left[cell, n] = samples[n, cell]
    sums = product(left, samples)
    for row in range(size):
        mean[row] += rate * (sums[size, row] - mean[row])
        for col in range(size):
            moments[row, col] += rate * (sums[row, col] - moments[row, col])


def _pooling(cells: int, kept: int, cell: int) -> Floats:
    """The matrix that averages an axis's pixels over its `kept` middle cells."""
    return np.repeat(np.eye(kept, cells, (cells - kept) // 2, np.float32), cell, axis=1) / np.float32(cell)


class Otcs(AttentiveTracker):
    def _local_model(self) -> LocalModel:
        return ShiftFilter(self._window, self.options)
