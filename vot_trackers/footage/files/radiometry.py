"""From a FLIR camera's counts to temperatures.

The counts are the sum of what the object emits, what it reflects, and what the air and any window emit on the way.
The window is taken to stand halfway, and to reflect nothing.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.types import Pixels

_ZERO = 273.15  # 0 °C in kelvin


class Calibration(NamedTuple):
    """The camera's constants, and the scene as its user set it. Temperatures are in kelvin."""

    emissivity: float
    distance: float  # metres
    reflected: float
    air: float
    window: float
    window_transmission: float
    humidity: float  # relative: a share, or in some files a percentage
    r1: float  # R1, B, F, O and R2 are those of Planck's curve
    b: float
    f: float
    alpha1: float  # the air's attenuation, as two exponentials that are mixed by X
    alpha2: float
    beta1: float
    beta2: float
    x: float
    o: int
    r2: float

    def is_usable(self) -> bool:
        """A camera that measures no temperatures leaves the constants at zero."""
        needed = self.emissivity, self.window_transmission, self.r1, self.r2, self.b, self.reflected, self.air
        return all(map(math.isfinite, self)) and min(needed) > 0 and self.distance >= 0

    def celsius(self, counts: Pixels) -> Pixels:
        """NaN for a count that no temperature gives."""
        with np.errstate(all="ignore"):
            signal, air = counts.astype(np.float64), (self._transmission(), self.air)
            # Outwards from the lens, take away what each layer adds and restore what it holds back.
            for share, kelvin in (air, (self.window_transmission, self.window), air, (self.emissivity, self.reflected)):
                signal = (signal - (1 - share) * self._counts(kelvin)) / share
            kelvins = self.b / np.log(self.r1 / (self.r2 * (signal + self.o)) + self.f)
            return np.where(kelvins > 0, kelvins - _ZERO, np.nan)

    def _counts(self, kelvin: float) -> Any:
        """Of a black body."""
        return self.r1 / (self.r2 * (np.exp(np.divide(self.b, kelvin)) - self.f)) - self.o

    def _transmission(self) -> Any:
        """Of the air over half the distance."""
        air, humidity = self.air - _ZERO, self.humidity / 100 if self.humidity > 2 else self.humidity
        water = np.sqrt(humidity * np.exp(1.5587 + 6.939e-2 * air - 2.7816e-4 * air**2 + 6.8455e-7 * air**3))
        path = math.sqrt(self.distance / 2)
        first, second = (
            np.exp(-path * (a + b * water)) for a, b in ((self.alpha1, self.beta1), (self.alpha2, self.beta2))
        )
        return self.x * first + (1 - self.x) * second
