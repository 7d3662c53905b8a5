"""How the camera's view changes between two frames."""

from typing import NamedTuple

from vot_trackers.core.box import Box


class Warp(NamedTuple):
    """A point p of one frame lies at zoom * p + (dx, dy) in the other."""

    zoom: float = 1.0
    dx: float = 0.0
    dy: float = 0.0

    @classmethod
    def about(cls, x: float, y: float, zoom: float, dx: float = 0.0, dy: float = 0.0) -> "Warp":
        """A zoom about the point (x, y), which itself moves by (dx, dy)."""
        return cls(zoom, x - zoom * x + dx, y - zoom * y + dy)

    def box(self, box: Box) -> Box:
        zoom = self.zoom
        return Box(zoom * box.x + self.dx, zoom * box.y + self.dy, zoom * box.w, zoom * box.h)

    def shift(self, x: float, y: float) -> tuple[float, float]:
        """How far the point moves."""
        return (self.zoom - 1) * x + self.dx, (self.zoom - 1) * y + self.dy

    def point(self, place: complex) -> complex:
        return self.zoom * place + complex(self.dx, self.dy)

    def then(self, other: "Warp") -> "Warp":
        return Warp(self.zoom * other.zoom, other.zoom * self.dx + other.dx, other.zoom * self.dy + other.dy)

    def inverse(self) -> "Warp":
        return Warp(1 / self.zoom, -self.dx / self.zoom, -self.dy / self.zoom)
