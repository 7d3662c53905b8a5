"""2-D Fourier transforms of many channels at once.

A spectrum has the shape (rows, cols // 2 + 1, 2, channels): the real parts of all channels, then the imaginary ones.
The convention is NumPy's. Both sides must come from `fast_size`. Each butterfly works on 16 channels, which is what
makes this faster than a general library that takes one channel at a time.
"""

import math
from functools import cache
from typing import Any

import numpy as np
import scipy.fft

from vot_trackers.core.simd import LANES, allocate, inline, kernel, load, root, splat, store
from vot_trackers.core.types import Floats

_STEP = 2 * LANES  # floats in one complex element of a line


def fast_size(least: float) -> int:
    """The smallest even size, 4 or more, with no prime factor above 5."""
    return 2 * int(scipy.fft.next_fast_len(max(2, math.ceil(least / 2)), real=True))


@cache
def _twiddles(size: int) -> Floats:
    if size != fast_size(size):
        raise ValueError(f"{size} is not a fast transform size")
    return np.exp(-2j * np.pi * np.arange(size) / size).astype(np.complex64).view(np.float32)


def forward(channels: Floats, window: Floats) -> Floats:
    """The spectrum of (rows, cols, channels) real maps, each multiplied by the (rows, cols) window."""
    rows, cols, lanes = channels.shape
    assert window.shape == (rows, cols) and lanes % LANES == 0
    return _forward(channels, window, _twiddles(rows), _twiddles(cols)).reshape(rows, -1, 2, lanes)


def inverse(spectrum: Floats) -> Floats:
    """The real maps that have this spectrum."""
    rows, half, _, lanes = spectrum.shape
    return _inverse(spectrum, _twiddles(rows), _twiddles(2 * half - 2)).reshape(rows, -1, lanes)


def centred_on(spectrum: Floats, dx: float, dy: float) -> Floats:
    """The spectrum of the same maps, cyclically shifted so that displacement (dx, dy) becomes zero."""
    rows, half, _, _ = spectrum.shape
    down, across = np.fft.fftfreq(rows) * dy, np.fft.rfftfreq(2 * half - 2) * dx
    return _turn(spectrum, np.exp(2j * np.pi * down), np.exp(2j * np.pi * across))


def band_magnitudes(spectrum: Any, bank: Floats, margin: int, cell: int, cells: Floats) -> None:
    """Filter one image with a bank of real transfer functions, and average the magnitudes over cells.

    `spectrum` is the image's full complex64 transform and `bank` is (lanes / 16, cols, rows, 16). The result fills
    `cells`, starting `margin` pixels into the image.
    """
    rows, cols = spectrum.shape
    assert bank.shape[1:] == (cols, rows, LANES)
    _band_magnitudes(spectrum, bank, margin, cell, cells, _twiddles(rows), _twiddles(cols))


@inline
def _get(line: Floats, index: int) -> tuple[Any, Any]:
    return load(line, index * _STEP), load(line, index * _STEP + LANES)


@inline
def _set(line: Floats, index: int, re: Any, im: Any) -> None:
    store(line, index * _STEP, re)
    store(line, index * _STEP + LANES, im)


@inline
def _set_turned(line: Floats, index: int, re: Any, im: Any, twiddles: Floats, turn: int) -> None:
    cos, sin = twiddles[np.uintp(2 * turn)], twiddles[np.uintp(2 * turn + 1)]
    _set(line, index, re * cos - im * sin, re * sin + im * cos)


@kernel
def _transform(work: Floats, twiddles: Floats) -> int:
    """Stockham FFT of the first half of `work`, with the second as scratch; returns where the result starts."""
    size = len(twiddles) // 2
    source, target, length, stride = 0, size, size, 1
    while length > 1:
        radix = 4 if length % 4 == 0 else 2 if length % 2 == 0 else 3 if length % 3 == 0 else 5
        length //= radix
        gap = length * stride
        for turn in range(0, gap, stride):
            for lane in range(stride):
                at, to = source + turn + lane, target + radix * turn + lane
                ar, ai = _get(work, at)
                br, bi = _get(work, at + gap)
                if radix == 2:
                    _set(work, to, ar + br, ai + bi)
                    _set_turned(work, to + stride, ar - br, ai - bi, twiddles, turn)
                    continue
                cr, ci = _get(work, at + 2 * gap)
                if radix == 3:
                    sr, si = br + cr, bi + ci
                    mr, mi = ar - 0.5 * sr, ai - 0.5 * si
                    tr, ti = 0.8660254037844386 * (bi - ci), 0.8660254037844386 * (cr - br)
                    _set(work, to, ar + sr, ai + si)
                    _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                    _set_turned(work, to + 2 * stride, mr - tr, mi - ti, twiddles, 2 * turn)
                    continue
                dr, di = _get(work, at + 3 * gap)
                if radix == 4:
                    sr, si, mr, mi = ar + cr, ai + ci, ar - cr, ai - ci
                    ur, ui, tr, ti = br + dr, bi + di, bi - di, dr - br
                    _set(work, to, sr + ur, si + ui)
                    _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                    _set_turned(work, to + 2 * stride, sr - ur, si - ui, twiddles, 2 * turn)
                    _set_turned(work, to + 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
                    continue
                er, ei = _get(work, at + 4 * gap)
                sr, si, ur, ui = br + er, bi + ei, cr + dr, ci + di
                br, bi, cr, ci = br - er, bi - ei, cr - dr, ci - di
                cos1, cos2, sin1, sin2 = (
                    0.30901699437494745,
                    -0.8090169943749475,
                    0.9510565162951535,
                    0.5877852522924731,
                )
                _set(work, to, ar + sr + ur, ai + si + ui)
                mr, mi = ar + cos1 * sr + cos2 * ur, ai + cos1 * si + cos2 * ui
                tr, ti = sin1 * bi + sin2 * ci, -sin1 * br - sin2 * cr
                _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to + 4 * stride, mr - tr, mi - ti, twiddles, 4 * turn)
                mr, mi = ar + cos2 * sr + cos1 * ur, ai + cos2 * si + cos1 * ui
                tr, ti = sin2 * bi - sin1 * ci, sin1 * cr - sin2 * br
                _set_turned(work, to + 2 * stride, mr + tr, mi + ti, twiddles, 2 * turn)
                _set_turned(work, to + 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
        source, target, stride = target, source, stride * radix
    return source


@kernel
def _columns(source: Floats, target: Floats, lanes: int, real: Any, imaginary: Any, twiddles: Floats) -> None:
    """Transform along the first axis of a flat spectrum. Swapping the two parts' offsets gives the inverse."""
    rows = len(twiddles) // 2
    pitch = len(source) // rows
    work = allocate(2 * rows * _STEP)
    for col in range(0, pitch, 2 * lanes):
        for at in range(col, col + lanes, LANES):
            for row in range(rows):
                _set(work, row, load(source, at + row * pitch + real), load(source, at + row * pitch + imaginary))
            done = _transform(work, twiddles)
            for row in range(rows):
                re, im = _get(work, done + row)
                store(target, at + row * pitch + real, re)
                store(target, at + row * pitch + imaginary, im)


@kernel
def _forward(channels: Floats, window: Floats, down: Floats, across: Floats) -> Floats:
    rows, cols, lanes = channels.shape
    pitch = (cols + 2) * lanes
    spectrum, work = allocate(rows * pitch), allocate(2 * cols * _STEP)
    # Two real rows go through one complex transform, and are told apart by their symmetry.
    for row in range(0, rows, 2):
        for lane in range(0, lanes, LANES):
            for col in range(cols):
                at = (row * cols + col) * lanes + lane
                upper, lower = load(channels, at), load(channels, at + cols * lanes)
                _set(work, col, upper * (window[row, col] / 2), lower * (window[row + 1, col] / 2))
            done = _transform(work, across)
            for col in range(cols // 2 + 1):
                ar, ai = _get(work, done + col)
                br, bi = _get(work, done + (cols - col if col else 0))
                at = row * pitch + 2 * col * lanes + lane
                store(spectrum, at, ar + br)
                store(spectrum, at + lanes, ai - bi)
                store(spectrum, at + pitch, ai + bi)
                store(spectrum, at + pitch + lanes, br - ar)
    _columns(spectrum, spectrum, lanes, np.intp(0), lanes, down)
    return spectrum


@kernel
def _inverse(spectrum: Floats, down: Floats, across: Floats) -> Floats:
    rows, half, _, lanes = spectrum.shape
    cols, pitch = 2 * half - 2, 2 * half * lanes
    lines, channels, work = allocate(rows * pitch), allocate(rows * cols * lanes), allocate(2 * cols * _STEP)
    _columns(spectrum.ravel(), lines, lanes, lanes, np.intp(0), down)
    gain = splat(1 / (rows * cols))
    for row in range(0, rows, 2):
        for lane in range(0, lanes, LANES):
            for col in range(half):
                at = row * pitch + 2 * col * lanes + lane
                ar, ai = load(lines, at), load(lines, at + lanes)
                br, bi = load(lines, at + pitch), load(lines, at + pitch + lanes)
                if 0 < col < half - 1:
                    _set(work, col, ai + br, ar - bi)
                    _set(work, cols - col, br - ai, ar + bi)
                else:
                    _set(work, col, br, ar)
            done = _transform(work, across)
            for col in range(cols):
                lower, upper = _get(work, done + col)
                at = (row * cols + col) * lanes + lane
                store(channels, at, upper * gain)
                store(channels, at + cols * lanes, lower * gain)
    return channels


@kernel
def _turn(spectrum: Floats, down: Any, across: Any) -> Floats:
    rows, half, _, lanes = spectrum.shape
    turned = allocate(spectrum.size)
    for row in range(rows):
        for col in range(half):
            start, turn = (row * half + col) * 2 * lanes, down[row] * across[col]
            for at in range(start, start + lanes, LANES):
                re, im = load(spectrum, at), load(spectrum, at + lanes)
                store(turned, at, re * turn.real - im * turn.imag)
                store(turned, at + lanes, re * turn.imag + im * turn.real)
    return turned.reshape(spectrum.shape)


@kernel
def _band_magnitudes(
    spectrum: Any, bank: Floats, margin: int, cell: int, cells: Floats, down: Floats, across: Floats
) -> None:
    blocks, cols, rows, _ = bank.shape
    height, width, lanes = cells.shape
    lines, work = allocate(height * cell * cols * _STEP), allocate(2 * max(rows, cols) * _STEP)
    cells.ravel()[:] = 0
    gain = splat(1 / (rows * cols * cell * cell))
    for block in range(blocks):
        # The forward transform of the conjugate has the magnitudes of the inverse transform.
        for col in range(cols):
            for row in range(rows):
                band = load(bank, ((block * cols + col) * rows + row) * LANES)
                _set(work, row, band * spectrum[row, col].real, band * -spectrum[row, col].imag)
            done = _transform(work, down)
            for row in range(height * cell):
                re, im = _get(work, done + margin + row)
                _set(lines, row * cols + col, re, im)
        for row in range(height * cell):
            for col in range(cols):
                re, im = _get(lines, row * cols + col)
                _set(work, col, re, im)
            done = _transform(work, across)
            for col in range(width):
                at = (row // cell * width + col) * lanes + block * LANES
                magnitude = splat(0)
                for pixel in range(col * cell, (col + 1) * cell):
                    re, im = _get(work, done + margin + pixel)
                    magnitude += root(re * re + im * im)
                store(cells, at, load(cells, at) + magnitude * gain)
