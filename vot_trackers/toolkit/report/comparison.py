"""A video of several trackers' boxes and the true one."""

from collections.abc import Iterator, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.toolkit.report.looks import Look
from vot_trackers.tracking.drawing.annotate import Colour, Screen, draw_box, draw_text, video_size
from vot_trackers.tracking.drawing.recorder import Recorder

_TRUTH = Look("truth", 0, "#ffffff")
_LINE = 20  # pixels from one line of the legend to the next, on a picture up to 960 wide


class Course(NamedTuple):
    look: Look
    boxes: np.ndarray  # x, y, w, h for each frame; NaN where the tracker has none
    failures: np.ndarray  # up to each frame


def write_comparison(
    path: Path, fps: float, frames: Iterator[Pixels], truth: np.ndarray, courses: Sequence[Course]
) -> None:
    """`truth` has a row like a course's for each frame, and a box in the first."""
    first, target = next(frames), Box(*truth[0])
    screen, size = Screen(first, target), video_size(first)
    zoom = np.tile(np.divide(size, first.shape[1::-1]), 2)
    layers = [(each, _bgr(each.look)) for each in (Course(_TRUTH, truth, np.zeros(len(truth), int)), *courses)]
    line = round(_LINE * max(1, max(size) / 960))
    path.parent.mkdir(parents=True, exist_ok=True)
    with Recorder(path, fps, size) as video:
        for index, frame in enumerate(chain([first], frames)):
            target = Box(*truth[index]) if np.isfinite(truth[index]).all() else target
            picture = screen.show(frame, target)
            picture = cv2.resize(picture, size, interpolation=cv2.INTER_CUBIC if zoom[0] > 1 else cv2.INTER_AREA)
            for course, colour in layers:
                if np.isfinite(box := course.boxes[index]).all():
                    draw_box(picture, Box(*(box * zoom).clip(-(10**5), 10**5)), colour)
            draw_text(picture, f"frame {index + 1}", 8, line, (255, 255, 255))
            for row, (course, colour) in enumerate(layers, 2):
                draw_text(picture, _legend(course, index), 8, row * line, colour)
            video.write(picture)


def _legend(course: Course, index: int) -> str:
    count = int(course.failures[index])
    notes = [f"{count} failure{'s' * (count > 1)}"] * bool(count) + ["no box"] * bool(np.isnan(course.boxes[index, 0]))
    return f"{course.look.label}: {', '.join(notes)}" if notes else course.look.label


def _bgr(look: Look) -> Colour:
    red, green, blue = bytes.fromhex(look.colour[1:])
    return blue, green, red
