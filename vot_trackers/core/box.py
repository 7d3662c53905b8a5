"""The one box type."""

import math
from typing import NamedTuple


class Box(NamedTuple):
    """An upright box in pixels: 0-based, top-left corner first. Pixel (0, 0) covers 0..1 on both axes."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def around(cls, x: float, y: float, w: float, h: float) -> "Box":
        """The box whose centre is (x, y)."""
        return cls(float(x - w / 2), float(y - h / 2), float(w), float(h))

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def size(self) -> tuple[float, float]:
        return self.w, self.h

    @property
    def side(self) -> float:
        """The side of a square of the same area: the "target size" that windows and searches are measured in."""
        return math.sqrt(self.w * self.h)

    def moved(self, dx: float, dy: float) -> "Box":
        return Box(float(self.x + dx), float(self.y + dy), self.w, self.h)

    def scaled(self, across: float, down: float) -> "Box":
        """The box with the same centre, `across` times as wide and `down` times as tall."""
        x, y, w, h = self
        return Box.around(x + w / 2, y + h / 2, w * across, h * down)

    def slices(self) -> tuple[slice, slice]:
        """The rows and columns of the pixels that the box touches."""
        x, y, w, h = self
        return slice(max(int(y), 0), max(math.ceil(y + h), 0)), slice(max(int(x), 0), max(math.ceil(x + w), 0))

    def within(self, other: "Box") -> "Box":
        """The part of this box that lies in the other. It has a side of 0 if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        w, h = min(self.x + self.w, other.x + other.w) - x, min(self.y + self.h, other.y + other.h) - y
        return Box(x, y, max(w, 0.0), max(h, 0.0))

    def share_of(self, other: "Box") -> float:
        """How much of the other box lies in this one."""
        x, y, w, h = other
        if self.x <= x <= self.x + self.w - w and self.y <= y <= self.y + self.h - h:
            return 1.0
        return math.prod(other.within(self).size) / (w * h)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        _, _, w, h = self.within(other)
        return w * h / (self.w * self.h + other.w * other.h - w * h) if w and h else 0.0
