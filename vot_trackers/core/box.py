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
        return Box.around(*self.centre, self.w * across, self.h * down)

    def overlap(self, other: "Box") -> float:
        """Intersection over union."""
        w = min(self.x + self.w, other.x + other.w) - max(self.x, other.x)
        h = min(self.y + self.h, other.y + other.h) - max(self.y, other.y)
        if w <= 0 or h <= 0:
            return 0.0
        return w * h / (self.w * self.h + other.w * other.h - w * h)
