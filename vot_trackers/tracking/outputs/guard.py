"""Keeping an output from replacing an input, or a file that is not exactly as we wrote it.

A file's content cannot tell whether someone has corrected it. So each output's digest is remembered, in the user's
folder for the state of programs. Where that cannot be written, every replacement needs --force.
"""

import hashlib
import json
import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from vot_trackers.atomic import write_whole
from vot_trackers.errors import InputError

MARK = "Written by vot-trackers"  # in the metadata of videos, pictures and XML
_LABELS = re.compile(r"ground.?truth.*|gt\..*", re.IGNORECASE)


def spare_inputs(option: str, path: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is a folder or, also through a link, one of the inputs."""
    real = path.resolve()  # `new/../clip.mp4` leads to the clip once `new` has been made.
    if real.is_dir():
        raise InputError(f"{option} {path} is a folder; name a file")
    if real.is_file() and any(file.exists() and file.samefile(real) for file in inputs):
        raise InputError(f"{option} {path} would replace an input; choose another name")


def spare_foreign(option: str, path: Path, parts: Iterable[Path] | None = None) -> None:
    """Refuse an output unless it is new, empty, a device, or unchanged since `remember`.

    An output of many files names those that are in its way as `parts`.
    """
    if not (files := [file for file in ([path] if parts is None else parts) if file.is_file() and file.stat().st_size]):
        return
    record = _read(path)
    for file in files:
        real, subject = file.resolve(), f"{option} {path} would replace"
        if _LABELS.fullmatch(real.name):  # An output that was given such a name has been checked since.
            cause = "ground truth"
        elif str(real) not in record:
            cause = f"{'a file' if file == path else f'{file},'} which this command did not write"
        elif record[str(real)] != _digest(real):
            cause = f"{'a file' if file == path else f'{file},'} which was changed after this command wrote it"
        else:
            continue
        raise InputError(f"{subject} {cause}; choose another name, or add --force")


def remember(path: Path, parts: Iterable[Path] | None = None) -> None:
    """Note a finished output, so that it may be replaced while it stays as it is."""
    with suppress(OSError):
        files = [file.resolve() for file in ([path] if parts is None else parts) if file.is_file()]
        if files:
            write_whole(_record(path), json.dumps({str(file): _digest(file) for file in files}).encode())


def remove_unchanged(path: Path) -> None:
    """Clear away an earlier output of many files, so that none of them is taken for a part of the new one."""
    for name, digest in _read(path).items():
        if (file := Path(name)).is_file() and _digest(file) == digest:
            file.unlink()


def _record(path: Path) -> Path:
    from platformdirs import user_state_path

    return user_state_path("vot-trackers", False) / "written" / hashlib.sha256(os.fsencode(path.resolve())).hexdigest()


def _read(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(_record(path).read_bytes()))
    except (OSError, ValueError):
        return {}


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
