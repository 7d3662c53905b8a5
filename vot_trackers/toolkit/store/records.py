"""The record, `provenance.json`, that says what made a folder's results and vouches for its files."""

import json
from dataclasses import dataclass, field
from pathlib import Path

from vot_trackers import __version__
from vot_trackers.atomic import write_whole
from vot_trackers.errors import InputError
from vot_trackers.toolkit.store.digests import digest_files
from vot_trackers.toolkit.store.provenance import Part

RECORD, FORMAT_VERSION = "provenance.json", 2


@dataclass(frozen=True)
class Record:
    tracker: Part
    protocol: Part
    sequence: Part
    files: dict[str, str]  # checksums by name
    reference: str | None  # the name that the results were made under
    release: str | None = __version__
    format: int = FORMAT_VERSION
    variant: Part | None = None  # its `name` and `options`, if the results are a variant's
    channels: list[str] = field(default_factory=list)  # those that the tracker was given, if it ran here


def read_record(folder: Path) -> Record | None:
    """None if it is missing or damaged."""
    try:
        stored = json.loads((folder / RECORD).read_bytes())
        if stored["format"] <= FORMAT_VERSION:
            tracker, protocol, sequence = (
                dict(stored["provenance"][key]) for key in ("tracker", "protocol", "sequence")
            )
            release = stored.get("release") or tracker.pop("package version", None)  # where format 1 has it
            about = stored.get("reference"), release, stored["format"], stored.get("variant")
            return Record(tracker, protocol, sequence, stored["files"], *about, stored.get("channels", []))
    except (FileNotFoundError, NotADirectoryError, KeyError, TypeError, ValueError):
        return None
    raise InputError(f"{folder / RECORD} was written by a newer release of vot-trackers")


def write_record(folder: Path, record: Record) -> None:
    if record != read_record(folder):
        provenance = {"tracker": record.tracker, "protocol": record.protocol, "sequence": record.sequence}
        about = {"format": record.format, "release": record.release, "reference": record.reference}
        about |= {key: value for key in ("variant", "channels") if (value := getattr(record, key))}
        text = json.dumps({**about, "provenance": provenance, "files": record.files}, indent=1)
        write_whole(folder / RECORD, text.encode())


def result_files(folder: Path) -> list[Path]:
    found = folder.iterdir() if folder.is_dir() else ()
    return sorted(p for p in found if p.suffix in (".bin", ".txt", ".value") and not p.name.startswith("._"))


def checksums(folder: Path) -> dict[str, str]:
    return {path.name: digest_files([path]) for path in result_files(folder)}
