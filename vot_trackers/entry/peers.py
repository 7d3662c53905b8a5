"""OpenCV's and dlib's trackers as classes with `init` and `update`.

This file also runs in their own venv, so it imports nothing of this package.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np


class _OpenCv:
    NAME: str
    COLOUR: bool  # whether its default features need three channels

    def __init__(self) -> None:
        import cv2

        if not hasattr(cv2, self.NAME):
            raise ImportError(f"cv2 has no {self.NAME}: it comes with opencv-contrib-python")
        self._class = getattr(cv2, self.NAME)

    def init(self, frame: np.ndarray, box: Sequence[float]) -> None:
        self._tracker, self._levels = self._class.create(), _Levels(frame)
        x, y, w, h = map(round, box)
        self._tracker.init(self._picture(frame), (x, y, max(w, 1), max(h, 1)))

    def update(self, frame: np.ndarray) -> Sequence[float] | None:
        found, box = self._tracker.update(self._picture(frame))
        return box if found else None

    def _picture(self, frame: np.ndarray) -> np.ndarray:
        frame = self._levels.eight_bits(frame)
        return np.dstack([frame] * 3) if self.COLOUR and frame.ndim == 2 else frame


class Csrt(_OpenCv):
    NAME, COLOUR = "TrackerCSRT", False


class Kcf(_OpenCv):
    NAME, COLOUR = "TrackerKCF", True


class Dlib:
    """dlib's rectangles include their last pixel."""

    def __init__(self) -> None:
        import dlib

        self._dlib = dlib

    def init(self, frame: np.ndarray, box: Sequence[float]) -> None:
        x, y, w, h = box
        self._tracker, self._levels = self._dlib.correlation_tracker(), _Levels(frame)
        self._tracker.start_track(self._levels.eight_bits(frame), self._dlib.drectangle(x, y, x + w - 1, y + h - 1))

    def update(self, frame: np.ndarray) -> Sequence[float]:
        self._tracker.update(self._levels.eight_bits(frame))
        place = self._tracker.get_position()
        return place.left(), place.top(), place.width(), place.height()


class _Levels:
    """These trackers take 8 bits. Deeper frames are scaled by the range of the one that the track started on."""

    def __init__(self, first: np.ndarray) -> None:
        self._low = float(first.min())
        self._gain = 255 / max(float(first.max()) - self._low, 1.0)

    def eight_bits(self, frame: np.ndarray) -> np.ndarray:
        if frame.dtype == np.uint8:
            return frame
        return ((frame.astype(np.float32) - self._low) * self._gain).clip(0, 255).round().astype(np.uint8)
