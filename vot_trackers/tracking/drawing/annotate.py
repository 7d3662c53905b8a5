"""Showing footage of any bit depth, and drawing boxes and text on it."""

from itertools import product
from typing import TYPE_CHECKING, Any

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Pixels

if TYPE_CHECKING:
    from vot_trackers.tracking.estimates import Estimates

Colour = tuple[int, int, int]  # BGR
_COLOURS = ((80, 230, 60), (0, 160, 255), (255, 190, 60), (220, 110, 255), (60, 240, 240), (255, 140, 150))
_LOST = (60, 60, 255)
_SHORTEST, _LONGEST = 640, 3840  # bounds on the video's longer side
_WASHED_OUT = 0.25  # the share of a box that may be plain black or white


class Screen:
    """Frames in 8 bits. Deeper ones go through the trackers' own grey levels, and so do not flicker."""

    def __init__(self, frame: Pixels, box: Box) -> None:
        self._levels = None if frame.dtype == np.uint8 else Levels(frame, box)

    def picture(self, frame: Pixels, box: Box) -> Pixels:
        """The next frame, in which the target is at `box`: grey or BGR, and perhaps the frame's own memory."""
        pixels = checked_pixels(frame)
        if self._levels:
            self._levels.follow(pixels, box)
            return self._levels.show(pixels)
        return pixels[:, :, 0] if pixels.shape[2] == 1 else pixels[:, :, :3]

    def show(self, frame: Pixels, box: Box) -> Pixels:
        """The same in BGR, to draw on."""
        return as_colour(self.picture(frame, box))


class Display:
    """A film in 8 bits. The levels are set by one frame with a target's box, and anew if they wash out another."""

    def __init__(self, frame: Pixels, box: Box) -> None:
        self._screen, self._box, self._met = Screen(frame, box), box, set[Any]()

    def show(self, estimates: "Estimates") -> Pixels:
        self._box = next((estimate.box for estimate in estimates.values()), self._box)
        picture = self._screen.picture(estimates.frame, self._box)
        for target in (target for target in estimates if target in estimates.prompted - self._met):
            box = estimates[target].box
            inside = picture[box.slices()]
            if estimates.frame.dtype != np.uint8 and np.isin(inside, (0, 255)).sum() > _WASHED_OUT * inside.size:
                self._screen = Screen(estimates.frame, box)
                picture = self._screen.picture(estimates.frame, box)
        self._met |= estimates.prompted
        return picture


def as_colour(picture: Pixels) -> Pixels:
    """A BGR copy."""
    return cv2.cvtColor(picture, cv2.COLOR_GRAY2BGR) if picture.ndim == 2 else picture.copy()


def colour_of(index: int) -> Colour:
    return _COLOURS[index % len(_COLOURS)]


def video_size(frame: Pixels, aspect: float = 1.0) -> tuple[int, int]:
    """The width and height at which a frame is shown, if a pixel is `aspect` times as wide as tall. Both are even."""
    rows, cols = frame.shape[0], frame.shape[1] * aspect
    zoom = min(-(-_SHORTEST // max(rows, cols)), _LONGEST / max(rows, cols))
    return max(2, round(cols * zoom / 2) * 2), max(2, round(rows * zoom / 2) * 2)


def draw_box(picture: Pixels, box: Box, colour: int | Colour, label: str = "", lost: bool = False) -> None:
    """`colour` is BGR, or a target's place in the palette. A lost target gets only its corners, in red."""
    ink = _LOST if lost else colour_of(colour) if isinstance(colour, int) else colour
    width = 2 * max(1, round(_scale(picture)))
    left, top, right, bottom = (round(value) for value in (box.x, box.y, box.x + box.w, box.y + box.h))
    if lost:
        dx, dy = (right - left) // 4, (bottom - top) // 4
        corners = product(((left, dx), (right, -dx)), ((top, dy), (bottom, -dy)))
        lines = [np.array([(x + across, y), (x, y), (x, y + down)]) for (x, across), (y, down) in corners]
        cv2.polylines(picture, lines, False, ink, width)
    else:
        cv2.rectangle(picture, (left, top), (right, bottom), ink, width)
    draw_text(picture, label, left, top - 3 * width, ink)


def draw_text(picture: Pixels, text: str, x: int, y: int, colour: Colour) -> None:
    """Text with a dark outline, moved inside the picture if need be."""
    font, scale, stroke = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * _scale(picture), max(1, round(_scale(picture)))
    (width, height), _ = cv2.getTextSize(text, font, scale, stroke)
    x, y = max(min(x, picture.shape[1] - width), 0), max(y, height + 6)
    for dx, dy, ink in (*((dx, dy, (0, 0, 0)) for dx in (-1, 1) for dy in (-1, 1)), (0, 0, colour)):
        cv2.putText(picture, text, (x + dx, y + dy), font, scale, ink, stroke, cv2.LINE_AA)


def _scale(picture: Pixels) -> float:
    return max(1.0, max(picture.shape[:2]) / 960)
