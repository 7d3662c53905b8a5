"""Fingerprints of a sequence's frames, by which results know the footage that they were made on."""

import hashlib
import json
import os
from collections.abc import Iterable


def digest_frames(paths: Iterable[str | os.PathLike[str]]) -> str:
    """Of every byte of the files, in order."""
    whole = hashlib.sha256()
    for path in paths:
        with open(path, "rb") as file:
            whole.update(file.read())
    return whole.hexdigest()[:16]


def frames_state(paths: Iterable[str | os.PathLike[str]]) -> str:
    """Of the files' sizes and times. It is quick, and while it stays the same, so does their digest."""
    states = [(stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, paths)]
    return hashlib.sha256(repr(states).encode()).hexdigest()[:16]


def digest(value: object) -> str:
    """Of anything that JSON can hold."""
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:16]
