"""Every private name and patch of the VOT toolkit that this package relies on.

setup.cfg pins the toolkit to the release that these were tested on. tests/toolkit/test_compat.py
states what each one needs.
"""

import copy
import math
import time
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached
from trax import TraxException
from vot import config, dataset
from vot.dataset import Sequence, common
from vot.experiment import Experiment, multirun
from vot.region import Region, Special, calculate_overlap
from vot.stack import Stack
from vot.tracker import Tracker, TrackerRuntime
from vot.tracker import trax as vot_trax

from vot_trackers.toolkit.running.workers import kill_children

ANYWHERE = Special(0)
GREETING_VARIABLE = "VOT_TRACKERS_GREETING"  # seconds that a tracker may take to start, if more than its `timeout`
_read_data, _get_runtime = common._read_data, Experiment._get_runtime
_load_sequence = dataset._cached_loader.__wrapped__
_wrapped_writers: set[str] = set()


def results_folder(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> Path:
    return Path(Experiment.results(experiment, tracker, sequence)._storage.base)


def is_multiobject(experiment: Experiment) -> bool:
    return bool(experiment._multiobject)


def retype(experiment: Experiment, subclass: type) -> None:
    """Turn a loaded experiment into a subclass that has no attributes of its own."""
    experiment.__class__ = subclass


def drop_experiment(stack: Stack, identifier: str) -> None:
    vars(stack)["experiments"] = {key: kept for key, kept in stack.experiments.items() if key != identifier}


def set_report_index(workspace: Any, elements: list[Any]) -> None:
    vars(workspace.report)["index"] = elements


def altered_experiment(experiment: Experiment, **attributes: Any) -> Any:
    """A copy with other attributes; the toolkit makes them read-only."""
    altered = copy.copy(experiment)
    vars(altered).update(attributes)
    return altered


def altered_tracker(tracker: Tracker, *, label: str | None = None, **parts: Mapping[str, Any]) -> Tracker:
    """A copy with more in its `env`, `arguments`, `metadata` or `launch` keys, such as `python` and `timeout`."""
    altered = copy.deepcopy(tracker)
    altered._label = label or altered._label
    held = {
        "env": altered._envvars,
        "arguments": altered._arguments,
        "metadata": altered._metadata,
        "launch": altered._args,
    }
    for part, values in parts.items():
        held[part].update(values)
    return altered


def log_to(runtime: TrackerRuntime, log: Callable[[str], None]) -> None:
    """Give a TraX runtime's traffic to `log` as it passes. `str(log)` becomes the log of a `TrackerException`."""
    runtime._output = log


def launch_through(launch: Callable[[Experiment, Tracker, Sequence], TrackerRuntime]) -> None:
    """Make every experiment get its runtime from `launch`, which unlike `Tracker.runtime` sees the sequence."""

    def get_runtime(experiment: Experiment, tracker: Tracker, sequence: Sequence, *more: Any) -> TrackerRuntime:
        stand_in = SimpleNamespace(runtime=lambda: launch(experiment, tracker, sequence))
        return _get_runtime(experiment, stand_in, sequence, *more)

    Experiment._get_runtime = get_runtime


def pass_anywhere() -> None:
    """Make the supervised experiment pass any answer where the truth is `ANYWHERE`, even an empty box."""

    def overlap(answer: Region, truth: Region, *more: Any) -> float:
        return math.inf if truth is ANYWHERE else float(calculate_overlap(answer, truth, *more))

    multirun.calculate_overlap = overlap


def cache_no_analyses() -> None:
    """The toolkit keeps its own analyses on disk by names alone, and would give them for other results."""
    vars(config.__wrapped__)["persistent_cache"] = False


def repair_watchdog() -> None:
    """The toolkit's own watchdog sleeps through a tracker's start, and leaves the children of a hung one running."""
    vot_trax.TrackerProcess = _WatchedProcess


class _WatchedProcess(vot_trax.TrackerProcess):
    _TICK = 0.1  # seconds. They are counted, not read off a clock, so a run that was suspended goes on.

    def __init__(self, command: str, envvars: Mapping[str, str], timeout: float, **keys: Any) -> None:
        self._limit = max(timeout, float(envvars.get(GREETING_VARIABLE, 0)))
        self._left, self._expired = math.inf, False
        try:
            super().__init__(command, envvars, timeout=timeout, **keys)
        except TraxException:
            if self._expired:
                raise TraxException(f"it did not greet in {self._limit:g} seconds; `timeout` sets that") from None
            if self.returncode:
                raise TraxException(f"its process ended with code {self.returncode}") from None
            raise
        self._limit = timeout

    @property
    def interrupted(self) -> bool:
        return self._expired

    def _watchdog_reset(self, enable: bool = True) -> None:
        self._left = self._limit if enable else math.inf

    def _watchdog_loop(self) -> None:
        process = self._process
        while self.alive and self._left > 0:
            time.sleep(self._TICK)
            self._left -= self._TICK
        if self.alive:
            self._expired = True
            kill_children(process.pid)
            process.kill()


def reroute_sequences(route: Callable[[str], str]) -> None:
    """Make the toolkit read each sequence from `route(folder)`."""

    def read_data(metadata: dict[str, Any]) -> Any:
        metadata["root"] = route(metadata["root"])
        return _read_data(metadata)

    common._read_data = read_data


def keep_sequences_loaded() -> None:
    """The toolkit keeps 100, so each pass over a larger data set would read every sequence's files again."""
    dataset._cached_loader = cached(WeakKeyDictionary(), key=lambda sequence: sequence)(_load_sequence)


def wrap_document_writer(kind: str, wrap: Callable[[Callable[..., None]], Callable[..., None]]) -> None:
    """Put `wrap(writer)` in the place of the toolkit's `html` or `latex` writer, once."""
    if kind not in _wrapped_writers:
        module, name = import_module(f"vot.report.{kind}"), f"generate_{kind}_document"
        setattr(module, name, wrap(getattr(module, name)))
        _wrapped_writers.add(kind)
