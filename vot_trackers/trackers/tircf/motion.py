"""The motion model: constant velocity over the ground. The network says how far each measurement corrects it."""

import math
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.geometry import MEMORY_SHAPE
from vot_trackers.trackers.tircf.network import Reading
from vot_trackers.trackers.tircf.parameters import TircfOptions

_STARTED, _FOUND = np.eye(MEMORY_SHAPE[1], dtype=np.float32)[-2:, None].repeat(MEMORY_SHAPE[0], 1)
_ZOOM_STEP = 0.1  # the log of a zoom between two frames that no travelling camera gives
_LEARNED = TircfOptions()  # the gains at which the network's corrections hold as they are


class Motion(NamedTuple):
    """Places and velocities are complex, in pixels."""

    box: Box
    velocity: complex = 0j  # per frame
    memory: Floats = _STARTED  # the network's, of its earlier readings
    camera_shift: complex = 0j  # at the box, per frame
    zoom: float = 1.0  # the camera's since the start, as far as the box has followed it
    zoom_share: float = 0.0  # of the scene's gradual expansion that the target has lately been seen to follow
    expansion: float = 0.0  # the logarithm of the last such expansion
    jerk: complex = 0j  # the last change of the camera's shift
    elapsed: float = 1.0  # frames since the last prediction
    unseen: float = 0.0  # frames since the target last showed

    @property
    def place(self) -> complex:
        return complex(*self.box.centre)

    def predict(self, camera: Warp, elapsed: float) -> "Motion":
        """A scene also expands when the camera travels with the target, so only a step is taken for a zoom at once."""
        shift, velocity = camera.shift(self.place) / elapsed, self.velocity * camera.factor
        step = elapsed * (shift + velocity)
        expansion, jerk = math.log(camera.zoom), shift - self.camera_shift
        growth = math.exp(expansion * self.zoom_share * (self.unseen < 1))
        if abs(expansion) > _ZOOM_STEP:
            growth, expansion, jerk = camera.zoom, 0.0, 0j
        box, zoom = self.box.moved(step.real, step.imag).scaled(growth, growth), self.zoom * growth
        unseen = self.unseen + elapsed
        return Motion(box, velocity, self.memory, shift, zoom, self.zoom_share, expansion, jerk, elapsed, unseen)

    def jumped(self, box: Box) -> "Motion":
        """The target may be anywhere near this box."""
        return Motion(box, self.velocity, _FOUND, self.camera_shift, self.zoom)

    def matched(self, place: complex, velocity_rate: float) -> "Motion":
        """The target was seen here without the network."""
        miss = place - self.place
        velocity = self.velocity + velocity_rate * miss / max(self.elapsed, 1)
        return self._replace(box=self.box.moved(miss.real, miss.imag), velocity=velocity, unseen=0.0)

    def cues(self, start: Box) -> Floats:
        (w, h), velocity, jerk = self.box.size, self.velocity, self.jerk
        logarithms = map(math.log, (w / self.zoom / start.w, h / self.zoom / start.h, self.elapsed))
        return np.array([velocity.real / w, velocity.imag / h, jerk.real / w, jerk.imag / h, *logarithms], np.float32)

    def correct(self, reading: Reading, options: TircfOptions = _LEARNED) -> "Motion":
        (x, y, across, down, faster_x, faster_y), whole = reading.change, reading.measured
        size = _geared(across + down, whole[2] + whole[3], options.size_gain, _LEARNED.size_gain)
        aspect = _geared(across - down, whole[2] - whole[3], options.aspect_gain, _LEARNED.aspect_gain)
        aspect *= bool(options.size_gain)
        w, h = self.box.size
        faster = complex(
            w * _geared(faster_x, whole[0], options.velocity_rate, _LEARNED.velocity_rate),
            h * _geared(faster_y, whole[1], options.velocity_rate, _LEARNED.velocity_rate),
        )
        missed = 1 / (1 + math.exp(reading.odds))
        # If the target outgrows its prediction while the scene expands, or the reverse, the camera is zooming.
        behind = (1 - missed) * (whole[2] + whole[3]) / 2 * ((self.expansion > 0) - (self.expansion < 0))
        behind *= bool(options.size_gain)
        return self._replace(
            box=self.box.moved(x * w, y * h).scaled(math.exp((size + aspect) / 2), math.exp((size - aspect) / 2)),
            velocity=self.velocity + faster / max(self.elapsed, 1),
            memory=reading.memory,
            zoom_share=min(max(self.zoom_share + options.zoom_rate * behind, 0), 1),
            unseen=self.unseen * missed,
        )


def _geared(change: float, whole: float, gain: float, learned: float) -> float:
    """No change at a gain of 0, the network's at the learned one, and the whole measured change at 1."""
    if gain <= learned:
        return change * gain / learned
    return change + (whole - change) * (gain - learned) / (1 - learned)
