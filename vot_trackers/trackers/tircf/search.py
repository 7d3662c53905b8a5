"""A coarse search, far around the box, for a target that has vanished from it."""

import numpy as np
import scipy.ndimage

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.simd import kernel
from vot_trackers.core.types import Floats

_SAMPLES = 5  # per target size
_CONTEXT = 1.4  # the template's size, in target sizes
_LONGEST = 31  # samples along a thin target's template
_DISTANCE = 0.06  # taken off the score per target size from where the target is expected
_PATIENCE = 8  # frames without the target after which that deduction is halved
_LEAST = 0.3  # score left to a find after both deductions
_GAIN = 0.25  # a find's lead over the box's own place


class WideSearch:
    """Matches grey levels against the last good frame's target.

    A look-alike that was already there in that frame is not the target, however well it matches.
    """

    def __init__(self, frame: Frame, box: Box, reach: float) -> None:
        """The searched square extends `reach` target sizes from the box."""
        self._grid = 2 * max(round(reach * _SAMPLES), 4)
        self.remember(frame, box)

    def remember(self, frame: Frame, box: Box) -> None:
        # This runs on every good frame, so the copy is as coarse as the search allows.
        self._box, self._seen = box, frame.excerpt(self._square(box, box), (self._grid // 2,) * 2, 1.1, 1.1)

    def find(self, frame: Frame, box: Box, hint: tuple[float, float], lost: int) -> tuple[float, float] | None:
        """The likeliest displacement in pixels, if any is likely.

        Those near zero or near `hint` are preferred, and ever less so over the `lost` frames without the target.
        """
        region, grid = self._square(box, self._box), self._grid
        step, shape = region.w / grid, (grid, grid)
        template = self._template(step)
        scores = match(frame.patch(region, shape), template)
        rivals = scipy.ndimage.maximum_filter(match(self._seen.patches(region, shape)[0], template), 5)
        places = (np.arange(grid) + 0.5 - grid / 2) * step
        distance = np.minimum(*(np.hypot(places - x, places[:, None] - y) for x, y in ((0, 0), hint)))
        deduction = _DISTANCE / (_SAMPLES * step) / (1 + lost / _PATIENCE)
        # A place that matched as well before keeps no merit, and one that matched poorly keeps nearly all.
        earlier = np.maximum(rivals, 1e-3)
        merit = scores - earlier**2 / np.maximum(scores, earlier) - deduction * distance
        row, col = divmod(int(merit.argmax()), grid)
        middle = slice(grid // 2 - 2, grid // 2 + 2)
        if merit[row, col] > _LEAST and scores[row, col] > scores[middle, middle].max() + _GAIN:
            return float(places[col]), float(places[row])
        return None

    def _square(self, place: Box, size: Box) -> Box:
        side = self._grid / _SAMPLES * size.side
        return Box.around(*place.centre, side, side)

    def _template(self, step: float) -> Floats:
        """The target less its best-fitting plane, so that a smooth sky matches nothing."""
        cols, rows = (min(max(2 * round(_CONTEXT * side / step / 2) + 1, 3), _LONGEST) for side in self._box.size)
        template = self._seen.patches(Box.around(*self._box.centre, cols * step, rows * step), (rows, cols))[0]
        template -= template.mean()
        for ramp in np.ogrid[-(rows // 2) : rows // 2 + 1, -(cols // 2) : cols // 2 + 1]:
            template -= ramp * ((template * ramp).mean() / np.square(ramp).mean())
        return template


def match(image: Floats, template: Floats) -> Floats:
    """Normalised correlation with a zero-mean template of odd sides; under half its contrast, the score falls."""
    rows, cols = template.shape
    return _match(np.pad(image - image.mean(), ((rows // 2,), (cols // 2,)), "edge"), template)


@kernel
def _match(image: Floats, template: Floats) -> Floats:
    height, width = template.shape
    rows, cols = image.shape[0] - height + 1, image.shape[1] - width + 1
    scores, sums = np.empty((rows, cols), np.float32), np.empty((3, cols), np.float32)
    energy = 1e-3
    for value in template.ravel():
        energy += float(value * value)
    for row in range(rows):
        sums[:] = 0
        for down in range(height):
            for across in range(width):
                line, weight = image[row + down, across:], template[down, across]
                for col in range(cols):
                    sums[0, col] += line[col] * weight
                    sums[1, col] += line[col]
                    sums[2, col] += line[col] * line[col]
        for col in range(cols):
            spread = sums[2, col] - sums[1, col] ** 2 / template.size
            scores[row, col] = sums[0, col] / np.sqrt(energy * max(spread, energy / 4))
    return scores
