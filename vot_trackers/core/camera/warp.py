"""How the camera's view changes between two frames. A point is a complex number, x + iy."""

from typing import NamedTuple

from vot_trackers.core.box import Box


class Warp(NamedTuple):
    """A point p of one frame lies at factor * p + offset in the other. The factor holds the zoom and the roll."""

    factor: complex = 1 + 0j
    offset: complex = 0j

    @property
    def zoom(self) -> float:
        return abs(self.factor)

    def point(self, place: complex) -> complex:
        return self.factor * place + self.offset

    def shift(self, place: complex) -> complex:
        """How far the point moves."""
        return self.point(place) - place

    def box(self, box: Box) -> Box:
        """The box moved and zoomed. It stays upright."""
        centre, zoom = self.point(complex(*box.centre)), self.zoom
        return Box.around(centre.real, centre.imag, zoom * box.w, zoom * box.h)

    def then(self, other: "Warp") -> "Warp":
        return Warp(self.factor * other.factor, other.point(self.offset))

    def inverse(self) -> "Warp":
        return Warp(1 / self.factor, -self.offset / self.factor)
