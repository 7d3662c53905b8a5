"""The columns that can be added to a target's row."""

import logging
import re
from collections.abc import Sequence

from vot_trackers.errors import InputError
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import TEMPERATURES, Measurements, Meter
from vot_trackers.tracking.prompts import Target

FLAGS = ("prompted", "doubtful", "occluded")
NAMES = ("time", "found", "cx", "cy", "speed", *TEMPERATURES, *FLAGS)
_log = logging.getLogger(__name__)


def parse_columns(texts: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(re.findall(r"[^,;\s]+", ",".join(texts).lower())))
    if unknown := [name for name in names if name not in NAMES]:
        raise InputError(f"--columns has no {unknown[0]!r}; the choices are {', '.join(NAMES)}")
    return names


class Columns:
    def __init__(self, names: Sequence[str], meter: Meter) -> None:
        self._names, self._meter = names, meter
        units = dict.fromkeys(TEMPERATURES, meter.units.temperature) | {"speed": meter.units.speed}
        self.header = [f"{name}_{units[name]}" if name in units else name for name in names]
        warmth = ".3f" if meter.units.temperature == "celsius" else ".9g"
        self._forms = dict.fromkeys(TEMPERATURES, warmth) | {"time": ".6f", "cx": ".3f", "cy": ".3f", "speed": ".5g"}
        if "time" in names and not meter.timed:
            _log.warning("The source has no timestamps, so `time` stays empty; --fps gives the frames a rate")

    def cells(self, estimates: Estimates, target: Target, measured: Measurements | None) -> list[str]:
        """Empty where a value is unknown."""
        cells = []
        for name in self._names:
            if name == "time":
                value = self._meter.seconds(estimates.exposure)
            elif name == "found":
                value = estimates[target].found
            elif name in FLAGS:
                value = target in getattr(estimates, name)
            else:
                value = getattr(measured, name, None)
            cells.append("" if value is None else format(value, self._forms.get(name, "d")))
        return cells
