"""Boxes that start or correct targets on given frames, and the table that users write them in."""

import math
import os
import re
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.columns import Columns
from vot_trackers.datasets.labels.rows import at, number, read_sheet, trimmed
from vot_trackers.errors import InputError

Target = int | str
_HEADER = "frame,x,y,w,h"
_NAMING = ("target", "id", "name", "object")


class Prompt(NamedTuple):
    frame: int
    box: Iterable[float]
    target: Target = 0


def read_prompts(source: str | os.PathLike[str]) -> list[Prompt]:
    """Rows of `frame,x,y,w,h` and optionally `target`, in any order. Without that column all are of target 0."""
    path = Path(source)
    if not path.is_file():
        raise InputError(f"the prompts {path} are not a file")
    sheet = read_sheet(path)
    columns = Columns(sheet)
    if not sheet.above and all(len(trimmed(fields)) == 5 for fields in sheet.rows.values()):
        columns.names, columns.form = _HEADER.split(","), list("xywh")
    if "frame" not in columns.names or len(columns.form) != 4:
        raise InputError(f"{path} must begin with the header {_HEADER} or {_HEADER},target")
    naming = next((name for name in _NAMING if name in columns.names), None)
    prompts, lines = [], dict[tuple[int, Target], int]()
    for line, fields in sheet.rows.items():
        with at(path, line):
            box = _box(columns.convert([number(field) for field in columns.box_fields(fields)]))
            frame = _frame(columns.field(fields, "frame") or "", columns.first_frame or 0)
            target = _target(columns.field(fields, naming) or "") if naming else 0
            if lines.setdefault((frame, target), line) != line:
                hint = "" if naming else "; a column `target` tells several targets apart"
                raise InputError(f"line {lines[frame, target]} already has target {target} on frame {frame}{hint}")
            prompts.append(Prompt(frame, box.moved(*[-(columns.first_pixel or 0)] * 2), target))
    return prompts


def _box(values: tuple[float, ...]) -> Box:
    box = Box(*values)
    if not all(map(math.isfinite, box)) or box.w <= 0 or box.h <= 0:
        raise InputError("a prompt needs four numbers, with a width and height above 0")
    if box.x < 1 and box.y < 1 and box.w < 1 and box.h < 1:
        raise InputError("the box looks like shares of the frame; give it in pixels")
    return box


def _frame(field: str, first: int) -> int:
    if re.fullmatch("[1-9][0-9]{0,2}[.,][0-9]{3}", field):
        raise InputError(f"the frame {field!r} may have decimals or grouped digits; write it in digits alone")
    if not ((frame := number(field)) >= first and frame.is_integer()):
        raise InputError(f"the frame must be a whole number from {first}, not {field!r}")
    return int(frame) - first


def _target(field: str) -> Target:
    if whole := re.fullmatch(r"\+?([0-9]{1,15})(?:[.,]0*)?", field):
        return int(whole[1])
    name = " ".join(field.split())
    if "\ufffd" in name:
        raise InputError(f"the target {name!r} is not UTF-8 text; save the file as UTF-8")
    if re.fullmatch(r"[-+.,0-9]*", name) or re.search(r"[\x00-\x1f\x7f\ufffe\uffff]", name):
        raise InputError(f"the target must be a name or a whole number from 0, not {field!r}")
    return name
