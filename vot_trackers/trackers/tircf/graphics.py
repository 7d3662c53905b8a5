"""Burnt-in graphics: lines and text that stay put while the scene moves."""

from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.camera.warp import Warp
from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.trackers.tircf.painting import Mask, Painter

Grey = NDArray[np.uint8]

_MOVED = 4.0  # pixels that the scene must move before a line that stays is taken for graphics
_EVERY = 64  # frames between two looks; at the start they come after 1, 2, 4 ... frames
_LARGEST = 2048 * 1152  # pixels of a frame that is searched
_RIDGE = 45  # grey levels by which a line stands out on both sides
_SHARP = 0.7  # share of that height that it reaches within one pixel; a lens blurs the scene more
_UNREAL = 190  # grey levels within one pixel; no lens gives a line this sharp, so it needs no further proof
_SAME = 12  # grey levels that compression may add
_LENGTH = 7  # pixels; a shorter line may be a point target
_CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))
_SQUARE, _WIDE, _OUTLINE = (np.ones((side, side), np.uint8) for side in (3, 5, 7))


class Graphics:
    """Those that the user has masked, and those found since. They are drawn for display, so into 8-bit frames."""

    def __init__(self, pixels: Pixels, given: Mask | None, sought: bool) -> None:
        self._given = self.mask = given if given is not None and given.any() else None
        self._painter = None if self.mask is None else Painter(self.mask)
        self.sought = sought and pixels.dtype == np.uint8 and pixels.shape[0] * pixels.shape[1] <= _LARGEST
        self._before = to_grey(pixels).copy() if self.sought else None
        self._found = np.zeros(pixels.shape[:2], bool)
        self._count, self._since, self._bare = 0, Warp(), True

    def paint(self, pixels: Pixels) -> Pixels:
        """A copy of the frame, without the graphics."""
        return self._painter.paint(pixels) if self._painter else pixels.copy()

    def watch(self, pixels: Pixels, warp: Warp, targets: Iterable[Box], textured: bool, retoned: bool) -> Mask | None:
        """Take the next frame. If that changes the mask, return the pixels that it has gained."""
        self._count = count = self._count + 1
        self._since, self._bare = self._since.then(warp), self._bare and not textured
        due = retoned or count % _EVERY == 0
        if self._before is None or pixels.dtype != np.uint8 or not (due or count.bit_count() == 1):
            return None
        before, now = self._before, to_grey(pixels).copy()
        moved = abs(self._since.shift(complex(*now.shape[::-1]) / 2)) >= _MOVED
        if moved or due:
            self._before, self._since = now, Warp()
        if retoned:
            return None
        old, self._found = self._found, _find(before, now, self._found, moved or self._bare, targets)
        self._bare = True
        if np.array_equal(old, self._found):
            return None
        mask = self._found if self._given is None else self._found | self._given
        self.mask, self._painter = (mask, Painter(mask)) if mask.any() else (None, None)
        return self._found > old


def _find(before: Grey, now: Grey, known: Mask, moved: bool, targets: Iterable[Box]) -> Mask:
    """Thin, sharp lines that stay as they are. `moved` is false if the scene is known to have stayed too."""
    step = cv2.max(cv2.subtract(now, cv2.erode(now, _CROSS)), cv2.subtract(cv2.dilate(now, _CROSS), now))
    lines = step >= (_RIDGE if moved else _UNREAL)
    if not (lines.any() or known.any()):
        return known
    same = cv2.absdiff(before, now) <= _SAME
    lines &= same
    if lines.any():
        ridge = cv2.max(*(cv2.morphologyEx(now, kind, _WIDE) for kind in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)))
        span = cv2.morphologyEx(now, cv2.MORPH_GRADIENT, _WIDE)
        lines &= (ridge >= _RIDGE) & (step >= cv2.convertScaleAbs(span, alpha=_SHARP))
    if not lines.any():
        return known & same
    count, labels = cv2.connectedComponents(lines.view(np.uint8))
    places = np.flatnonzero(lines)
    owners, (rows, cols) = labels.ravel()[places].astype(int), np.divmod(places, lines.shape[1])
    x, y, w, h = np.full((4, count), [[lines.size], [lines.size], [0], [0]])
    for low, length, values in ((x, w, cols), (y, h, rows)):
        np.minimum.at(low, owners, values)
        np.maximum.at(length, owners, values - low[owners] + 1)
    area = np.bincount(owners, minlength=count)
    drawn = np.maximum(w, h) >= _LENGTH
    for box in targets:  # A line that fills a target's box is that target.
        inside = (x >= box.x - 2) & (y >= box.y - 2) & (x + w <= box.x + box.w + 2) & (y + h <= box.y + box.h + 2)
        drawn &= ~(inside & (area >= 0.3 * box.w * box.h))
    if not drawn.any():
        return known & same
    lines.ravel()[places] = drawn[owners]
    # The pixels beside a line hold its smoothed rim. Its dark outline reaches further, most of all at its ends.
    ink = cv2.erode(np.where(lines, now, np.uint8(255)), _OUTLINE)
    outline = cv2.dilate(lines.view(np.uint8), _OUTLINE).view(bool) & (cv2.absdiff(now, ink) <= _SAME)
    return (known | outline | cv2.dilate(lines.view(np.uint8), _SQUARE).view(bool)) & same
