"""Plain NumPy forms of the kernels' layouts and of the dense problems that they solve."""

import numpy as np
from scipy.ndimage import gaussian_filter

from vot_trackers.core.frames import Frame
from vot_trackers.numerics.simd import padded


class _Unchanged:
    """Grey levels that leave a frame's numbers as they are."""

    def grey(self, pixels):
        return np.array(pixels[:, :, 0], np.float32, order="C")


def frame_of(image):
    return Frame(image[:, :, None], _Unchanged())


def lanes_of(maps):
    """(..., channels) values as the kernels take them."""
    spare = padded(maps.shape[-1]) - maps.shape[-1]
    return np.ascontiguousarray(np.pad(maps, [(0, 0)] * (maps.ndim - 1) + [(0, spare)]), np.float32)


def spectrum_of(maps):
    """The half spectrum of (rows, cols, channels) maps as the kernels take it."""
    spectrum = np.fft.rfft2(maps, axes=(0, 1))
    return lanes_of(np.stack([spectrum.real, spectrum.imag], axis=2))


def cell_averages(maps, cell):
    """(rows, cols, ...) values averaged over whole cells."""
    rows, cols = maps.shape[0] // cell, maps.shape[1] // cell
    return maps[: rows * cell, : cols * cell].reshape(rows, cell, cols, cell, *maps.shape[2:]).mean((1, 3))


def shifts_of(maps):
    """The matrix that turns a flat filter into its flat circular correlation with (rows, cols, channels) maps."""
    return np.array([np.roll(maps, (-dy, -dx), (0, 1)).ravel() for dy, dx in np.ndindex(maps.shape[:2])], np.float64)


def history_weights(count, rate):
    """What a running mean leaves of each of `count` samples, oldest first."""
    return [(rate if age < count - 1 else 1) * (1 - rate) ** age for age in reversed(range(count))]


def least_squares(matrices, labels, weights, penalty):
    """The f that minimises sum(weight * |matrix f - label|^2) + sum(penalty * f^2)."""
    size = matrices[0].shape[1]
    rows = [np.sqrt(weight) * matrix for matrix, weight in zip(matrices, weights, strict=True)]
    targets = [np.sqrt(weight) * np.ravel(label) for label, weight in zip(labels, weights, strict=True)]
    system = np.vstack([*rows, np.eye(size) * np.sqrt(penalty)])
    return np.linalg.lstsq(system, np.concatenate([*targets, np.zeros(size)]), rcond=None)[0]


def texture(shape, seed, blur=1.5):
    """Smooth noise that spans 0..255."""
    values = gaussian_filter(np.random.default_rng(seed).normal(size=shape), blur, mode="wrap")
    return (255 * (values - values.min()) / np.ptp(values)).astype(np.float32)
