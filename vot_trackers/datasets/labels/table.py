"""A text table of boxes, as written. Ground truth, results and prompts are all read through this.

It says what each row holds and what the file says of itself. What may be done with an odd value is left to the caller.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vot_trackers.datasets.labels.columns import Columns
from vot_trackers.datasets.labels.rows import Sheet, at, number, read_sheet, trimmed
from vot_trackers.errors import InputError

FOUND = 0.5  # A lower confidence says that the target is lost, as for `Estimate.found`.
_NAMING = "target", "id", "name", "object"
# What `track` measures and what people note down. Neither tells one target from another.
_REMARKS = re.compile(
    "confidence|score|time.*|found|prompted|doubtful|occluded|c[xy]|(min|mean|max|body|speed).*"
    "|notes?|comments?|remarks?|description|file(name)?|image"
)
_FLAGS = {"1": True, "true": True, "yes": True, "0": False, "false": False, "no": False}


class Row(NamedTuple):
    line: int
    values: tuple[float, ...]  # the box's fields, with NaN for an empty one; none if all are empty; or a lone code
    cells: dict[str, str]  # every field by its column's name, if there is a header
    confidence: float  # NaN if it has none

    @property
    def is_lost(self) -> bool:
        return self.confidence < FOUND or self.flag("found") is False or bool(self.flag("outside"))

    def flag(self, column: str) -> bool | None:
        return _FLAGS.get(re.sub(r"[.,]0+$", "", self.cells.get(column, "").lower()))


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    columns: Columns
    rows: list[Row]

    @property
    def is_tracked(self) -> bool:
        """Whether it has the columns of `track`, which counts frames and pixels from 0."""
        return {"frame", "confidence"} <= {*self.columns.names} and self.columns.form == list("xywh")

    @property
    def origin(self) -> int | None:
        """Its number for the first pixel, if it shows that."""
        return 0 if self.columns.first_pixel is None and self.is_tracked else self.columns.first_pixel

    def in_turn(self, count: int | None = None) -> list[Row | None]:
        """A row for each line in turn. An empty line is a frame without one, unless `count` frames say otherwise."""
        rows = {row.line: row for row in self.rows}
        first, last, empty = min(rows), max(rows), self.sheet.empty
        gaps, after = [line for line in empty if line < last], [line for line in empty if line > last]
        blanks = [line for line in self.sheet.blank if first < line < last]
        if count == len(rows):
            gaps = []
        elif count:
            for lines in (gaps, [line for line in gaps if line > first], gaps + blanks):
                if 0 <= (spare := count - len(rows) - len(lines)) <= len(after):
                    gaps = lines + after[:spare]
                    break
        return [rows.get(line) for line in sorted([*rows, *gaps])]

    def target_column(self, strictly: bool = False) -> str | None:
        """The column that tells targets apart. `strictly` refuses a column that may do so under another name."""
        names = self.columns.names
        if "frame" not in names:
            return None
        shared = len({row.cells.get("frame") for row in self.rows}) < len(self.rows)
        for name in (name for name in _NAMING if name in names):
            # An `id` or `name` that differs in every row may be the row's own, or its image's.
            if (
                name == "target"
                or strictly
                or shared
                or len({row.cells.get(name) for row in self.rows}) < len(self.rows)
            ):
                return name
        varying = [place for place, name in enumerate(names) if self._may_name_targets(place, name)]
        if (strictly or shared) and "label" in (names[place] for place in varying):
            return "label"
        if strictly and varying:
            name = f"`{names[varying[0]]}`" if names[varying[0]] else f"number {varying[0] + 1}, which has no name,"
            raise InputError(
                f"{self.sheet.path}: the column {name} may tell several targets apart; "
                "name it `target`, add a column `target`, or name it `note` if all rows are of one target"
            )
        return None

    def _may_name_targets(self, place: int, name: str) -> bool:
        if name == "frame" or name in self.columns.form or _REMARKS.fullmatch(name):
            return False
        cells = {fields[place] if place < len(fields) else "" for fields in self.sheet.rows.values()}
        return len(cells) > 1 and not any(re.fullmatch(r"-?[0-9]*[.,]0*[1-9][0-9]*", cell) for cell in cells)


def read_table(path: Path) -> Table:
    sheet = read_sheet(path)
    return as_table(sheet, Columns(sheet))


def as_table(sheet: Sheet, columns: Columns) -> Table:
    rows = []
    for line, fields in sheet.rows.items():
        with at(sheet.path, line):
            cells = dict(zip(columns.names, fields, strict=False))
            confidence = _confidence(cells["confidence"]) if "confidence" in cells else math.nan
            rows.append(Row(line, _values(fields, columns), cells, confidence))
    return Table(sheet, columns, rows)


def by_frame(path: Path, rows: list[Row]) -> dict[int, Row]:
    """One target's rows in the order of their `frame` column, which holds numbers or file names that end in one."""
    found: dict[int, Row] = {}
    for row in rows:
        with at(path, row.line):
            cell = row.cells.get("frame", "")
            digits = re.findall(r"[0-9]+(?:[.,][0-9]+)?", cell)
            if not digits or cell.startswith("-") or float(digits[-1].replace(",", ".")) % 1:
                raise InputError(f"{cell!r} is not a frame's number")
            if found.setdefault(int(re.split("[.,]", digits[-1])[0][-18:]), row) is not row:
                raise InputError(f"frame {cell} has a row already; several targets need a column named target")
    return dict(sorted(found.items()))


def text_of(cell: str) -> str:
    """A name, without the apostrophe that keeps a spreadsheet from taking it for a formula."""
    name = re.sub(r"^'(?=[-=+@])", "", " ".join(cell.split()))
    if "\ufffd" in name:
        raise InputError(f"{name!r} is not UTF-8 text; save the file as UTF-8")
    if re.search(r"[\x00-\x1f\x7f\ufffe\uffff]", name):
        raise InputError(f"the name {name!r} holds a control character")
    return name


def _values(fields: list[str], columns: Columns) -> tuple[float, ...]:
    lone = len(trimmed(fields)) == 1 and "frame" not in columns.names
    if lone and (len(fields) == 1 or not columns.names or columns.names[0] in columns.form):
        return (number(fields[0]),)
    fields = columns.box_fields(fields)
    values = tuple(map(number, fields)) if any(fields) else ()
    if len(values) not in (4, 8) and not all(map(math.isnan, values)):
        raise wrong_count(len(values))
    return values if len(values) in (4, 8) else values[:1]


def wrong_count(count: int) -> InputError:
    return InputError(
        f"found {count} values in place of 4 (x,y,w,h) or 8 (four corners); "
        "other columns need a header that names x,y,w,h, and MOTChallenge's rows belong in gt/gt.txt"
    )


def _confidence(cell: str) -> float:
    try:
        return number(cell.removesuffix("%").rstrip()) / (100 if cell.endswith("%") else 1)
    except InputError:  # a labeller's word, such as "high"
        return math.nan
