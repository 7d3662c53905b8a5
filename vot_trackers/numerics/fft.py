"""2-D Fourier transforms of many channels at once.

A spectrum has the shape (rows, cols // 2 + 1, 2, channels): the real parts of all channels, then the imaginary ones.
The convention is NumPy's. Both sides must come from `fast_size`. Each butterfly works on a vector of channels, which
is what makes this faster than a general library that takes one channel at a time.
"""

import math
import threading

import numpy as np
import scipy.fft

from vot_trackers.core.types import Floats
from vot_trackers.numerics.butterflies import STEP, get, line_pitch, put, transform, twiddles_for
from vot_trackers.numerics.simd import NATIVE, allocate, item, kernel, load_native, store

_THREAD = threading.local()


def fast_size(least: float) -> int:
    """The smallest even size, 4 or more, with no prime factor above 5."""
    return 2 * int(scipy.fft.next_fast_len(max(2, math.ceil(least / 2)), real=True))


def forward(channels: Floats, window: Floats, corner: tuple[int, int] = (0, 0)) -> Floats:
    """The spectrum of (rows, cols, channels) real maps, each multiplied by the window.

    A window that is smaller than the maps covers them from the `corner` (row, col).
    """
    (rows, cols), lanes = window.shape, channels.shape[2]
    spectrum = allocate(rows * (cols + 2) * lanes).reshape(rows, -1, 2, lanes)
    forward_into(spectrum, 0, channels, np.ascontiguousarray(window, np.float32), corner)
    return spectrum


def forward_into(
    spectrum: Floats, lane: int, channels: Floats, window: Floats, corner: tuple[int, int] = (0, 0)
) -> None:
    """Write as many of `forward`'s lowest frequencies as `spectrum` holds, to its channels from `lane` on."""
    rows, cols = window.shape
    work = _scratch((2 * max(rows, cols) + channels.shape[2] // NATIVE * spectrum.shape[1] * (rows + 1)) * STEP)
    _forward(channels, window, corner, spectrum, lane, twiddles_for(rows), twiddles_for(cols), work)


def inverse(spectrum: Floats) -> Floats:
    """The real maps that have this spectrum."""
    rows, half, _, lanes = spectrum.shape
    work = _scratch((2 * max(rows, 2 * half) + rows * (half + 1)) * STEP)
    return _inverse(spectrum, twiddles_for(rows), twiddles_for(2 * half - 2), work).reshape(rows, -1, lanes)


def _scratch(size: int) -> Floats:
    """Working memory that each thread keeps between transforms.

    When it is freed along with a result of its own size, the allocator hands both back to the system. Fetching their
    pages again then takes four times as long as the transform, at 128x128x32.
    """
    work: Floats | None = getattr(_THREAD, "work", None)
    if work is None or len(work) < size:
        work = _THREAD.work = allocate(size)
    return work


@kernel
def _forward(
    channels: Floats,
    window: Floats,
    corner: tuple[int, int],
    spectrum: Floats,
    lane: int,
    down: Floats,
    across: Floats,
    work: Floats,
) -> None:
    (height, width, lanes), (rows, cols), (kept, half, _, all_lanes) = channels.shape, window.shape, spectrum.shape
    top, left = corner
    assert 0 <= top <= height - rows and 0 <= left <= width - cols
    assert lanes % NATIVE == 0 and lane + lanes <= all_lanes and kept <= rows and half <= cols // 2 + 1
    vectors, lines, pitch = lanes // NATIVE, 2 * max(rows, cols), line_pitch(rows)
    assert len(work) >= (lines + vectors * half * pitch) * STEP
    # Two real rows go through one complex transform, and are told apart by their symmetry.
    for row in range(0, rows, 2):
        for vector in range(vectors):
            start = ((top + row) * width + left) * lanes + vector * NATIVE
            for col in range(cols):
                upper = load_native(channels, start + col * lanes) * item(window, row * cols + col)
                lower = load_native(channels, start + (width + col) * lanes) * item(window, (row + 1) * cols + col)
                put(work, cols + col, upper, lower)
            done = transform(work, cols, across)
            for col in range(half):
                (ar, ai), (br, bi) = get(work, done + col), get(work, done + (cols - col if col else 0))
                at = lines + (vector * half + col) * pitch + row
                put(work, at, (ar + br) * 0.5, (ai - bi) * 0.5)
                put(work, at + 1, (ai + bi) * 0.5, (br - ar) * 0.5)
    for col in range(half):
        for vector in range(vectors):
            done = transform(work, lines + (vector * half + col) * pitch, down)
            for row in range(kept):
                re, im = get(work, done + (row if 2 * row < kept else rows - kept + row))
                at = (row * half + col) * 2 * all_lanes + lane + vector * NATIVE
                store(spectrum, at, re)
                store(spectrum, at + all_lanes, im)


@kernel
def _inverse(spectrum: Floats, down: Floats, across: Floats, work: Floats) -> Floats:
    rows, half, _, lanes = spectrum.shape
    cols, pitch = 2 * half - 2, line_pitch(half)
    lines, gain = 2 * max(rows, cols), np.float32(1 / (rows * cols))
    assert len(work) >= (lines + rows * pitch) * STEP
    channels = allocate(rows * cols * lanes)
    # With its parts swapped before and after, the forward transform is the inverse one.
    for lane in range(0, lanes, NATIVE):
        for col in range(half):
            for row in range(rows):
                at = (row * half + col) * 2 * lanes + lane
                put(work, rows + row, load_native(spectrum, at + lanes), load_native(spectrum, at))
            done = transform(work, rows, down)
            for row in range(rows):
                im, re = get(work, done + row)
                put(work, lines + row * pitch + col, re, im)
        for row in range(0, rows, 2):
            for col in range(half):
                at = lines + row * pitch + col
                (ar, ai), (br, bi) = get(work, at), get(work, at + pitch)
                if 0 < col < half - 1:
                    put(work, cols + col, ai + br, ar - bi)
                    put(work, 2 * cols - col, br - ai, ar + bi)
                else:
                    put(work, cols + col, br, ar)
            done = transform(work, cols, across)
            for col in range(cols):
                lower, upper = get(work, done + col)
                at = (row * cols + col) * lanes + lane
                store(channels, at, upper * gain)
                store(channels, at + cols * lanes, lower * gain)
    return channels
