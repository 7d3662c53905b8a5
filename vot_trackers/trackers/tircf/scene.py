"""What TIRCF keeps of the target's surroundings, to compute channels from."""

from collections import deque
from copy import copy

import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Excerpt, Frame
from vot_trackers.core.types import Floats, Shape
from vot_trackers.core.window import Window
from vot_trackers.features.thermal import ThermalCues

_LAG = 4  # frames between the two that motion is measured from
_MARGIN = 1.3  # Room for the window to move before its copy is used as the earlier frame.
_TONE_RATE = 0.05
_LEAST_CONTRAST = 2.0  # grey levels


class Scene:
    """The window's part of the present frame and of the last few, and the target's grey level and contrast."""

    def __init__(self, frame: Frame, box: Box, window: Window) -> None:
        self._window = window
        self.look(frame, box)
        self._earlier: deque[Excerpt] = deque([self._now], _LAG)
        self._tone = self._measure_tone(box)

    def look(self, frame: Frame, box: Box) -> None:
        """Take the present frame, around this box."""
        self._now = frame.excerpt(self._window.region(box), self._window.pixels, _MARGIN, _MARGIN)

    def is_frozen(self, frame: Frame) -> bool:
        """Whether nothing has changed around the window since the last frame."""
        return frame.repeats(self._now)

    def channels(self, cues: ThermalCues, region: Box, shape: Shape, cell: int) -> Floats:
        pixels = shape[0] * cell, shape[1] * cell
        now, earlier = self._now.patches(region, pixels)[0], self._earlier[0].patches(region, pixels)[0]
        return cues(now, earlier, cell, *self._tone.tolist())

    def learn(self, box: Box, trust: float) -> None:
        self._tone += _TONE_RATE * trust * (self._measure_tone(box) - self._tone)

    def advance(self) -> None:
        """The present frame becomes the latest of the earlier ones."""
        self._earlier.append(self._now)

    def slewed(self, dx: float, dy: float) -> "Scene":
        """A copy in which the earlier frames have moved by this much, as when the camera turns."""
        scene = copy(self)
        scene._earlier = deque((excerpt.moved(round(dx), round(dy)) for excerpt in self._earlier), _LAG)
        return scene

    def _measure_tone(self, box: Box) -> NDArray[np.float64]:
        """The mean of the box's middle, and the deviation from it within twice the box."""
        patch = self._now.patches(box.scaled(2, 2), (16, 16))[0]
        level = patch[5:11, 5:11].mean()
        return np.array([level, np.sqrt(np.square(patch - level).mean()) + _LEAST_CONTRAST], np.float64)
