"""What the network sees, and where its cells lie. Training and tracking share these."""

from functools import lru_cache
from typing import Any

import numpy as np

from vot_trackers.core.types import Complexes, Floats

CROP = 96  # pixels along a crop's side, whatever the box's proportions
CONTEXT = 3  # a crop's width and height, in those of the box that it is cut around
CELLS = 12  # along the side of the maps of scores and boxes
FINE_CELLS = 24  # along the side of the correlation filter
TEMPLATE_CELLS = 5  # along the side of a template, from one edge of the box to the other
WIDTH = 48  # channels of a template
FILTER_WIDTH = 16  # channels of the filter
HALF = FINE_CELLS // 2 + 1  # rows of a spectrum
FILTER_SHAPE = FILTER_WIDTH, HALF, 2 * FINE_CELLS
LABELS = 8  # numbers that say where a cell lay in or around the box
CUES = 7  # numbers that describe the prediction
MEMORY_SHAPE = 3, 21  # running means at three rates. The last two mark the start, and a find by the search.
PEAK = 0.11  # deviation of the filter's desired peak, in boxes
REGULARISATION = 0.05  # added to the features' power

# The cells' places along one axis, in boxes from the crop's centre.
PLACES = ((np.arange(CELLS) / CELLS + 0.5 / CROP - 0.5) * CONTEXT).astype(np.float32)
# The start frame's template holds the cells in the box, and then a ring of two cells around it.
_RINGS = np.maximum.outer(*2 * [np.abs(np.arange(CELLS) - CELLS // 2)]).ravel()
FIRST_CELLS = np.r_[np.flatnonzero(_RINGS <= 2), np.flatnonzero((_RINGS > 2) & (_RINGS <= 4))]
_STEPS = np.linspace(-0.5, 0.5, TEMPLATE_CELLS, dtype=np.float32)
_FREQUENCIES = np.fft.fftfreq(FINE_CELLS, CONTEXT / FINE_CELLS)  # per box
_FINE = 64  # steps in a box to which places are rounded, so that their weights can be kept

# The network's inputs and outputs for one crop.
INPUTS: dict[str, tuple[int, ...]] = {
    "crops": (3, CROP, CROP),
    "first": (len(FIRST_CELLS), WIDTH),
    "recent": (TEMPLATE_CELLS**2, WIDTH),
    "last": (WIDTH, CELLS, CELLS),
    "labels": (LABELS, CELLS, CELLS),
    "filter": FILTER_SHAPE,
    "cues": (CUES,),
    "memory": MEMORY_SHAPE,
}
OUTPUTS: dict[str, tuple[int, ...]] = {
    "reading": (13,),
    "next_memory": MEMORY_SHAPE,
    "scores": (CELLS, CELLS),
    "features": (WIDTH, CELLS, CELLS),
    "spectrum": FILTER_SHAPE,
}


def template_weights(x: float, y: float, w: float, h: float) -> Floats:
    """The (template cells, cells) that sample a box, by its centre and size, with linear interpolation."""
    across, down = (_samples(round(centre * _FINE), round(side * _FINE / 2)) for centre, side in ((x, w), (y, h)))
    return (down[:, None, :, None] * across[:, None]).reshape(TEMPLATE_CELLS**2, -1)


def cell_labels(x: float, y: float, w: float, h: float) -> Floats:
    """For each cell: whether it is in the box, near it or at its centre, and in which direction it lies."""
    across, down = (_profiles(round(centre * _FINE), round(side * _FINE / 2)) for centre, side in ((x, w), (y, h)))
    return down[1, :, :, None] * across[0, :, None]


def desired_peak(x: float, y: float) -> Complexes:
    """The conjugate spectrum of a Gaussian of height 1 at a place in the crop."""
    return _gaussian(round(y * 2 * _FINE))[:HALF, None] * _gaussian(round(x * 2 * _FINE))


def solve_filter(correlation: Any, power: Any) -> Any:
    """The ridge regression from all shifts of the samples to the desired peak, frequency by frequency."""
    return correlation * (1 / (power + REGULARISATION))


@lru_cache(4096)
def _samples(centre: int, length: int) -> Floats:
    places = np.clip((centre + 2 * length * _STEPS) / _FINE, PLACES[0], PLACES[-1])
    return np.maximum(1 - np.abs(places[:, None] - PLACES) * np.float32(CELLS / CONTEXT), 0)


@lru_cache(4096)
def _profiles(centre: int, length: int) -> Floats:
    """The labels' factors along the rows, and along the columns."""
    half_boxes = (PLACES * _FINE - centre) / max(length, 1)
    inside = 0.5 + 0.5 * np.tanh(3 * (1 - np.abs(half_boxes)))
    core, near, wide = (np.exp(-0.5 * (half_boxes / spread) ** 2) for spread in (0.4, 1.0, 2.0))
    even, signed = [core, inside, near, wide], [half_boxes * inside, half_boxes * near]
    return np.array([[*even, *signed, inside, near], [*even, inside, near, *signed]], np.float32)


@lru_cache(4096)
def _gaussian(centre: int) -> Complexes:
    exponent = 2j * np.pi * _FREQUENCIES * (centre / (2 * _FINE) + CONTEXT / 2) - 2 * (np.pi * PEAK * _FREQUENCIES) ** 2
    return (np.sqrt(2 * np.pi) * PEAK * FINE_CELLS / CONTEXT * np.exp(exponent)).astype(np.complex64)
