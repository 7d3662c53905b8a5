"""Keeping an output from replacing an input, or a file that something else wrote."""

import io
import re
from collections.abc import Iterable
from pathlib import Path

from vot_trackers.errors import InputError

MARK = "Written by vot-trackers"  # in the metadata of videos, pictures and XML
_ENDS = 2**16  # bytes at each end of a file in which metadata lies
_BOX = rb"(-?[0-9]+\.[0-9]{3},){4}"
_CSV_HEADER = re.compile(rb"frame,x,y,w,h,confidence(,(target|time|found|(min|mean|max)_(celsius|counts)))*\r?\n")
_CSV_ROW = re.compile(rb"[0-9]+," + _BOX + rb"[01]\.[0-9]{3}(,.*)?\r?\n")
_MOT_ROW = re.compile(rb"[0-9]+,[0-9]+," + _BOX + rb"[01]\.[0-9]{3},-1,-1,-1\r?\n")
_LABELS = re.compile(r"ground.?truth.*|gt\..*", re.IGNORECASE)


def spare_inputs(option: str, path: Path, inputs: Iterable[Path]) -> None:
    """Refuse an output that is a folder or, also through a link, one of the inputs."""
    real = path.resolve()  # `new/../clip.mp4` leads to the clip once `new` has been made.
    if real.is_dir():
        raise InputError(f"{option} {path} is a folder; name a file")
    if real.is_file() and any(file.exists() and file.samefile(real) for file in inputs):
        raise InputError(f"{option} {path} would replace an input; choose another name")


def spare_foreign(option: str, path: Path) -> None:
    """Refuse an output unless it is new, empty, a device, or an earlier output."""
    real = path.resolve()
    if not real.is_file() or not real.stat().st_size:
        return
    if _LABELS.fullmatch(real.name):  # An output that was given such a name has been checked or corrected since.
        raise InputError(f"{option} {path} would replace ground truth; choose another name, or add --force")
    if not _is_ours(real):
        raise InputError(
            f"{option} {path} would replace a file that this command did not write; choose another name, or add --force"
        )


def _is_ours(path: Path) -> bool:
    with path.open("rb") as file:
        first = file.readline(_ENDS)
        if _CSV_HEADER.fullmatch(first):
            return all(map(_CSV_ROW.fullmatch, file))
        if _MOT_ROW.fullmatch(first):
            return first.endswith(b",1.000,-1,-1,-1\n") and all(map(_MOT_ROW.fullmatch, file))
        head = first + file.read(_ENDS)
        file.seek(max(file.seek(0, io.SEEK_END) - _ENDS, 0))
        # Other text may just speak of the mark.
        return MARK.encode() in head + file.read() and (b"\0" in head or head.startswith((b"<?xml", b"%PDF")))
