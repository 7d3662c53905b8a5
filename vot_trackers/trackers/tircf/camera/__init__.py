"""The work that belongs to a frame and not to a target: what the camera and its operator have done."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf.camera import jumps
from vot_trackers.trackers.tircf.camera.blocks import BLOCK_AREA, Agreement, agree
from vot_trackers.trackers.tircf.camera.graphics import Graphics
from vot_trackers.trackers.tircf.camera.painting import Mask
from vot_trackers.trackers.tircf.camera.thumbnails import GAIN_JUMP, Thumbnail, Tone, tone_jump
from vot_trackers.trackers.tircf.camera.warp import Warp

KEPT = 768  # pixels along the side of the largest frame, or part of one, that a target keeps
_FEWEST = 6  # blocks that must agree; fewer may all lie on one target
_TEXTURED = 16  # blocks that must agree before a scene counts as standing still
_FIRM = 0.4  # share of the thumbnail that the agreeing blocks cover in a firm shot
_STILL_SHIFT, _STILL_ZOOM = 0.04, 0.0012  # per frame, in thumbnail pixels and as a share; less is noise
_REPEAT = 0.3  # grey levels; the mean change that a clock in the corner of a frozen picture stays under
_ABRUPT = 1.4  # A step of the zoom changes the thumbnail at least this many times as much as is usual.
_ZOOMED = 0.7  # a correlation from which few blocks need to confirm such a step
_REST = 12  # frames after a vain search for a step of the zoom in which there is no other; it takes milliseconds
_RATE = 0.2  # per frame, of the usual change and the usual number of agreeing blocks


class Shot(NamedTuple):
    pixels: Pixels  # with the graphics painted out; of a small frame, a copy that all targets can keep
    warp: Warp = Warp()  # from the frame before; no change, if the scene is too bare to tell
    tone: Tone | None = None  # a jump in the pixels' values
    support: float = 0.0  # the share of the scene that agrees with the warp
    still: bool = False  # whether the frame may be a repeat of the one before
    graphics: Mask | None = None
    fresh: Mask | None = None  # those that were first found in this frame

    @property
    def firm(self) -> bool:
        """Whether so much of the scene agrees that the camera cannot have done anything else."""
        return self.support >= _FIRM


class Camera:
    def __init__(self, pixels: Pixels, mask: Mask | None) -> None:
        """`mask` marks graphics that the user knows of."""
        self.size, self.graphics = (pixels.shape[1], pixels.shape[0]), Graphics(pixels, mask)
        self.shot = Shot(self.graphics.paint(pixels))
        self._thumbnail = Thumbnail.of(self.shot.pixels)
        self._last = Warp()  # in the thumbnail
        self._usual_blocks = self._usual_change = 0.0
        self._resting = 0

    def shoot(self, pixels: Pixels, targets: Sequence[Box]) -> None:
        """Make `shot` from the next frame."""
        painted, before = self.graphics.paint(pixels), self._thumbnail
        if painted is pixels and max(self.size) <= KEPT:
            painted = pixels.copy()
        after = Thumbnail.of(painted, before.levels)
        change = cv2.norm(before.grey, after.grey, cv2.NORM_L1) / after.grey.size
        if not change:
            self.shot = Shot(painted, Warp(), None, self.shot.support, True, self.graphics.mask)
            return
        found, tone = self._compare(before, after, change > _ABRUPT * self._usual_change)
        self._usual_change += _RATE * (change - self._usual_change)
        self._thumbnail, warp = after.retoned(before, tone) if tone else after, Warp()
        if found.blocks >= _FEWEST:
            self._last = self._steadied(found.warp)
            warp = Warp(self._last.zoom, self._last.dx * after.scale, self._last.dy * after.scale)
        fresh = self.graphics.watch(pixels, warp, targets, found.blocks >= _TEXTURED, bool(tone))
        if fresh is not None:
            painted = self.graphics.paint(pixels.copy())
            self._thumbnail = Thumbnail.of(painted, self._thumbnail.levels)
        support = found.blocks * BLOCK_AREA / after.grey.size
        self.shot = Shot(painted, warp, tone, support, change < _REPEAT, self.graphics.mask, fresh)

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

    def _steadied(self, warp: Warp) -> Warp:
        rows, cols = self._thumbnail.grey.shape
        dx, dy = warp.shift(cols / 2, rows / 2)
        if math.hypot(dx, dy) < _STILL_SHIFT:
            dx = dy = 0.0
        return Warp.about(cols / 2, rows / 2, warp.zoom if abs(warp.zoom - 1) > _STILL_ZOOM else 1.0, dx, dy)
