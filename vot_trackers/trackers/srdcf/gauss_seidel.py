"""SRDCF's filter and its authors' solver: eq. 5 of Gundogdu et al. 2016, by Gauss-Seidel sweeps over the spectrum.

The normal equations are  D F + DFT(w^2 f) = r,  where for each frequency D is the running mean of the
channel-by-channel matrix X X^H and r that of X Y. They stand for the whole decaying history of samples. Since w^2 has
few Fourier terms, it ties each frequency to a few neighbours.

A few sweeps stop far short of the minimum, and that is part of the algorithm: they keep the smoothness of the first
guess. The exact minimum fits noise, and picks scales less steadily. But the first guess also puts weight on whatever is
strong just outside the target, and that takes hundreds of sweeps to remove.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics import fft
from vot_trackers.numerics.ridge import correlate
from vot_trackers.numerics.simd import NATIVE, allocate, inline, item, kernel, load_native, splat_native, store, zeros

_GUESS_STEPS, _GUESS_TOLERANCE = 500, 1e-3
_STEP = 2 * NATIVE  # floats in a complex vector of channels
_LATER = np.triu(np.ones((NATIVE, NATIVE), np.float32), 1)  # Row k is 1 in the lanes after k.
Indices = NDArray[np.uint32]


class _Ties(NamedTuple):
    """The real or the imaginary parts of w^2's Fourier terms. Opposite terms are conjugates, and share one entry."""

    weights: Floats
    neighbours: Indices  # for each frequency and weight, where its two neighbours lie in a whole spectrum, in floats


class SeidelFilter:
    def __init__(self, label: Floats, penalty: Floats, channels: int, sample: Floats) -> None:
        """`penalty` is w, over the window's cells. The filter starts as the first guess for this sample."""
        rows, half, _, lanes = sample.shape
        squares = np.square(penalty, dtype=np.float32)
        terms = scipy.fft.fft2(squares.astype(float), norm="forward")
        self._places = _places(*penalty.shape)
        self._even, self._odd = (_ties(part, terms[0, 0].real, self._places) for part in (terms.real, terms.imag))
        self._label, self._spectrum = label, _first_guess(sample, label, squares * np.float32(channels))

        # These hold one vector of channels after another, as a sweep reads them.
        vectors, count = lanes // NATIVE, len(self._places)
        self._moments = zeros(vectors, count, channels + channels % 2, 2, NATIVE)  # D
        self._sides = zeros(vectors, count, 3, NATIVE)  # r, and the diagonal of D
        self._whole = zeros(vectors, *penalty.shape, 2, NATIVE)  # F with its other half, where some neighbours lie
        self._whole[:, :, :half] = self._spectrum.reshape(rows, half, 2, vectors, NATIVE).transpose(3, 0, 1, 2, 4)
        self._whole[:, :, half:] = self._whole[:, -np.arange(rows), half - 2 : 0 : -1] * [[1], [-1]]
        self.learn(sample, 1.0)

    @property
    def weights(self) -> Floats:
        return fft.inverse(self._spectrum)

    def learn(self, sample: Floats, rate: float) -> None:
        assert sample.shape == self._spectrum.shape
        _accumulate(self._moments, self._sides, self._places, sample, self._label, np.float32(rate))

    def solve(self, sweeps: int) -> None:
        for _ in range(sweeps):
            _sweep(self._spectrum, self._whole, self._moments, self._sides, self._places, self._even, self._odd)

    def respond(self, sample: Floats) -> Complexes:
        return correlate(self._spectrum, sample)


def _places(rows: int, cols: int) -> Indices:
    """The frequencies to solve for: the flat index of each and of its conjugate in a half spectrum and a whole one.

    A conjugate that the half spectrum lacks has the frequency's own index there.
    """
    half = cols // 2 + 1
    y, x = np.indices((rows, half))
    other_y, other_x = -y % rows, -x % cols
    places = y * half + x, np.where(other_x == x, other_y, y) * half + x, y * cols + x, other_y * cols + other_x
    return np.dstack(places)[places[0] <= places[1]].astype(np.uint32)


def _ties(terms: NDArray[np.float64], largest: float, places: Indices) -> _Ties:
    rows, cols = terms.shape
    y, x = np.mgrid[:rows, :cols]
    own, opposite = y * cols + x, -y % rows * cols + -x % cols
    kept = (np.abs(terms) > 1e-6 * largest) & (own <= opposite)
    row, col = np.divmod(places[:, 2, None, None], cols)
    neighbours = (row - np.outer(y[kept], [1, -1])) % rows * cols + (col - np.outer(x[kept], [1, -1])) % cols
    return _Ties((terms / (1 + (own == opposite)))[kept].astype(np.float32), (neighbours * _STEP).astype(np.uint32))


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
def _get(values: Floats, at: int, apart: int = NATIVE) -> tuple[Any, Any]:
    return load_native(values, at), load_native(values, at + apart)


@inline
def _set(values: Floats, at: int, re: Any, im: Any, apart: int = NATIVE) -> None:
    store(values, at, re)
    store(values, at + apart, im)


@inline
def _number(spectrum: Floats, frequency: int, channel: int) -> tuple[Any, Any]:
    lanes = spectrum.shape[3]
    return item(spectrum, 2 * frequency * lanes + channel), item(spectrum, (2 * frequency + 1) * lanes + channel)


@kernel
def _accumulate(
    moments: Floats, sides: Floats, places: Indices, sample: Floats, label: Floats, rate: np.float32
) -> None:
    (vectors, count, channels, _, _), lanes, keep = moments.shape, sample.shape[3], np.float32(1) - rate
    for vector in range(vectors):
        for n in range(count):
            frequency, own = int(places[n, 0]), vector * count + n
            re, im = _get(sample, 2 * frequency * lanes + vector * NATIVE, lanes)
            xr, xi, y, at = re * rate, im * rate, item(label, frequency), own * 3 * NATIVE
            old_re, old_im = _get(sides, at)
            _set(sides, at, old_re * keep + xr * y, old_im * keep + xi * y)
            store(sides, at + _STEP, load_native(sides, at + _STEP) * keep + xr * re + xi * im)
            for channel in range(channels):
                (a, b), at = _number(sample, frequency, channel), (own * channels + channel) * _STEP
                old_re, old_im = _get(moments, at)
                _set(moments, at, old_re * keep + xr * a + xi * b, old_im * keep + xi * a - xr * b)


@inline
def _data_term(moments: Floats, own: int, spectrum: Floats, frequency: int) -> tuple[Any, Any]:
    """One vector of D F. With eight sums, over even and odd channels, the CPU never waits for one."""
    a = b = c = d = e = f = g = h = splat_native(0)
    channels = moments.shape[2]
    for channel in range(0, channels, 2):
        at = (own * channels + channel) * _STEP
        (dr, di), (fr, fi) = _get(moments, at), _number(spectrum, frequency, channel)
        a, b, c, d = a + dr * fr, b + di * fi, c + dr * fi, d + di * fr
        (dr, di), (fr, fi) = _get(moments, at + _STEP), _number(spectrum, frequency, channel + 1)
        e, f, g, h = e + dr * fr, f + di * fi, g + dr * fi, h + di * fr
    return (a + e) - (b + f), (c + g) + (d + h)


@inline
def _penalty_term(whole: Floats, ties: _Ties, n: int, sign: int) -> tuple[Any, Any]:
    """One vector of the weighted sum of a frequency's neighbours. The second of each pair is taken with `sign`."""
    re = im = splat_native(0)
    for k in range(len(ties.weights)):
        ar, ai = _get(whole, ties.neighbours[n, k, 0])
        br, bi = _get(whole, ties.neighbours[n, k, 1])
        re, im = re + (ar + br * sign) * ties.weights[k], im + (ai + bi * sign) * ties.weights[k]
    return re, im


@kernel
def _sweep(
    spectrum: Floats, wholes: Floats, moments: Floats, sides: Floats, places: Indices, even: _Ties, odd: _Ties
) -> None:
    """Solve for each unknown in turn, with the others held.

    An unknown is tied only to its own frequency and to its own channel. Taking a vector of channels at each frequency
    therefore gives the same result as the authors' order, which is channel by channel.
    """
    (vectors, count, channels, _, _), lanes = moments.shape, spectrum.shape[3]
    steps, mean = allocate(_STEP), 2 * even.weights[0]
    for vector in range(vectors):
        whole, lane = wholes[vector], vector * NATIVE
        for n in range(count):
            # The step that each unknown would take if it were the first.
            own, frequency = vector * count + n, int(places[n, 0])
            dr, di = _data_term(moments, own, spectrum, frequency)
            (qr, qi), (pr, pi) = _penalty_term(whole, odd, n, -1), _penalty_term(whole, even, n, 1)
            (rr, ri), gain = _get(sides, own * 3 * NATIVE), 1 / (load_native(sides, own * 3 * NATIVE + _STEP) + mean)
            re, im = (rr - dr + qi - pr) * gain, (ri - di - qr - pi) * gain
            # Each channel's step changes those of the later ones.
            for k in range(min(NATIVE, channels - lane) - 1):
                _set(steps, 0, re, im)
                dr, di = _get(moments, (own * channels + lane + k) * _STEP)
                share = load_native(_LATER, k * NATIVE) * gain
                dr, di, sr, si = dr * share, di * share, item(steps, k), item(steps, NATIVE + k)
                re, im = re - dr * sr + di * si, im - dr * si - di * sr
            old_re, old_im = _get(whole, places[n, 2] * _STEP)
            re, im = old_re + re, old_im + im
            _set(whole, places[n, 3] * _STEP, re, im * -1)
            _set(whole, places[n, 2] * _STEP, re, im)
            _set(spectrum, 2 * places[n, 1] * lanes + lane, re, im * -1, lanes)
            _set(spectrum, 2 * frequency * lanes + lane, re, im, lanes)
