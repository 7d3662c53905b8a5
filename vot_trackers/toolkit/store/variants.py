"""Variants: a section of `trackers.ini` with other options, typed as `ID:rate=0.5` and stored as `ID@rate-0_5`.

Either name gives the same tracker, in our commands and in the toolkit's. It carries its options and the typed name as
its label, and its results are checked against today's code like the section's own. Options that are not plain numbers
cannot be read back from a folder's name, so the results' records hold them.
"""

import os
import re
import zlib
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from vot.tracker import Tracker

from vot_trackers import catalog
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.store.records import RECORD, Record, read_record
from vot_trackers.toolkit.workspace import registry

_KEY = "[A-Za-z_][A-Za-z0-9_]*"
_OPTION = f"({_KEY})-([0-9_]+)"
_SPELLED_OUT = re.compile(f"{_OPTION}(-{_OPTION})*")
_WITH_CHECKSUM = re.compile(f"{_KEY}-.+-[0-9a-f]{{8}}")
_LONGEST = 60  # letters of a stored name, before its checksum


def resolve(reference: str, stock: compat.Resolver, results: Path) -> list[Tracker]:
    """The trackers of `ID`, `ID@version` or `#tag`, each with any `:option=value,...`."""
    name, texts = catalog.split_spec(reference)
    if texts and "@" in name:
        raise InputError(f"{reference!r} names both a version and options; options make a version of their own")
    found = [(stock(tracker.identifier)[0], tracker) for tracker in stock(name)]
    if texts:  # A tag also matches each stored version.
        return [_typed(section, texts) for section in {section.identifier: section for section, _ in found}.values()]
    return [_stored(section, tracker, results) for section, tracker in found]


def _typed(section: Tracker, texts: Mapping[str, str]) -> Tracker:
    options = {key.lower(): text for key, text in texts.items()}
    name = _words(options)
    version = re.sub(r"[^A-Za-z0-9_-]", "_", re.sub("[=,]", "-", name))
    if len(version) > _LONGEST or _spelled_out(version) != options:
        version = f"{version[:_LONGEST]}-{zlib.crc32(name.encode(errors='replace')):08x}"
    if registry.our_id(section) and "model" in options:
        options["model"] = os.path.abspath(os.path.expanduser(options["model"]))
    return _variant(section, f"{section.version}-{version}" if section.version else version, name, options)


def _stored(section: Tracker, tracker: Tracker, results: Path) -> Tracker:
    """The variant that the tracker's version stands for, or the tracker itself if the user chose that name."""
    if tracker.version == section.version or not section.describe()["command"]:
        return tracker
    version, record = tracker.version, _any_record(results / tracker.reference)
    words = version.removeprefix(f"{section.version}-") if section.version else version
    if record and (record.reference != tracker.reference or (section.version and words == version)):
        return tracker  # The results were moved here to be kept, or are of the section's earlier version.
    if record and record.variant:
        return _variant(section, version, record.variant["name"], record.variant["options"])
    made = {key[4:]: str(value) for key, value in (record.tracker if record else {}).items() if key.startswith("arg_")}
    if options := _spelled_out(words):
        # A record lists every option that was sent, but not the defaults of a class.
        made_without = record and not options.keys() <= made.keys() and not registry.class_module(section)
        return tracker if made_without else _variant(section, version, _words(options), options)
    has_checksum, name = _WITH_CHECKSUM.fullmatch(words), registry.our_id(section)
    cause = f"the options of {tracker} cannot be read from its name; give them as {section.identifier}:NAME=VALUE"
    if record:  # Without `variant` it has the values in effect, which need not be the texts that were typed.
        if not (has_checksum and (options := {key: made[key] for key in words.split("-") if key in made})):
            return tracker
        tracker = _variant(section, version, _words(options), options)
    else:
        known = {*section.describe()["arguments"], *(catalog.defaults(name) if name else ())}
        if not known.intersection(words.lower().split("-")[:-1]) and not (
            has_checksum and registry.class_module(section)
        ):
            return tracker
    return compat.altered_tracker(tracker, metadata={registry.REFUSAL: cause})


def _variant(section: Tracker, version: str, name: str, options: dict[str, str]) -> Tracker:
    marks = {registry.VARIANT: {"name": name, "options": options}}
    altered = compat.altered_tracker(section, label=f"{section.label}:{name}", arguments=options, metadata=marks)
    return altered.reversion(version)


def _words(options: Mapping[str, str]) -> str:
    return ",".join(f"{key}={text}" for key, text in sorted(options.items()))


def _spelled_out(version: str) -> dict[str, str]:
    """The options of a name such as `a-1-b-0_5`; none for any other."""
    pairs = re.findall(_OPTION, version) if _SPELLED_OUT.fullmatch(version) else []
    return {key.lower(): number.replace("_", ".") for key, number in pairs}


def _any_record(folder: Path) -> Record | None:
    """One that a later release wrote is refused when its results are read."""
    for path in folder.glob(f"*/*/{RECORD}"):
        with suppress(InputError):
            if record := read_record(path.parent):
                return record
    return None
