"""The result folder of one tracker on one sequence: checking it, setting it aside and bringing it back.

The record is written before the toolkit starts, with no files, and again once it has stopped, with each file's
checksum. So whatever a kill or a full disk leaves behind differs from the record.
"""

import itertools
import shutil
import struct
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from filelock import FileLock
from vot.dataset import Sequence
from vot.region.io import read_trajectory
from vot.tracker import TrackerException

from vot_trackers.datasets.digests import digest
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.store.provenance import changes, upgraded_footage
from vot_trackers.toolkit.store.records import RECORD, Record, checksums, read_record, result_files, write_record
from vot_trackers.toolkit.workspace.paths import SUPERSEDED

DAMAGED = "damaged result files"


@dataclass(frozen=True)
class Pair:
    workspace: Path
    folder: Path  # .../TRACKER/EXPERIMENT/SEQUENCE
    sequence: Sequence
    frames: Callable[[str], int]  # how many a result file must cover, by its name
    expected: Callable[[], Record]  # but for its files; finding it may mean reading every frame
    needs_record: bool  # Another's tracker may bring results that were made elsewhere, without one.

    def fault(self) -> str | None:
        """Why the files cannot be used, if there are any and they cannot."""
        files, record = result_files(self.folder), read_record(self.folder)
        if not files:
            return None
        if record is None:
            if (self.folder / RECORD).exists():
                return DAMAGED
            for path in files:
                if (length := _length(path)) != (frames := self.frames(path.name)):
                    cut = length is None or path.suffix == ".value"
                    return DAMAGED if cut else f"results of {length} frames in place of {frames}"
            return "results of unknown settings" if self.needs_record else None
        if changed := self._changes(record):
            return f"outdated results (changed: {', '.join(changed)})"
        return None if record.files == checksums(self.folder) else DAMAGED

    @contextmanager
    def writing(self, channels: set[str]) -> Iterator[None]:
        """Leave only sound and current files for the toolkit to build on, and record those that it adds.

        By the end, `channels` holds those that the tracker was given.
        """
        with FileLock(self.workspace / "cache" / "locks" / self._name):
            before = checksums(self.folder)
            if not (self.folder / RECORD).exists():
                self._way_back.unlink(missing_ok=True)
            if fault := self.fault():
                self._set_aside(damaged=fault == DAMAGED)
            if not result_files(self.folder):
                self._bring_back()
            self.vouch()
            try:
                yield
            except TrackerException:  # The repetitions before the one that crashed are whole.
                self.vouch(channels)
                raise
            else:
                self.vouch(channels)
            finally:
                if checksums(self.folder) != before:
                    _forget_analyses(self.workspace)

    def vouch(self, channels: Iterable[str] = ()) -> None:
        files, earlier = checksums(self.folder), read_record(self.folder)
        given = sorted({*channels, *(earlier.channels if earlier and files else ())})
        write_record(self.folder, replace(self.expected(), files=files, channels=given))

    def _changes(self, record: Record) -> list[str]:
        now = self.expected()
        sequence = (
            upgraded_footage(record.sequence, now.sequence, self.sequence) if record.format < 2 else record.sequence
        )
        return changes(record.tracker | record.protocol | sequence, now.tracker | now.protocol | now.sequence)

    @property
    def _name(self) -> str:
        return digest(self.folder.parts[-3:])

    @property
    def _way_back(self) -> Path:
        """Lists the shelves with results that other settings have displaced; no others ever come back.

        A pair that starts from nothing drops the list. Its results were thrown out, by force or by hand, for a reason
        that no record shows, and that holds for the earlier ones too.
        """
        return self.workspace / SUPERSEDED / ".displaced" / self._name

    def _set_aside(self, damaged: bool) -> None:
        record = None if damaged else read_record(self.folder)
        shelf = _shelve(self.workspace, self.folder, 2, record)
        if record:
            self._way_back.parent.mkdir(exist_ok=True)
            with self._way_back.open("a") as shelves:
                print(shelf, file=shelves)

    def _bring_back(self) -> None:
        """Settings that are changed back find their old results."""
        shelves = self._way_back.read_text().split() if self._way_back.exists() else []
        for shelf in reversed(shelves):
            old = replace(
                self, folder=Path(self.workspace, SUPERSEDED, shelf, *self.folder.parts[-2:]), needs_record=True
            )
            if result_files(old.folder) and not old.fault():
                self._way_back.write_text("".join(f"{other}\n" for other in shelves if other != shelf))
                shutil.rmtree(self.folder, ignore_errors=True)
                self.folder.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(old.folder, self.folder)
                with suppress(OSError):
                    old.folder.parent.rmdir()
                    old.folder.parent.parent.rmdir()
                return


def discard(workspace: Path, folder: Path) -> None:
    """Throw out .../TRACKER/EXPERIMENT in one move, so that no interruption leaves old results among new ones."""
    if folder.is_dir():
        records = filter(None, map(read_record, sorted(folder.iterdir())))
        _shelve(workspace, folder, 1, next(records, None))
        _forget_analyses(workspace)


def _shelve(workspace: Path, folder: Path, depth: int, record: Record | None) -> str:
    """Move a folder that lies `depth` levels under a tracker's to the first free shelf, and return the shelf's name."""
    tracker, *rest = folder.parts[-1 - depth :]
    stem = f"{tracker.partition('@')[0]}@{digest(record.tracker)[:8] if record else 'unknown'}"
    shelves = (f"{stem}-{n}" if n else stem for n in itertools.count())
    shelf = next(name for name in shelves if not Path(workspace, SUPERSEDED, name, *rest).exists())
    place = Path(workspace, SUPERSEDED, shelf, *rest)
    place.parent.mkdir(parents=True, exist_ok=True)
    shutil.move(folder, place)
    return shelf


def _forget_analyses(workspace: Path) -> None:
    """The toolkit caches its own analyses by names alone."""
    shutil.rmtree(workspace / "cache" / "analysis", ignore_errors=True)


def _length(path: Path) -> int | None:
    """The frames that a trajectory or property file covers; None if it is unreadable."""
    if path.suffix == ".value":
        return len(path.read_bytes().splitlines())
    try:
        with path.open("rb" if path.suffix == ".bin" else "r") as file:
            regions = read_trajectory(file)
    except (struct.error, IndexError, OSError, ValueError):
        return None
    return len(regions) if all(map(compat.is_region, regions)) else None
