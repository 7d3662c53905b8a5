"""What is known of the target's looks: the first template, a recent one, the last crop, and a correlation filter."""

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import kernel
from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.geometry import CONTEXT, CROP, FINE_CELLS, FIRST_CELLS, HALF, REGULARISATION, WIDTH
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Query, Reading


def still_crops(frame: Frame, aim: Box) -> Floats:
    """The network's crops where there is no earlier frame."""
    return np.array([frame.patch(aim.scaled(CONTEXT, CONTEXT), (CROP, CROP))] * 3)


def crops_around(aim: Box, frame: Frame, earlier: Frame, warp: Warp, back: complex) -> Floats:
    """`warp` leads from the frame to the earlier one, and `back` from there to where the target should have been."""
    region = aim.scaled(CONTEXT, CONTEXT)
    ground, shape = warp.box(region), (CROP, CROP)
    excerpt = earlier.excerpt(ground, shape, 1 + 2 * abs(back.real) / ground.w, 1 + 2 * abs(back.imag) / ground.h)
    before = (excerpt.patches(part, shape) for part in (ground, ground.moved(back.real, back.imag)))
    return np.concatenate([frame.patch(region, shape)[None], *before])


class Appearance:
    """It knows nothing until it has learned from a reading of the start frame."""

    def __init__(self, start: Box, filtered: bool) -> None:
        self._start, self._filtered, self._samples = start, filtered, 0.0
        self._first, self._recent, self._last, self._labels, self._filter = (
            np.zeros(geometry.INPUTS[name], np.float32) for name in ("first", "recent", "last", "labels", "filter")
        )
        self._correlation, self._power = np.zeros_like(self._filter), np.zeros(HALF * FINE_CELLS, np.float32)

    def query(self, prior: Motion, crops: Floats) -> Query:
        looks = self._first, self._recent, self._last, self._labels, self._filter
        return Query(crops, *looks, prior.cues(self._start), prior.memory)

    def learn(self, reading: Reading, aim: Box, box: Box, rate: float) -> None:
        """Take in the target in `box`, from the crop around `aim`. The first 1 / `rate` samples weigh alike."""
        features, weight = reading.features.reshape(WIDTH, -1).T, reading.clear
        if not self._samples:
            self._first, weight = features[FIRST_CELLS], 1.0
        self._samples += weight
        share = weight * max(rate, 1 / self._samples)
        x, y = (box.centre[0] - aim.centre[0]) / aim.w, (box.centre[1] - aim.centre[1]) / aim.h
        place = x, y, box.w / aim.w, box.h / aim.h
        self._recent = (1 - share) * self._recent + (share * geometry.template_weights(*place)) @ features
        self._last, self._labels = reading.features, geometry.cell_labels(*place)
        if self._filtered:
            self._filter, peak = np.empty_like(self._filter), geometry.desired_peak(x, y).view(np.float32).ravel()
            weights, sums, sample = (a.reshape(len(a), -1) for a in (self._filter, self._correlation, reading.spectrum))
            _learn_filter(weights, sums, self._power, sample, peak, np.float32(share), np.zeros_like(self._power))


@kernel
def _learn_filter(
    weights: Floats, sums: Floats, power: Floats, sample: Floats, peak: Floats, share: np.float32, gains: Floats
) -> None:
    """Move the filter's sums and power towards a sample's, and set the weights as `geometry.solve_filter` would.

    Rows are channels, and `gains` are zeros to work in: making or reshaping arrays here doubles the time to compile.
    """
    for n in range(len(sample)):
        for k in range(len(power)):
            gains[k] += sample[n, 2 * k] * sample[n, 2 * k] + sample[n, 2 * k + 1] * sample[n, 2 * k + 1]
    for k in range(len(power)):
        power[k] += share * (gains[k] - power[k])
        gains[k] = 1 / (power[k] + REGULARISATION)
    for n in range(len(sample)):
        for k in range(len(power)):
            real, imaginary, a, b = sample[n, 2 * k], sample[n, 2 * k + 1], peak[2 * k], peak[2 * k + 1]
            first = sums[n, 2 * k] + share * (real * a - imaginary * b - sums[n, 2 * k])
            second = sums[n, 2 * k + 1] + share * (real * b + imaginary * a - sums[n, 2 * k + 1])
            sums[n, 2 * k], sums[n, 2 * k + 1] = first, second
            weights[n, 2 * k], weights[n, 2 * k + 1] = gains[k] * first, gains[k] * second
