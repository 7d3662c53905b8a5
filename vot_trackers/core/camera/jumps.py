"""Guesses at a change of view that is too large for the blocks to follow: a slew or a step of the zoom."""

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.camera.blocks import Agreement, agree
from vot_trackers.core.camera.warp import Warp
from vot_trackers.core.types import Floats

_SIDE = 64  # pixels of the square that shifts are sought in
_TAPER = np.sqrt(np.outer(*2 * [np.hanning(_SIDE)])).astype(np.float32)
_ZOOMS = 1.07 ** np.arange(2, 22)  # up to 4, in and out
_FINER = 1.017 ** np.arange(-4, 5)
_SMALLEST = 48  # pixels of a thumbnail in which a step is sought
_SAME = 0.6  # a correlation
_MIDDLE = 0.8  # share of the closer view that is sought in the wider one


def slews(before: Floats, after: Floats) -> list[Warp]:
    """The two highest peaks of the phase correlation. Graphics and fixed noise often own one of them."""
    first, second = (_spectrum(image) for image in (before, after))
    cross = second * first.conj()
    cross /= np.abs(cross) ** 0.8 + 1e-6
    surface = cv2.idft(cross.view(np.float32).reshape(_SIDE, _SIDE, 2), flags=cv2.DFT_REAL_OUTPUT)
    surface, guesses = np.fft.fftshift(surface), []
    for _ in range(2):
        col, row = cv2.minMaxLoc(surface)[3]
        surface[max(row - 1, 0) : row + 2, max(col - 1, 0) : col + 2] = 0
        guesses.append(Warp(1, complex((col / _SIDE - 0.5) * before.shape[1], (row / _SIDE - 0.5) * before.shape[0])))
    return guesses


def is_new(before: Floats, after: Floats) -> bool:
    """Whether the coarse details have changed as much as a step of the zoom changes them."""
    if min(before.shape) < _SMALLEST:
        return False
    first, second = (_detail(_reduced(image, 2)) for image in (before, after))
    return cv2.matchTemplate(first, second, cv2.TM_CCORR_NORMED).item() < _SAME


def zoom_step(before: Floats, after: Floats) -> tuple[float, Warp]:
    """The likeliest step in or out, after the correlation that it gives. It is sought at half size, then closely."""
    first, second = _reduced(before, 2), _reduced(after, 2)
    inward, outward = _zoom_in(first, second, _ZOOMS), _zoom_in(second, first, _ZOOMS)
    if inward[0] > outward[0]:
        return _zoom_in(before, after, inward[1].zoom * _FINER)
    score, warp = _zoom_in(after, before, outward[1].zoom * _FINER)
    return score, warp.inverse()


def agree_zoomed(before: Floats, after: Floats, guess: Warp) -> Agreement:
    """Blocks cannot stretch, so the wider view is first enlarged to the closer one, and that blurred alike."""
    wide, close, inward = (before, after, guess) if guess.zoom > 1 else (after, before, guess.inverse())
    zoom, dx, dy = inward.zoom, inward.offset.real, inward.offset.imag
    matrix = np.array([[zoom, 0, dx + (zoom - 1) / 2], [0, zoom, dy + (zoom - 1) / 2]])
    enlarged = cv2.warpAffine(wide, matrix, wide.shape[::-1], borderMode=cv2.BORDER_REPLICATE)
    found = agree(blurred(np.asarray(enlarged), 0.6), blurred(close, 0.5 * zoom), Warp())
    inward = inward.then(found.warp)
    return found._replace(warp=inward if guess.zoom > 1 else inward.inverse())


def blurred(image: Floats, sigma: float) -> Floats:
    return np.asarray(cv2.GaussianBlur(image, (0, 0), sigma))


def _spectrum(image: Floats) -> np.ndarray:
    small = cv2.resize(image, (_SIDE, _SIDE))
    return cv2.dft((small - small.mean()) * _TAPER, flags=cv2.DFT_COMPLEX_OUTPUT).view(np.complex64)[:, :, 0]


def _zoom_in(wide: Floats, close: Floats, zooms: NDArray[np.floating]) -> tuple[float, Warp]:
    rows, cols = wide.shape
    best, detail = (-1.0, Warp()), _detail(wide)
    for zoom in zooms.tolist():
        small = _detail(_reduced(close, zoom))
        top, left = (round(side * (1 - _MIDDLE) / 2) for side in small.shape)
        part = small[top : len(small) - top, left : small.shape[1] - left]
        # A lens zooms about the middle of the view, give or take a turn of the camera.
        y, x = (max((whole - side) // 2 - whole // 8, 0) for whole, side in zip(wide.shape, part.shape, strict=True))
        scores = cv2.matchTemplate(detail[y : rows - y, x : cols - x], part, cv2.TM_CCORR_NORMED)
        _, score, _, (col, row) = cv2.minMaxLoc(scores)
        if score > best[0]:
            best = score, Warp(zoom, zoom * complex(left - x - col, top - y - row))
    return best


def _reduced(image: Floats, factor: float) -> Floats:
    return np.asarray(cv2.resize(image, None, fx=1 / factor, fy=1 / factor, interpolation=cv2.INTER_AREA))


def _detail(image: Floats) -> Floats:
    return cv2.GaussianBlur(image, (3, 3), 0) - cv2.blur(image, (5, 5))
