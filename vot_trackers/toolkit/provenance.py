"""What a result depends on: the tracker's settings, the protocol and the sequence."""

import hashlib
import json
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.tracker import Tracker

import vot_trackers
from vot_trackers.toolkit import registry

Provenance = dict[str, dict[str, Any]]
_TRACKING_CODE = "catalog.py", "core/**/*.py", "features/**/*.py", "trackers/**/*.py", "entry/*.py"
# More repetitions add results, and analyses only read them.
_NOT_PROTOCOL = "repetitions", "early_stop", "analyses", "type"


def provenance(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> Provenance:
    """Only JSON values, and nothing that changes when a workspace moves to another folder or machine."""
    protocol = {key: value for key, value in experiment.dump().items() if key not in _NOT_PROTOCOL}
    ends = [sequence.frame(n).filename(channel) for channel in sequence.channels() for n in (0, len(sequence) - 1)]
    footage = {"ground truth": digest(list(map(str, sequence.groundtruth()))), "frames": digest_files(map(Path, ends))}
    return json.loads(json.dumps({"tracker": settings(tracker), "protocol": protocol, "sequence": footage}))


def settings(tracker: Tracker) -> dict[str, Any]:
    """Of another's tracker only the section is known, not the code behind it."""
    description = tracker.describe()
    found = {"command": description["command"]}
    found |= {f"env_{key.lower()}": value for key, value in description["env"].items() if not key.endswith("PATH")}
    options = description["arguments"]
    if name := registry.our_id(tracker):
        found |= {"package version": vot_trackers.__version__, "code": digest_code(*_TRACKING_CODE)}
        options = registry.options(tracker, name)
    return found | {f"arg_{key}": digest_files([v]) if isinstance(v, Path) else v for key, v in options.items()}


def changes(then: Provenance, now: Provenance) -> list[str]:
    """The names of the values that differ."""
    old, new = ({key: value for part in whole.values() for key, value in part.items()} for whole in (then, now))
    return [key for key in new | old if old.get(key) != new.get(key)]


def digest(value: object) -> str:
    return _digest(json.dumps(value, sort_keys=True).encode())


def digest_files(paths: Iterable[Path]) -> str:
    return _digest(b"".join(path.read_bytes() for path in paths))


@cache
def digest_code(*patterns: str) -> str:
    """Of the package's source files, with any line ends."""
    package = Path(vot_trackers.__file__).parent
    return digest([path.read_text("utf-8") for pattern in patterns for path in sorted(package.glob(pattern))])


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:16]
