"""A coarse search for a target that has vanished from its window: around it, over the whole frame and over sizes."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.parameters import SearchParameters
from vot_trackers.trackers.tircf.pictures import Picture, Sight

_LONGEST = 31  # samples along a thin target's template
_TILE = 96  # samples along the side of the part of a frame that is searched at one time
_SIZES = 1.0, 1.45, 1.0, 0.7, 1.0, 2.0, 1.0, 0.5  # one for each sweep of the frame
_LEAD = 0.25  # that a match needs over the expected place, just after a loss
_STILL = 0.1  # share of moving edges under which a target's motion is no clue
_RECENT = 5  # turns for which a match must also beat the expected place
_NEAR = np.ones((5, 5), np.uint8)


class Keepsake(NamedTuple):
    """A picture in which the target's box is beyond doubt."""

    picture: Picture
    box: Box


class Find(NamedTuple):
    box: Box
    score: float
    before: float  # how well that place matched while the target was still seen elsewhere


class Search(NamedTuple):
    """One frame's share of the search, which is spread over the frames so that each costs about the same."""

    sight: Sight
    view: Box
    expected: Box
    turn: int  # frames for which the search has run
    parameters: SearchParameters

    def find(
        self,
        reach: float,
        *,
        resized: bool,
        models: tuple[Keepsake, Keepsake],
        last: Keepsake,
        slew: complex,
        moving: float,
        refused: Sequence[Box],
        empty: bool,
    ) -> Find | None:
        """The best match of grey levels with one of the `models`, of which the first is used twice as often.

        A look-alike that was already there in the `last` good frame is not the target, however well it matches.
        Places near the expected one, or where another `slew` would lead, are preferred, and less so with each turn.
        In every other turn, so are places that move, by the share of the target's edges that were `moving`.
        At first a match must also beat the expected place, unless that is known to be `empty`.
        """
        (now, earlier), expected, parameters = self.sight, self.expected, self.parameters
        region, size, sweep = self._area(reach, _SIZES if resized else (1.0,))
        step = size * expected.side / parameters.samples
        shape = max(round(region.h / step), 3), max(round(region.w / step), 3)
        region = Box(region.x, region.y, shape[1] * step, shape[0] * step)

        def under(box: Box, factor: float) -> tuple[slice, slice]:
            return Warp(step, region.x, region.y).inverse().box(box.scaled(factor, factor)).slices()

        template = _template(models[sweep % 3 == 2], parameters)
        image = now.coarse(region, shape)
        scores = match(image, template)
        before = cv2.dilate(match(last.picture.coarse(last.picture.as_in(now, region), shape), template), _NEAR)
        before[under(now.as_in(last.picture, last.box), 1.5)] = 0
        np.maximum(before, 1e-3, out=before)
        # A place that matched as well before keeps little merit, and one that matched poorly keeps nearly all.
        merit = scores - 0.9 * before**2 / np.maximum(scores, before)
        if moving > _STILL and self.turn > 1 and self.turn % 2:
            stirred = stirring(image, earlier.coarse(earlier.as_in(now, region), shape), template)
            merit += (parameters.motion * moving) * stirred
        xs = np.arange(0.5, shape[1], dtype=np.float32) * step + (region.x - expected.centre[0])
        ys = np.arange(0.5, shape[0], dtype=np.float32)[:, None] * step + (region.y - expected.centre[1])
        squares = xs**2 + ys**2
        if slew:
            squares = np.minimum(squares, (xs - slew.real) ** 2 + (ys - slew.imag) ** 2)
        deduction = np.minimum(np.sqrt(squares) * (parameters.distance / expected.side), 0.5)
        merit -= deduction / (1 + self.turn / parameters.patience)
        for box in refused:
            merit[under(box, 1.0)] = 0
        _, best, _, (col, row) = cv2.minMaxLoc(merit)
        score = scores.item(row, col)
        ahead = (
            empty
            or self.turn > _RECENT
            or score >= scores[under(expected, 0.8)].max(initial=0) + _LEAD * (self.turn < 2)
        )
        if best < parameters.least or not ahead:
            return None
        return Find(expected.moved(xs.item(col), ys.item(row)).scaled(size, size), score, before.item(row, col))

    def _area(self, reach: float, sizes: Sequence[float]) -> tuple[Box, float, int]:
        """The region and the size to search, and a count of the sweeps. Every third turn is near the expected place."""
        box, (cols, rows) = self.expected, self.view.size
        if self.turn < 2 or self.turn % 3 == 0:
            w, h = (min(2 * reach * box.side, side) for side in (cols, rows))
            x, y = min(max(box.centre[0] - w / 2, 0), cols - w), min(max(box.centre[1] - h / 2, 0), rows - h)
            return Box(x, y, w, h), 1.0, self.turn // 3
        tile = _TILE * box.side / self.parameters.samples
        grids = [(math.ceil(cols / (tile * size)), math.ceil(rows / (tile * size))) for size in sizes]
        rounds, turn = divmod(self.turn - self.turn // 3 - 2, sum(map(math.prod, grids)))
        sweep = 0
        while turn >= math.prod(grids[sweep]):
            turn, sweep = turn - math.prod(grids[sweep]), sweep + 1
        (across, down), margin = grids[sweep], box.side * sizes[sweep]
        w, h = cols / across, rows / down
        region = Box(turn % across * w - margin, turn // across * h - margin, w + 2 * margin, h + 2 * margin)
        return region.within(self.view), sizes[sweep], sweep + rounds * len(sizes)


def _template(keepsake: Keepsake, parameters: SearchParameters) -> Floats:
    """The target less its best-fitting plane, so that a smooth sky matches nothing."""
    picture, box = keepsake
    step = box.side / parameters.samples
    cols, rows = (min(max(2 * int(parameters.context * side / step / 2) + 1, 3), _LONGEST) for side in box.size)
    template = picture.patch(Box.around(*box.centre, cols * step, rows * step), (rows, cols))
    template -= cv2.mean(template)[0]
    across, down = (np.arange(-(n // 2), n // 2 + 1, dtype=np.float32) for n in (cols, rows))
    template -= across * ((template @ across).sum() / (rows * across @ across))
    template -= down[:, None] * ((down @ template).sum() / (cols * down @ down))
    return template


def stirring(image: Floats, earlier: Floats, template: Floats) -> Floats:
    """How much has changed under the template, against the contrast there and the template's own, less the mean."""
    sides, difference = template.shape[::-1], image - earlier
    change = cv2.blur(np.square(difference - cv2.mean(difference)[0]), sides)
    variance = _variance(image, sides, cv2.BORDER_DEFAULT)
    share = change / (change + np.abs(variance) + (cv2.norm(template, cv2.NORM_L2SQR) / (4 * template.size) + 1))
    return np.asarray(share - cv2.mean(share)[0], np.float32)


def match(image: Floats, template: Floats) -> Floats:
    """Normalised correlation with a zero-mean template of odd sides; under half its contrast, the score falls."""
    border, sides = cv2.BORDER_REPLICATE, template.shape[::-1]
    image, energy = image - cv2.mean(image)[0], cv2.norm(template, cv2.NORM_L2SQR) + 1e-3
    variance = _variance(image, sides, border)
    scale = np.sqrt(np.maximum(variance * (template.size * energy), energy**2 / 4))
    return np.divide(cv2.filter2D(image, -1, template, borderType=border), scale, dtype=np.float32)


def _variance(image: Floats, sides: Sequence[int], border: int) -> Floats:
    """Of the grey levels in a box around each sample."""
    mean = cv2.blur(image, sides, borderType=border)
    return np.asarray(cv2.blur(image * image, sides, borderType=border) - mean**2)
