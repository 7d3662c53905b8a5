"""Our sections of `trackers.ini`: writing them, reading their options, and launching them from an experiment."""

import os
import sys
from collections.abc import Iterable
from pathlib import Path

from vot.dataset import Sequence
from vot.tracker import Tracker

from vot_trackers import catalog, entry
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.paths import plain_path

HEADER = """\
# The trackers that the VOT toolkit can run. Sections for other trackers may be added.
# Set an option with a line such as `arg_learning_rate = 0.02`; `vot-trackers list ID` shows them all.
# Write a percent sign twice: %%.
"""
INTERPRETER = f'"{sys.executable}"'  # The toolkit does not quote it.
_LAUNCH_KEYS = {"python", "paths", "linkpaths", "timeout", "socket", "restart"}
_DESCRIPTION_KEYS = {"command", "label", "protocol", "arguments", "env"}
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"


def sections(names: Iterable[str]) -> str:
    return "".join(f"\n[{name}]\nprotocol = traxpython\ncommand = {_module(name)}\ntimeout = 300\n" for name in names)


def our_id(tracker: Tracker) -> str | None:
    """The id whose script a section runs, whatever the section is called; None for another's tracker."""
    return {_module(name): name for name in catalog.names()}.get(tracker.describe()["command"])


def options(tracker: Tracker, name: str) -> dict[str, object]:
    """Every option of one of our trackers, checked. A model's path counts from the folder of `trackers.ini`."""
    description = tracker.describe()
    try:
        for key in description.keys() - _LAUNCH_KEYS - _DESCRIPTION_KEYS:
            raise InputError(f"the toolkit would ignore {key!r}; an option is written arg_{key}")
        chosen = {**catalog.defaults(name), **catalog.parse_options(name, description["arguments"])}
        if "model" in chosen:
            chosen["model"] = model = Path(tracker.source).parent / os.path.expanduser(str(chosen["model"]))
            if not model.is_file():
                raise InputError(f"the model {model} does not exist or is not a file")
    except InputError as error:
        raise InputError(f"[{tracker.identifier}] in {Path(tracker.source).name}: {error}") from None
    return chosen


def launchable(tracker: Tracker, sequence: Sequence) -> Tracker:
    """A copy that is set up for this machine and sequence, so that `trackers.ini` need hold nothing of either."""
    description, name = tracker.describe(), our_id(tracker)
    if not name:
        quoted = tracker.protocol == "traxpython" and "python" not in description
        return compat.altered_tracker(tracker, launch={"python": INTERPRETER} if quoted else {})
    # Results are stamped with the code of this process, so the tracker's must import the same.
    paths = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    channel = "ir" if "ir" in sequence.channels() else "color"
    env = {entry.CHANNEL_VARIABLE: channel, **dict.fromkeys(_THREAD_LIMITS, "1"), **description["env"]}
    model = {"model": plain_path(str(options(tracker, name)["model"]))} if "model" in description["arguments"] else {}
    launch = {"python": INTERPRETER, "paths": paths[::-1]}
    return compat.altered_tracker(tracker, launch=launch, env=env, arguments=model)


def _module(name: str) -> str:
    return f"{entry.__name__}.{name.lower()}"
