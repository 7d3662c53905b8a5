"""The low frequencies that a filter with a wide label needs.

A ridge filter's response is its label's spectrum times a ratio, so frequencies at which the label vanishes need not
be computed or stored. DSST's label leaves about 43 x 22 of them, however large the window.
"""

import numpy as np

from vot_trackers.core.linear import product
from vot_trackers.core.response import offsets
from vot_trackers.core.types import Complexes, Floats

_FAINT = 1e-4  # of the label's strongest frequency


class Band:
    def __init__(self, label: Floats) -> None:
        """`label` is a `gaussian_spectrum`. `self.label` is its part within the band, and has the band's shape."""
        rows, cols = label.shape[0], 2 * label.shape[1] - 2
        strong = np.abs(label) > _FAINT * label[0, 0]
        reach, half = (1 + int(np.flatnonzero(axis)[-1]) for axis in (strong[: rows // 2 + 1, 0], strong[0]))
        down, across = offsets(min(2 * reach - 1, rows)).round().astype(np.intp), np.arange(half)
        self.label = np.ascontiguousarray(label[down, :half])
        waves = np.exp(2j * np.pi / rows * np.outer(np.arange(rows), down)) / rows
        self._down = np.ascontiguousarray(np.hstack([waves.real, waves.imag]), np.float32)
        waves = np.exp(-2j * np.pi / cols * np.outer(np.arange(cols), across)) / cols
        waves *= np.where(2 * across % cols, 2, 1)  # for the mirrored half of the spectrum
        self._across = waves.astype(np.complex64).view(np.float32).T.copy()

    def response(self, spectrum: Complexes) -> Floats:
        """The map whose spectrum is this within the band, and zero outside it."""
        parts = np.concatenate([spectrum, spectrum * np.complex64(1j)]).view(np.float32)
        return product(product(self._down, parts), self._across)
