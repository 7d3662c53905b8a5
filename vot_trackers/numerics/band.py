"""The low frequencies that a filter with a wide label needs.

A ridge filter's response is its label's spectrum times a ratio, so frequencies at which the label vanishes need not
be computed or stored. DSST's label leaves about 43 x 22 of them, however large the window. At such sizes a
transform is faster as two products of matrices than as a call of an FFT.
"""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.types import Complexes, Floats
from vot_trackers.numerics import fft
from vot_trackers.numerics.linear import product
from vot_trackers.numerics.response import offsets
from vot_trackers.numerics.simd import empty, item, kernel, padded

_FAINT = 1e-4  # of the label's strongest frequency


class Band:
    def __init__(self, label: Floats) -> None:
        """`label` is a `gaussian_spectrum`. `self.label` is its part within the band, and has the band's shape."""
        rows, cols = label.shape[0], 2 * label.shape[1] - 2
        strong = np.abs(label) > _FAINT * label[0, 0]
        reach, half = (1 + int(np.flatnonzero(axis)[-1]) for axis in (strong[: rows // 2 + 1, 0], strong[0]))
        down, across = offsets(min(2 * reach - 1, rows)).round().astype(np.intp), np.arange(half)
        self.label = np.ascontiguousarray(label[down, :half])
        self._down = _matrix(np.exp(2j * np.pi / rows * np.outer(np.arange(rows), down)) / rows)
        self._up = _matrix(np.exp(-2j * np.pi / rows * np.outer(down, np.arange(rows))))
        waves = np.exp(-2j * np.pi / cols * np.outer(np.arange(cols), across)).astype(np.complex64)
        shares = np.where(2 * across % cols, 2, 1).astype(np.float32) / cols  # for the mirrored half of the spectrum
        self._across, self._back = (waves * shares).view(np.float32).T.copy(), waves.view(np.float32)

    def sample(self, slabs: Iterable[Floats], channels: int, window: Floats) -> Floats:
        """`fft.forward` within the band, of maps that come as a `PixelFeature`'s slabs."""
        spectrum, lane = empty(*self.label.shape, 2, padded(channels)), 0
        for slab in slabs:
            if slab.shape[2] == 1:
                spectrum[..., lane:] = 0
                spectrum[..., lane] = self.spectrum(slab[:, :, 0] * window)[:, :, None].view(np.float32)
            else:
                fft.forward_into(spectrum, lane, slab, window)
            lane += slab.shape[2]
        assert padded(lane) == padded(channels)
        return spectrum

    def response(self, spectrum: Complexes) -> Floats:
        """The map whose spectrum is this within the band, and zero outside it."""
        return product(_complex_product(self._down, spectrum.view(np.float32)), self._across)

    def spectrum(self, response: Floats) -> Complexes:
        """A map's spectrum within the band."""
        return _complex_product(self._up, product(response, self._back)).view(np.complex64)


def _matrix(waves: NDArray[np.complex128]) -> Floats:
    return np.ascontiguousarray(waves, np.complex64).view(np.float32)


@kernel
def _complex_product(left: Floats, right: Floats) -> Floats:
    """left @ right, where each pair of floats along a row is a complex number."""
    rows, cols = right.shape
    doubled = np.empty((2 * rows, cols), np.float32)  # each row, and then that row times i
    for row in range(rows):
        for col in range(0, cols, 2):
            re, im = item(right, row * cols + col), item(right, row * cols + col + 1)
            doubled[2 * row, col], doubled[2 * row, col + 1] = re, im
            doubled[2 * row + 1, col], doubled[2 * row + 1, col + 1] = -im, re
    return product(left, doubled)
