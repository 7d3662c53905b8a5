"""Raw intensity."""

import numpy as np

from vot_trackers.core.feature import Feature, cell_means, pooled
from vot_trackers.core.simd import padded
from vot_trackers.core.types import Floats


def centred(patches: Floats) -> Floats:
    """Grey levels as DSST scales them: -0.5..0.5."""
    return patches * np.float32(1 / 255) - np.float32(0.5)


class Intensity:
    channels = 1

    def __call__(self, patches: Floats, cell: int) -> Floats:
        return pooled(centred(patches)[:, None], cell)


class WithIntensity:
    """Another feature's channels, then the intensity in one of their spare lanes."""

    def __init__(self, feature: Feature) -> None:
        self._feature, self.channels = feature, feature.channels + 1
        assert padded(self.channels) == padded(feature.channels)

    def __call__(self, patches: Floats, cell: int) -> Floats:
        cells = self._feature(patches, cell)
        cells[..., self.channels - 1] = [centred(cell_means(patch, cell)) for patch in patches]
        return cells
