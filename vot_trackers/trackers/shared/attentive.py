"""What OT-CS and OT-BMR share: a HOG filter in the semi-local domain, fused with a model of the local domain."""

from abc import abstractmethod
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.frames import Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats
from vot_trackers.features.hog import Hog
from vot_trackers.numerics import fft
from vot_trackers.numerics.band import Band
from vot_trackers.numerics.response import confidence, gaussian_spectrum, peak, refine_peak
from vot_trackers.numerics.ridge import RidgeFilter
from vot_trackers.numerics.simd import inline, kernel
from vot_trackers.trackers.shared.window import Window

_CELL = 4
_DOUBTFUL = 0.06  # a peak that is lower than nearly all on the target, and higher than most beside it
_NEWTON_STEPS = 5


@dataclass(frozen=True, kw_only=True)
class AttentiveOptions(Options):
    padding: float = option(2.0, 1, 4, "window size beyond the target's, in target sizes (paper)")
    local_domain: float = option(1.5, 1, 3, "size of the local domain, in target sizes (paper)")
    regularisation: float = option(0.025, 1e-4, 1e3, "lambda of eqs. 1 and 3 (paper)")
    learning_rate: float = option(0.0625, 0, 1, "per frame, in both domains (paper)")
    label_sigma: float = option(0.1, 0.01, 1, "label deviation, in target sizes (context-aware DCF code)")
    distractor_weight: float = option(0.5, 0, 100, "weight of each distractor patch (context-aware Staple code)")
    local_weight: float = option(0.4, 0, 1, "the local response's share of the sum (ours)")
    target_cells: int = option(64, 16, 400, "area that the target is resampled to, in 4x4 cells (ours)")


class LocalModel(Protocol):
    def learn(self, patch: Floats, rate: float) -> None:
        """Learn from the window's grey levels, with the target in the middle."""

    def respond(self, patch: Floats) -> Floats:
        """A score for each of the `local_shifts`."""


def local_reach(window: Window, options: AttentiveOptions) -> tuple[int, int]:
    """The most cells (down, across) that the target's centre can move and stay within the local domain."""
    down, across = (
        max(1, min(round(side * options.local_domain / 2), (cells - round(side)) // 2 - 1))
        for side, cells in zip(window.target[::-1], window.shape, strict=True)
    )
    return down, across


def local_shifts(window: Window, options: AttentiveOptions) -> tuple[NDArray[np.intp], ...]:
    """The displacements within that reach, as an index into a response."""
    return np.ix_(*(np.arange(-reach, reach + 1) for reach in local_reach(window, options)))


def ridge_weights(moments: Floats, mean: Floats, regularisation: float) -> Floats:
    """Solve (moments + regularisation I) weights = mean."""
    matrix = moments.astype(float)
    matrix.ravel()[:: len(matrix) + 1] += regularisation
    return np.linalg.solve(matrix, mean).astype(np.float32)


@inline
def _stretch(response: Floats, share: float) -> tuple[float, float]:
    """The offset and then the gain that take a response to 0..share."""
    low = high = response[0, 0]
    for value in response.ravel():
        low, high = min(low, value), max(high, value)
    return -low, share / (high - low + 1e-6)


@kernel
def _mix(semi_local: Floats, local: Floats, share: float) -> Floats:
    """The weighted sum of two responses. The local one has zero displacement in its middle.

    Each is first stretched to 0..1, since their own scales differ severalfold and depend on the scene.
    """
    mixed, (offset, gain) = np.empty_like(semi_local), _stretch(semi_local, 1 - share)
    for row, col in np.ndindex(semi_local.shape):
        mixed[row, col] = (semi_local[row, col] + offset) * gain
    (rows, cols), (offset, gain) = local.shape, _stretch(local, share)
    for row, col in np.ndindex(rows, cols):
        mixed[row - rows // 2, col - cols // 2] += (local[row, col] + offset) * gain
    return mixed


class AttentiveTracker(Tracker):
    def __init__(self, options: AttentiveOptions) -> None:
        self.options, self._hog = options, Hog()

    @abstractmethod
    def _local_model(self) -> LocalModel: ...

    def _start(self, frame: Frame) -> None:
        options = self.options
        area = options.target_cells * (_CELL * (1 + options.padding)) ** 2
        self._window = window = Window.around(self.box, options.padding, area, _CELL, enlarge=True)
        label = gaussian_spectrum(window.shape, options.label_sigma * window.target_side)
        self._semi_local = RidgeFilter(label, options.regularisation)
        self._local, self._band = self._local_model(), Band(np.ones_like(label))

        # The target's window and the four distractors' overlap, so they are cut from the channels of one wider one.
        (rows, cols), (across, down) = window.shape, map(round, window.target)
        self._wider = replace(window, shape=(rows + 2 * down, cols + 2 * across))
        self._corners = (down, across), (0, across), (2 * down, across), (down, 0), (down, 2 * across)
        self._middle = np.s_[down * _CELL : (down + rows) * _CELL, across * _CELL : (across + cols) * _CELL]
        self._learn(frame, 1.0)

    def _step(self, frame: Frame) -> float:
        response, height = self._respond(self._window.patch(frame, self.box))
        dx, dy, _ = peak(response)
        x, y, _ = refine_peak(self._band.spectrum(response), float(dx), float(dy), _NEWTON_STEPS)
        self._move(*self._window.shift(self.box, x, y))
        self._learn(frame, self.options.learning_rate)
        return confidence(height, _DOUBTFUL)

    def _respond(self, patch: Floats) -> tuple[Floats, float]:
        """Step 7 of the paper's procedure: R is a linear combination of C and H. Also gives the height of H."""
        sample = self._spectrum(self._hog(patch[None], _CELL)[0])
        semi_local = self._band.response(self._semi_local.respond(sample))
        return _mix(semi_local, self._local.respond(patch), self.options.local_weight), peak(semi_local)[2]

    def _learn(self, frame: Frame, rate: float) -> None:
        """Steps 1 to 6: eq. 3 on the target, against the windows above, below, left and right of it."""
        patch = self._wider.patch(frame, self.box)
        cells = self._hog(patch[None], _CELL)[0]
        target, *distractors = self._corners
        self._semi_local.learn(self._spectrum(cells, target), rate)
        for corner in distractors:
            self._semi_local.suppress(self._spectrum(cells, corner), rate * self.options.distractor_weight)
        self._local.learn(patch[self._middle].copy(), rate)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        patch = self._window.patch(frame, self.box)
        return self._hog(patch[None], _CELL)[0, :, :, : self._hog.channels], self._respond(patch)[0]

    def _spectrum(self, cells: Floats, corner: tuple[int, int] = (0, 0)) -> Floats:
        return fft.forward(cells, self._window.taper, corner)
