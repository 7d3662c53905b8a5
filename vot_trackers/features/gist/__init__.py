"""Gist channels: section 4.3 of Gundogdu et al. 2016, with the constants of Oliva and Torralba's toolbox."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.types import Floats
from vot_trackers.features.gist.filter_bank import Bank
from vot_trackers.features.intensity import centred
from vot_trackers.numerics import fft
from vot_trackers.numerics.linear import product
from vot_trackers.numerics.simd import LANES, NATIVE, padded, zeros

_MARGIN = 8  # mirrored pixels around a patch
_CUTOFF = 4.0  # of the low-pass filter g, in cycles per image
_EPSILON = 0.2  # of eq. 6
_FAINT = 1e-6  # A filter's smaller gains are taken as zero.
_FINEST, _OCTAVE = 0.3, 1.85  # the first scale's frequency in cycles per pixel, and the ratio between scales


class Gist(PixelFeature):
    def __init__(self, orientations: tuple[int, ...], intensity: bool = False) -> None:
        """`orientations` gives the number of Gabor filters at each scale, finest first. The intensity may follow."""
        self._orientations, self._intensity = orientations, intensity
        self.channels = sum(orientations) + intensity

    def slabs(self, patch: Floats) -> Iterator[Floats]:
        image = self.prefiltered(patch)
        spectrum, banks = scipy.fft.rfft2(image), _banks(*image.shape, self._orientations)
        spare = -sum(self._orientations) % NATIVE  # lanes of the last bank
        for bank in banks:
            slab = bank.magnitudes(spectrum, _MARGIN, *patch.shape)
            if self._intensity and spare and bank is banks[-1]:
                slab[:, :, -spare] = centred(patch)
            yield slab
        if self._intensity and not spare:
            yield centred(patch)[:, :, None]

    def prefiltered(self, patch: Floats) -> Floats:
        """Eq. 6, on the logarithm of the `mirrored` patch."""
        logarithm = mirrored(np.log(np.maximum(patch, 0) + 1))
        detail = logarithm - _low_pass(logarithm)
        return detail / (_EPSILON + np.sqrt(np.abs(_low_pass(detail * detail))))


def mirrored(patch: Floats) -> Floats:
    """The patch with a margin, which is wider below and to the right where a fast size needs that."""
    return patch.take(_mirrored_indices(patch.shape[1]), 1).take(_mirrored_indices(len(patch)), 0)


@lru_cache(maxsize=8)
def _mirrored_indices(length: int) -> NDArray[np.intp]:
    return np.pad(np.arange(length), (_MARGIN, fft.fast_size(length + 2 * _MARGIN) - length - _MARGIN), "symmetric")


def _low_pass(image: Floats) -> Floats:
    """The filter is separable and passes few waves, so the image is projected onto those and back."""
    (from_rows, to_rows), (from_cols, to_cols) = (_slow_waves(size, max(image.shape)) for size in image.shape)
    if len(from_cols) < len(from_rows):  # The axis with fewer waves meets the whole image.
        return product(product(to_rows, product(from_rows, product(image, to_cols))), from_cols)
    return product(to_rows, product(product(product(from_rows, image), to_cols), from_cols))


@lru_cache(maxsize=8)
def _slow_waves(size: int, side: int) -> tuple[Floats, Floats]:
    """A matrix whose transpose times itself is the low-pass filter along one axis, and that transpose."""
    frequencies = np.array(sorted(np.fft.fftfreq(size), key=abs))[:, None]
    needed = np.count_nonzero(np.abs(frequencies) * side < 5 * _CUTOFF)
    frequencies = frequencies[: max(needed, LANES)]  # A narrower product is slower.
    angles, gains = 2 * np.pi * frequencies * np.arange(size), np.exp2(-((frequencies * side / _CUTOFF) ** 2))
    waves = ((np.cos(angles) + np.sin(angles)) * np.sqrt(gains / size)).astype(np.float32)
    return waves, waves.T.copy()


@lru_cache(maxsize=4)
def _banks(rows: int, cols: int, orientations: tuple[int, ...]) -> list[Bank]:
    """The one-lobed transfer functions of eq. 7, in polar form: a bank for each vector of channels."""
    frequency = np.fft.fftfreq(cols) + 1j * np.fft.fftfreq(rows)[:, None]
    radius, direction = np.abs(frequency).astype(np.float32), np.angle(frequency).astype(np.float32)
    gains = zeros(padded(sum(orientations)), rows, cols)
    filters = [(scale, count, turn) for scale, count in enumerate(orientations) for turn in range(count)]
    for gain, (scale, count, turn) in zip(gains, filters, strict=False):
        angle = np.pi - np.abs(np.pi - np.abs(direction + np.pi * turn / count))
        exponent = 3.5 * (radius * (_OCTAVE**scale / _FINEST) - 1) ** 2 + np.pi * count**2 / 32 * angle**2
        np.exp(-exponent, out=gain, where=exponent < -np.log(_FAINT))
    return [Bank(gains[lane : lane + NATIVE].transpose(1, 2, 0)) for lane in range(0, len(gains), NATIVE)]
