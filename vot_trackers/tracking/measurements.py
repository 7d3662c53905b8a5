"""Measuring each target that is found: where it is, how fast it goes and how warm it is."""

import math
from collections.abc import Collection
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.grey import to_grey
from vot_trackers.core.telemetry import picture_rows
from vot_trackers.core.types import Pixels
from vot_trackers.footage.stream import Exposure
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.prompts import Target
from vot_trackers.tracking.sources import USUAL_FPS

if TYPE_CHECKING:
    from vot_trackers.tracking.ground import Ground, Odometer

TEMPERATURES = ("min", "mean", "max", "body")
_WINDOW = 0.5  # seconds over which a speed is taken


class Measurements(NamedTuple):
    """Of one target on one frame. None stands for what is unknown, or was not asked for."""

    cx: float
    cy: float
    place: complex | None = None  # on the ground
    speed: float | None = None
    settled: bool = False  # whether the speed is taken over the whole of its time
    distance: float | None = None  # so far
    min: float | None = None
    mean: float | None = None
    max: float | None = None
    body: float | None = None


class Units(NamedTuple):
    length: str
    time: str
    temperature: str

    @property
    def speed(self) -> str:
        return f"{self.length}_per_{self.time}"


class Meter:
    """Takes one film's frames in turn, and works out only the measurements in `names`.

    `first` settles the units. `fps` gives times to frames that have none, and `scale` is in metres per pixel.
    Tracks that are `joined` pass smoothly through their prompts. In others a correction is a leap, and no movement.
    """

    def __init__(
        self,
        names: Collection[str],
        first: Exposure,
        fps: float | None = None,
        scale: float | None = None,
        joined: bool = False,
    ) -> None:
        self._names, self._fps, self.scale, self._joined = names, fps, scale, joined
        self.timed = first.time is not None or bool(fps)
        self.units = Units(
            "m" if scale else "px", "s" if self.timed else "frame", "celsius" if first.celsius else "counts"
        )
        rows, cols = first.pixels.shape[:2]
        self._picture = picture_rows(np.atleast_3d(first.pixels), Box(0, 0, cols, rows))
        self.ground: Ground | None = None
        self._odometers: dict[Target, Odometer] = {}
        self._last: Estimates | None = None

    def seconds(self, exposure: Exposure) -> float | None:
        return exposure.number / self._fps if exposure.time is None and self._fps else exposure.time

    def moment(self, exposure: Exposure) -> float:
        """The frame's time in `units.time`."""
        seconds = self.seconds(exposure)
        return exposure.number if seconds is None else seconds

    def measure(self, estimates: Estimates) -> dict[Target, Measurements]:
        """A lost target has no measurements, and a hidden one no temperatures: its box holds something else."""
        measured = {target: Measurements(*estimate.box.centre) for target, estimate in estimates.found.items()}
        if "speed" in self._names:
            self._move(estimates, measured)
        if any(name in self._names for name in TEMPERATURES):
            for target in measured.keys() - estimates.occluded:
                measured[target] = self._warmed(measured[target], estimates.exposure, estimates[target].box)
        return measured

    def _move(self, estimates: Estimates, measured: dict[Target, Measurements]) -> None:
        from vot_trackers.tracking.ground import Ground, Odometer  # Following the camera takes OpenCV.

        if self.ground is None:
            self.ground = Ground(estimates.exposure)
        else:
            self.ground.advance(estimates.exposure)
        last, self._last, scale = self._last, estimates, self.scale or 1.0
        for target, own in measured.items():
            odometer = self._odometers.setdefault(target, Odometer(_WINDOW if self.timed else _WINDOW * USUAL_FPS))
            if not (last and target in last) or (target in estimates.prompted - last.prompted and not self._joined):
                odometer.lift()
            place = self.ground.place(own.cx, own.cy)
            odometer.move(
                self.moment(estimates.exposure), place * scale, self.ground.stride(estimates[target].box) * scale
            )
            measured[target] = own._replace(
                place=place, speed=odometer.speed, settled=odometer.settled, distance=odometer.distance
            )

    def _warmed(self, own: Measurements, exposure: Exposure, box: Box) -> Measurements:
        part = _span(box.y, box.h, self._picture), _span(box.x, box.w, range(exposure.pixels.shape[1]))
        values = to_grey(exposure.pixels[part]).astype(np.float64)
        if self.units.temperature == "celsius":
            values = exposure.celsius(values) if exposure.celsius else values * np.nan
        if not (finite := np.isfinite(values)).any():
            return own
        inside = values[finite]
        body = _body(exposure.pixels, box, part, values, finite) if "body" in self._names else None
        return own._replace(min=inside.min(), mean=inside.mean(), max=inside.max(), body=body)


def _body(frame: Pixels, box: Box, part: tuple[slice, slice], values: Pixels, finite: Pixels) -> float | None:
    from vot_trackers.segmentation import silhouette

    own = values[silhouette(frame, box)[part] & finite]
    return float(own.mean()) if own.size else None


def _span(start: float, length: float, within: range) -> slice:
    """The pixels whose centres the box covers or, if there are none, the one nearest to its centre."""
    first, stop = max(math.ceil(start - 0.5), within.start), min(math.ceil(start + length - 0.5), within.stop)
    nearest = min(max(math.floor(start + length / 2), within.start), within.stop - 1)
    return slice(first, stop) if first < stop else slice(nearest, nearest + 1)
