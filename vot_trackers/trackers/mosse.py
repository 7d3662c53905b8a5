"""MOSSE (Bolme et al. 2010): one filter on raw intensities."""

from dataclasses import dataclass

import numpy as np
import scipy.fft
import scipy.ndimage

from vot_trackers.core.frames import Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics.response import gaussian_spectrum, peak, peak_to_sidelobe
from vot_trackers.trackers.shared.window import Window

_WARP = 0.1  # largest rotation in radians, and largest change to each entry of the matrix
_SURE = 20.0  # the peak-to-sidelobe ratio of a firm track, which is confidence 1


@dataclass(frozen=True, kw_only=True)
class MosseOptions(Options):
    padding: float = option(1.0, 0, 8, "window size beyond the target's, in target sizes (ours)")
    label_sigma: float = option(2.0, 0.3, 20, "label deviation, in window pixels (OpenCV's MOSSE)")
    regularisation: float = option(0.01, 1e-9, 1e3, "constant added to the unit-norm patches' energy (ours)")
    learning_rate: float = option(0.125, 0, 1, "per frame (OpenCV's MOSSE sample)")
    warps: int = option(8, 0, 256, "random affine copies of the first patch (OpenCV's MOSSE tracker)")
    min_psr: float = option(5.7, 0, 100, "peak-to-sidelobe ratio needed to move and learn (OpenCV's MOSSE tracker)")
    max_area: int = option(64 * 64, 256, 400 * 400, "largest window, in pixels; a larger one is shrunk (ours)")


class MosseFilter:
    """The running means of Y X* and |X|^2, and their ratio."""

    def __init__(self, patch: Floats, window: Window, options: MosseOptions) -> None:
        """Train on a patch and on random affine copies of it."""
        self._options = options
        self._label = gaussian_spectrum(window.shape, options.label_sigma)
        random, middle = np.random.default_rng(0), (np.array(patch.shape) - 1) / 2
        copies = [patch]
        for _ in range(options.warps):
            angle = random.uniform(-_WARP, _WARP)
            matrix = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
            matrix += random.uniform(-_WARP, _WARP, (2, 2))
            copies.append(
                scipy.ndimage.affine_transform(patch, matrix, middle - matrix @ middle, order=1, mode="reflect")
            )
        spectra = scipy.fft.rfft2([preprocess(copy, window) for copy in copies])
        self._mean, self._energy = spectra.conj().mean(axis=0), np.square(np.abs(spectra)).mean(axis=0)
        self._divide()

    def learn(self, spectrum: Complexes) -> None:
        rate, conjugate = self._options.learning_rate, spectrum.conj()
        self._mean += rate * (conjugate - self._mean)
        self._energy += rate * ((conjugate * spectrum).real - self._energy)
        self._divide()

    def _divide(self) -> None:
        self.transfer: Complexes = self._mean * (self._label / (self._energy + self._options.regularisation))


def preprocess(patch: Floats, window: Window) -> Floats:
    """The logarithm, at zero mean and unit norm, under the Hann window."""
    values = np.log(np.maximum(patch, 0) + 1)
    values -= values.sum() / values.size
    return values * (window.taper / (np.sqrt(np.vdot(values, values)) + np.float32(1e-3)))


class Mosse(Tracker):
    def __init__(self, options: MosseOptions) -> None:
        self.options = options

    def _start(self, frame: Frame) -> None:
        self._window = Window.around(self.box, self.options.padding, self.options.max_area)
        self._train(self._window.patch(frame, self.box))

    def _step(self, frame: Frame) -> float:
        patch, spectrum = self._sample(frame)
        response = scipy.fft.irfft2(self._transfer * spectrum)
        dx, dy, _ = peak(response)
        sharpness = peak_to_sidelobe(response, dx, dy)
        if sharpness >= self.options.min_psr:
            if dx or dy:
                self._move(*self._window.shift(self.box, dx, dy))
                patch, spectrum = self._sample(frame)
            self._learn(patch, spectrum)
        return sharpness / _SURE

    def _train(self, patch: Floats) -> None:
        self._filter = MosseFilter(patch, self._window, self.options)
        self._transfer = self._filter.transfer

    def _learn(self, patch: Floats, spectrum: Complexes) -> None:
        self._filter.learn(spectrum)
        self._transfer = self._filter.transfer

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        patch, spectrum = self._sample(frame)
        return preprocess(patch, self._window)[..., None], scipy.fft.irfft2(self._transfer * spectrum)

    def _sample(self, frame: Frame) -> tuple[Floats, Complexes]:
        patch = self._window.patch(frame, self.box)
        return patch, scipy.fft.rfft2(preprocess(patch, self._window))
