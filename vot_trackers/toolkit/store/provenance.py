"""What a result depends on: the tracker's settings, the protocol and the sequence.

These are JSON values only, and none changes when a workspace moves to another folder or machine.
"""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.experiment.multistart import MultiStartExperiment, find_anchors
from vot.tracker import Tracker

from vot_trackers.datasets.digests import digest, digest_frames, frames_state
from vot_trackers.errors import InputError
from vot_trackers.toolkit.store.digests import digest_class, digest_files, digest_tracker
from vot_trackers.toolkit.workspace import registry

Part = dict[str, Any]
# More repetitions add results, and analyses only read them.
_NOT_PROTOCOL = "repetitions", "early_stop", "analyses", "type"


def settings(tracker: Tracker) -> Part:
    """Of a tracker that is neither ours nor a Python class, only the section is known, not the code behind it."""
    description = tracker.describe()
    found = {"command": description["command"]}
    found |= {f"env_{key.lower()}": value for key, value in description["env"].items() if not key.endswith("PATH")}
    options = description["arguments"]
    if name := registry.our_id(tracker):
        found["code"], options = digest_tracker(name), registry.options(tracker, name)
    elif module := registry.class_module(tracker):
        found["code"] = digest_class(module, registry.search_path(tracker))
    found |= {f"arg_{key}": digest_files([v]) if isinstance(v, Path) else v for key, v in options.items()}
    return _json(found)


def protocol(experiment: Experiment) -> Part:
    return _json({key: value for key, value in experiment.dump().items() if key not in _NOT_PROTOCOL})


def footage(experiment: Experiment, sequence: Sequence) -> Part:
    """The frames and the truth, and whatever else of the sequence this experiment follows."""
    found = {"ground truth": digest(list(map(str, sequence.groundtruth()))), "frames": _frames(experiment, sequence)}
    if isinstance(experiment, MultiStartExperiment):
        found["anchors"] = digest(find_anchors(sequence, experiment.anchor))
    if skipped := set(getattr(experiment, "skip_tags", ())):
        found["skipped tags"] = digest([bool(skipped & set(sequence.tags(n))) for n in range(len(sequence))])
    if experiment.realtime:
        found["fps"] = sequence.metadata("fps")
    return found


def upgraded_footage(then: Part, now: Part, sequence: Sequence) -> Part:
    """Records of format 1 hold a digest of the first and last frames alone.

    They cannot vouch for a sequence that a later release has imported, since that may have changed in its middle.
    """
    ends = [sequence.frame(n).filename(channel) for channel in sequence.channels() for n in (0, len(sequence) - 1)]
    same = not sequence.metadata("frames_digest") and then["frames"] == digest_files(map(Path, ends))
    return now | then | {"frames": now["frames"] if same else None}


def changes(then: Part, now: Part) -> list[str]:
    """The names of the values that differ."""
    return [key for key in now | then if then.get(key) != now.get(key)]


def _frames(experiment: Experiment, sequence: Sequence) -> str:
    """The import's digest while the files are as it left them. Otherwise they are read, once for each state."""
    channels = [sequence.channel(name) for name in sorted(sequence.channels())]
    files = [channel.filename(n) for channel in channels for n in range(len(sequence))]
    try:
        state = frames_state(files)
    except FileNotFoundError as error:
        advice = "if the data has moved, repeat `vot-trackers workspace` with its new place"
        raise InputError(f"{sequence.name} has lost its frame {Path(error.filename).name}; {advice}") from None
    if state == sequence.metadata("frames_state"):
        return str(sequence.metadata("frames_digest"))
    note = Path(experiment.storage.base, "cache", "frames", digest([sequence.name, state]))
    with suppress(OSError, ValueError):
        return str(json.loads(note.read_bytes()))
    found = digest_frames(files)
    with suppress(OSError):  # The workspace may be read-only.
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps(found))
    return found


def _json(part: Part) -> Part:
    return dict(json.loads(json.dumps(part)))
