"""Every private name and patch of the VOT toolkit that this package relies on.

setup.cfg pins the toolkit to the release that these were tested on. tests/test_compat.py states what each one needs.
"""

import copy
from collections.abc import Callable, Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

from vot.dataset import Sequence, common
from vot.experiment import Experiment
from vot.tracker import Tracker, TrackerRuntime

_read_data = common._read_data
_wrapped_writers: set[str] = set()


def results_folder(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> Path:
    return Path(Experiment.results(experiment, tracker, sequence)._storage.base)


def is_multiobject(experiment: Experiment) -> bool:
    return bool(experiment._multiobject)


def retype(experiment: Experiment, subclass: type[Experiment]) -> None:
    """Turn a loaded experiment into a subclass that has no attributes of its own."""
    experiment.__class__ = subclass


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


class WrappedRuntime(Experiment):
    def wrap(self, runtime: TrackerRuntime) -> TrackerRuntime:
        raise NotImplementedError

    def _get_runtime(self, *args: Any, **kwargs: Any) -> TrackerRuntime:
        return self.wrap(super()._get_runtime(*args, **kwargs))


def reroute_sequences(route: Callable[[str], str]) -> None:
    """Make the toolkit read each sequence from `route(folder)`."""

    def read_data(metadata: dict[str, Any]) -> Any:
        metadata["root"] = route(metadata["root"])
        return _read_data(metadata)

    common._read_data = read_data


def wrap_document_writer(kind: str, wrap: Callable[[Callable[..., None]], Callable[..., None]]) -> None:
    """Put `wrap(writer)` in the place of the toolkit's `html` or `latex` writer, once."""
    if kind not in _wrapped_writers:
        module, name = import_module(f"vot.report.{kind}"), f"generate_{kind}_document"
        setattr(module, name, wrap(getattr(module, name)))
        _wrapped_writers.add(kind)
