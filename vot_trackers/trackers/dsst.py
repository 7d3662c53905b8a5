"""DSST (Danelljan et al. 2014), as in section 3.1 of Gundogdu et al. 2016."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from vot_trackers.core.feature import Feature, PixelFeature
from vot_trackers.core.frames import Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats
from vot_trackers.features.hog import Hog
from vot_trackers.numerics.band import Band
from vot_trackers.numerics.response import confidence, gaussian_spectrum, peak
from vot_trackers.numerics.ridge import RidgeFilter
from vot_trackers.trackers.shared.scale import ScaleFilter, scale_factors
from vot_trackers.trackers.shared.window import Window

_DOUBTFUL = 0.15  # a peak that is lower than nearly all on the target, and higher than most beside it
_SCALE_SIGMA = 1 / (4 * math.sqrt(33))  # the scale label's deviation in steps, for each scale sample (DSST code)


@dataclass(frozen=True, kw_only=True)
class DsstOptions(Options):
    padding: float = option(1.0, 0, 8, "window size beyond the target's, in target sizes (DSST code)")
    label_sigma: float = option(1 / 16, 0.01, 1, "label deviation, in target sizes (DSST code)")
    regularisation: float = option(0.01, 1e-6, 1e6, "lambda of eq. 1, for both filters (DSST code)")
    learning_rate: float = option(0.025, 0, 1, "mu of eq. 3, per frame, for both filters (DSST code)")
    scales: int = option(33, 1, 99, "number of scale samples, odd (DSST code)")
    scale_step: float = option(1.02, 1.001, 1.2, "ratio between scale samples (DSST code)")
    scale_area: int = option(512, 64, 4096, "largest scale sample, in pixels (DSST code)")
    max_area: int = option(256 * 256, 256, 400 * 400, "largest window, in pixels; a larger one is shrunk (ours)")


class Dsst(Tracker):
    def __init__(self, options: DsstOptions, feature: Feature) -> None:
        self.options, self._feature = options, feature
        self._factors = scale_factors(options.scales, options.scale_step)

    def _start(self, frame: Frame) -> None:
        options = self.options
        self._window = window = Window.around(self.box, options.padding, options.max_area)
        label = gaussian_spectrum(window.shape, options.label_sigma * window.target_side)
        self._band = Band(label)
        self._translation = RidgeFilter(self._band.label, options.regularisation)
        self._translation.learn(self._sample(frame), 1.0)
        self._scale = ScaleFilter(
            frame,
            self.box,
            Hog(),
            self._factors,
            sigma=options.scales * _SCALE_SIGMA,
            area=options.scale_area,
            regularisation=options.regularisation,
        )

    def _step(self, frame: Frame) -> float:
        # Eq. 4 at the old position and scale.
        sample = self._sample(frame)
        dx, dy, height = peak(self._respond(sample))
        self._move(*self._window.shift(self.box, dx, dy))

        # The same along the scale axis, at the new position.
        sizes = self._scale.sample(frame, self.box)
        scores = self._scale.respond(sizes)
        best = int(scores.argmax())
        rescaled = scores[best] > scores[len(scores) // 2]
        if rescaled:
            self._resize(self._factors.item(best, 0))
            sizes = self._scale.resample(frame, self.box, sizes, best)

        # Eq. 3 on samples at the new box; one that the box did not move from is the same sample.
        self._translation.learn(self._sample(frame) if dx or dy or rescaled else sample, self.options.learning_rate)
        self._scale.learn(sizes, self.options.learning_rate)
        return confidence(height, _DOUBTFUL)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        channels = np.concatenate(list(self._slabs(frame)), axis=2)
        return channels[..., : self._feature.channels], self._respond(self._sample(frame))

    def _respond(self, sample: Floats) -> Floats:
        return self._band.response(self._translation.respond(sample))

    def _slabs(self, frame: Frame) -> Iterable[Floats]:
        patch = self._window.patch(frame, self.box)
        return self._feature.slabs(patch) if isinstance(self._feature, PixelFeature) else self._feature(patch[None], 1)

    def _sample(self, frame: Frame) -> Floats:
        return self._band.sample(self._slabs(frame), self._feature.channels, self._window.taper)
