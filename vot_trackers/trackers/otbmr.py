"""OT-BMR, the baseline of the OT-CS paper, reconstructed: the local domain has Boolean-map attention."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.options import option
from vot_trackers.core.types import Floats
from vot_trackers.numerics.linear import product
from vot_trackers.trackers.shared.attentive import (
    AttentiveOptions,
    AttentiveTracker,
    LocalModel,
    local_shifts,
    ridge_weights,
)
from vot_trackers.trackers.shared.window import Window


@dataclass(frozen=True, kw_only=True)
class OtbmrOptions(AttentiveOptions):
    maps: int = option(16, 2, 128, "number of Boolean maps, at evenly spaced grey levels (ours)")


class BooleanAttention:
    """A weighted sum of Boolean maps, fitted by ridge regression to be 1 on the target and 0 around it.

    Map k is true where the level is k or more, so the regression needs only the histograms of the levels.
    """

    def __init__(self, window: Window, options: OtbmrOptions) -> None:
        self._window, self._options = window, options
        rows, cols = window.pixels
        down, across = (steps.ravel() * window.cell for steps in local_shifts(window, options))
        self._target, self._domain = self._middle(1.0), self._middle(options.local_domain)
        self._down, self._across = (
            _box_means(self._target[0], down, rows),
            _box_means(self._target[1], across, cols).T.copy(),
        )
        self._all, self._inside = np.zeros(options.maps, np.float32), np.zeros(options.maps, np.float32)

    def learn(self, patch: Floats, rate: float) -> None:
        levels, count = self._levels(patch), self._options.maps
        for mean, area in ((self._all, self._domain), (self._inside, self._target)):
            histogram = np.bincount(levels[area].ravel(), minlength=count) / levels[self._domain].size
            mean += rate * (histogram[::-1].cumsum()[::-1] - mean)
        both = np.minimum.outer(self._all, self._all)  # how often two maps are true together
        self.weights = ridge_weights(both, self._inside, self._options.regularisation)

    def respond(self, patch: Floats) -> Floats:
        """The mean of the attention map under the box, for each displacement."""
        return product(product(self._down, self.weights.cumsum().take(self._levels(patch))), self._across)

    def _levels(self, patch: Floats) -> NDArray[np.intp]:
        return np.clip(patch * (self._options.maps / 256), 0, self._options.maps - 1).astype(np.intp)

    def _middle(self, factor: float) -> tuple[slice, ...]:
        halves = (max(1, round(side * factor * self._window.cell / 2)) for side in self._window.target[::-1])
        return tuple(
            slice(max(0, size // 2 - half), size // 2 + half)
            for size, half in zip(self._window.pixels, halves, strict=True)
        )


def _box_means(side: slice, shifts: NDArray[np.intp], length: int) -> Floats:
    """The matrix that averages an axis's pixels under the box's side, at each of its shifts."""
    places = np.arange(length) - shifts[:, None]
    return ((places >= side.start) & (places < side.stop)).astype(np.float32) / np.float32(side.stop - side.start)


class Otbmr(AttentiveTracker):
    options: OtbmrOptions

    def _local_model(self) -> LocalModel:
        return BooleanAttention(self._window, self.options)
