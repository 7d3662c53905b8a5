"""Windows, labels and the reading of a response map. A response has zero displacement at index (0, 0)."""

from typing import Any

import numpy as np
import scipy.fft
from numpy.typing import NDArray

from vot_trackers.core.types import Complexes, Floats, Shape
from vot_trackers.numerics.linear import product
from vot_trackers.numerics.simd import inline, kernel

_STRIDE = 0.4  # cells; the longest step of a refinement


def hann(shape: Shape) -> Floats:
    return np.outer(np.hanning(shape[0]), np.hanning(shape[1])).astype(np.float32)


def offsets(size: int) -> NDArray[Any]:
    """The displacement that each index of a response's axis stands for."""
    return np.fft.fftfreq(size, 1 / size)


def gaussian(shape: Shape, sigma: float) -> Floats:
    """The desired response: a peak of 1 at zero displacement."""
    down, across = (np.exp(-0.5 * (offsets(size) / sigma) ** 2) for size in shape)
    return np.outer(down, across).astype(np.float32)


def gaussian_spectrum(shape: Shape, sigma: float) -> Floats:
    """The half spectrum of `gaussian`, which is real."""
    return np.ascontiguousarray(scipy.fft.rfft2(gaussian(shape, sigma)).real)


def peak(response: Floats) -> tuple[int, int, float]:
    """The highest cell's displacement (dx, dy) and value."""
    rows, cols = response.shape
    row, col = divmod(int(response.argmax()), cols)
    return (col + cols // 2) % cols - cols // 2, (row + rows // 2) % rows - rows // 2, float(response[row, col])


def confidence(height: float, doubtful: float) -> float:
    """A peak's height on a scale of 0..1, on which the `doubtful` height is one half."""
    return max(height, 0.0) / (max(height, 0.0) + doubtful)


@inline
def _wave(angle: float) -> complex:
    return complex(np.cos(angle), np.sin(angle))


@kernel
def refine_peak(spectrum: Complexes, dx: float, dy: float, steps: int) -> tuple[float, float, float]:
    """Newton's method on the response's Fourier series, from (dx, dy); the start is kept if the value falls.

    Both sides of the response must be even.
    """
    rows, half = spectrum.shape
    cols = 2 * half - 2
    waves = np.empty((6, rows), np.float32)  # the real and imaginary parts of a wave, and of it times v and v^2
    x, y, start, value = dx, dy, 0.0, 0.0
    for step in range(steps + 1):
        turn, by = _wave(-np.pi * y) / (rows * cols), _wave(2 * np.pi / rows * y)
        for frequency in range(-rows // 2, rows // 2):
            v, term = 2 * np.pi / rows * frequency, turn
            for order in range(3):
                waves[2 * order, frequency], waves[2 * order + 1, frequency], term = term.real, term.imag, term * v
            turn *= by
        sums = product(waves, spectrum.view(np.float32)).view(np.complex64)
        value = gx = gy = hxx = hxy = hyy = 0.0
        turn, by = 1 + 0j, _wave(2 * np.pi / cols * x)
        for col in range(half):
            u, weight = 2 * np.pi / cols * col, turn * (2 if 0 < col < half - 1 else 1)
            plain, once = (sums[0, col] + 1j * sums[1, col]) * weight, (sums[2, col] + 1j * sums[3, col]) * weight
            twice = (sums[4, col] + 1j * sums[5, col]) * weight
            value, gx, gy = value + plain.real, gx - u * plain.imag, gy - once.imag
            hxx, hxy, hyy = hxx - u * u * plain.real, hxy - u * once.real, hyy - twice.real
            turn *= by
        if step == 0:
            start = value
        determinant = hxx * hyy - hxy * hxy
        # On the flank of a sharp peak, Newton's step overshoots or points downhill.
        concave = determinant > 0 and hxx < 0
        sx, sy = ((hxy * gy - hyy * gx) / determinant, (hxy * gx - hxx * gy) / determinant) if concave else (gx, gy)
        length = np.hypot(sx, sy)
        if step == steps or not length > 1e-4:
            break
        share = min(_STRIDE / length, 1.0) if concave else _STRIDE / length
        x, y = x + share * sx, y + share * sy
    return (x, y, value) if value >= start and max(abs(x - dx), abs(y - dy)) <= 1 else (dx, dy, start)


@kernel
def peak_to_sidelobe(response: Floats, dx: int, dy: int) -> float:
    """MOSSE's measure of a peak: its height over the rest, in their deviations.

    The 11x11 cells around the peak are left out, or half of each axis where the response is too small for that.
    """
    rows, cols = response.shape
    down, across = min(5, rows // 4), min(5, cols // 4)
    first = second = 0.0
    for value in response.ravel():
        first, second = first + float(value), second + float(value * value)
    for row in range(dy - down, dy + down + 1):
        for col in range(dx - across, dx + across + 1):
            value = response[row % rows, col % cols]
            first, second = first - value, second - value * value
    count = rows * cols - (2 * down + 1) * (2 * across + 1)
    mean = first / count
    return (response[dy, dx] - mean) / (max(second / count - mean * mean, 0.0) ** 0.5 + 1e-9)
