"""Raw intensity."""

import numpy as np

from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.simd import NATIVE, zeros
from vot_trackers.core.types import Floats


def centred(patches: Floats) -> Floats:
    """Grey levels as DSST scales them: -0.5..0.5."""
    return patches * np.float32(1 / 255) - np.float32(0.5)


class Intensity(PixelFeature):
    channels = 1

    def __call__(self, patch: Floats) -> Floats:
        maps = zeros(*patch.shape, NATIVE)
        maps[:, :, 0] = centred(patch)
        return maps
