"""The spatially regularised filter: eq. 5 of Gundogdu et al. 2016, solved by conjugate gradients.

The normal equations are  w^2 f + IDFT(D DFT(f)) = IDFT(r),  where for each frequency D is the running mean of the
channel-by-channel matrix X X^H and r that of X Y. They stand for the whole decaying history of samples.
"""

import numpy as np

from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics import fft
from vot_trackers.numerics.ridge import correlate
from vot_trackers.numerics.simd import NATIVE, allocate, kernel, load_native, splat_native, store, total, zeros

# The preconditioner is w^2 plus this share of the data term's mean diagonal; most of that mean comes from a few low
# frequencies, and the whole of it would slow convergence everywhere else.
_DATA_SHARE = 0.03


class RegularisedFilter:
    def __init__(self, label: Floats, penalty: Floats, channels: int, sample: Floats) -> None:
        """`penalty` is w, over the window's cells. Call `solve` before `respond`."""
        rows, half, _, lanes = sample.shape
        self._label, self._penalty = label, np.square(penalty, dtype=np.float32)
        self._flat = np.ones_like(self._penalty)
        self._moments, self._mean = zeros(rows, half, channels, 2, lanes), zeros(*sample.shape)
        self.weights, self.spectrum = zeros(*penalty.shape, lanes), zeros(*sample.shape)
        self._waiting, self._shares = [sample], [1.0]

    def learn(self, sample: Floats, rate: float) -> None:
        """The sample waits for the next `solve`, so that D, which fills the CPU's cache, is gone through less often."""
        assert sample.shape == self._mean.shape
        self._waiting.append(sample)
        self._shares = [*(share * (1 - rate) for share in self._shares), rate]

    def solve(self, steps: int) -> None:
        """Preconditioned conjugate gradients, from the present weights."""
        if self._waiting:
            shares = np.array(self._shares, np.float32)
            _accumulate(self._moments, self._mean, np.array(self._waiting), shares, self._label)
            self._waiting, self._shares = [], []
        level = np.float32(_DATA_SHARE * _mean_energy(self._moments))
        scaling = np.reciprocal(self._penalty + level, dtype=np.float32)
        residual = fft.inverse(self._mean - _multiply(self._moments, self.spectrum))
        _add_scaled(residual, self.weights, -self._penalty, 1.0)
        direction, previous = zeros(*residual.shape), np.inf
        for _ in range(steps):
            progress = _weighted_dot(residual, residual, scaling)
            if not progress > 1e-20:
                break
            _add_scaled(direction, residual, scaling, progress / previous)
            image = fft.inverse(_multiply(self._moments, fft.forward(direction, self._flat)))
            _add_scaled(image, direction, self._penalty, 1.0)
            length = progress / _weighted_dot(direction, image, self._flat)
            _add_scaled(self.weights, direction, self._flat * np.float32(length), 1.0)
            _add_scaled(residual, image, self._flat * np.float32(-length), 1.0)
            previous = progress
        self.spectrum = fft.forward(self.weights, self._flat)

    def respond(self, sample: Floats) -> Complexes:
        return correlate(self.spectrum, sample)


@kernel
def _accumulate(moments: Floats, mean: Floats, samples: Floats, shares: Floats, label: Floats) -> None:
    rows, half, channels, _, lanes = moments.shape
    values, keep = samples.ravel(), np.float32(1)
    for share in shares:
        keep -= share
    for frequency in range(rows * half):
        start = frequency * 2 * lanes
        for lane in range(0, lanes, NATIVE):
            for channel in range(channels):
                at = (frequency * channels + channel) * 2 * lanes + lane
                real, imaginary = load_native(moments, at) * keep, load_native(moments, at + lanes) * keep
                for n in range(len(shares)):
                    own = n * mean.size + start
                    re, im = values[np.uintp(own + channel)], values[np.uintp(own + lanes + channel)]
                    xr, xi = (
                        load_native(samples, own + lane) * shares[n],
                        load_native(samples, own + lanes + lane) * shares[n],
                    )
                    real, imaginary = real + xr * re + xi * im, imaginary + xi * re - xr * im
                store(moments, at, real)
                store(moments, at + lanes, imaginary)
        for at in range(start, start + 2 * lanes, NATIVE):
            added = load_native(mean, at) * keep
            for n in range(len(shares)):
                added += load_native(samples, n * mean.size + at) * (
                    shares[n] * label[frequency // half, frequency % half]
                )
            store(mean, at, added)


@kernel
def _multiply(moments: Floats, spectrum: Floats) -> Floats:
    rows, half, channels, _, lanes = moments.shape
    values, product = spectrum.ravel(), allocate(spectrum.size)
    for frequency in range(rows * half):
        start = frequency * 2 * lanes
        for lane in range(0, lanes, NATIVE):
            rr = ii = ri = ir = splat_native(0)
            for channel in range(channels):
                at = (frequency * channels + channel) * 2 * lanes + lane
                dr, di = load_native(moments, at), load_native(moments, at + lanes)
                re, im = values[np.uintp(start + channel)], values[np.uintp(start + lanes + channel)]
                rr, ii, ri, ir = rr + dr * re, ii + di * im, ri + dr * im, ir + di * re
            store(product, start + lane, rr - ii)
            store(product, start + lanes + lane, ri + ir)
    return product.reshape(spectrum.shape)


@kernel
def _mean_energy(moments: Floats) -> float:
    """The mean of D's diagonal, over a thinned set of frequencies."""
    rows, half, channels, _, _ = moments.shape
    energy, count = 0.0, 0
    for row in range(0, rows, 2):
        for col in range(0, half, 2):
            for channel in range(channels):
                energy, count = energy + moments[row, col, channel, 0, channel], count + 1
    return energy / count


@kernel
def _add_scaled(target: Floats, source: Floats, factors: Floats, keep: float) -> None:
    """target = keep * target + factors * source, with one factor for each cell."""
    lanes = target.shape[2]
    for cell, factor in enumerate(factors.ravel()):
        for at in range(cell * lanes, (cell + 1) * lanes, NATIVE):
            store(target, at, load_native(target, at) * keep + load_native(source, at) * factor)


@kernel
def _weighted_dot(left: Floats, right: Floats, factors: Floats) -> float:
    lanes, added = left.shape[2], splat_native(0)
    for cell, factor in enumerate(factors.ravel()):
        for at in range(cell * lanes, (cell + 1) * lanes, NATIVE):
            added += load_native(left, at) * factor * load_native(right, at)
    return total(added)
