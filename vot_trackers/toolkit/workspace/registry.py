"""Our sections of `trackers.ini`: reading their options, and launching them from an experiment."""

import os
import pkgutil
import shlex
import sys
from pathlib import Path
from typing import Any

from vot.dataset import Sequence
from vot.tracker import Tracker

from vot_trackers import catalog, entry
from vot_trackers.entry.options import options_in
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.workspace import sections
from vot_trackers.toolkit.workspace.paths import plain_path

INTERPRETER = f'"{sys.executable}"'  # The toolkit does not quote it.
_LAUNCH_KEYS = {"python", "paths", "linkpaths", "timeout", "socket", "restart"}
_DESCRIPTION_KEYS = {"command", "label", "protocol", "arguments", "env"}
_THREAD_LIMITS = "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"
_COMPILE_SECONDS = 600  # the least that one of ours gets before its greeting
VARIANT, REFUSAL = "variant of the section", "cause of refusal"  # keys of a tracker's metadata


def our_id(tracker: Tracker) -> str | None:
    """The id whose script a section runs, whatever the section is called; None for another's tracker."""
    return {sections.command(name): name for name in catalog.names()}.get(tracker.describe()["command"])


def class_module(tracker: Tracker) -> str | None:
    """The module or file of the Python class that a section runs, if it runs one."""
    description = tracker.describe()
    spec = description["env"].get(entry.CLASS_VARIABLE, "") if description["command"] == sections.CUSTOM else ""
    return spec.rpartition(":")[0] or None


def search_path(tracker: Tracker) -> list[Path]:
    """The folders in which the section's process finds modules: its `paths`, or else that of `trackers.ini`."""
    paths = tracker.describe().get("paths", "")
    return [_beside(tracker, path) for path in (paths if isinstance(paths, list) else paths.split(os.pathsep))]


def is_installed(tracker: Tracker) -> bool:
    """Whether this interpreter has what `meta_needs` names. A section that names its own interpreter is trusted."""
    if (needs := tracker.metadata("needs")) and "python" not in tracker.describe():
        try:
            pkgutil.resolve_name(needs)
        except (AttributeError, ImportError, ValueError):
            return False
    return True


def options(tracker: Tracker, name: str) -> dict[str, object]:
    """Every option of one of our trackers, checked. A model's path counts from the folder of `trackers.ini`."""
    description = tracker.describe()
    try:
        for key in description.keys() - _LAUNCH_KEYS - _DESCRIPTION_KEYS:
            raise InputError(f"the toolkit would ignore {key!r}; an option is written arg_{key}")
        chosen = {**catalog.defaults(name), **catalog.parse_options(name, _typed_options(tracker))}
        if "model" in chosen:
            if not (model := _beside(tracker, str(chosen["model"]))).is_file():
                raise InputError(f"the model {model} does not exist or is not a file")
            chosen["model"] = Path(plain_path(str(model))) if "model" in _typed_options(tracker) else model
    except InputError as error:
        where = tracker.label if variant_of(tracker) else f"[{tracker.identifier}] in {Path(tracker.source).name}"
        raise InputError(f"{where}: {error}") from None
    return chosen


def variant_of(tracker: Tracker) -> dict[str, Any] | None:
    """The `name` and `options` that set a variant apart from its section; None for any other tracker."""
    return tracker.metadata(VARIANT)


def refusal(tracker: Tracker) -> str | None:
    """Why the tracker must not run, if it has the name of a variant whose options are not known."""
    return tracker.metadata(REFUSAL)


def fitted(tracker: Tracker, sequence: Sequence) -> Tracker:
    """A copy that is set up for this machine and sequence, so that `trackers.ini` need hold nothing of either."""
    if cause := refusal(tracker):
        raise InputError(cause)
    description, name = tracker.describe(), our_id(tracker)
    unnamed = tracker.protocol == "traxpython" and "python" not in description
    launch: dict[str, object] = {"python": INTERPRETER} if unnamed else {}
    env, arguments = {}, {}
    if name or description["command"] == sections.CUSTOM:
        env = {entry.THERMAL_VARIABLE: "ir" if "ir" in sequence.channels() else "color"}
    if name:
        env |= dict.fromkeys(_THREAD_LIMITS, "1") | {compat.GREETING_VARIABLE: str(_COMPILE_SECONDS)}
        if "model" in _typed_options(tracker):
            arguments["model"] = str(options(tracker, name)["model"])
    elif description["command"] == sections.CUSTOM:
        if "python" in description:
            env[entry.PYTHON_VARIABLE] = _interpreter(tracker, description["python"])
        launch = _this_installation(search_path(tracker))
    return compat.altered_tracker(tracker, launch=launch, env=env | description["env"], arguments=arguments)


def launchable(tracker: Tracker, sequence: Sequence, locks: Path) -> Tracker:
    """Fitted, and made to import the code of this process, which is the code that its results are stamped with."""
    tracker, name = fitted(tracker, sequence), our_id(tracker)
    if not name:
        return tracker
    return compat.altered_tracker(tracker, launch=_this_installation([]), env={entry.LOCK_VARIABLE: str(locks / name)})


def _this_installation(folders: list[Path]) -> dict[str, object]:
    ours = [os.path.abspath(path) for path in os.environ.get("PYTHONPATH", "").split(os.pathsep) if path]
    return {"python": INTERPRETER, "paths": [*map(str, folders), *ours][::-1]}  # The toolkit reverses them.


def _interpreter(tracker: Tracker, command: str) -> str:
    """A path, with or without quotes, counts from the folder of `trackers.ini`. Anything else is a command."""
    file = _beside(tracker, command.strip("\"'"))
    return shlex.quote(str(file)) if file.is_file() else command


def _typed_options(tracker: Tracker) -> dict[str, str]:
    description = tracker.describe()
    return options_in({**os.environ, **description["env"]}) | description["arguments"]


def _beside(tracker: Tracker, path: str) -> Path:
    return Path(tracker.source).parent / os.path.expanduser(path)
