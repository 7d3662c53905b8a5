"""Camera motion: how the whole scene moves from frame to frame, and when its grey levels jump."""

import cv2

from vot_trackers.core.camera import jumps
from vot_trackers.core.camera.blocks import Agreement, agree
from vot_trackers.core.camera.thumbnails import GAIN_JUMP, Thumbnail, Tone, tone_jump
from vot_trackers.core.camera.warp import Warp
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.types import Floats, Pixels

__all__ = ["CameraMotion", "Warp"]

_FEWEST = 6  # blocks that must agree; fewer may all lie on one target
_TEXTURED = 16  # blocks that agree in a scene with texture
_STILL_SHIFT, _STILL_FACTOR = 0.04, 0.0012  # per frame, in thumbnail pixels and as a share; less is noise
_ABRUPT = 1.4  # A step of the zoom changes the thumbnail at least this many times as much as is usual.
_ZOOMED = 0.7  # a correlation from which few blocks need to confirm such a step
_REST = 12  # frames after a vain search for a step of the zoom in which there is no other; it takes milliseconds
_RATE = 0.2  # per frame, of the usual change and the usual number of agreeing blocks


class CameraMotion:
    """Measures the shift, zoom and roll between successive frames, on thumbnails of them.

    After each `update`, `tone` holds any jump of gain or polarity, `textured` tells whether the scene showed enough
    to be sure of its motion, and `change` is the mean change in grey levels.
    """

    def __init__(self, frame: Pixels) -> None:
        self._thumbnail = Thumbnail.of(checked_pixels(frame))
        self._last = Warp()  # in the thumbnail
        self._usual_blocks = self._usual_change = self.change = 0.0
        self._resting, self.textured = 0, False
        self.tone: Tone | None = None

    def update(self, frame: Pixels) -> Warp:
        """The warp from the previous frame to this one: no change, if the scene is too bare to tell."""
        before = self._thumbnail
        after = Thumbnail.of(checked_pixels(frame), before.levels)
        self.change, self.tone = cv2.norm(before.grey, after.grey, cv2.NORM_L1) / after.grey.size, None
        if not self.change:
            return Warp()
        found, self.tone = self._compare(before, after, self.change > _ABRUPT * self._usual_change)
        self._usual_change += _RATE * (self.change - self._usual_change)
        self._thumbnail = after.retoned(before, self.tone) if self.tone else after
        self.textured = found.blocks >= _TEXTURED
        if found.blocks < _FEWEST:
            return Warp()
        factor, shift = found.warp.factor, found.warp.shift(after.middle)
        factor, shift = (factor if abs(factor - 1) > _STILL_FACTOR else 1), shift * (abs(shift) > _STILL_SHIFT)
        self._last = Warp(factor, after.middle * (1 - factor) + shift)
        return Warp(factor, self._last.offset * after.scale)

    def _compare(self, before: Thumbnail, after: Thumbnail, abrupt: bool) -> tuple[Agreement, Tone | None]:
        last = self._last if abs(self._last.zoom - 1) < 0.05 else Warp()
        found = agree(before.grey, after.grey, last)
        unmatched = found.blocks < 0.5 * found.textured + _FEWEST and not after.resembles(before)
        tone = tone_jump(before, after, Warp()) if unmatched else None
        if tone and tone[0] < 0:
            return self._motion(before.grey, -after.grey, agree(before.grey, -after.grey, last), last, abrupt), tone
        found = self._motion(before.grey, after.grey, found, last, abrupt)
        # A turn of the camera also changes the contrast, by what it brings into view.
        if abs(after.contrast - before.contrast) > GAIN_JUMP * before.contrast and abs(found.warp.zoom - 1) < 0.02:
            return found, tone_jump(before, after, found.warp)
        return found, None

    def _motion(self, before: Floats, after: Floats, best: Agreement, last: Warp, abrupt: bool) -> Agreement:
        """If too few blocks agree with the last frame's motion, try a slew, and then a step of the zoom."""
        usual, self._resting = self._usual_blocks, max(self._resting - 1, 0)
        if best.textured >= _FEWEST and best.blocks < 0.8 * min(usual or _TEXTURED, best.textured):
            others = (agree(before, after, guess) for guess in (Warp(), *jumps.slews(before, after)) if guess != last)
            best = max(best, *others, key=lambda found: found.blocks)
        broken = abrupt and usual >= _FEWEST and best.blocks < 0.4 * min(usual, best.textured)
        if broken and not self._resting and jumps.is_new(before, after):
            score, guess = jumps.zoom_step(before, after)
            found = jumps.agree_zoomed(before, after, guess)
            if found.blocks >= max(1.5 * best.blocks, 0.4 * found.textured * (score < _ZOOMED), _FEWEST):
                return found
            usual, self._resting = 0, _REST
        self._usual_blocks = usual + (_RATE if usual else 1.0) * (best.blocks + 0.1 - usual)
        return best
