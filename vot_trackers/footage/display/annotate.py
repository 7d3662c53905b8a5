"""Showing footage of any bit depth, and writing it as a video with the boxes drawn in."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.levels import Levels
from vot_trackers.core.tracker import Estimate
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.sources.stream import opencv_path
from vot_trackers.footage.sources.video import stored_frames

CODECS = {".mp4": "mp4v", ".mov": "mp4v", ".mkv": "mp4v", ".avi": "MJPG", ".webm": "VP80"}
_COLOURS = ((80, 230, 60), (0, 160, 255), (255, 190, 60), (220, 110, 255), (60, 240, 240), (90, 90, 255))  # BGR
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
        return np.array(np.broadcast_to(pixels[:, :, :3], (*pixels.shape[:2], 3)), order="C")


class AnnotatedVideo:
    """A video file that is playable once it is closed, however early that is."""

    def __init__(self, path: Path, fps: float, first: Pixels, box: Box) -> None:
        self._path, self._screen, self._count = path, Screen(first, box), 0
        rows, cols = first.shape[:2]
        self._zoom = min(-(-_SHORTEST // max(rows, cols)), _LONGEST / max(rows, cols))
        self._size = tuple(max(2, round(side * self._zoom / 2) * 2) for side in (cols, rows))  # Codecs want even sides.
        codec = cv2.VideoWriter.fourcc(*CODECS[path.suffix.lower()])
        # MPEG-4 stores the rate as a fraction of 16-bit numbers.
        self._writer = cv2.VideoWriter(opencv_path(path), cv2.CAP_FFMPEG, codec, float(f"{fps:.4g}"), self._size)
        if not self._writer.isOpened():
            raise InputError(f"cannot write the video {path}")

    def add(self, index: int, frame: Pixels, estimates: Sequence[Estimate]) -> None:
        picture = self._screen.show(frame, estimates[0].box)
        across, down = self._size[0] / picture.shape[1], self._size[1] / picture.shape[0]
        picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_CUBIC if self._zoom > 1 else cv2.INTER_AREA)
        for target, ((x, y, w, h), confidence) in enumerate(estimates):
            label = f"{target}: {confidence:.2f}" if len(estimates) > 1 else f"{confidence:.2f}"
            draw_box(picture, Box(x * across, y * down, w * across, h * down), target, label)
        draw_text(picture, f"frame {index}", 8, 0, (255, 255, 255))
        self._writer.write(picture)
        self._count += 1

    def close(self) -> None:
        self._writer.release()

    def verify(self) -> None:
        """OpenCV reports no error when a write fails, so count what the closed file holds."""
        try:
            whole = stored_frames(self._path) >= self._count
        except InputError:
            whole = False
        if not whole:
            raise InputError(f"the video {self._path} was not written whole; is the disk full?")


def draw_box(picture: Pixels, box: Box, target: int, label: str = "") -> None:
    colour, width = _COLOURS[target % len(_COLOURS)], 2 * max(1, round(_scale(picture)))
    left, top, right, bottom = (round(value) for value in (box.x, box.y, box.x + box.w, box.y + box.h))
    cv2.rectangle(picture, (left, top), (right, bottom), colour, width)
    draw_text(picture, label, left, top - 3 * width, colour)


def draw_text(picture: Pixels, text: str, x: int, y: int, colour: tuple[int, int, int]) -> None:
    """Text with a dark outline, moved inside the picture if need be."""
    font, scale, stroke = cv2.FONT_HERSHEY_SIMPLEX, 0.5 * _scale(picture), max(1, round(_scale(picture)))
    (width, height), _ = cv2.getTextSize(text, font, scale, stroke)
    x, y = max(min(x, picture.shape[1] - width), 0), max(y, height + 6)
    for dx, dy, ink in (*((dx, dy, (0, 0, 0)) for dx in (-1, 1) for dy in (-1, 1)), (0, 0, colour)):
        cv2.putText(picture, text, (x + dx, y + dy), font, scale, ink, stroke, cv2.LINE_AA)


def _scale(picture: Pixels) -> float:
    return max(1.0, max(picture.shape[:2]) / 960)
