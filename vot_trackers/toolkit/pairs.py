"""The result folder of one tracker on one sequence, and the record that vouches for its files.

The record is written before the toolkit starts, with no files, and again once it has stopped, with each file's
checksum. So whatever a kill or a full disk leaves behind differs from the record.
"""

import itertools
import json
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from filelock import FileLock
from vot.region.io import read_trajectory
from vot.tracker import TrackerException

from vot_trackers.errors import InputError
from vot_trackers.toolkit.provenance import Provenance, changes, digest, digest_files

RECORD, FORMAT_VERSION = "provenance.json", 1
SUPERSEDED = "superseded"
DAMAGED = "damaged result files"


@dataclass(frozen=True)
class Pair:
    workspace: Path
    folder: Path  # .../TRACKER/EXPERIMENT/SEQUENCE
    frames: int
    provenance: Provenance | None  # None takes results as they are, whatever made them
    ours: bool  # Another's tracker may bring results that were made elsewhere, without a record.

    def fault(self) -> str | None:
        """Why the files cannot be used, if there are any and they cannot."""
        files, record = self._files(), self._record()
        if not files:
            return None
        if record is None:
            if (self.folder / RECORD).exists():
                return DAMAGED
            for path in files:
                if (length := _length(path)) != self.frames:
                    cut = length is None or path.suffix == ".value"
                    return DAMAGED if cut else f"results of {length} frames in place of {self.frames}"
            return "results of unknown settings" if self.ours and self.provenance else None
        if self.provenance and (changed := changes(record["provenance"], self.provenance)):
            return f"outdated results (changed: {', '.join(changed)})"
        return None if record["files"] == self._checksums() else DAMAGED

    @contextmanager
    def writing(self, anew: bool) -> Iterator[None]:
        """Leave only sound and current files for the toolkit to build on, and record those that it adds."""
        assert self.provenance
        with FileLock(self.workspace / "cache" / "locks" / digest(self.folder.parts[-3:])):
            before = self._checksums()
            if before and (anew or self.fault()):
                self._set_aside()
            if not anew and not self._files():
                self._bring_back()
            self._write_record()
            try:
                yield
            except TrackerException:  # The repetitions before the one that crashed are whole.
                self._write_record()
                raise
            else:
                self._write_record()
            finally:
                if self._checksums() != before:  # The toolkit's own analyses are cached by names alone.
                    shutil.rmtree(self.workspace / "cache" / "analysis", ignore_errors=True)

    def _set_aside(self) -> None:
        record = None if self.fault() == DAMAGED else self._record()
        version = digest(record["provenance"]["tracker"])[:8] if record else "unknown"
        places = (self._shelf(f"{version}-{n}" if n else version) for n in itertools.count())
        place = next(place for place in places if not place.exists())
        place.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(self.folder, place)

    def _bring_back(self) -> None:
        """Settings that are changed back find their old results."""
        assert self.provenance
        old = replace(self, folder=self._shelf(digest(self.provenance["tracker"])[:8]))
        if old._files() and not old.fault():
            shutil.rmtree(self.folder, ignore_errors=True)
            self.folder.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(old.folder, self.folder)
            with suppress(OSError):
                old.folder.parent.rmdir()
                old.folder.parent.parent.rmdir()

    def _shelf(self, version: str) -> Path:
        tracker, *rest = self.folder.parts[-3:]
        return Path(self.workspace, SUPERSEDED, f"{tracker.partition('@')[0]}@{version}", *rest)

    def _files(self) -> list[Path]:
        found = self.folder.iterdir() if self.folder.is_dir() else ()
        return sorted(p for p in found if p.suffix in (".bin", ".txt", ".value") and not p.name.startswith("._"))

    def _checksums(self) -> dict[str, str]:
        return {path.name: digest_files([path]) for path in self._files()}

    def _record(self) -> dict[str, Any] | None:
        try:
            record = json.loads((self.folder / RECORD).read_bytes())
            if record["format"] <= FORMAT_VERSION:
                return {"provenance": record["provenance"], "files": record["files"]}
        except (FileNotFoundError, KeyError, TypeError, ValueError):
            return None
        raise InputError(f"{self.folder / RECORD} was written by a newer release of vot-trackers")

    def _write_record(self) -> None:
        record = {"provenance": self.provenance, "files": self._checksums()}
        if record != self._record():
            self.folder.mkdir(parents=True, exist_ok=True)
            draft = self.folder / f"{RECORD}.part"
            draft.write_text(json.dumps({"format": FORMAT_VERSION, **record}, indent=1))
            draft.replace(self.folder / RECORD)


def _length(path: Path) -> int | None:
    """The frames that a trajectory or property file covers; None if it is unreadable."""
    if path.suffix == ".value":
        return len(path.read_bytes().splitlines())
    try:
        with path.open("rb" if path.suffix == ".bin" else "r") as file:
            regions = read_trajectory(file)
    except (struct.error, IndexError, OSError, ValueError):
        return None
    return len(regions) if all(region is not None for region in regions) else None
