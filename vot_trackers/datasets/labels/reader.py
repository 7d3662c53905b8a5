"""The one way in for a file of boxes, whether it is a table, MOTChallenge's rows, CVAT's XML, JSON or a `.mat`.

`read_marks` gives all targets' marks, for prompts. `read_listing` gives one target's row for each frame, for results
and for benchmarks' labels. The layouts place the same tables and marks on footage, as ground truth.
"""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from vot_trackers.datasets.labels.boxfiles import Listing, bare_listing, json_listing, mat_listing
from vot_trackers.datasets.labels.columns import Columns, stated_bases
from vot_trackers.datasets.labels.cvat import read_cvat
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, shifted
from vot_trackers.datasets.labels.marks import MAX_FRAME, Mark
from vot_trackers.datasets.labels.mot import first_pixel, has_mot_rows, read_mot
from vot_trackers.datasets.labels.rows import at, number, read_sheet, read_text
from vot_trackers.datasets.labels.table import Row, Table, as_table, by_frame, text_of
from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

_HEADER = "frame,x,y,w,h"


def read_marks(path: Path, footage: "Footage | None" = None) -> list[Mark]:
    """Boxes, clicks and ends of targets. A table counts frames as `track` does; without a target column, it has one."""
    if read_text(path).lstrip().startswith("<"):
        return read_cvat(path, footage)
    sheet = read_sheet(path)
    if has_mot_rows(sheet, columns := Columns(sheet)):
        return [mark for mark in read_mot(sheet, footage) if mark.region != UNLABELLED]
    if not sheet.above and sheet.width == 5:
        columns.names, columns.form = _HEADER.split(","), list("xywh")
    if "frame" not in columns.names or len(columns.form) != 4:
        raise InputError(f"{path} must begin with the header {_HEADER} or {_HEADER},target")
    table = as_table(sheet, columns)
    naming, marks = table.target_column(strictly=True), dict[tuple[int, int | str], Mark]()
    for row in table.rows:
        with at(path, row.line):
            mark = _mark(row, table, naming)
            if (earlier := marks.setdefault((mark.frame, mark.target), mark)) is not mark:
                hint = "" if naming else "; a column `target` tells several targets apart"
                raise InputError(f"line {earlier.line} already has target {mark.target} on frame {mark.frame}{hint}")
    return list(marks.values())


def is_mot(path: Path) -> bool:
    """Whether the file has MOTChallenge's rows, which leave a target out where it is absent."""
    return not read_text(path).lstrip().startswith("<") and has_mot_rows(sheet := read_sheet(path), Columns(sheet))


def read_listing(path: Path, frames: int | None = None) -> Listing:
    """`frames` is the number of rows that there should be, which may show how a file counts its frames."""
    if path.suffix.lower() == ".mat":
        return mat_listing(path)
    text = read_text(path).strip()
    if text.startswith(("{", "[[")) or path.suffix.lower() == ".json":
        return json_listing(path)
    if text.startswith("<"):
        return _of_marks(path, read_cvat(path, None), frames, 0, stated=True)
    if listing := bare_listing(text):
        return listing
    sheet = read_sheet(path)
    if has_mot_rows(sheet, columns := Columns(sheet)) and sheet.width != 8:  # Eight numbers are corners.
        stated = stated_bases(sheet)[1] is not None
        return _of_marks(path, read_mot(sheet, None), frames, first_pixel(sheet), stated)
    return _of_table(as_table(sheet, columns), frames)


def _mark(row: Row, table: Table, naming: str | None) -> Mark:
    region, point, origin = None, None, table.origin or 0
    known = [not math.isnan(value) for value in row.values]
    if known == [True, True, False, False] and not row.is_lost:
        point = row.values[0] - origin, row.values[1] - origin
    elif any(known) and not row.is_lost:
        x, y, w, h = region = table.columns.convert(row.values)
        if not all(map(math.isfinite, region)) or w <= 0 or h <= 0:
            raise InputError(
                "a box needs four numbers, with a width and height above 0; for a click, give x and y only"
            )
        if max(x, y, w, h) < 1:
            raise InputError("the box looks like shares of the frame; give it in pixels")
    return Mark(
        _frame(row.cells.get("frame", ""), table.columns.first_frame or 0),
        target_of(row.cells.get(naming, "")) if naming else 0,
        shifted(region, -origin),
        point,
        text_of(row.cells.get("class", "" if naming in (None, "label") else row.cells.get("label", ""))),
        keyframe=row.flag("prompted") is not False,
        occluded=bool(row.flag("occluded")),
        confidence=row.confidence,
        tracked=table.is_tracked,
        line=row.line,
    )


def _frame(cell: str, first: int) -> int:
    if re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", cell):
        raise InputError(f"the frame {cell!r} may have decimals or grouped digits; write it in digits alone")
    if not ((frame := number(cell)) >= first and frame.is_integer()):
        raise InputError(f"the frame must be a whole number from {first}, not {cell!r}")
    return int(frame) - first


def target_of(cell: str) -> int | str:
    if whole := re.fullmatch(r"\+?([0-9]{1,15})(?:[.,]0*)?", cell):
        return int(whole[1])
    if re.fullmatch(r"[-+.,0-9\s]*", cell):
        raise InputError(f"the target must be a name or a whole number from 0, not {cell!r}")
    return text_of(cell)


def _of_table(table: Table, frames: int | None) -> Listing:
    path, columns = table.sheet.path, table.columns
    if not table.rows:
        raise InputError(f"{path} holds no boxes")
    if "frame" in columns.names:
        naming = table.target_column()
        _refuse_several(path, len({row.cells.get(naming) for row in table.rows}) if naming else 1)
        numbered = by_frame(path, table.rows)
        lowest, first = min(numbered), columns.first_frame
        if first is None and (table.is_tracked or lowest <= 1):
            first = 0 if table.is_tracked else lowest
        rows = [numbered.get(frame) for frame in _span(path, list(numbered), first, frames)]
    else:
        lines, first, last = {row.line: row for row in table.rows}, table.rows[0].line, table.rows[-1].line
        rows = [lines.get(line) for line in sorted({*lines, *(n for n in table.sheet.empty if first < n < last)})]
    return Listing(
        [() if not row else columns.convert(row.values) if len(row.values) > 1 else row.values for row in rows],
        table.origin,
        columns.first_pixel is not None,
        bool(columns.form),
        np.array([bool(row and row.is_lost) for row in rows]),
        np.array([row.confidence if row else 0 for row in rows]) if "confidence" in columns.names else None,
    )


def _of_marks(path: Path, marks: list[Mark], frames: int | None, origin: int, stated: bool) -> Listing:
    """These forms list no box where the target is lost, which it may stay until the last frame."""
    _refuse_several(path, len({mark.track for mark in marks}))
    if not (numbered := {mark.frame: mark for mark in marks if mark.box}):
        raise InputError(f"{path} holds no boxes")
    span = _span(path, sorted(numbered), 0 if 0 in numbered else None, frames)
    found = [numbered.get(frame) for frame in span] + [None] * ((frames or 0) - len(span))
    confidence = np.array([mark.confidence if mark else 0 for mark in found])
    rows: list[Sequence[float]] = [(mark and mark.box and shifted(tuple(mark.box), origin)) or () for mark in found]
    return Listing(rows, origin, stated, True, confidence=None if np.isnan(confidence).any() else confidence)


def _span(path: Path, numbers: list[int], first: int | None, frames: int | None) -> Sequence[int]:
    """The file's number for each frame in turn. `first` is that of the first frame, if it is known."""
    step = math.gcd(*(each - numbers[0] for each in numbers)) or 1
    if len(steady := range(numbers[0], numbers[-1] + 1, step)) == frames:
        return steady
    if len(numbers) == frames or (first is None and frames is None and len(steady) == len(numbers)):
        return numbers
    if numbers[0] < (first or 0) or numbers[-1] > MAX_FRAME:
        raise InputError(f"{path} names a frame before the first, or past the limit of {MAX_FRAME:,}")
    if first is None or (frames and step > 1 and numbers[-1] - first >= frames):
        raise InputError(
            f"{path} has rows for only some frames, and does not say how it counts frames; "
            "give a row for every frame, or a table with a column `frame (from 0)`"
        )
    return range(first, numbers[-1] + 1)


def _refuse_several(path: Path, count: int) -> None:
    if count > 1:
        raise InputError(f"{path} holds {count} targets, where one is needed; give each a file")
