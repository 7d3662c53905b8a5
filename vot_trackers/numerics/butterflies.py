"""The Fourier transform of one line, whose every element is a complex vector of channels.

Lines lie in a flat scratch array, and are indexed by element.
"""

import math
from functools import cache
from typing import Any

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import NATIVE, inline, item, load_native, store, uncounted

STEP = 2 * NATIVE  # floats in one complex element of a scratch line
Pair = tuple[Any, Any]  # the real and the imaginary vector of an element
_SIN3 = math.sin(2 * math.pi / 3)
_COS5, _SIN5 = math.cos(2 * math.pi / 5), math.sin(2 * math.pi / 5)
_COS25, _SIN25 = math.cos(4 * math.pi / 5), math.sin(4 * math.pi / 5)


@cache
def twiddles_for(size: int) -> Floats:
    if size < 4 or size % 2 or 30**size % size:  # The last test finds a prime above 5.
        raise ValueError(f"{size} is not a fast transform size")
    return np.exp(-2j * np.pi * np.arange(size) / size).astype(np.complex64).view(np.float32)


@inline
def get(line: Floats, index: int, ahead: int = 0) -> Pair:
    """The element that is `ahead` of the index. A loop is faster if it leaves that distance alone."""
    return load_native(line, (ahead * STEP, index * STEP)), load_native(line, (ahead * STEP, index * STEP + NATIVE))


@inline
def put(line: Floats, index: int, re: Any, im: Any, ahead: int = 0) -> None:
    store(line, (ahead * STEP, index * STEP), re)
    store(line, (ahead * STEP, index * STEP + NATIVE), im)


@inline
def _turned(re: Any, im: Any, twiddles: Floats, turn: int) -> Pair:
    cos, sin = item(twiddles, 2 * turn), item(twiddles, 2 * turn + 1)
    return re * cos - im * sin, re * sin + im * cos


@inline
def _put_turned(line: Floats, index: int, ahead: int, re: Any, im: Any, twiddles: Floats, turn: int) -> None:
    re, im = _turned(re, im, twiddles, turn)
    put(line, index, re, im, ahead)


@inline
def _two(line: Floats, index: int, gap: int, a: Pair, b: Pair) -> None:
    """Store the transform of two elements."""
    put(line, index, a[0] + b[0], a[1] + b[1])
    put(line, index + gap, a[0] - b[0], a[1] - b[1])


@inline
def _four(line: Floats, at: int, gap: int) -> tuple[Pair, ...]:
    """The transform of four elements."""
    (ar, ai), (br, bi) = get(line, at), get(line, at, gap)
    (cr, ci), (dr, di) = get(line, at, 2 * gap), get(line, at, 3 * gap)
    sr, si, mr, mi = ar + cr, ai + ci, ar - cr, ai - ci
    ur, ui, tr, ti = br + dr, bi + di, bi - di, dr - br
    return (sr + ur, si + ui), (mr + tr, mi + ti), (sr - ur, si - ui), (mr - tr, mi - ti)


@inline
def line_pitch(length: int) -> int:
    """How far apart to keep lines in `work`. An odd distance spreads a column over the sets of the CPU's cache."""
    return length | 1


@uncounted
def transform(work: Floats, source: int, twiddles: Floats) -> int:
    """Stockham FFT of the line at `source`, with the first line of `work` as scratch; returns where the result is."""
    size = len(twiddles) // 2
    target, length, stride = 0, size, 1
    while length > 8 or length == 6:
        radix = 5 if length % 5 == 0 else 3 if length % 3 == 0 else 4
        length //= radix
        gap, turn, lane = length * stride, 0, 0
        for at in range(source, source + gap):
            to = target + radix * turn + lane
            (ar, ai), (br, bi), (cr, ci) = get(work, at), get(work, at, gap), get(work, at, 2 * gap)
            if radix == 4:
                (ar, ai), (br, bi), (cr, ci), (dr, di) = _four(work, at, gap)
                put(work, to, ar, ai)
                _put_turned(work, to, stride, br, bi, twiddles, turn)
                _put_turned(work, to, 2 * stride, cr, ci, twiddles, 2 * turn)
                _put_turned(work, to, 3 * stride, dr, di, twiddles, 3 * turn)
            elif radix == 3:
                sr, si, tr, ti = br + cr, bi + ci, _SIN3 * (bi - ci), _SIN3 * (cr - br)
                mr, mi = ar - 0.5 * sr, ai - 0.5 * si
                put(work, to, ar + sr, ai + si)
                _put_turned(work, to, stride, mr + tr, mi + ti, twiddles, turn)
                _put_turned(work, to, 2 * stride, mr - tr, mi - ti, twiddles, 2 * turn)
            else:
                (dr, di), (er, ei) = get(work, at, 3 * gap), get(work, at, 4 * gap)
                sr, si, ur, ui = br + er, bi + ei, cr + dr, ci + di
                br, bi, cr, ci = br - er, bi - ei, cr - dr, ci - di
                put(work, to, ar + sr + ur, ai + si + ui)
                mr, mi = ar + _COS5 * sr + _COS25 * ur, ai + _COS5 * si + _COS25 * ui
                tr, ti = _SIN5 * bi + _SIN25 * ci, -_SIN5 * br - _SIN25 * cr
                _put_turned(work, to, stride, mr + tr, mi + ti, twiddles, turn)
                _put_turned(work, to, 4 * stride, mr - tr, mi - ti, twiddles, 4 * turn)
                mr, mi = ar + _COS25 * sr + _COS5 * ur, ai + _COS25 * si + _COS5 * ui
                tr, ti = _SIN25 * bi - _SIN5 * ci, _SIN5 * cr - _SIN25 * br
                _put_turned(work, to, 2 * stride, mr + tr, mi + ti, twiddles, 2 * turn)
                _put_turned(work, to, 3 * stride, mr - tr, mi - ti, twiddles, 3 * turn)
            lane += 1
            if lane == stride:
                turn, lane = turn + stride, 0
        source, target, stride = target, source, stride * radix
    # The last stage, of 2, 4 or 8, works in place.
    for at in range(source, source + stride):
        if length == 2:
            _two(work, at, stride, get(work, at), get(work, at + stride))
        elif length == 4:
            for n, (re, im) in enumerate(_four(work, at, stride)):
                put(work, at + n * stride, re, im)
        else:
            even, odd = _four(work, at, 2 * stride), _four(work, at + stride, 2 * stride)
            _two(work, at, 4 * stride, even[0], odd[0])
            _two(work, at + stride, 4 * stride, even[1], _turned(odd[1][0], odd[1][1], twiddles, stride))
            _two(work, at + 2 * stride, 4 * stride, even[2], (odd[2][1], odd[2][0] * -1))
            _two(work, at + 3 * stride, 4 * stride, even[3], _turned(odd[3][0], odd[3][1], twiddles, 3 * stride))
    return source
