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
        self._first, self._recent, self._last, self._labels, self._filter, self._correlation = (
            np.zeros(geometry.INPUTS[name], np.float32)
            for name in ("first", "recent", "last", "labels", "filter", "filter")
        )
        self._power = np.zeros(HALF * FINE_CELLS, np.float32)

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
            peak = geometry.desired_peak(x, y).view(np.float32)
            self._filter = _learn_filter(self._correlation, self._power, reading.spectrum, peak, np.float32(share))


@kernel
def _learn_filter(correlation: Floats, power: Floats, spectrum: Floats, peak: Floats, share: np.float32) -> Floats:
    """Move the filter's two sums towards a sample's, and return what `geometry.solve_filter` gives for them."""
    samples, peak = spectrum.reshape(len(spectrum), -1), peak.ravel()
    weights, gains = np.empty_like(correlation), np.zeros_like(power)
    for sample in samples:
        for k in range(len(power)):
            gains[k] += sample[2 * k] ** 2 + sample[2 * k + 1] ** 2
    for k in range(len(power)):
        power[k] += share * (gains[k] - power[k])
        gains[k] = 1 / (power[k] + REGULARISATION)
    for n in range(len(samples)):
        sample, sums, solved = samples[n], correlation[n].ravel(), weights[n].ravel()
        for k in range(len(power)):
            real, imaginary, a, b = sample[2 * k], sample[2 * k + 1], peak[2 * k], peak[2 * k + 1]
            first = sums[2 * k] + share * (real * a - imaginary * b - sums[2 * k])
            second = sums[2 * k + 1] + share * (real * b + imaginary * a - sums[2 * k + 1])
            sums[2 * k], sums[2 * k + 1] = first, second
            solved[2 * k], solved[2 * k + 1] = gains[k] * first, gains[k] * second
    return weights
