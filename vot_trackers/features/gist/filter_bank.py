"""Filtering one image with many complex filters at once, by their transfer functions."""

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics.butterflies import STEP, get, line_pitch, put, transform, twiddles_for
from vot_trackers.numerics.simd import (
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
)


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
        """The magnitudes of an image under each filter, from its half spectrum. They start `margin` pixels in."""
        rows, cols = self._shape
        assert spectrum.shape == (rows, cols // 2 + 1) and margin + height <= rows and margin + width <= cols
        maps = empty(height, width, NATIVE)
        _magnitudes(
            spectrum.view(np.float32), self._gains, self._spans, margin, maps, twiddles_for(rows), twiddles_for(cols)
        )
        return maps


@inline
def _wrapped(frequency: int, size: int) -> int:
    return frequency + size if frequency < 0 else frequency


@kernel
def _magnitudes(
    parts: Floats, gains: Floats, spans: NDArray[np.intp], margin: int, maps: Floats, down: Floats, across: Floats
) -> None:
    (height, width, _), rows, cols, half = maps.shape, len(parts), len(spans), parts.shape[1] // 2
    lines, pitch, zero, n = 2 * max(rows, cols), line_pitch(cols), splat_native(0), 0
    work, gain = allocate((lines + height * pitch) * STEP), np.float32(1 / (rows * cols))
    # With its parts swapped, the forward transform has the magnitudes of the inverse one.
    for col in range(cols):
        first, count = spans[col, 0], spans[col, 1]
        for row in range(rows):
            put(work, rows + row, zero, zero)
        sign, source = (1, col) if col < half else (-1, cols - col)  # The other half holds the conjugates.
        for frequency in range(first, first + count):
            band, at = load_native(gains, n * NATIVE), 2 * (_wrapped(sign * frequency, rows) * half + source)
            put(
                work,
                rows + _wrapped(frequency, rows),
                band * (item(parts, at + 1) * np.float32(sign)),
                band * item(parts, at),
            )
            n += 1
        done = transform(work, rows, down) if count else rows
        for row in range(height):
            re, im = get(work, done + margin + row)
            put(work, lines + row * pitch + col, re, im)
    for row in range(height):
        done = transform(work, lines + row * pitch, across)
        for col in range(width):
            re, im = get(work, done + margin + col)
            store(maps, (row * width + col) * NATIVE, root(re * re + im * im) * gain)
