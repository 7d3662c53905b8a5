"""A few synthetic frames that take a tracker down all its paths, so that its kernels compile or load beforehand."""

from collections.abc import Iterator

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels

BOX = Box(24.0, 24.0, 16.0, 16.0)


def frames_like(pixels: Pixels) -> Iterator[Pixels]:
    """A square that moves, vanishes and then turns black-hot, in these pixels' type and channels."""
    ground = np.kron(np.random.default_rng(0).integers(10, 50, (16, 16)), np.ones((4, 4)))
    for number in range(6):
        frame = np.roll(ground, number, axis=1)
        frame[24:40, 24 + number : 40 + number] += 70 * (number != 3)
        yield np.dstack([frame if number < 5 else 127 - frame] * pixels.shape[2]).astype(pixels.dtype)
