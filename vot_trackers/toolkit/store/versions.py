"""Results that are read as they were made, not as today's section would make them.

These are a version that the user keeps, such as `ID@before`, and the results of an earlier release until they are
redone. Both must still be of one tracker, and of today's frames, truth and protocol.
"""

from contextlib import suppress
from pathlib import Path

from vot.tracker import Registry, Tracker

from vot_trackers import __version__
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.store.provenance import Part, changes, settings
from vot_trackers.toolkit.store.records import Record, read_record, result_files
from vot_trackers.toolkit.workspace import registry

_RELEASE_SETTINGS = "settings of an earlier release"


def kept_settings(tracker: Tracker, folder: Path) -> Part | None:
    """The settings behind most results in .../TRACKER/EXPERIMENT, if it is a kept version; {} if they are unknown.

    A version is not kept but made here while all its results come from the section as it stands, under this name.
    """
    if not is_named_version(tracker) or not folder.is_dir():
        return None
    records = [read_record(pair) for pair in sorted(folder.iterdir()) if result_files(pair)]
    with suppress(InputError):
        if all(r and r.reference == tracker.reference for r in records):
            now = settings(tracker)
            if all(r and r.tracker == now for r in records):
                return None
    found = [record.tracker for record in records if record]
    return max(found, key=found.count, default={})


def of_release(tracker: Tracker, record: Record) -> Tracker:
    """If another release made the record from this same section, a labelled copy whose results it describes."""
    if record.release in (None, __version__) or not registry.our_id(tracker) or is_named_version(tracker):
        return tracker
    try:
        changed = changes(record.tracker, settings(tracker))
    except InputError:  # An option may have gone since.
        changed = ["code"] if registry.variant_of(tracker) or _made_with_its_options(tracker, record) else []
    typed = {f"arg_{key}" for key in tracker.describe()["arguments"]}
    if changed and all(key == "code" or (key.startswith("arg_") and key not in typed) for key in changed):
        label = f"{tracker.label.removesuffix(f' ({tracker.version})')} (release {record.release})"
        return compat.altered_tracker(tracker, label=label, metadata={_RELEASE_SETTINGS: record.tracker})
    return tracker


def _made_with_its_options(tracker: Tracker, record: Record) -> bool:
    try:
        options = tracker.describe()["arguments"]
        return bool(options) and all(float(text) == record.tracker[f"arg_{key}"] for key, text in options.items())
    except (KeyError, ValueError):
        return False


def release_settings(tracker: Tracker) -> Part | None:
    return tracker.metadata(_RELEASE_SETTINGS)


def is_named_version(tracker: Tracker) -> bool:
    """Whether the user named a version, `ID@name`, that neither the section nor the command line describes."""
    if tracker.version is None or registry.variant_of(tracker):
        return False
    return bool(tracker.version != Registry([tracker.source])[tracker.identifier].version)
