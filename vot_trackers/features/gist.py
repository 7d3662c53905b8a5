"""Gist channels: section 4.3 of Gundogdu et al. 2016, with the constants of Oliva and Torralba's toolbox."""

from functools import lru_cache

import numpy as np
import scipy.fft

from vot_trackers.core import fft
from vot_trackers.core.simd import LANES, allocate, padded, zeros
from vot_trackers.core.types import Floats

_MARGIN = 8  # mirrored pixels around a patch
_CUTOFF = 4.0  # of the low-pass filter g, in cycles per image
_EPSILON = 0.2  # of eq. 6
_FINEST, _OCTAVE = 0.3, 1.85  # the first scale's frequency in cycles per pixel, and the ratio between scales


class Gist:
    def __init__(self, orientations: tuple[int, ...]) -> None:
        """`orientations` gives the number of Gabor filters at each scale, finest first."""
        self._orientations = orientations
        self.channels = sum(orientations)

    def __call__(self, patches: Floats, cell: int) -> Floats:
        count, rows, cols = patches.shape
        height, width = fft.fast_size(rows + 2 * _MARGIN), fft.fast_size(cols + 2 * _MARGIN)
        border = (_MARGIN, height - rows - _MARGIN), (_MARGIN, width - cols - _MARGIN)
        bank, shape = _bank(height, width, self._orientations), (rows // cell, cols // cell)
        cells = allocate(count * shape[0] * shape[1] * padded(self.channels)).reshape(count, *shape, -1)
        for n, patch in enumerate(patches):
            spectrum = scipy.fft.fft2(_prefilter(np.pad(patch, border, "symmetric")))
            fft.band_magnitudes(spectrum, bank, _MARGIN, cell, cells[n])
        return cells


def _prefilter(image: Floats) -> Floats:
    """Eq. 6, on the logarithm of the grey levels."""
    logarithm = np.log(np.maximum(image, 0) + 1)
    detail = logarithm - _low_pass(logarithm)
    return detail / (_EPSILON + np.sqrt(np.abs(_low_pass(detail * detail))))


def _low_pass(image: Floats) -> Floats:
    """Only the few columns of the spectrum that the filter passes are transformed down."""
    gain = _low_pass_gain(*image.shape)
    spectrum = scipy.fft.fft(scipy.fft.rfft(image)[:, : gain.shape[1]], axis=0) * gain
    return scipy.fft.irfft(scipy.fft.ifft(spectrum, axis=0), image.shape[1])


@lru_cache(maxsize=2)
def _low_pass_gain(rows: int, cols: int) -> Floats:
    side = max(rows, cols)
    down, across = np.fft.fftfreq(rows)[:, None] * side, np.fft.rfftfreq(cols) * side
    return np.exp2(-(down**2 + across[across < 5 * _CUTOFF] ** 2) / _CUTOFF**2).astype(np.float32).round(9)


@lru_cache(maxsize=2)
def _bank(rows: int, cols: int, orientations: tuple[int, ...]) -> Floats:
    """The one-lobed transfer functions of eq. 7, in polar form, laid out for `band_magnitudes`."""
    frequency = np.fft.fftfreq(cols)[:, None] + 1j * np.fft.fftfreq(rows)
    radius, direction = np.abs(frequency), np.angle(frequency)
    bank = zeros(padded(sum(orientations)) // LANES, cols, rows, LANES)
    filters = [(scale, count, turn) for scale, count in enumerate(orientations) for turn in range(count)]
    for channel, (scale, count, turn) in enumerate(filters):
        angle = (direction + np.pi * turn / count + np.pi) % (2 * np.pi) - np.pi
        gain = np.exp(-3.5 * (radius * _OCTAVE**scale / _FINEST - 1) ** 2 - np.pi * count**2 / 32 * angle**2)
        # Tiny gains become zeros: denormal floats would slow the transform down.
        bank[channel // LANES, :, :, channel % LANES] = np.where(gain > 1e-9, gain, 0)
    return bank
