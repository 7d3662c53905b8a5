"""The multi-channel ridge-regression filter: eqs. 2 to 4 of Gundogdu et al. 2016."""

import numpy as np

from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics.simd import NATIVE, kernel, load_native, splat_native, store, total, zeros


class RidgeFilter:
    """Keeps the running means of eq. 3. The label is constant, so it stays outside the numerator."""

    def __init__(self, label: Floats, regularisation: float) -> None:
        """Call `learn` with a rate of 1 first."""
        self._label, self._regularisation = label, np.float32(regularisation)
        self._numerator, self._denominator = zeros(0), np.zeros_like(label)

    def learn(self, sample: Floats, rate: float) -> None:
        if self._numerator.shape != sample.shape:
            self._numerator = zeros(*sample.shape)
        _learn(self._numerator, self._denominator, sample, np.float32(rate))

    def suppress(self, sample: Floats, weight: float) -> None:
        """Add a sample whose label is zero everywhere. It fades with each later `learn`."""
        _add_energy(self._denominator, sample, np.float32(weight))

    def respond(self, sample: Floats) -> Complexes:
        """The spectrum of eq. 4's response."""
        return _respond(self._numerator, self._denominator, self._label, self._regularisation, sample)


@kernel
def correlate(weights: Floats, sample: Floats) -> Complexes:
    """The sum over channels of conj(weights) * sample, for two spectra."""
    assert weights.shape == sample.shape
    rows, half, _, lanes = sample.shape
    spectrum = np.empty((rows, half), np.complex64)
    for row in range(rows):
        for col in range(half):
            start = (row * half + col) * 2 * lanes
            re = im = splat_native(0)
            for at in range(start, start + lanes, NATIVE):
                wr, wi, zr, zi = (
                    load_native(weights, at),
                    load_native(weights, at + lanes),
                    load_native(sample, at),
                    load_native(sample, at + lanes),
                )
                re += wr * zr + wi * zi
                im += wr * zi - wi * zr
            spectrum[row, col] = complex(total(re), total(im))
    return spectrum


@kernel
def _respond(numerator: Floats, denominator: Floats, label: Floats, ridge: np.float32, sample: Floats) -> Complexes:
    spectrum = correlate(numerator, sample)
    for row in range(len(spectrum)):
        for col in range(spectrum.shape[1]):
            spectrum[row, col] *= label[row, col] / (denominator[row, col] + ridge)
    return spectrum


@kernel
def _add_energy(denominator: Floats, sample: Floats, weight: np.float32) -> None:
    flat, step = denominator.ravel(), 2 * sample.shape[3]
    for frequency in range(len(flat)):
        energy = splat_native(0)
        for at in range(frequency * step, (frequency + 1) * step, NATIVE):
            energy += load_native(sample, at) * load_native(sample, at)
        flat[frequency] += total(energy) * weight


@kernel
def _learn(numerator: Floats, denominator: Floats, sample: Floats, rate: np.float32) -> None:
    rows, half, _, lanes = sample.shape
    for row in range(rows):
        for col in range(half):
            start = (row * half + col) * 2 * lanes
            energy = splat_native(0)
            for at in range(start, start + 2 * lanes, NATIVE):
                old, new = load_native(numerator, at), load_native(sample, at)
                store(numerator, at, old + (new - old) * rate)
                energy += new * new
            denominator[row, col] += (total(energy) - denominator[row, col]) * rate
