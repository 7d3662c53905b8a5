"""Every private name and patch of the VOT toolkit that this package relies on, and all that differs by its release.

`releases.py` lists the releases that these were tested on. tests/toolkit/test_compat.py states what each one needs.
"""

import copy
import logging
import math
import time
from collections.abc import Callable, Mapping
from functools import partial
from importlib import import_module
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from weakref import WeakKeyDictionary

from cachetools import cached
from trax import TraxException
from vot import config, dataset, get_logger
from vot import tracker as vot_tracker
from vot.dataset import Frame, Sequence, common
from vot.dataset.proxy import FrameMapSequence
from vot.experiment import Experiment, multirun
from vot.experiment.multistart import MultiStartExperiment, find_anchors
from vot.region import Polygon, Rectangle, Region, Special, calculate_overlap
from vot.region.shapes import Shape
from vot.stack import Stack
from vot.tracker import ObjectStatus, Registry, Tracker, TrackerRuntime, Trajectory
from vot.tracker import trax as vot_trax
from vot.workspace import Workspace

from vot_trackers.errors import InputError
from vot_trackers.toolkit import releases
from vot_trackers.toolkit.running.workers import kill_children

releases.require()
_IS_0_9 = releases.installed() == "0.9.0"

ANYWHERE = Special(0)
GREETING_VARIABLE = "VOT_TRACKERS_GREETING"  # seconds that a tracker may take to start, if more than its `timeout`
# A runtime that answers frame by frame. Release 0.9 also has some that take a whole sequence at once.
OnlineRuntime: Any = vot_tracker.OnlineTrackerRuntime if _IS_0_9 else TrackerRuntime
Resolver = Callable[[str], list[Tracker]]

_read_data, _get_runtime = common._read_data, Experiment._get_runtime
_convert_frame, _connect = vot_trax.convert_frame, vot_trax.TraxTrackerRuntime._connect
_load_sequence = dataset._cached_loader.__wrapped__
_wrapped_writers: set[str] = set()


def is_region(region: object) -> bool:
    """For a line of two numbers, release 0.7 gives None, and 0.9 a point."""
    return isinstance(region, Shape | Special)


def bounding_box(shape: Shape) -> Rectangle:
    if _IS_0_9:  # It turns a mask into a polygon, whatever it is asked for.
        return Rectangle.convert(Polygon.convert(shape))
    return shape.convert(Rectangle().type)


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
    """On a copy, since all workspaces whose `config.yaml` has no `report` share one default."""
    report = vars(workspace)["report"] = copy.copy(workspace.report)
    vars(report)["index"] = elements


def altered_experiment(experiment: Experiment, **attributes: Any) -> Any:
    """A copy with other attributes; the toolkit makes them read-only."""
    altered = copy.copy(experiment)
    vars(altered).update(attributes)
    return altered


class _Labelled(Tracker):
    @property
    def label(self) -> str:
        """The toolkit's own adds the version in brackets."""
        return str(self._label)

    def __str__(self) -> str:
        return self.label


def altered_tracker(tracker: Tracker, *, label: str | None = None, **parts: Mapping[str, Any]) -> Tracker:
    """A copy with more in its `env`, `arguments`, `metadata` or `launch` keys, such as `python` and `timeout`."""
    altered = copy.deepcopy(tracker)
    if label:
        altered.__class__, altered._label = _Labelled, label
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


def resolve_through(resolve: Callable[[str, Resolver, Path], list[Tracker]]) -> None:
    """Make a workspace find the trackers of a reference by `resolve(reference, the toolkit's way, results folder)`.

    The toolkit imports us while it builds its first workspace, so only a property can still reach that one.
    """

    def registry_of(workspace: Workspace) -> Registry:
        registry, results = vars(workspace)["registry"], Path(workspace.directory or "", "results")

        def resolve_all(*references: str, **keys: Any) -> list[Tracker]:
            stock = partial(Registry.resolve, registry, **keys)
            return [tracker for reference in references for tracker in resolve(reference, stock, results)]

        registry.resolve = resolve_all
        return registry

    Workspace.registry = property(registry_of, lambda workspace, value: vars(workspace).update(registry=value))


def launch_through(launch: Callable[[Experiment, Tracker, Sequence], TrackerRuntime]) -> None:
    """Make every experiment get its runtime from `launch`, which unlike `Tracker.runtime` sees the sequence."""

    def get_runtime(experiment: Experiment, tracker: Tracker, sequence: Sequence, *more: Any) -> TrackerRuntime:
        runtime = launch(experiment, tracker, sequence)
        kinds = multirun.SupervisedExperiment, multirun.UnsupervisedExperiment, MultiStartExperiment
        single = isinstance(experiment, kinds) and not is_multiobject(experiment)
        repaired = _IS_0_9 and single and isinstance(runtime, OnlineRuntime)
        stand_in = SimpleNamespace(runtime=lambda: SingleTarget(runtime) if repaired else runtime)
        paced = _get_runtime(experiment, stand_in, sequence, *more)
        return _Driven(paced) if repaired else paced

    Experiment._get_runtime = get_runtime


class SingleTarget(OnlineRuntime):
    """Takes and gives one target, where a runtime has lists. The two releases pass a start in three different forms."""

    def __init__(self, runtime: TrackerRuntime) -> None:
        super().__init__(runtime.tracker)
        self._runtime = runtime

    def initialize(self, frame: Frame, new: Any, *_: Any) -> tuple[ObjectStatus, float]:
        start = ObjectStatus(new, {}) if isinstance(new, Region) else new
        return self._one(*self._runtime.initialize(frame, start if isinstance(start, list) else [start]))

    def update(self, frame: Frame, *_: Any) -> tuple[ObjectStatus, float]:
        return self._one(*self._runtime.update(frame, []))

    def restart(self) -> None:
        self._runtime.restart()

    def stop(self) -> None:
        self._runtime.stop()

    @staticmethod
    def _one(status: Any, seconds: float) -> tuple[ObjectStatus, float]:
        return status[0] if isinstance(status, list) else status, seconds


class _Driven(SingleTarget):
    """What the experiments of release 0.9 need. Its own real-time runtime can be driven by none of them."""

    multiobject = True  # Otherwise the one-pass experiment drops the time of the start.

    def run(self, frames: Sequence, queries: list[Any]) -> Any:
        (query,) = queries
        unknown = [(ObjectStatus(Special(Trajectory.UNKNOWN), {}), 0.0)] * query.offset
        seconds = self.initialize(frames.frame(query.offset), query.state)[1]
        later = (self.update(frames.frame(n)) for n in range(query.offset + 1, len(frames)))
        statuses, times = zip(*unknown, (ObjectStatus(query.state, {}), seconds), *later, strict=True)
        return vot_tracker.RunResult([list(statuses)], list(times))


def repair_release() -> None:
    """Release 0.9 sends no `arg_` lines over TraX, and its multi-start experiment fails on any sequence."""
    if _IS_0_9:
        vot_trax.TraxTrackerRuntime._connect = _connect_with_options
        MultiStartExperiment.execute = _execute_from_anchors


def _connect_with_options(runtime: Any) -> None:
    if not runtime._process:
        _connect(runtime)
        client, options = runtime._process._client, dict(runtime._arguments or {})
        send = client.initialize
        client.initialize = lambda images, objects, properties: send(images, objects, options | properties)


def _execute_from_anchors(
    experiment: Any, tracker: Tracker, sequence: Sequence, force: bool = False, callback: Callable | None = None
) -> None:
    results, (forward, backward) = experiment.results(tracker, sequence), find_anchors(sequence, experiment.anchor)
    passes = [*(range(start, len(sequence)) for start in forward), *(range(start, -1, -1) for start in backward)]
    if not passes:
        raise InputError(f"{sequence.name} has no anchors")
    with experiment._get_runtime(tracker, sequence) as runtime:
        for done, frames in enumerate(passes, 1):
            name = f"{sequence.name}_{frames.start:08d}"
            if force or not Trajectory.exists(results, name):
                start = vot_tracker.ObjectQuery(sequence.groundtruth(frames.start), {}, 0)
                (statuses,), times = runtime.run(FrameMapSequence(sequence, list(frames)), [start])
                trajectory = Trajectory(len(frames))
                for row, ((region, properties), seconds) in enumerate(zip(statuses, times, strict=True)):
                    shown = region if row else Special(Trajectory.INITIALIZATION)
                    trajectory.set(row, shown, properties | {"time": seconds})
                trajectory.write(results, name)
            if callback:
                callback(done / len(passes))


def send_channels(choose: Callable[[Sequence, list[str]], list[str]]) -> None:
    """For the channels that a TraX tracker asks for, send it the files of `choose(sequence, those)`."""

    def convert_frame(frame: Frame, asked: list[str]) -> dict[str, Any]:
        return dict(zip(asked, _convert_frame(frame, choose(frame.sequence, asked)).values(), strict=True))

    vot_trax.convert_frame = convert_frame


def fail_empty_packs() -> None:
    """`vot pack` logs each incomplete sequence and a last line, writes nothing, and would exit with 0."""
    get_logger().addFilter(_raise_on_empty_pack)


def _raise_on_empty_pack(record: logging.LogRecord) -> bool:
    if record.funcName == "do_pack" and record.levelno >= logging.ERROR and not record.args:
        raise InputError("Nothing was packed: results are missing. `vot evaluate` makes them")
    return True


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
