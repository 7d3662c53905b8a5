"""2-D Fourier transforms of many channels at once.

A spectrum has the shape (rows, cols // 2 + 1, 2, channels): the real parts of all channels, then the imaginary ones.
The convention is NumPy's. Both sides must come from `fast_size`. Each butterfly works on a vector of channels, which
is what makes this faster than a general library that takes one channel at a time.
"""

import math
from functools import cache
from typing import Any

import numpy as np
import scipy.fft

from vot_trackers.core.simd import (
    NATIVE,
    allocate,
    inline,
    item,
    kernel,
    load_native,
    root,
    splat_native,
    store,
    uncounted,
)
from vot_trackers.core.types import Complexes, Floats

_STEP = 2 * NATIVE  # floats in one complex element of a scratch line
_SIN3 = math.sin(2 * math.pi / 3)
_COS5, _SIN5 = math.cos(2 * math.pi / 5), math.sin(2 * math.pi / 5)
_COS25, _SIN25 = math.cos(4 * math.pi / 5), math.sin(4 * math.pi / 5)


def fast_size(least: float) -> int:
    """The smallest even size, 4 or more, with no prime factor above 5."""
    return 2 * int(scipy.fft.next_fast_len(max(2, math.ceil(least / 2)), real=True))


@cache
def _twiddles(size: int) -> Floats:
    if size != fast_size(size):
        raise ValueError(f"{size} is not a fast transform size")
    return np.exp(-2j * np.pi * np.arange(size) / size).astype(np.complex64).view(np.float32)


def forward(channels: Floats, window: Floats, band: tuple[int, ...] | None = None) -> Floats:
    """The spectrum of (rows, cols, channels) real maps, each multiplied by the (rows, cols) window.

    With a `band` of (rows, cols), the result holds only that many of the lowest frequencies, in the same order.
    """
    rows, cols, lanes = channels.shape
    kept, half = band or (rows, cols // 2 + 1)
    assert window.shape == (rows, cols) and lanes % NATIVE == 0 and kept <= rows and half <= cols // 2 + 1
    spectrum = _forward(channels, np.ascontiguousarray(window, np.float32), half, _twiddles(rows), _twiddles(cols))
    spectrum = spectrum.reshape(rows, half, 2, lanes)
    if kept == rows:
        return spectrum
    spectrum[(kept + 1) // 2 : kept] = spectrum[rows - kept // 2 :]
    return spectrum[:kept]


def inverse(spectrum: Floats) -> Floats:
    """The real maps that have this spectrum."""
    rows, half, _, lanes = spectrum.shape
    return _inverse(spectrum, _twiddles(rows), _twiddles(2 * half - 2)).reshape(rows, -1, lanes)


def centred_on(spectrum: Floats, dx: float, dy: float) -> Floats:
    """The spectrum of the same maps, cyclically shifted so that displacement (dx, dy) becomes zero."""
    return _turn(spectrum, float(dx), float(dy)).reshape(spectrum.shape)


def band_magnitudes(spectrum: Complexes, bank: Floats, margin: int, maps: Floats) -> None:
    """Filter one image with a bank of real transfer functions, and write the magnitudes to `maps`.

    `spectrum` is the image's full transform, and `bank` is (vectors, cols, rows, NATIVE). The maps start `margin`
    pixels into the image, and may have one more vector of lanes than the bank, which becomes zero.
    """
    (rows, cols), (height, width, lanes) = spectrum.shape, maps.shape
    assert bank.shape[1:] == (cols, rows, NATIVE) and lanes // NATIVE - len(bank) in (0, 1)
    assert margin + height <= rows and margin + width <= cols
    _band_magnitudes(spectrum.view(np.float32), bank, margin, maps, _twiddles(rows), _twiddles(cols))


@inline
def _get(line: Floats, index: int) -> tuple[Any, Any]:
    return load_native(line, index * _STEP), load_native(line, index * _STEP + NATIVE)


@inline
def _set(line: Floats, index: int, re: Any, im: Any) -> None:
    store(line, index * _STEP, re)
    store(line, index * _STEP + NATIVE, im)


@inline
def _set_turned(line: Floats, index: int, re: Any, im: Any, twiddles: Floats, turn: int) -> None:
    cos, sin = item(twiddles, 2 * turn), item(twiddles, 2 * turn + 1)
    _set(line, index, re * cos - im * sin, re * sin + im * cos)


@uncounted
def _transform(work: Floats, source: int, twiddles: Floats) -> int:
    """Stockham FFT of the line at `source`, with the first line of `work` as scratch; returns where the result is."""
    size = len(twiddles) // 2
    target, length, stride = 0, size, 1
    while length > 1:
        radix = 5 if length % 5 == 0 else 3 if length % 3 == 0 else 4 if length % 4 == 0 else 2
        length //= radix
        gap = length * stride
        if radix == 2:  # This is always the last stage, which has no twiddles.
            for at in range(source, source + gap):
                (ar, ai), (br, bi) = _get(work, at), _get(work, at + gap)
                _set(work, at, ar + br, ai + bi)
                _set(work, at + gap, ar - br, ai - bi)
            return source
        turn = lane = 0
        for at in range(source, source + gap):
            to = target + radix * turn + lane
            (ar, ai), (br, bi), (cr, ci) = _get(work, at), _get(work, at + gap), _get(work, at + 2 * gap)
            if radix == 4:
                dr, di = _get(work, at + 3 * gap)
                sr, si, mr, mi = ar + cr, ai + ci, ar - cr, ai - ci
                ur, ui, tr, ti = br + dr, bi + di, bi - di, dr - br
                if length == 1:
                    _set(work, at, sr + ur, si + ui)
                    _set(work, at + gap, mr + tr, mi + ti)
                    _set(work, at + 2 * gap, sr - ur, si - ui)
                    _set(work, at + 3 * gap, mr - tr, mi - ti)
                    continue
                _set(work, to, sr + ur, si + ui)
                _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to + 2 * stride, sr - ur, si - ui, twiddles, 2 * turn)
                _set_turned(work, to + 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
            elif radix == 3:
                sr, si, tr, ti = br + cr, bi + ci, _SIN3 * (bi - ci), _SIN3 * (cr - br)
                mr, mi = ar - 0.5 * sr, ai - 0.5 * si
                _set(work, to, ar + sr, ai + si)
                _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to + 2 * stride, mr - tr, mi - ti, twiddles, 2 * turn)
            else:
                (dr, di), (er, ei) = _get(work, at + 3 * gap), _get(work, at + 4 * gap)
                sr, si, ur, ui = br + er, bi + ei, cr + dr, ci + di
                br, bi, cr, ci = br - er, bi - ei, cr - dr, ci - di
                _set(work, to, ar + sr + ur, ai + si + ui)
                mr, mi = ar + _COS5 * sr + _COS25 * ur, ai + _COS5 * si + _COS25 * ui
                tr, ti = _SIN5 * bi + _SIN25 * ci, -_SIN5 * br - _SIN25 * cr
                _set_turned(work, to + stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to + 4 * stride, mr - tr, mi - ti, twiddles, 4 * turn)
                mr, mi = ar + _COS25 * sr + _COS5 * ur, ai + _COS25 * si + _COS5 * ui
                tr, ti = _SIN25 * bi - _SIN5 * ci, _SIN5 * cr - _SIN25 * br
                _set_turned(work, to + 2 * stride, mr + tr, mi + ti, twiddles, 2 * turn)
                _set_turned(work, to + 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
            lane += 1
            if lane == stride:
                turn, lane = turn + stride, 0
        if length > 1:
            source, target, stride = target, source, stride * radix
    return source


@uncounted
def _columns(source: Floats, target: Floats, lanes: int, real: Any, work: Floats, twiddles: Floats) -> None:
    """Transform along the first axis of a flat spectrum. Taking the imaginary part as `real` gives the inverse."""
    rows, imaginary = len(twiddles) // 2, lanes - real
    pitch = len(source) // rows
    for col in range(0, pitch, 2 * lanes):
        for at in range(col, col + lanes, NATIVE):
            for row in range(rows):
                here = at + row * pitch
                _set(work, rows + row, load_native(source, here + real), load_native(source, here + imaginary))
            done = _transform(work, rows, twiddles)
            for row in range(rows):
                re, im = _get(work, done + row)
                store(target, at + row * pitch + real, re)
                store(target, at + row * pitch + imaginary, im)


@kernel
def _forward(channels: Floats, window: Floats, half: int, down: Floats, across: Floats) -> Floats:
    rows, cols, lanes = channels.shape
    pitch = 2 * half * lanes
    spectrum, work = allocate(rows * pitch), allocate(2 * max(rows, cols) * _STEP)
    # Two real rows go through one complex transform, and are told apart by their symmetry.
    for row in range(0, rows, 2):
        for lane in range(0, lanes, NATIVE):
            for col in range(cols):
                at = (row * cols + col) * lanes + lane
                upper, lower = load_native(channels, at), load_native(channels, at + cols * lanes)
                _set(
                    work,
                    cols + col,
                    upper * item(window, row * cols + col),
                    lower * item(window, (row + 1) * cols + col),
                )
            done = _transform(work, cols, across)
            for col in range(half):
                (ar, ai), (br, bi) = _get(work, done + col), _get(work, done + (cols - col if col else 0))
                at = row * pitch + 2 * col * lanes + lane
                store(spectrum, at, (ar + br) * 0.5)
                store(spectrum, at + lanes, (ai - bi) * 0.5)
                store(spectrum, at + pitch, (ai + bi) * 0.5)
                store(spectrum, at + pitch + lanes, (br - ar) * 0.5)
    _columns(spectrum, spectrum, lanes, np.intp(0), work, down)
    return spectrum


@kernel
def _inverse(spectrum: Floats, down: Floats, across: Floats) -> Floats:
    rows, half, _, lanes = spectrum.shape
    cols, pitch = 2 * half - 2, 2 * half * lanes
    lines, channels = allocate(rows * pitch), allocate(rows * cols * lanes)
    work, gain = allocate(2 * max(rows, cols) * _STEP), np.float32(1 / (rows * cols))
    _columns(spectrum.ravel(), lines, lanes, lanes, work, down)
    for row in range(0, rows, 2):
        for lane in range(0, lanes, NATIVE):
            for col in range(half):
                at = row * pitch + 2 * col * lanes + lane
                ar, ai = load_native(lines, at), load_native(lines, at + lanes)
                br, bi = load_native(lines, at + pitch), load_native(lines, at + pitch + lanes)
                if 0 < col < half - 1:
                    _set(work, cols + col, ai + br, ar - bi)
                    _set(work, 2 * cols - col, br - ai, ar + bi)
                else:
                    _set(work, cols + col, br, ar)
            done = _transform(work, cols, across)
            for col in range(cols):
                lower, upper = _get(work, done + col)
                at = (row * cols + col) * lanes + lane
                store(channels, at, upper * gain)
                store(channels, at + cols * lanes, lower * gain)
    return channels


@kernel
def _turn(spectrum: Floats, dx: float, dy: float) -> Floats:
    rows, half, _, lanes = spectrum.shape
    turned, angle = allocate(spectrum.size), np.pi * dx / (half - 1)
    step_cos, step_sin = np.cos(angle), np.sin(angle)
    for row in range(rows):
        angle = 2 * np.pi * dy * (row if 2 * row < rows else row - rows) / rows
        cos, sin = np.cos(angle), np.sin(angle)
        for start in range(row * half * 2 * lanes, (row + 1) * half * 2 * lanes, 2 * lanes):
            for at in range(start, start + lanes, NATIVE):
                re, im = load_native(spectrum, at), load_native(spectrum, at + lanes)
                store(turned, at, re * cos - im * sin)
                store(turned, at + lanes, re * sin + im * cos)
            cos, sin = cos * step_cos - sin * step_sin, cos * step_sin + sin * step_cos
    return turned


@kernel
def _band_magnitudes(parts: Floats, bank: Floats, margin: int, maps: Floats, down: Floats, across: Floats) -> None:
    vectors, cols, rows, _ = bank.shape
    height, width, lanes = maps.shape
    pitch = cols + 1  # An odd pitch spreads a column over the sets of the CPU's cache.
    lines = 2 * max(rows, cols)  # where the half-transformed image starts
    work, gain = allocate((lines + height * pitch) * _STEP), np.float32(1 / (rows * cols))
    for vector in range(vectors):
        # With its parts swapped, the forward transform has the magnitudes of the inverse one.
        for col in range(cols):
            for row in range(rows):
                band = load_native(bank, ((vector * cols + col) * rows + row) * NATIVE)
                at = 2 * (row * cols + col)
                _set(work, rows + row, band * item(parts, at + 1), band * item(parts, at))
            done = _transform(work, rows, down)
            for row in range(height):
                re, im = _get(work, done + margin + row)
                _set(work, lines + row * pitch + col, re, im)
        for row in range(height):
            done = _transform(work, lines + row * pitch, across)
            for col in range(width):
                re, im = _get(work, done + margin + col)
                at = (row * width + col) * lanes
                store(maps, at + vector * NATIVE, root(re * re + im * im) * gain)
                if vector == vectors - 1 and vectors * NATIVE < lanes:
                    store(maps, at + vectors * NATIVE, splat_native(0))
