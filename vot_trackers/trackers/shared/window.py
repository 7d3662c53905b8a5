"""The window: the grid of cells that a filter sees around the target."""

import math
from dataclasses import dataclass
from functools import cached_property

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.types import Floats, Shape
from vot_trackers.numerics import fft
from vot_trackers.numerics.response import hann


@dataclass(frozen=True)
class Window:
    """The grid is fixed, so the region that it covers follows the size of the box."""

    shape: Shape  # in cells
    cell: int  # patch pixels along a cell's side
    target: tuple[float, float]  # the box's width and height in cells

    @classmethod
    def around(cls, box: Box, padding: float, max_area: float, cell: int = 1, *, enlarge: bool = False) -> "Window":
        """A window 1 + `padding` times the box, shrunk (or enlarged) to `max_area` pixels and widened to fast sizes."""
        w, h = box.w * (1 + padding), box.h * (1 + padding)
        step = cell * max(0.0 if enlarge else 1.0, math.sqrt(w * h / max_area))
        # A very thin box keeps a few cells across, and the longer side gives way to stay within the area.
        most = max_area / (8 * cell**2)
        across, down = max(step, w / most), max(step, h / most)
        shape = fft.fast_size(max(int(h / down + 1e-6), 8)), fft.fast_size(max(int(w / across + 1e-6), 8))
        return cls(shape, cell, (box.w / across, box.h / down))

    @cached_property
    def pixels(self) -> Shape:
        return self.shape[0] * self.cell, self.shape[1] * self.cell

    @cached_property
    def taper(self) -> Floats:
        return hann(self.shape)

    @property
    def target_side(self) -> float:
        """The side, in cells, of a square as large as the target."""
        return math.sqrt(self.target[0] * self.target[1])

    def region(self, box: Box) -> Box:
        """The part of the frame that the window covers."""
        return box.scaled(self.shape[1] / self.target[0], self.shape[0] / self.target[1])

    def shift(self, box: Box, dx: float, dy: float) -> tuple[float, float]:
        """A displacement in cells, as pixels of the frame."""
        return dx * box.w / self.target[0], dy * box.h / self.target[1]

    def patch(self, frame: Frame, box: Box) -> Floats:
        return frame.patch(self.region(box), self.pixels)
