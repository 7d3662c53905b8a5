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
from numpy.typing import NDArray

from vot_trackers.core.simd import (
    NATIVE,
    allocate,
    empty,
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
Pair = tuple[Any, Any]  # the real and the imaginary vector of an element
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


def forward(channels: Floats, window: Floats, corner: tuple[int, int] = (0, 0)) -> Floats:
    """The spectrum of (rows, cols, channels) real maps, each multiplied by the window.

    A window that is smaller than the maps covers them from the `corner` (row, col).
    """
    (rows, cols), lanes = window.shape, channels.shape[2]
    spectrum = allocate(rows * (cols + 2) * lanes).reshape(rows, -1, 2, lanes)
    _forward(channels, np.ascontiguousarray(window, np.float32), *corner, spectrum, 0, _twiddles(rows), _twiddles(cols))
    return spectrum


def forward_into(spectrum: Floats, lane: int, channels: Floats, window: Floats) -> None:
    """Write as many of `forward`'s lowest frequencies as `spectrum` holds, to its channels from `lane` on."""
    _forward(channels, window, 0, 0, spectrum, lane, _twiddles(len(window)), _twiddles(window.shape[1]))


def inverse(spectrum: Floats) -> Floats:
    """The real maps that have this spectrum."""
    rows, half, _, lanes = spectrum.shape
    return _inverse(spectrum, _twiddles(rows), _twiddles(2 * half - 2)).reshape(rows, -1, lanes)


def centred_on(spectrum: Floats, dx: float, dy: float) -> Floats:
    """The spectrum of the same maps, cyclically shifted so that displacement (dx, dy) becomes zero."""
    return _turn(spectrum, float(dx), float(dy)).reshape(spectrum.shape)


class Bank:
    """`NATIVE` real transfer functions, of which only the parts that are not zero are kept."""

    def __init__(self, gains: Floats) -> None:
        """`gains` is (rows, cols, NATIVE), in the order of a full transform."""
        self._shape, columns = gains.shape[:2], np.fft.fftshift(gains, 0).transpose(1, 0, 2)
        live = np.asarray(columns.any(2))
        live = np.logical_or.accumulate(live, 1) & np.logical_or.accumulate(live[:, ::-1], 1)[:, ::-1]
        self._spans = np.stack([live.argmax(1), live.sum(1)], 1) - [len(gains) // 2, 0]  # first frequency, and count
        self._gains = empty(live.sum(), NATIVE)
        self._gains[:] = columns[live]

    def magnitudes(self, spectrum: Complexes, margin: int, height: int, width: int) -> Floats:
        """The magnitudes of an image under each filter, from its full transform. They start `margin` pixels in."""
        rows, cols = self._shape
        assert spectrum.shape == self._shape and margin + height <= rows and margin + width <= cols
        maps = empty(height, width, NATIVE)
        _magnitudes(spectrum.view(np.float32), self._gains, self._spans, margin, maps, _twiddles(rows), _twiddles(cols))
        return maps


@inline
def _get(line: Floats, index: int, ahead: int = 0) -> Pair:
    """The element that is `ahead` of the index. A loop is faster if it leaves that distance alone."""
    return load_native(line, (ahead * _STEP, index * _STEP)), load_native(line, (ahead * _STEP, index * _STEP + NATIVE))


@inline
def _set(line: Floats, index: int, re: Any, im: Any, ahead: int = 0) -> None:
    store(line, (ahead * _STEP, index * _STEP), re)
    store(line, (ahead * _STEP, index * _STEP + NATIVE), im)


@inline
def _turned(re: Any, im: Any, twiddles: Floats, turn: int) -> Pair:
    cos, sin = item(twiddles, 2 * turn), item(twiddles, 2 * turn + 1)
    return re * cos - im * sin, re * sin + im * cos


@inline
def _set_turned(line: Floats, index: int, ahead: int, re: Any, im: Any, twiddles: Floats, turn: int) -> None:
    re, im = _turned(re, im, twiddles, turn)
    _set(line, index, re, im, ahead)


@inline
def _two(line: Floats, index: int, gap: int, a: Pair, b: Pair) -> None:
    """Store the transform of two elements."""
    _set(line, index, a[0] + b[0], a[1] + b[1])
    _set(line, index + gap, a[0] - b[0], a[1] - b[1])


@inline
def _four(line: Floats, at: int, gap: int) -> tuple[Pair, ...]:
    """The transform of four elements."""
    (ar, ai), (br, bi) = _get(line, at), _get(line, at, gap)
    (cr, ci), (dr, di) = _get(line, at, 2 * gap), _get(line, at, 3 * gap)
    sr, si, mr, mi = ar + cr, ai + ci, ar - cr, ai - ci
    ur, ui, tr, ti = br + dr, bi + di, bi - di, dr - br
    return (sr + ur, si + ui), (mr + tr, mi + ti), (sr - ur, si - ui), (mr - tr, mi - ti)


@inline
def _pitch(length: int) -> int:
    """How far apart to keep lines in `work`. An odd distance spreads a column over the sets of the CPU's cache."""
    return length | 1


@uncounted
def _transform(work: Floats, source: int, twiddles: Floats) -> int:
    """Stockham FFT of the line at `source`, with the first line of `work` as scratch; returns where the result is."""
    size = len(twiddles) // 2
    target, length, stride = 0, size, 1
    while length > 8 or length == 6:
        radix = 5 if length % 5 == 0 else 3 if length % 3 == 0 else 4
        length //= radix
        gap, turn, lane = length * stride, 0, 0
        for at in range(source, source + gap):
            to = target + radix * turn + lane
            (ar, ai), (br, bi), (cr, ci) = _get(work, at), _get(work, at, gap), _get(work, at, 2 * gap)
            if radix == 4:
                (ar, ai), (br, bi), (cr, ci), (dr, di) = _four(work, at, gap)
                _set(work, to, ar, ai)
                _set_turned(work, to, stride, br, bi, twiddles, turn)
                _set_turned(work, to, 2 * stride, cr, ci, twiddles, 2 * turn)
                _set_turned(work, to, 3 * stride, dr, di, twiddles, 3 * turn)
            elif radix == 3:
                sr, si, tr, ti = br + cr, bi + ci, _SIN3 * (bi - ci), _SIN3 * (cr - br)
                mr, mi = ar - 0.5 * sr, ai - 0.5 * si
                _set(work, to, ar + sr, ai + si)
                _set_turned(work, to, stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to, 2 * stride, mr - tr, mi - ti, twiddles, 2 * turn)
            else:
                (dr, di), (er, ei) = _get(work, at, 3 * gap), _get(work, at, 4 * gap)
                sr, si, ur, ui = br + er, bi + ei, cr + dr, ci + di
                br, bi, cr, ci = br - er, bi - ei, cr - dr, ci - di
                _set(work, to, ar + sr + ur, ai + si + ui)
                mr, mi = ar + _COS5 * sr + _COS25 * ur, ai + _COS5 * si + _COS25 * ui
                tr, ti = _SIN5 * bi + _SIN25 * ci, -_SIN5 * br - _SIN25 * cr
                _set_turned(work, to, stride, mr + tr, mi + ti, twiddles, turn)
                _set_turned(work, to, 4 * stride, mr - tr, mi - ti, twiddles, 4 * turn)
                mr, mi = ar + _COS25 * sr + _COS5 * ur, ai + _COS25 * si + _COS5 * ui
                tr, ti = _SIN25 * bi - _SIN5 * ci, _SIN5 * cr - _SIN25 * br
                _set_turned(work, to, 2 * stride, mr + tr, mi + ti, twiddles, 2 * turn)
                _set_turned(work, to, 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
            lane += 1
            if lane == stride:
                turn, lane = turn + stride, 0
        source, target, stride = target, source, stride * radix
    # The last stage, of 2, 4 or 8, works in place.
    for at in range(source, source + stride):
        if length == 2:
            _two(work, at, stride, _get(work, at), _get(work, at + stride))
        elif length == 4:
            for n, (re, im) in enumerate(_four(work, at, stride)):
                _set(work, at + n * stride, re, im)
        else:
            even, odd = _four(work, at, 2 * stride), _four(work, at + stride, 2 * stride)
            _two(work, at, 4 * stride, even[0], odd[0])
            _two(work, at + stride, 4 * stride, even[1], _turned(odd[1][0], odd[1][1], twiddles, stride))
            _two(work, at + 2 * stride, 4 * stride, even[2], (odd[2][1], odd[2][0] * -1))
            _two(work, at + 3 * stride, 4 * stride, even[3], _turned(odd[3][0], odd[3][1], twiddles, 3 * stride))
    return source


@kernel
def _forward(
    channels: Floats, window: Floats, top: int, left: int, spectrum: Floats, lane: int, down: Floats, across: Floats
) -> None:
    (height, width, lanes), (rows, cols), (kept, half, _, all_lanes) = channels.shape, window.shape, spectrum.shape
    assert 0 <= top <= height - rows and 0 <= left <= width - cols
    assert lanes % NATIVE == 0 and lane + lanes <= all_lanes and kept <= rows and half <= cols // 2 + 1
    vectors, lines, pitch = lanes // NATIVE, 2 * max(rows, cols), _pitch(rows)
    work = allocate((lines + vectors * half * pitch) * _STEP)
    # Two real rows go through one complex transform, and are told apart by their symmetry.
    for row in range(0, rows, 2):
        for vector in range(vectors):
            start = ((top + row) * width + left) * lanes + vector * NATIVE
            for col in range(cols):
                upper = load_native(channels, start + col * lanes) * item(window, row * cols + col)
                lower = load_native(channels, start + (width + col) * lanes) * item(window, (row + 1) * cols + col)
                _set(work, cols + col, upper, lower)
            done = _transform(work, cols, across)
            for col in range(half):
                (ar, ai), (br, bi) = _get(work, done + col), _get(work, done + (cols - col if col else 0))
                at = lines + (vector * half + col) * pitch + row
                _set(work, at, (ar + br) * 0.5, (ai - bi) * 0.5)
                _set(work, at + 1, (ai + bi) * 0.5, (br - ar) * 0.5)
    for col in range(half):
        for vector in range(vectors):
            done = _transform(work, lines + (vector * half + col) * pitch, down)
            for row in range(kept):
                re, im = _get(work, done + (row if 2 * row < kept else rows - kept + row))
                at = (row * half + col) * 2 * all_lanes + lane + vector * NATIVE
                store(spectrum, at, re)
                store(spectrum, at + all_lanes, im)


@kernel
def _inverse(spectrum: Floats, down: Floats, across: Floats) -> Floats:
    rows, half, _, lanes = spectrum.shape
    cols, pitch = 2 * half - 2, _pitch(half)
    lines, gain = 2 * max(rows, cols), np.float32(1 / (rows * cols))
    channels, work = allocate(rows * cols * lanes), allocate((lines + rows * pitch) * _STEP)
    # With its parts swapped before and after, the forward transform is the inverse one.
    for lane in range(0, lanes, NATIVE):
        for col in range(half):
            for row in range(rows):
                at = (row * half + col) * 2 * lanes + lane
                _set(work, rows + row, load_native(spectrum, at + lanes), load_native(spectrum, at))
            done = _transform(work, rows, down)
            for row in range(rows):
                im, re = _get(work, done + row)
                _set(work, lines + row * pitch + col, re, im)
        for row in range(0, rows, 2):
            for col in range(half):
                at = lines + row * pitch + col
                (ar, ai), (br, bi) = _get(work, at), _get(work, at + pitch)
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
def _magnitudes(
    parts: Floats, gains: Floats, spans: NDArray[np.intp], margin: int, maps: Floats, down: Floats, across: Floats
) -> None:
    (height, width, _), rows, cols = maps.shape, len(parts), len(spans)
    lines, pitch, zero, n = 2 * max(rows, cols), _pitch(cols), splat_native(0), 0
    work, gain = allocate((lines + height * pitch) * _STEP), np.float32(1 / (rows * cols))
    # With its parts swapped, the forward transform has the magnitudes of the inverse one.
    for col in range(cols):
        first, count = spans[col, 0], spans[col, 1]
        for row in range(rows):
            _set(work, rows + row, zero, zero)
        for frequency in range(first, first + count):
            row = frequency + rows if frequency < 0 else frequency
            band, at = load_native(gains, n * NATIVE), 2 * (row * cols + col)
            _set(work, rows + row, band * item(parts, at + 1), band * item(parts, at))
            n += 1
        done = _transform(work, rows, down) if count else rows
        for row in range(height):
            re, im = _get(work, done + margin + row)
            _set(work, lines + row * pitch + col, re, im)
    for row in range(height):
        done = _transform(work, lines + row * pitch, across)
        for col in range(width):
            re, im = _get(work, done + margin + col)
            store(maps, (row * width + col) * NATIVE, root(re * re + im * im) * gain)
