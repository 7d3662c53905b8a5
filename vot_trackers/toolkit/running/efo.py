"""The reference time of EFO (equivalent filter operations), which our experiments keep with every result.

Just before a tracker starts on a sequence, the process that drives it times the reference filter, unless it did so in
the last few seconds. The time becomes a per-frame property of the trajectory, so the toolkit itself writes it beside
the frame times, a line per frame:

    results/TRACKER/EXPERIMENT/SEQUENCE/SEQUENCE_001_efo_reference_v1.value

Whatever calls `experiment.execute` (`vot evaluate`, a local worker, a cluster's worker) therefore records the speed of
its own machine under its present load, for any tracker, with no further call. The file is moved, deleted and packed
like any other property. A pair that is already complete times nothing.
"""

import time
from functools import cache
from typing import Any

import numba
import numpy as np
from cachetools import TLRUCache, cached
from vot.tracker import TrackerRuntime

from vot_trackers.entry import COMPILE_PROPERTY
from vot_trackers.toolkit import compat

REFERENCE_PROPERTY = "efo_reference_v1"  # a different filter or unit needs a new version
IMAGE_SIDE, RADIUS = 600, 10  # pixels; the 21x21 window of the VOT2014-2016 toolkit
_FRESH_PASSES = 30  # One timing stands for the machine's load for this many times its own length: a few seconds.


@numba.njit(nogil=True, cache=True)
def maximum_filter(image: np.ndarray, radius: int) -> np.ndarray:
    """Naive on purpose: this loop is the unit of EFO, so a faster algorithm would change every figure."""
    rows, cols = image.shape
    result = np.empty_like(image)
    for row in range(rows):
        for col in range(cols):
            best = image[row, col]
            for y in range(row - radius, row + radius + 1):
                for x in range(col - radius, col + radius + 1):
                    if 0 <= y < rows and 0 <= x < cols and image[y, x] > best:
                        best = image[y, x]
            result[row, col] = best
    return result


@cache
def _warm_image() -> np.ndarray:
    maximum_filter(np.zeros((1, 1)), RADIUS)  # compiles, off the clock
    return np.random.default_rng(0).random((IMAGE_SIDE, IMAGE_SIDE))


@cached(TLRUCache(1, lambda _, seconds, now: now + _FRESH_PASSES * seconds))
def time_reference() -> float:
    """Seconds that one pass of the reference filter takes here and now."""
    image = _warm_image()
    start = time.perf_counter()
    maximum_filter(image, RADIUS)
    return time.perf_counter() - start


class TimedRuntime(compat.OnlineRuntime):
    """Adds the reference time to every answer of a single-object runtime, and takes compile time off its clock."""

    def __init__(self, runtime: TrackerRuntime) -> None:
        super().__init__(runtime.tracker)
        self._runtime = runtime
        self._reference: float | None = None

    def initialize(self, *args: Any, **kwargs: Any) -> Any:
        if self._reference is None:
            self._reference = round(time_reference(), 6)
        return _without_compiling(*self._runtime.initialize(*args, **kwargs))

    def update(self, *args: Any, **kwargs: Any) -> Any:
        status, elapsed = self._runtime.update(*args, **kwargs)
        status.properties[REFERENCE_PROPERTY] = self._reference
        return _without_compiling(status, elapsed)

    def restart(self) -> None:
        self._runtime.restart()

    def stop(self) -> None:
        self._runtime.stop()


def _without_compiling(status: Any, elapsed: float) -> tuple[Any, float]:
    return status, elapsed - float(status.properties.pop(COMPILE_PROPERTY, 0))
