"""The attributes that a benchmark gives each of its sequences."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np

from vot_trackers.datasets.labels.boxfiles import read_mat
from vot_trackers.datasets.labels.rows import read_lines
from vot_trackers.datasets.labels.tags import read_flags
from vot_trackers.errors import InputError


@dataclass(frozen=True)
class Attributes:
    names: tuple[str, ...]
    places: tuple[str, ...]
    """Where they may lie: a sequence's line of flags, with {} for its name; or a table of all sequences, which is a
    `.mat` file or a list of names beside a file for each attribute."""

    def read(self, path: Path, sequence: str, of_one: bool) -> tuple[str, ...] | None:
        """None if the file does not list the sequence."""
        if of_one:
            flags = read_flags(path, len(self.names))
            return tuple(name for name, flag in zip(self.names, flags, strict=True) if flag)
        return _table(path, path.stat().st_mtime_ns, self.names).get(sequence.casefold())


@lru_cache(maxsize=2)
def _table(path: Path, _version: int, names: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    if path.suffix == ".mat":
        found = {key: value for key, value in read_mat(path).items() if not key.startswith("__")}
        fields = next((value for value in found.values() if isinstance(value, dict)), found)  # They may be a struct's.
        columns = {key: np.ravel(value) for key, value in fields.items()}
        sequences = next((column for column in columns.values() if column.dtype.kind in "OU"), np.array([]))
        flags = {key: c for key, c in columns.items() if c.dtype.kind in "biuf" and len(c) == len(sequences)}
        if not flags:
            raise InputError(f"{path} must hold the sequences' names, and flags for them under {', '.join(names)}")
    else:
        sequences = np.array([text for _, text in read_lines(path)])
        flags = {name: np.array(read_flags(path.with_name(f"{name}.txt"), len(sequences))) for name in names}
    return {
        str(sequence).strip().casefold(): tuple(name for name in flags if flags[name][index])
        for index, sequence in enumerate(sequences)
    }
