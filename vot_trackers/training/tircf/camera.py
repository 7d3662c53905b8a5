"""A simulated camera's faults: its tones, noise, blur and graphics."""

from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.trackers.tircf.geometry import CONTEXT, CROP


class Camera(NamedTuple):
    gain: float  # negative for black-hot
    gamma: float
    noise: float  # grey levels
    blur: float  # pixels of the frame
    graphics: bool

    @classmethod
    def draw(cls, rng: Generator) -> "Camera":
        gain = np.exp(rng.normal(-0.15, 0.35)) * (-1 if rng.random() < 0.15 else 1)
        noise, blur = np.exp(rng.normal(0.2, 0.9)), rng.uniform(0.4, 1.1) * (rng.random() < 0.35)
        return cls(gain, np.exp(rng.normal(0, 0.25)), noise, blur, rng.random() < 0.08)

    def spoil(self, planes: list[Pixels], aim: Box, still: bool, flicker: float, rng: Generator) -> list[Pixels]:
        """`flicker` is 1 for a frame that is far in time from the others."""
        rows, cols = planes[0].shape
        native = min(max(round(CONTEXT * aim.h), 8), rows), min(max(round(CONTEXT * aim.w), 8), cols)
        gamma, gain = (
            self.gamma * np.exp(rng.normal(0, 0.12 * flicker)),
            self.gain * np.exp(rng.normal(0, 0.15 * flicker)),
        )
        blur = self.blur * np.array([cols / native[1], rows / native[0]])
        if rng.random() < 0.12 * flicker:  # a jerk of the camera
            blur[rng.integers(2)] += rng.uniform(0.01, 0.03) * cols
        spoiled, grains = [], rng.standard_normal((len(planes), *native), np.float32) * np.float32(self.noise)
        if still:  # The two earlier crops are then of the same pixels.
            grains[-1] = grains[len(grains) // 2]
        for plane, grain in zip(planes, grains, strict=True):
            if blur.any():
                plane = cv2.GaussianBlur(plane, (0, 0), blur[0] + 0.1, sigmaY=blur[1] + 0.1)
            plane = cv2.pow(plane.clip(0, 300) * np.float32(1 / 255), gamma) * np.float32(255 * gain)
            spoiled.append(cv2.resize(plane, (CROP, CROP)) + cv2.resize(grain, (CROP, CROP)))
        if self.graphics and rng.random() < 0.7:
            place, width = rng.integers(10, CROP - 10, 2), int(rng.integers(1, 4))
            ink = float(rng.choice([0, 255 * gain]))
            for plane in spoiled:
                cv2.drawMarker(plane, (place + rng.integers(-2, 3, 2)).tolist(), (ink,), cv2.MARKER_CROSS, 60, width)
        return spoiled * (3 // len(spoiled))
