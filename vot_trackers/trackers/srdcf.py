"""SRDCF (Danelljan et al. 2015), as in section 3.2 of Gundogdu et al. 2016."""

import math
from dataclasses import dataclass

import numpy as np
import scipy.fft

from vot_trackers.core import fft
from vot_trackers.core.box import Box
from vot_trackers.core.feature import Feature
from vot_trackers.core.frames import Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.regularised import RegularisedFilter
from vot_trackers.core.response import gaussian_spectrum, peak, refine_peak
from vot_trackers.core.scale import scale_factors
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats
from vot_trackers.core.window import Window

_CELL = 4
_FIRST_STEPS = 100


@dataclass(frozen=True, kw_only=True)
class SrdcfOptions(Options):
    search: float = option(4.0, 1.5, 8, "side of the square search region, in target sizes (SRDCF code)")
    max_cells: int = option(50, 12, 80, "most cells along the region's side (SRDCF code)")
    label_sigma: float = option(1 / 16, 0.01, 1, "label deviation, in target sizes (SRDCF code)")
    learning_rate: float = option(0.025, 0, 1, "decay of the sample history, per frame (SRDCF code)")
    centre_penalty: float = option(0.1, 1e-3, 100, "w of eq. 5 at the target's centre (SRDCF code)")
    edge_penalty: float = option(3.0, 1e-3, 1e3, "w of eq. 5 at the target's edge (SRDCF code)")
    sparsity: float = option(0.05, 0, 1, "share of w's largest Fourier term below which terms are cut (SRDCF code)")
    scales: int = option(7, 1, 15, "number of scales searched, odd (SRDCF code)")
    scale_step: float = option(1.01, 1.001, 1.2, "ratio between scales (SRDCF code)")
    newton_steps: int = option(5, 0, 50, "steps of sub-grid refinement (SRDCF code)")
    solver_steps: int = option(4, 1, 200, "conjugate-gradient steps per frame (ours)")


class Srdcf(Tracker):
    def __init__(self, options: SrdcfOptions, feature: Feature, gain: float = 1.0) -> None:
        """The channels are multiplied by `gain`, since the published w suits values as large as HOG's."""
        self.options, self._feature, self._gain = options, feature, np.float32(gain)
        self._factors = scale_factors(options.scales, options.scale_step)

    def _start(self, frame: Frame) -> None:
        self._window = window = _search_window(self.box, self.options)
        self._taper = window.taper * self._gain
        label = gaussian_spectrum(window.shape, self.options.label_sigma * window.target_side)
        penalty = spatial_penalty(window, self.options)
        self._filter = RegularisedFilter(label, penalty, self._feature.channels, self._sample(frame))
        self._filter.solve(_FIRST_STEPS)

    def _step(self, frame: Frame) -> float:
        # The response at each scale, its peak refined between the cells.
        window, peaks = self._window, []
        patches = frame.patches(window.region(self.box), window.pixels, self._factors)
        for patch, factor in zip(patches, self._factors[:, 0], strict=True):
            spectrum = self._filter.respond(fft.forward(self._feature(patch[None], window.cell)[0], self._taper))
            dx, dy, _ = peak(scipy.fft.irfft2(spectrum))
            peaks.append((*refine_peak(spectrum, float(dx), float(dy), self.options.newton_steps), factor))
        x, y, height, factor = max(peaks, key=lambda found: (found[2], found[3] == 1))
        self._move(*window.shift(self.box, x * factor, y * factor))
        self._resize(factor)

        # Eq. 5 with a sample at the new box added to the history.
        self._filter.learn(self._sample(frame), self.options.learning_rate)
        self._filter.solve(self.options.solver_steps)
        return height

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        response = scipy.fft.irfft2(self._filter.respond(self._sample(frame)))
        return self._window.channels(frame, self.box, self._feature)[..., : self._feature.channels], response

    def _sample(self, frame: Frame) -> Floats:
        return fft.forward(self._window.channels(frame, self.box, self._feature), self._taper)


def _search_window(box: Box, options: SrdcfOptions) -> Window:
    """A square region. A small target gets smaller cells, and a large one is shrunk."""
    side = options.search * box.side
    cell = min(_CELL, math.ceil(side / (0.75 * options.max_cells)))
    step = max(cell, side / options.max_cells)
    cells = fft.fast_size(max(8, round(side / step)))
    return Window((cells, cells), cell, (box.w / step, box.h / step))


def spatial_penalty(window: Window, options: SrdcfOptions) -> Floats:
    """w of eq. 5: a quadratic bowl, of which only the largest Fourier terms are kept."""
    rows, cols = window.shape
    down = (np.arange(rows)[:, None] - (rows - 1) / 2) / (window.target[1] / 2)
    across = (np.arange(cols) - (cols - 1) / 2) / (window.target[0] / 2)
    bowl = options.centre_penalty + (options.edge_penalty - options.centre_penalty) * (down**2 + across**2)
    terms = np.fft.fft2(bowl)
    parts = terms.view(np.float64)
    parts[np.abs(parts) < options.sparsity * np.abs(parts).max()] = 0
    sparse = np.fft.ifft2(terms).real
    return (sparse - sparse.min() + options.centre_penalty).astype(np.float32)
