"""A simulated camera's faults: its tones, noise, blur and graphics."""

from typing import Any

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf.geometry import CROP
from vot_trackers.training.tircf.chance import log_uniform

_PERIOD = 512  # pixels after which the noise repeats
_GRAIN = np.pad(np.random.default_rng(0).standard_normal((_PERIOD, _PERIOD), np.float32), (0, 2 * CROP), "wrap")


class Camera:
    """Its gain, gamma and focus drift over `length` frames, and some frames are smeared by up to a part of `side`."""

    def __init__(self, rng: Generator, length: int, side: float) -> None:
        def drift(amount: float) -> Any:
            phases = np.arange(length) / log_uniform(rng, 60, 600) + rng.random()
            return np.exp(amount * rng.random() * np.sin(2 * np.pi * phases))

        self._gains = np.exp(rng.normal(-0.15, 0.4)) * (-1 if rng.random() < 0.15 else 1) * drift(0.35)
        self._gammas = np.exp(rng.normal(0, 0.25)) * drift(0.3)
        self._fold = rng.uniform(0.1, 0.7) * (rng.random() < 0.06)  # A palette's brightness need not rise with heat.
        focus = log_uniform(rng, 0.4, 1.3) * (rng.random() < 0.3) * drift(0.7)
        smeared = rng.random((length, 2)) < 0.2 * rng.random() ** 4
        self._blurs = focus[:, None] + smeared * rng.uniform(0.02, 0.1, (length, 2)) * side
        self._noise, self._stripes = np.exp(rng.normal(0.1, 1.0)), log_uniform(rng, 1, 8) * (rng.random() < 0.1)
        self._offsets = rng.integers(_PERIOD, size=(length, 2))
        self._graphics, self._rng = rng.random() < 0.06, rng

    def expose(self, canvas: Pixels, region: Box, time: int) -> Floats:
        """The canvas, which shows that region of the frame, as the camera gives it."""
        (rows, cols), (smear_x, smear_y), (dx, dy) = canvas.shape, self._blurs[time], self._offsets[time].tolist()
        across, down = cols / region.w, rows / region.h
        if smear_x or smear_y:
            canvas = cv2.GaussianBlur(
                canvas, (0, 0), min(smear_x * across, 4) + 0.1, sigmaY=min(smear_y * down, 4) + 0.1
            )
        canvas = cv2.pow(canvas.clip(0, 300) * np.float32(1 / 255), self._gammas[time])
        if self._fold:
            canvas = np.abs(canvas - np.float32(self._fold))
        x, y = round(region.x * across) % _PERIOD, round(region.y * down)
        grain = _GRAIN[(y + dy) % _PERIOD :, (x + dx) % _PERIOD :][:rows, :cols]
        canvas = cv2.addWeighted(canvas, 255 * self._gains[time], grain, self._noise, 0)
        return np.asarray(canvas + _GRAIN[0, x : x + cols] * np.float32(self._stripes) if self._stripes else canvas)

    def draw_graphics(self, crops: Floats, time: int) -> None:
        rng = self._rng
        if self._graphics and rng.random() < 0.7:
            place, width = rng.integers(10, CROP - 10, 2), int(rng.integers(1, 4))
            ink = float(rng.choice([0, 255 * self._gains[time]]))
            for crop in crops:
                cv2.drawMarker(crop, (place + rng.integers(-2, 3, 2)).tolist(), (ink,), cv2.MARKER_CROSS, 60, width)
