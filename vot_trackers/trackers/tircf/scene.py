"""What belongs to the frames and not to a target. All targets in one film share it."""

from collections import deque
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera import CameraMotion, Warp
from vot_trackers.core.camera.thumbnails import Tone
from vot_trackers.core.types import Pixels
from vot_trackers.trackers.tircf.graphics import Graphics
from vot_trackers.trackers.tircf.painting import Mask
from vot_trackers.trackers.tircf.parameters import TircfOptions

_REPEAT = 0.3  # grey levels; the mean change that a clock in the corner of a frozen picture stays under


class Shot(NamedTuple):
    pixels: Pixels  # a copy, with the graphics painted out
    pose: Warp  # from the first frame to this one


class Scene:
    """The latest frames, and what the camera did on the way to the newest."""

    def __init__(self, pixels: Pixels, mask: Mask | None, options: TircfOptions, lag: int) -> None:
        self.view = Box(0.0, 0.0, pixels.shape[1], pixels.shape[0])
        self.graphics = Graphics(pixels, mask, bool(options.graphics))
        self.shots = deque([Shot(self.graphics.paint(pixels), Warp())], lag + 1)
        self._camera = CameraMotion(self.shots[0].pixels) if options.camera else None
        self.warp = Warp()
        self.tone: Tone | None = None
        self.new_graphics: Mask | None = None

    def advance(self, pixels: Pixels, targets: Sequence[Box]) -> bool:
        """Take the next frame, unless it repeats the last, as a camera's do while its shutter calibrates."""
        painted, last, camera = self.graphics.paint(pixels), self.shots[-1], self._camera
        if camera:
            self.warp, self.tone = camera.update(painted), camera.tone
        if not camera or camera.change < _REPEAT:
            parts = (box.scaled(3, 3).slices() for box in targets)
            pairs = [(painted[part], last.pixels[part]) for part in parts]
            if any(new.size for new, _ in pairs) and all(np.array_equal(*pair, equal_nan=True) for pair in pairs):
                return False
        self.new_graphics = self.graphics.watch(
            pixels, self.warp, targets, bool(camera and camera.textured), bool(self.tone)
        )
        if self.new_graphics is not None:
            painted = self.graphics.paint(pixels)
        if self.tone:  # Earlier frames have other grey levels, and would show motion everywhere.
            self.shots.clear()
        self.shots.append(Shot(painted, last.pose.then(self.warp)))
        return True
