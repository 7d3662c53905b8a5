"""The footage as a video, with the boxes drawn in."""

from functools import partial
from pathlib import Path

import cv2

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.tracking.drawing.annotate import Display, as_colour, draw_box, draw_text, video_size
from vot_trackers.tracking.drawing.recorder import Recorder
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.outputs.film import Film, Measured


class AnnotatedVideo(Recorder):
    """A target keeps its colour, which is also that of its path."""

    def __init__(self, path: Path, fps: float, film: Film) -> None:
        self._display, self._size = Display(*film.sample()), video_size(film.first.frame, film.first.exposure.aspect)
        self._colours = {target: index for index, target in enumerate(film.classes)}
        self._number = film.first.number - 1
        super().__init__(path, fps, self._size)

    def add(self, estimates: Estimates, measured: Measured) -> None:
        """Frames whose numbers are left out keep their time in the video."""
        skipped, self._number = estimates.number - self._number - 1, estimates.number
        self.write(partial(self._paint, estimates), skipped)

    def _paint(self, estimates: Estimates) -> Pixels:
        picture = self._display.show(estimates)
        across, down = self._size[0] / picture.shape[1], self._size[1] / picture.shape[0]
        if picture.shape[1::-1] != self._size:
            picture = cv2.resize(picture, self._size, interpolation=cv2.INTER_CUBIC if across > 1 else cv2.INTER_AREA)
        picture = as_colour(picture)
        for target, estimate in estimates.items():
            (x, y, w, h), lost = estimate.box, not estimate.found
            state = "lost" if lost else "hidden" if target in estimates.occluded else f"{estimate.confidence:.2f}"
            label = f"{target}: " * (list(self._colours) != [0]) + state
            draw_box(picture, Box(x * across, y * down, w * across, h * down), self._colours[target], label, lost)
        draw_text(picture, f"frame {estimates.number}", 8, 0, (255, 255, 255))
        return picture
