"""Where TIRCF expects the target, and how firmly."""

from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.parameters import MotionParameters

_GHOST_RATE = 0.2  # per clear frame
_ZOOM_STEP = 0.05  # a larger change of zoom in one frame is a step, after which no quick velocity holds
_NOISE = 0.01  # sizes; a miss this small tells nothing about a velocity


class Prior(NamedTuple):
    box: Box
    place: complex  # its centre
    start: complex  # where the target would be, had it stood still
    camera: Warp  # since the last frame
    carried: complex  # how far the camera alone has moved the target, in pixels
    ghost: complex  # where the target would be, had it kept the course that it had when last seen well


class Motion:
    """Three velocities, each believed by how well it has predicted of late. Vectors are complex numbers, x + iy.

    The steady one, over the ground, carries a hidden target. A quick one follows turns. Another quick one is measured
    in the picture: it serves when the camera follows the target, or when the camera's own motion cannot be told.
    """

    def __init__(self, box: Box, rate: float, parameters: MotionParameters) -> None:
        self._rate, self._parameters = rate, parameters
        self.steady = self._quick = self._in_picture = self._course = 0j  # pixels per frame
        self._errors = [0.0, 0.0, 4 * _NOISE**2]  # mean squared misses, in sizes
        self._frames = 0.0
        self._ghost = complex(*box.centre)
        self.miss = 0.05  # the usual one, in sizes

    def predict(self, box: Box, camera: Warp, lost: int, frames: int = 1) -> Prior:
        place = complex(*box.centre)
        start = camera.point(place)
        carried = start - place
        if lost > 2 or frames > 1 or abs(camera.zoom - 1) > _ZOOM_STEP or not self._rate:
            place += carried + self.steady * camera.zoom * frames
        else:
            (a, b, c), (first, second, third) = ((e + _NOISE**2) ** -2 for e in self._errors), self._steps(carried)
            place += (a * first + b * second + c * third) / (a + b + c)
        box = Box.around(place.real, place.imag, box.w * camera.zoom, box.h * camera.zoom)
        return Prior(box, place, start, camera, carried, camera.point(self._ghost + self._course))

    def correct(self, prior: Prior, place: complex, late: int, trust: float) -> None:
        """The target was found at `place`, after `late` frames in which it was not."""
        if abs(prior.camera.zoom - 1) > _ZOOM_STEP:
            return
        parameters, side, miss = self._parameters, prior.box.side, abs(place - prior.place)
        step = prior.place - prior.start + prior.carried + (place - prior.place) / (1 + late)
        share = parameters.error_rate * trust
        for n, expected in enumerate(self._steps(prior.carried)):
            self._errors[n] += share * (min(abs(step - expected) / side, 0.5) ** 2 - self._errors[n])
        self._frames += trust
        self.miss += max(share, trust / (self._frames + 1)) * (min(miss / side, 1.0) - self.miss)
        if self._rate:
            rate, quick = max(self._rate, parameters.young / max(self._frames, 1)), parameters.quick_rate * trust
            self.steady += rate * trust * (step - prior.carried - self.steady)
            self._quick += quick * (step - prior.carried - self._quick) + 0.3 * (1 - trust) * (
                self.steady - self._quick
            )
            self._in_picture += quick * (step - self._in_picture)

    def flowed(self, prior: Prior, velocity: complex) -> None:
        """The velocity over the ground was measured directly."""
        if self._rate:
            self.steady = self._quick = self.steady + self._parameters.flow_rate * (velocity - self.steady)
            self._in_picture, self._frames = self.steady + prior.carried, self._frames + 2

    def advance(self, prior: Prior, place: complex, clear: float | None, lost: int) -> None:
        """End a frame in which the target was at `place`: seen this clearly or, with None, found by the search."""
        factor = prior.camera.zoom * (self._parameters.fade if lost else 1.0)
        self.steady, self._quick, self._in_picture = (
            self.steady * factor,
            self._quick * factor,
            self._in_picture * factor,
        )
        rate = 1.0 if clear is None else _GHOST_RATE * clear + 0.01
        self._ghost = prior.ghost + rate * (place - prior.ghost)
        self._course += rate * (self.steady - self._course) + (prior.camera.zoom - 1) * self._course

    def _steps(self, carried: complex) -> tuple[complex, complex, complex]:
        return carried + self.steady, carried + self._quick, self._in_picture
