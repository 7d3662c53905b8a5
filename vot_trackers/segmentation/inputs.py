"""What the segmentation network is shown, both in training and in use."""

import numpy as np

from vot_trackers.core.types import Floats

SIDE = 64  # pixels along each side of a crop
CONTEXT = 1.5  # a crop round a box is this many times as wide and as tall as the box
INPUTS = ("image", "prompt")
OUTPUTS = ("mask", "overlap")

_CLICK_RADIUS = 4.0  # pixels of the crop
_CENTRES = np.arange(SIDE, dtype=np.float32) + 0.5
_IN_BOX = (np.abs(_CENTRES - SIDE / 2) < SIDE / CONTEXT / 2).astype(np.float32)


def image_plane(crop: Floats) -> Floats:
    """The crop without its units and offset. The inverse sinh keeps a very hot spot from drowning the rest."""
    centred = crop - crop.mean()
    return np.arcsinh(centred / (centred.std() + np.float32(1e-3)))[None]


def prompt_planes(click: tuple[float, float] | None, boxed: bool) -> Floats:
    """A spot at the click, which is in pixels of the crop, and the box, which always has the same place in its crop."""
    planes = np.zeros((2, SIDE, SIDE), np.float32)
    if click is not None:
        across, down = (1 / (1 + ((_CENTRES - np.float32(at)) / _CLICK_RADIUS) ** 2) for at in click)
        planes[0] = 3 * np.outer(down, across)
    if boxed:
        planes[1] = np.outer(_IN_BOX, _IN_BOX)
    return planes
