"""Showing footage of any bit depth, and writing it as a video with the boxes drawn in."""

from collections.abc import Mapping
from functools import partial
from itertools import product
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.levels import Levels
from vot_trackers.core.tracker import Estimate
from vot_trackers.core.types import Pixels
from vot_trackers.tracking.drawing.recorder import Recorder

Colour = tuple[int, int, int]  # BGR
_COLOURS = ((80, 230, 60), (0, 160, 255), (255, 190, 60), (220, 110, 255), (60, 240, 240), (255, 140, 150))
_LOST = (60, 60, 255)
_SHORTEST, _LONGEST = 640, 3840  # bounds on the video's longer side


class Screen:
    """Frames as 8-bit BGR. Deeper ones go through the trackers' own grey levels, and so do not flicker."""

    def __init__(self, frame: Pixels, box: Box) -> None:
        self._levels = None if frame.dtype == np.uint8 else Levels(frame, box)

    def show(self, frame: Pixels, box: Box) -> Pixels:
        """The next frame, in which the target is at `box`."""
        pixels = checked_pixels(frame)
        if self._levels:
            self._levels.follow(pixels, box)
            pixels = self._levels.show(pixels)[:, :, None]
        return cv2.cvtColor(pixels, cv2.COLOR_GRAY2BGR) if pixels.shape[2] == 1 else pixels[:, :, :3].copy()


class AnnotatedVideo(Recorder):
    """Footage with each target's box. `box` is where the first target starts, and sets the grey levels."""

    def __init__(self, path: Path, fps: float, first: Pixels, box: Box) -> None:
        self._painter, self._number = Painter(first, box), -1
        super().__init__(path, fps, video_size(first))

    def add(self, number: int, frame: Pixels, estimates: Mapping[Any, Estimate]) -> None:
        """Frames whose numbers are left out keep their time in the video."""
        skipped, self._number = number - self._number - 1 if self._number >= 0 else 0, number
        self.write(partial(self._painter.paint, number, frame, dict(estimates)), skipped)


class Painter:
    """Draws one film's frames in turn, at the size of its video. A target keeps its colour."""

    def __init__(self, first: Pixels, box: Box) -> None:
        self._screen, self._box, self._size = Screen(first, box), box, video_size(first)
        self._colours: dict[Any, int] = {}

    def paint(self, number: int, frame: Pixels, estimates: Mapping[Any, Estimate]) -> Pixels:
        self._box = next((estimate.box for estimate in estimates.values()), self._box)
        picture = self._screen.show(frame, self._box)
        across, down = self._size[0] / picture.shape[1], self._size[1] / picture.shape[0]
        if picture.shape[1::-1] != self._size:
            picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_CUBIC if across > 1 else cv2.INTER_AREA)
        for target, estimate in estimates.items():
            x, y, w, h = estimate.box
            label = f"{target}: " * (list(estimates) != [0]) + (
                f"{estimate.confidence:.2f}" if estimate.found else "lost"
            )
            colour = self._colours.setdefault(target, len(self._colours))
            draw_box(picture, Box(x * across, y * down, w * across, h * down), colour, label, lost=not estimate.found)
        draw_text(picture, f"frame {number}", 8, 0, (255, 255, 255))
        return picture


def video_size(frame: Pixels) -> tuple[int, int]:
    """The width and height at which a frame is shown. Codecs want even sides."""
    rows, cols = frame.shape[:2]
    zoom = min(-(-_SHORTEST // max(rows, cols)), _LONGEST / max(rows, cols))
    return max(2, round(cols * zoom / 2) * 2), max(2, round(rows * zoom / 2) * 2)


def draw_box(picture: Pixels, box: Box, colour: int | Colour, label: str = "", lost: bool = False) -> None:
    """`colour` is BGR, or a target's place in the palette. A lost target gets only its corners, in red."""
    ink = _LOST if lost else _COLOURS[colour % len(_COLOURS)] if isinstance(colour, int) else colour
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
