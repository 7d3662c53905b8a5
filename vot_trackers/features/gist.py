"""Gist channels: section 4.3 of Gundogdu et al. 2016, with the constants of Oliva and Torralba's toolbox."""

from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from vot_trackers.core import fft
from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.linear import product
from vot_trackers.core.simd import NATIVE, empty, padded, zeros
from vot_trackers.core.types import Floats
from vot_trackers.features.intensity import centred

_MARGIN = 8  # mirrored pixels around a patch
_CUTOFF = 4.0  # of the low-pass filter g, in cycles per image
_EPSILON = 0.2  # of eq. 6
_FINEST, _OCTAVE = 0.3, 1.85  # the first scale's frequency in cycles per pixel, and the ratio between scales


class Gist(PixelFeature):
    def __init__(self, orientations: tuple[int, ...], intensity: bool = False) -> None:
        """`orientations` gives the number of Gabor filters at each scale, finest first. The intensity may follow."""
        self._orientations, self._intensity = orientations, intensity
        self.channels = sum(orientations) + intensity

    def maps(self, patch: Floats) -> Floats:
        rows, cols = patch.shape
        height, width = fft.fast_size(rows + 2 * _MARGIN), fft.fast_size(cols + 2 * _MARGIN)
        image = patch.take(_mirrored(rows, height), 0).take(_mirrored(cols, width), 1)
        maps, bank = empty(rows, cols, padded(self.channels)), _bank(height, width, self._orientations)
        fft.band_magnitudes(scipy.fft.fft2(_prefilter(image)), bank, _MARGIN, maps)
        if self._intensity:
            maps[:, :, self.channels - 1] = centred(patch)
        return maps


@lru_cache(maxsize=8)
def _mirrored(length: int, size: int) -> NDArray[np.intp]:
    return np.pad(np.arange(length), (_MARGIN, size - length - _MARGIN), "symmetric")


def _prefilter(image: Floats) -> Floats:
    """Eq. 6, on the logarithm of the grey levels."""
    logarithm = np.log(np.maximum(image, 0) + 1)
    detail = logarithm - _low_pass(logarithm)
    return detail / (_EPSILON + np.sqrt(np.abs(_low_pass(detail * detail))))


def _low_pass(image: Floats) -> Floats:
    """The filter is separable and passes few waves, so the image is projected onto those and back."""
    (from_rows, to_rows), (from_cols, to_cols) = (_slow_waves(size, max(image.shape)) for size in image.shape)
    return product(to_rows, product(product(product(from_rows, image), to_cols), from_cols))


@lru_cache(maxsize=8)
def _slow_waves(size: int, side: int) -> tuple[Floats, Floats]:
    """A matrix whose transpose times itself is the low-pass filter along one axis, and that transpose."""
    frequencies = np.fft.fftfreq(size)
    frequencies = frequencies[np.abs(frequencies) * side < 5 * _CUTOFF, None]
    angles, gains = 2 * np.pi * frequencies * np.arange(size), np.exp2(-((frequencies * side / _CUTOFF) ** 2))
    waves = ((np.cos(angles) + np.sin(angles)) * np.sqrt(gains / size)).astype(np.float32)
    return waves, waves.T.copy()


@lru_cache(maxsize=4)
def _bank(rows: int, cols: int, orientations: tuple[int, ...]) -> Floats:
    """The one-lobed transfer functions of eq. 7, in polar form, laid out for `band_magnitudes`."""
    frequency = np.fft.fftfreq(cols)[:, None] + 1j * np.fft.fftfreq(rows)
    radius, direction = np.abs(frequency), np.angle(frequency)
    bank = zeros(padded(sum(orientations)) // NATIVE, cols, rows, NATIVE)
    filters = [(scale, count, turn) for scale, count in enumerate(orientations) for turn in range(count)]
    for channel, (scale, count, turn) in enumerate(filters):
        angle = (direction + np.pi * turn / count + np.pi) % (2 * np.pi) - np.pi
        gain = np.exp(-3.5 * (radius * _OCTAVE**scale / _FINEST - 1) ** 2 - np.pi * count**2 / 32 * angle**2)
        # Tiny gains become zeros: denormal floats would slow the transform down.
        bank[channel // NATIVE, :, :, channel % NATIVE] = np.where(gain > 1e-9, gain, 0)
    return bank
