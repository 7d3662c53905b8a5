"""Raw intensity."""

import numpy as np

from vot_trackers.core.feature import pooled
from vot_trackers.core.simd import Floats


def centred(patches: Floats) -> Floats:
    """Grey levels as DSST scales them: -0.5..0.5."""
    return patches * np.float32(1 / 255) - np.float32(0.5)


class Intensity:
    channels = 1

    def __call__(self, patches: Floats, cell: int) -> Floats:
        return pooled(centred(patches)[:, None], cell)
