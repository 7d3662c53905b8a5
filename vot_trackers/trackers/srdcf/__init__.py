"""SRDCF (Danelljan et al. 2015), as in section 3.2 of Gundogdu et al. 2016."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy.fft

from vot_trackers.core.box import Box
from vot_trackers.core.feature import Feature, PixelFeature, cell_means
from vot_trackers.core.frames import Factors, Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats
from vot_trackers.numerics import fft
from vot_trackers.numerics.response import confidence, gaussian_spectrum, peak, refine_peak
from vot_trackers.trackers.shared.scale import scale_factors
from vot_trackers.trackers.shared.window import Window
from vot_trackers.trackers.srdcf.gauss_seidel import SeidelFilter

_CELL = 4
_DOUBTFUL = 0.09  # a peak that is lower than nearly all on the target, and higher than most beside it
_UNSCALED = scale_factors(1, 1.0)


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
    solver_steps: int = option(4, 1, 200, "Gauss-Seidel sweeps per frame (SRDCF code)")
    start_steps: int = option(0, 0, 2000, "more sweeps in the first frame (none in the SRDCF code)")


@dataclass(frozen=True, kw_only=True)
class SrdcfGistOptions(SrdcfOptions):
    """Gist's logarithm can make a cold edge beside the target the strongest thing that the first guess sees."""

    start_steps: int = option(400, 0, 2000, "more sweeps in the first frame (ours)")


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
        self._filter = SeidelFilter(label, penalty, self._feature.channels, self._sample(frame))
        self._filter.solve(self.options.solver_steps + self.options.start_steps)

    def _step(self, frame: Frame) -> float:
        # The response at each scale, its peak refined between the cells.
        window, peaks = self._window, []
        samples = (fft.forward(cells, self._taper) for cells in self._cells(frame, self._factors))
        spectra = np.stack([self._filter.respond(sample) for sample in samples])
        for spectrum, response, factor in zip(spectra, scipy.fft.irfft2(spectra), self._factors[:, 0], strict=True):
            dx, dy, _ = peak(response)
            peaks.append((*refine_peak(spectrum, float(dx), float(dy), self.options.newton_steps), factor))
        x, y, height, factor = max(peaks, key=lambda found: (found[2], found[3] == 1))
        self._move(*window.shift(self.box, x * factor, y * factor))
        self._resize(factor)

        # Eq. 5 with a sample at the new box added to the history.
        self._filter.learn(self._sample(frame), self.options.learning_rate)
        self._filter.solve(self.options.solver_steps)
        return confidence(height, _DOUBTFUL)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        response = scipy.fft.irfft2(self._filter.respond(self._sample(frame)))
        return next(self._cells(frame, _UNSCALED))[..., : self._feature.channels], response

    def _sample(self, frame: Frame) -> Floats:
        return fft.forward(next(self._cells(frame, _UNSCALED)), self._taper)

    def _cells(self, frame: Frame, factors: Factors) -> Iterator[Floats]:
        """The channels of the search region at each of its scales."""
        window, region = self._window, self._window.region(self.box)
        if not isinstance(self._feature, PixelFeature):
            patches = frame.patches(region, window.pixels, factors)
            return (self._feature(patch[None], window.cell)[0] for patch in patches)
        # One set of maps over the widest region serves every scale, through cells of another size.
        side = 2 * math.ceil(window.pixels[0] * factors.max() / 2)
        wider = side / window.pixels[0]
        slabs = self._feature.slabs(frame.patch(region.scaled(wider, wider), (side, side)))
        return iter(cell_means(slabs, self._feature.channels, window.shape, window.cell * factors[:, 0]))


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
    terms = np.ascontiguousarray(np.fft.fft2(bowl))
    parts = terms.view(np.float64)
    parts[np.abs(parts) < options.sparsity * np.abs(parts).max()] = 0
    sparse = np.fft.ifft2(terms).real
    return (sparse - sparse.min() + options.centre_penalty).astype(np.float32)
