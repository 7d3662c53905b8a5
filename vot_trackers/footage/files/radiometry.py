"""From a camera's counts to temperatures."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError

_ZERO = 273.15  # 0 °C in kelvin


@dataclass(frozen=True)
class Linear:
    """A calibration by which °C = gain x counts + offset."""

    gain: float
    offset: float

    @classmethod
    def parse(cls, given: str | Sequence[float]) -> "Linear":
        try:
            words = (
                re.split(r"\s*[,;]\s*|\s+", given.strip().replace("\u2212", "-")) if isinstance(given, str) else given
            )
            gain, offset = map(float, words)
        except (TypeError, ValueError):
            gain = offset = math.nan
        if not (gain and math.isfinite(gain) and math.isfinite(offset)):
            raise InputError(
                f"--celsius must be GAIN,OFFSET with decimal points and a gain other than 0, not {given!r}. "
                "For counts in hundredths of a kelvin it is 0.01,-273.15"
            )
        return cls(gain, offset)

    def __call__(self, counts: Any) -> Pixels:
        return np.asarray(counts, np.float64) * self.gain + self.offset


class Calibration(NamedTuple):
    """A FLIR camera's constants, and the scene as its user set it. Temperatures are in kelvin.

    The counts are the sum of what the object emits, what it reflects, and what the air and any window emit on the way.
    This is the model of the radiometry example in FLIR's Spinnaker SDK: one layer of air over the whole distance, and
    a window at the lens that reflects nothing.
    """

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
            signal, air = np.asarray(counts, np.float64), (self._transmission(), self.air)
            # Outwards from the lens, take away what each layer adds and restore what it holds back.
            for share, kelvin in ((self.window_transmission, self.window), air, (self.emissivity, self.reflected)):
                signal = (signal - (1 - share) * self._counts(kelvin)) / share
            kelvins = self.b / np.log(self.r1 / (self.r2 * (signal + self.o)) + self.f)
            return np.where(kelvins > 0, kelvins - _ZERO, np.nan)

    def _counts(self, kelvin: float) -> Any:
        """Of a black body."""
        return self.r1 / (self.r2 * (np.exp(np.divide(self.b, kelvin)) - self.f)) - self.o

    def _transmission(self) -> Any:
        """Of the air over the whole distance."""
        air, humidity = self.air - _ZERO, self.humidity / 100 if self.humidity > 2 else self.humidity
        water = np.sqrt(humidity * np.exp(1.5587 + 6.939e-2 * air - 2.7816e-4 * air**2 + 6.8455e-7 * air**3))
        path = math.sqrt(self.distance)
        first, second = (
            np.exp(-path * (a + b * water)) for a, b in ((self.alpha1, self.beta1), (self.alpha2, self.beta2))
        )
        return self.x * first + (1 - self.x) * second
