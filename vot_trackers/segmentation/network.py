"""One run of the segmentation network: a part of a frame goes in, and the prompted object's outline comes out."""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.errors import InputError
from vot_trackers.numerics.networks import open_network
from vot_trackers.resources import MODELS
from vot_trackers.segmentation.inputs import INPUTS, OUTPUTS, SIDE, image_plane, prompt_planes

Point = tuple[float, float]
_MARGIN = 24  # pixels round a crop that are read with it: enough to tell rows of telemetry from the picture
_CRUMB = 0.08  # A piece of the mask with less than this share of the largest piece's area is left out of the box.


class Outline(NamedTuple):
    region: Box  # the part of the frame that `logits` covers
    logits: Floats  # above 0 on the object
    box: Box  # round the object, in the frame
    overlap: float  # of that box with the true one, as the network expects it


@cache
def _network() -> Any:
    network = open_network(path := MODELS / "segmenter.onnx")
    if tuple(port.name for port in (*network.get_inputs(), *network.get_outputs())) != INPUTS + OUTPUTS:
        raise InputError(f"{path} must take {' and '.join(INPUTS)}, and give {' and '.join(OUTPUTS)}")
    return network


def outline(pixels: Pixels, region: Box, click: Point | None, boxed: bool) -> Outline | None:
    """The object at the click or, if `boxed`, in the middle of the region. None if the region is flat."""
    crop = _crop(pixels, region)
    if crop.min() == crop.max():
        return None
    across, down = region.w / SIDE, region.h / SIDE
    spot = None if click is None else ((click[0] - region.x) / across, (click[1] - region.y) / down)
    planes = image_plane(crop)[None], prompt_planes(spot, boxed)[None]
    (logits,), (merit,) = _network().run(OUTPUTS, dict(zip(INPUTS, planes, strict=True)))

    # The network was always shown an object, so where it is unsure its likeliest pixels are taken.
    logits -= min(logits.max() - 1, 0)
    pieces = cv2.connectedComponentsWithStats((logits > 0).view(np.uint8))[2][1:]
    pieces = pieces[pieces[:, cv2.CC_STAT_AREA] >= _CRUMB * pieces[:, cv2.CC_STAT_AREA].max()]
    (left, top), (right, bottom) = pieces[:, :2].min(axis=0).tolist(), (pieces[:, :2] + pieces[:, 2:4]).max(0).tolist()
    box = Box(region.x + left * across, region.y + top * down, (right - left) * across, (bottom - top) * down)
    box = box.within(Box(0, 0, *pixels.shape[1::-1]))
    return Outline(region, logits, box, float(1 / (1 + np.exp(-merit)))) if box.w and box.h else None


def _crop(pixels: Pixels, region: Box) -> Floats:
    """The region in grey levels of its own, without telemetry, stuck pixels or NaN."""
    rows, cols = Box.around(*region.centre, region.w + 2 * _MARGIN, region.h + 2 * _MARGIN).slices()
    part, region = pixels[rows, cols], region.moved(-cols.start, -rows.start)
    levels = Levels(part, region.scaled(1 / 3, 1 / 3))
    return Frame(levels.picture(part), levels).patch(region, (SIDE, SIDE))
