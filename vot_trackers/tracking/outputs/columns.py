"""The columns that can be added to a target's row: its time, whether it is found, and how warm it is."""

import logging
import math
import re
from collections.abc import Callable, Sequence

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.grey import to_grey
from vot_trackers.core.telemetry import picture_rows
from vot_trackers.core.tracker import Estimate
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure

_STATISTICS: dict[str, Callable[[Pixels], float]] = {"min": np.min, "mean": np.mean, "max": np.max}
NAMES = ("time", "found", *_STATISTICS)
_log = logging.getLogger(__name__)


def parse_columns(texts: Sequence[str]) -> list[str]:
    names = list(dict.fromkeys(re.findall(r"[^,;\s]+", ",".join(texts).lower())))
    if unknown := [name for name in names if name not in NAMES]:
        raise InputError(f"--columns has no {unknown[0]!r}; the choices are {', '.join(NAMES)}")
    return names


class Columns:
    """`first` settles the unit. `fps` gives times to frames that have none."""

    def __init__(self, names: Sequence[str], first: Exposure, fps: float | None = None) -> None:
        self._names, self._fps, self._celsius = names, fps, first.celsius is not None
        self._measures = any(name in _STATISTICS for name in names)
        rows, cols = first.pixels.shape[:2]
        self._picture = picture_rows(np.atleast_3d(first.pixels), Box(0, 0, cols, rows))
        unit = "celsius" if self._celsius else "counts"
        self.header = [f"{name}_{unit}" if name in _STATISTICS else name for name in names]
        if "time" in names and first.time is None and not fps:
            _log.warning("The source has no timestamps, so `time` stays empty; --fps gives the frames a rate")

    def cells(self, exposure: Exposure, estimate: Estimate) -> list[str]:
        """Empty where a value is unknown."""
        time = exposure.number / self._fps if exposure.time is None and self._fps else exposure.time
        cells = {"time": "" if time is None else f"{time:.6f}", "found": str(int(estimate.found))}
        if self._measures and (values := self._inside(exposure, estimate.box)).size:
            form = ".3f" if self._celsius else ".9g"
            cells |= {name: format(statistic(values), form) for name, statistic in _STATISTICS.items()}
        return [cells.get(name, "") for name in self._names]

    def _inside(self, exposure: Exposure, box: Box) -> Pixels:
        rows, cols = _span(box.y, box.h, self._picture), _span(box.x, box.w, range(exposure.pixels.shape[1]))
        values = to_grey(exposure.pixels[rows, cols]).astype(np.float64)
        if self._celsius:
            values = exposure.celsius(values) if exposure.celsius else values[:0]
        return values[np.isfinite(values)]


def _span(start: float, length: float, within: range) -> slice:
    """The pixels whose centres the box covers or, if there are none, the one nearest to its centre."""
    first, stop = max(math.ceil(start - 0.5), within.start), min(math.ceil(start + length - 0.5), within.stop)
    nearest = min(max(math.floor(start + length / 2), within.start), within.stop - 1)
    return slice(first, stop) if first < stop else slice(nearest, nearest + 1)
