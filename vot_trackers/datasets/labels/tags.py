"""Tag and value files: a number for each frame."""

import logging
import math
import re
from pathlib import Path

from vot_trackers.datasets.labels.rows import COMMENT, at, number, read_text
from vot_trackers.errors import InputError

SUFFIXES = {".label", ".tag", ".value"}
_log = logging.getLogger(__name__)


def read_notes(path: Path, count: int) -> list[float]:
    """By the toolkit's rule, a tag file may stop early and the rest is untagged."""
    lines = _lines(path)
    filled = [value for value in lines if value is not None]
    if path.suffix.lower() == ".value":
        if len(filled) in (0, count) or len(filled) == len(lines) == 1:
            return filled * count if len(filled) == 1 else filled
        if len(lines) != count:
            raise InputError(f"{path} has {len(lines)} values for {count} frames")
        return [math.nan if value is None else value for value in lines]
    # A blank line is an untagged frame, unless the other lines are one for each frame.
    values = filled if len(filled) == count else [value or 0.0 for value in lines]
    _check_flags(path, values)
    if any(values[count:]):
        raise InputError(f"{path} has {len(values)} rows for {count} frames")
    if 0 < len(values) < count:
        _log.warning("%s has %d rows for %d frames; the rest are untagged", path, len(values), count)
    return (values + [0.0] * count)[:count]


def count_rows(path: Path) -> int:
    return len(_lines(path))


def read_flags(path: Path, count: int) -> list[bool]:
    """`count` times 0 or 1, on one line or on many."""
    with at(path, 1):
        values = [number(word) for word in re.findall(r'[^,;\s"]+', read_text(path))]
    _check_flags(path, values)
    if len(values) != count:
        raise InputError(f"{path} has {len(values)} flags in place of {count}")
    return [value == 1 for value in values]


def _lines(path: Path) -> list[float | None]:
    """None for a blank line; those at the end are dropped."""
    values = []
    for line, text in enumerate(read_text(path).rstrip(',;" \t\n').splitlines(), 1):
        if not COMMENT.match(text):
            with at(path, line):
                values.append(number(field) if (field := text.rstrip(',;" \t').lstrip('" \t')) else None)
    return values


def _check_flags(path: Path, values: list[float]) -> None:
    if odd := [value for value in values if value not in (0, 1)]:
        raise InputError(f"{path} must hold only 0 and 1, not {odd[0]:g}")
