"""`select` and `silhouette`.

A click says nothing of the object's size, so the network is shown the click's surroundings at many scales. The box
that it trusts most, and that the other scales agree with, is then refined in crops of the box's own shape.
"""

import math
from collections.abc import Iterable

import cv2
import numpy as np
from numpy.typing import NDArray

from vot_trackers.core.box import Box
from vot_trackers.core.frames import checked_pixels
from vot_trackers.core.tracker import checked_box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.segmentation.inputs import CONTEXT, SIDE
from vot_trackers.segmentation.network import Outline, Point, outline

_SMALLEST_VIEW = 12.0  # pixels along the side of the smallest crop round a click
_VIEW_STEP = 2**0.5  # from one crop's side to the next
_SHARPNESS = 4  # A scale's vote is its expected overlap to this power.
_SLACK = 1.25  # The network does best when the box that it is given is this much too large.
_THINNEST = 4.0  # pixels; a thinner box is shown with more of its surroundings


def select(frame: Pixels, where: Iterable[float]) -> Box:
    """The box of the object at a click, or a rough box made tight.

    Parameters
    ----------
    frame
        Grey or BGR, of integers or floats in any units.
    where
        A click `(x, y)` on the object, or a box `(x, y, w, h)` that holds it and is at most twice its size.

    Returns
    -------
    A box inside the frame. Where the picture is flat, `InputError` is raised instead.
    """
    pixels = checked_pixels(frame)
    try:
        values = () if isinstance(where, str) else tuple(map(float, where))
    except (TypeError, ValueError):
        values = ()
    if len(values) not in (2, 4):
        raise InputError(f"give a click as two numbers x, y or a box as four numbers x, y, w, h, not {where!r}")
    if len(values) == 2:
        click = values[0], values[1]
        found = _at_click(pixels, click)
    else:
        click, found = None, _in_box(pixels, checked_box(values, *pixels.shape[1::-1]))
    if found is None:
        raise InputError(f"there is nothing to select at {','.join(f'{v:g}' for v in values)}: the picture is flat")
    found = _in_box(pixels, found.box.scaled(_SLACK, _SLACK), click) or found
    box = Box.around(*found.box.centre, max(found.box.w, 1), max(found.box.h, 1))
    return Box(*(round(value, 2) for value in box.within(Box(0, 0, *pixels.shape[1::-1]))))


def silhouette(frame: Pixels, box: Iterable[float]) -> NDArray[np.bool_]:
    """The pixels of the object in a box.

    Parameters
    ----------
    frame
        Grey or BGR, of integers or floats in any units.
    box
        `(x, y, w, h)`, tight or loose.

    Returns
    -------
    Booleans of the frame's rows and columns. They are False outside the box, and everywhere if the picture is flat.
    """
    pixels = checked_pixels(frame)
    given, body = checked_box(box, *pixels.shape[1::-1]), np.zeros(pixels.shape[:2], bool)
    if found := _in_box(pixels, given.scaled(_SLACK**0.5, _SLACK**0.5)):
        rows, cols = given.slices()
        part, region = body[rows, cols], found.region
        across, down = SIDE / region.w, SIDE / region.h
        left, top = (cols.start + 0.5 - region.x) * across - 0.5, (rows.start + 0.5 - region.y) * down - 0.5
        matrix, flags = np.array([[across, 0, left], [0, down, top]]), cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        logits = cv2.warpAffine(found.logits, matrix, part.shape[::-1], flags=flags, borderMode=cv2.BORDER_REPLICATE)
        part[:] = logits >= min(logits.max(), 0)  # A speck may cover no pixel's centre.
    return body


def _at_click(pixels: Pixels, click: Point) -> Outline | None:
    (x, y), (rows, cols) = click, pixels.shape[:2]
    if not (0 <= x <= cols and 0 <= y <= rows):
        raise InputError(f"the click {x:g},{y:g} lies outside the {cols}x{rows} frame")
    count = max(math.ceil(math.log(1.2 * max(rows, cols) / _SMALLEST_VIEW, _VIEW_STEP)), 1)
    regions = (Box.around(x, y, side, side) for side in _SMALLEST_VIEW * _VIEW_STEP ** np.arange(count))
    views = (outline(pixels, region, click, boxed=False) for region in regions)
    found = [view for view in views if view]

    def votes(view: Outline) -> float:
        return view.overlap * sum(other.overlap**_SHARPNESS * view.box.overlap(other.box) for other in found)

    return max(found, key=votes, default=None)


def _in_box(pixels: Pixels, box: Box, click: Point | None = None) -> Outline | None:
    region = Box.around(*box.centre, CONTEXT * max(box.w, _THINNEST), CONTEXT * max(box.h, _THINNEST))
    return outline(pixels, region, click, boxed=True)
