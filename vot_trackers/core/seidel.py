"""SRDCF's filter and its authors' solver: eq. 5 of Gundogdu et al. 2016, by Gauss-Seidel sweeps over the spectrum.

The normal equations are  D F + DFT(w^2 f) = r,  where for each frequency D is the running mean of the
channel-by-channel matrix X X^H and r that of X Y. They stand for the whole decaying history of samples. Since w^2 has
few Fourier terms, it ties each frequency to a few neighbours.

A few sweeps stop far short of the minimum, and that is part of the algorithm: they keep the smoothness of the first
guess. The exact minimum fits noise, and picks scales less steadily.
"""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from vot_trackers.core import fft
from vot_trackers.core.ridge import correlate
from vot_trackers.core.simd import NATIVE, allocate, inline, kernel, load_native, splat_native, store, zeros
from vot_trackers.core.types import Complexes, Floats

_GUESS_STEPS, _GUESS_TOLERANCE = 500, 1e-3


class SeidelFilter:
    def __init__(self, label: Floats, penalty: Floats, channels: int, sample: Floats) -> None:
        """`penalty` is w, over the window's cells. The filter starts as the first guess for this sample."""
        rows, half, _, lanes = sample.shape
        squares = np.square(penalty, dtype=np.float32)
        terms = scipy.fft.fft2(squares.astype(float), norm="forward")
        down, across = np.nonzero(np.abs(terms) > 1e-6 * terms[0, 0].real)
        self._terms = terms[down, across].astype(np.complex64)
        self._offsets = np.stack([down, across], axis=1)
        self._label, self._moments = label, zeros(rows, half, channels, 2, lanes)
        self._misfit = zeros(*sample.shape)  # r - D F, which is kept up to date in place of r

        self._spectrum = _first_guess(sample, label, squares * np.float32(channels))
        self._whole = zeros(*penalty.shape, 2, lanes)  # with the other half, where some neighbours lie
        self._whole[:, :half] = self._spectrum
        self._whole[:, half:] = self._spectrum[-np.arange(rows), half - 2 : 0 : -1] * [[1], [-1]]
        self.learn(sample, 1.0)

    @property
    def weights(self) -> Floats:
        return fft.inverse(self._spectrum)

    def learn(self, sample: Floats, rate: float) -> None:
        assert sample.shape == self._misfit.shape
        errors = self._label - self.respond(sample).conj()
        _accumulate(self._moments, self._misfit, sample, errors, np.float32(rate))

    def solve(self, sweeps: int) -> None:
        for _ in range(sweeps):
            _sweep(self._whole, self._moments, self._misfit, self._terms, self._offsets)
        self._spectrum[:] = self._whole[:, : self._spectrum.shape[1]]

    def respond(self, sample: Floats) -> Complexes:
        return correlate(self._spectrum, sample)


def _first_guess(sample: Floats, label: Floats, squares: Floats) -> Floats:
    """Solve  sum_c |X_c|^2 F + DFT(squares f) = X Y  for each channel, by preconditioned conjugate gradients."""
    energy, flat = correlate(sample, sample).real[:, :, None, None], np.ones_like(squares)
    diagonal, scaling = squares[:, :, None], np.reciprocal(squares + np.median(energy))[:, :, None]
    residual = fft.inverse(sample * label[:, :, None, None])
    weights, direction = np.zeros_like(residual), residual * scaling
    progress = first = np.einsum("yxc,yxc", residual, direction)
    for _ in range(_GUESS_STEPS):
        if not progress > max(_GUESS_TOLERANCE**2 * first, 1e-20):
            break
        image = fft.inverse(fft.forward(direction, flat) * energy) + diagonal * direction
        length = progress / np.einsum("yxc,yxc", direction, image)
        weights += length * direction
        residual -= length * image
        scaled, previous = residual * scaling, progress
        progress = np.einsum("yxc,yxc", residual, scaled)
        direction = scaled + progress / previous * direction
    return fft.forward(weights, flat)


@inline
def _add_multiple(target: Floats, to: int, keep: Any, source: Floats, at: int, by: complex, lanes: int) -> None:
    """target = keep * target + by * source, for one complex row of channels."""
    for lane in range(0, lanes, NATIVE):
        re, im = load_native(source, at + lane), load_native(source, at + lanes + lane)
        old_re, old_im = load_native(target, to + lane) * keep, load_native(target, to + lanes + lane) * keep
        store(target, to + lane, old_re + re * by.real - im * by.imag)
        store(target, to + lanes + lane, old_im + re * by.imag + im * by.real)


@kernel
def _accumulate(moments: Floats, misfit: Floats, sample: Floats, errors: Complexes, rate: np.float32) -> None:
    rows, half, channels, _, lanes = moments.shape
    keep = np.float32(1) - rate
    for row in range(rows):
        for col in range(half):
            start = (row * half + col) * 2 * lanes
            _add_multiple(misfit, start, keep, sample, start, errors[row, col] * rate, lanes)
            for channel in range(channels):
                by = complex(sample[row, col, 0, channel] * rate, -sample[row, col, 1, channel] * rate)
                _add_multiple(moments, start * channels + channel * 2 * lanes, keep, sample, start, by, lanes)


@kernel
def _sweep(whole: Floats, moments: Floats, misfit: Floats, terms: Complexes, offsets: NDArray[np.intp]) -> None:
    """Solve for each unknown in turn, with the others held.

    An unknown is tied only to its own frequency and to its own channel. Going frequency by frequency therefore gives
    the same result as the authors' order, which is channel by channel.
    """
    rows, half, channels, _, lanes = moments.shape
    cols, pull, places = whole.shape[1], allocate(2 * lanes), np.empty(len(terms), np.intp)
    for row in range(rows):
        for col in range(half):
            other_row, other_col = -row % rows, -col % cols  # where the conjugate lies
            if other_col == col and other_row < row:
                continue
            real = other_col == col and other_row == row
            for n in range(len(terms)):
                y, x = row - offsets[n, 0], col - offsets[n, 1]
                places[n] = ((y + rows * (y < 0)) * cols + x + cols * (x < 0)) * 2 * lanes
            for lane in range(0, lanes, NATIVE):
                rr = ii = ri = ir = splat_native(0)
                for n in range(len(terms)):
                    re, im = load_native(whole, places[n] + lane), load_native(whole, places[n] + lanes + lane)
                    rr, ii = rr + re * terms[n].real, ii + im * terms[n].imag
                    ri, ir = ri + re * terms[n].imag, ir + im * terms[n].real
                store(pull, lane, rr - ii)
                store(pull, lanes + lane, ri + ir)
            start = (row * half + col) * 2 * lanes
            for channel in range(channels):
                gain = np.float32(1) / (moments[row, col, channel, 0, channel] + terms[0].real)
                step_re = (misfit[row, col, 0, channel] - pull[channel]) * gain
                step_im = (
                    np.float32(0) if real else (misfit[row, col, 1, channel] - pull[np.uintp(lanes + channel)]) * gain
                )
                whole[row, col, 0, channel] += step_re
                whole[row, col, 1, channel] += step_im
                at = start * channels + channel * 2 * lanes
                _add_multiple(misfit, start, 1, moments, at, complex(-step_re, -step_im), lanes)
            at, to = (row * cols + col) * 2 * lanes, (other_row * cols + other_col) * 2 * lanes
            for lane in range(0, 0 if real else lanes, NATIVE):
                store(whole, to + lane, load_native(whole, at + lane))
                store(whole, to + lanes + lane, 0 - load_native(whole, at + lanes + lane))
