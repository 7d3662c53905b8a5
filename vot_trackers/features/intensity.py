"""Raw intensity."""

from collections.abc import Iterator

import numpy as np

from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.types import Floats

GAIN, OFFSET = 1 / 255, -0.5


def centred(patches: Floats) -> Floats:
    """Grey levels as DSST scales them: -0.5..0.5."""
    return patches * np.float32(GAIN) + np.float32(OFFSET)


class Intensity(PixelFeature):
    channels = 1

    def slabs(self, patch: Floats) -> Iterator[Floats]:
        yield centred(patch)[:, :, None]
