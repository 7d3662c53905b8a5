"""The motion model: a Kalman filter of constant velocity over the ground, whose noise follows its own misses."""

import math
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.trackers.tircf.parameters import Parameters


class Motion(NamedTuple):
    """Places and velocities are complex, in pixels. Both axes share the variances, which are in squared sizes."""

    box: Box
    velocity: complex  # per frame
    miss: float  # the mean squared miss of a prediction, along one axis
    place_variance: float
    covariance: float
    velocity_variance: float
    camera_shift: complex = 0j  # at the box, in the last frame
    unseen: float = 0.0  # frames since the last trusted measurement

    @classmethod
    def at(cls, box: Box, parameters: Parameters, velocity_rate: float) -> "Motion":
        miss = parameters.first_miss**2
        return cls(box, 0j, miss, 0.0, 0.0, miss if velocity_rate else 0.0)

    @property
    def place(self) -> complex:
        return complex(*self.box.centre)

    def predict(self, camera: Warp, elapsed: float, parameters: Parameters, velocity_rate: float) -> "Motion":
        """The box keeps its size: a scene that expands may be a zoom, or a camera that travels with the target."""
        shift, velocity = camera.shift(self.place), self.velocity * camera.factor
        step = shift + elapsed * velocity
        jerk = parameters.camera_doubt * abs(shift / elapsed - self.camera_shift) / self.box.side
        carried = elapsed * (2 * self.covariance + elapsed * self.velocity_variance)
        return Motion(
            self.box.moved(step.real, step.imag),
            velocity,
            self.miss,
            self.place_variance + carried + elapsed * parameters.wander * self.miss + jerk**2,
            self.covariance + elapsed * self.velocity_variance,
            self.velocity_variance + elapsed * velocity_rate**2 * self.miss,
            shift / elapsed,
            self.unseen + elapsed,
        )

    def correct(self, place: complex, error: float, parameters: Parameters, trust: float = 1.0) -> "Motion":
        """Take in a measured centre and its expected error, in sizes. `trust` is the chance that it is right."""
        innovation, variance = place - self.place, self.place_variance + error**2
        gain, velocity_gain = self.place_variance / variance, self.covariance / variance
        miss = min(abs(innovation / self.box.side) ** 2 / 2, 1.0)
        return Motion(
            self.box.moved(gain * innovation.real, gain * innovation.imag),
            self.velocity + velocity_gain * innovation,
            self.miss + trust * parameters.miss_rate * (miss - self.miss),
            (1 - gain) * self.place_variance,
            (1 - gain) * self.covariance,
            self.velocity_variance - velocity_gain * self.covariance,
            self.camera_shift,
            self.unseen * (1 - trust),
        )


def blended_size(old: Box, new: Box, error: float, size_gain: float, aspect_gain: float) -> tuple[float, float]:
    """The factors that take the old box's sides part of the way to the new one's. `error` is 1 for a usual one."""
    across, down = math.log(new.w / old.w), math.log(new.h / old.h)
    size, aspect = (gain / (gain + (1 - gain) * error**2) for gain in (size_gain, aspect_gain * bool(size_gain)))
    growth, stretch = size * (across + down) / 2, aspect * (across - down) / 2
    return math.exp(growth + stretch), math.exp(growth - stretch)
