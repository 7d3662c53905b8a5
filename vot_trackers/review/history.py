"""The prompts as they are and as they were, and the file that always holds them as they are.

A change is written before it takes effect, so the page never shows what the file lacks. A file that something else
has changed is read again before the next change, so that change is kept too.
"""

import shutil
import tempfile
from collections import deque
from collections.abc import Callable
from itertools import count
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage
from vot_trackers.tracking.prompts import Prompt, read_prompts, write_prompts

_UNDO_STEPS = 500


class History:
    """Prompts that are kept in memory alone."""

    def __init__(self) -> None:
        self.prompts: list[Prompt] = []
        self.past, self.future = deque[list[Prompt]](maxlen=_UNDO_STEPS), deque[list[Prompt]]()

    def change(self, prompts: list[Prompt]) -> None:
        if prompts != self.prompts:
            self._store(prompts)
            self._advance(prompts)

    def undo(self) -> None:
        self._step(self.past, self.future)

    def redo(self) -> None:
        self._step(self.future, self.past)

    def refresh(self) -> None:
        """Take in what was changed elsewhere."""

    def _store(self, prompts: list[Prompt]) -> None:
        pass

    def _advance(self, prompts: list[Prompt]) -> None:
        self.past.append(self.prompts)
        self.future.clear()
        self.prompts = prompts

    def _step(self, source: deque[list[Prompt]], destination: deque[list[Prompt]]) -> None:
        if source:
            self._store(source[-1])
            destination.append(self.prompts)
            self.prompts = source.pop()


class SavedHistory(History):
    """Prompts in a CSV file, which is made at the first change. Until then they may come from another file, `seed`."""

    def __init__(self, path: Path, footage: Footage, seed: Path | None, tell: Callable[[str], None]) -> None:
        super().__init__()
        self.path, self._footage, self._tell = path, footage, tell
        self._stamp, self._written = self._stamped(), False
        if seed or self._stamp:
            self.prompts = read_prompts(seed or path, footage)

    def refresh(self) -> None:
        if (stamp := self._stamped()) and stamp != self._stamp:
            prompts = read_prompts(self.path, self._footage)
            self._stamp, self._written = stamp, False
            if prompts != self.prompts:
                self._advance(prompts)

    def _store(self, prompts: list[Prompt]) -> None:
        try:
            if not self._written and self._stamped() and not self._is_plain():
                shutil.copy2(self.path, copy := free_name(self.path.with_stem(f"{self.path.stem}-original")))
                self._tell(f"The page writes {self.path.name} in its own form. The file as it was is now {copy.name}.")
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_prompts(self.path, prompts)
        except OSError as error:
            raise InputError(
                f"the change was not made, since {self.path} cannot be written ({error.strerror}); "
                "--prompts FILE.csv names another file"
            ) from None
        self._stamp, self._written = self._stamped(), True

    def _is_plain(self) -> bool:
        """Whether the file holds nothing that writing it anew would drop, such as comments or more columns."""
        with tempfile.TemporaryDirectory() as folder:
            write_prompts(ours := Path(folder, "prompts.csv"), self.prompts)
            return ours.read_bytes() == self.path.read_bytes()

    def _stamped(self) -> tuple[int, int, int] | None:
        """What changes when the file does. None if it is missing or empty."""
        status = self.path.stat() if self.path.exists() else None
        return (status.st_mtime_ns, status.st_size, status.st_ino) if status and status.st_size else None


def free_name(path: Path) -> Path:
    """The path or, if that is taken, the first free one that ends in -2, -3 and so on."""
    names = (path.with_stem(f"{path.stem}-{number}") if number > 1 else path for number in count(1))
    return next(name for name in names if not (name.exists() or name.is_symlink()))
