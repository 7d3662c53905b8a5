"""The search of the whole frame for a vanished target. Matches of grey levels tell the network where to look."""

import math
from collections import deque

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Excerpt, Frame
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.geometry import CONTEXT, CROP

_SAMPLES = 6  # of the coarse picture along a box's side, where the frame is small enough
_LARGEST = 256  # samples along the coarse picture's side
_TEMPLATE = 9  # samples along the side of the part that is matched
_REVISIT = 0.85  # per frame, of what a place that has been looked at loses
_PLAIN = 10  # the power of a correlation that only a plain copy survives
_NEARNESS = 0.3  # what a match gains by lying at the prediction, or where the target was last seen


class Search:
    """Begins from the last frame that showed the target, and from the camera's pose then.

    What caused the loss has often spoilt that view already. So its template takes turns with one from `start_crop`.
    """

    def __init__(self, frame: Frame, pose: Warp, box: Box, start_crop: Floats) -> None:
        self._view, self._pose, self._box = Box(0, 0, frame.width, frame.height), pose, box
        rows, cols = self._shape = _count(frame.height, box.h), _count(frame.width, box.w)
        self._step = frame.width / cols, frame.height / rows
        self._scenery = Excerpt(frame.patch(self._view, self._shape))
        self._visited = np.zeros(self._shape, np.float32)
        sides = np.divide(_TEMPLATE * CROP / CONTEXT, self._coarse(box).size)
        first = Excerpt(start_crop).patches(Box.around(CROP / 2, CROP / 2, *sides), (_TEMPLATE, _TEMPLATE))[0]
        self._templates = deque([self._part(self._scenery, box), first])

    def propose(self, frame: Frame, prediction: Box, count: int, reach: float, lost: bool) -> list[Box]:
        """Boxes around the best matches not looked at lately. Until the target is lost, they keep off the course."""
        merit = correlation(frame.patch(self._view, self._shape), self._templates[0])
        self._templates.rotate()
        across, down = self._step
        ys, xs = (np.arange(n, dtype=np.float32) + 0.5 for n in self._shape)
        spread = reach * prediction.side
        # A camera that follows the target keeps it where it was in the picture, whatever its course.
        for x, y in prediction.centre, self._box.centre:
            merit += np.outer(
                np.exp(-np.abs(ys * down - y) / spread), _NEARNESS * np.exp(-np.abs(xs * across - x) / spread)
            )
        self._visited *= _REVISIT
        merit -= self._visited
        if not lost:
            merit[self._coarse(prediction.scaled(2, 2)).slices()] = -np.inf
        boxes = []
        for _ in range(count):
            _, best, _, (col, row) = cv2.minMaxLoc(merit)
            if best < -2:
                break
            boxes.append(Box.around((col + 0.5) * across, (row + 0.5) * down, *self._box.size))
            part = self._coarse(boxes[-1].scaled(2, 2)).slices()
            merit[part], self._visited[part] = -np.inf, 1
        return boxes

    def scenery(self, frame: Frame, pose: Warp, box: Box) -> float:
        """From 0 to 1: how plainly the box holds what was already there while the target was elsewhere."""
        (x, y), (across, down) = box.centre, self._step
        now = frame.patch(Box.around(x, y, _TEMPLATE * across, _TEMPLATE * down), (_TEMPLATE, _TEMPLATE))
        # Scenery keeps its place on the ground, and graphics keep theirs in the picture.
        places = (then for then in {pose.inverse().then(self._pose).box(box), box} if self._view.share_of(then) > 0.5)
        parts = (self._part(self._scenery, then) for then in places if not then.overlap(self._box))
        return max([0.0, *(cv2.matchTemplate(now, part, cv2.TM_CCOEFF_NORMED).item() for part in parts)]) ** _PLAIN

    def _coarse(self, box: Box) -> Box:
        across, down = self._step
        return Box(box.x / across, box.y / down, box.w / across, box.h / down)

    def _part(self, picture: Excerpt, box: Box) -> Floats:
        return picture.patches(Box.around(*self._coarse(box).centre, _TEMPLATE, _TEMPLATE), (_TEMPLATE, _TEMPLATE))[0]


def _count(length: int, side: float) -> int:
    return min(math.ceil(_SAMPLES * length / side), _LARGEST)


def correlation(picture: Floats, template: Floats) -> Floats:
    """A normalised correlation, which is lowered where the picture has much less contrast than the template."""
    template, size = template - template.mean(), template.shape[::-1]
    variance = float(template.var()) + 1.0
    spread = cv2.sqrBoxFilter(picture, -1, size) - np.square(cv2.blur(picture, size))
    product = cv2.filter2D(picture, -1, template / (template.size * math.sqrt(variance)))
    return np.asarray(product / np.sqrt(np.maximum(spread, variance / 4)))
