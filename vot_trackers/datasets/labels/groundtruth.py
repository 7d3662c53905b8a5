"""Ground truth as rows of regions."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.columns import Columns
from vot_trackers.datasets.labels.rows import Sheet, at, is_convex, number, read_sheet, trimmed
from vot_trackers.errors import InputError

Region = tuple[float, ...] | None
"""x, y, w, h; or x, y of four corners in turn; or None where the target is absent; or `UNLABELLED`."""

UNLABELLED: Region = ()  # nobody has said where the target is; as false as None
_LARGEST = 1e6  # pixels


class Row(NamedTuple):
    line: int
    frame: str | None  # this and `target` as written, if the header has such a column
    target: str | None
    region: Region


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    columns: Columns
    origin: int  # the file's number for the first pixel; the rows' is 0
    rows: list[Row]

    def regions(self, count: int | None = None) -> list[Region]:
        """A region for each line in turn. An empty line is an unlabelled frame, unless `count` frames say otherwise."""
        rows = {row.line: row.region for row in self.rows}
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
        return [rows.get(line, UNLABELLED) for line in sorted([*rows, *gaps])]


def read_table(path: Path, origin: int = 0) -> Table:
    """Every row of a file of boxes, from 0. `origin` is its number for the first pixel, unless it says otherwise."""
    sheet = read_sheet(path)
    columns, rows = Columns(sheet), []
    origin = origin if columns.first_pixel is None else columns.first_pixel
    for line, fields in sheet.rows.items():
        with at(path, line):
            region = shifted(_region(fields, columns), -origin)
        rows.append(Row(line, columns.field(fields, "frame"), columns.field(fields, "target"), region))
    present = [bounds(row.region) for row in rows if row.region]
    if present and all(box.w <= 1 and box.h <= 1 and box.x < 1 and box.y < 1 for box in present):
        raise InputError(f"{path}, line {rows[0].line}: the boxes look like shares of the frame; give them in pixels")
    return Table(sheet, columns, origin, rows)


def read_groundtruth(path: str | os.PathLike[str], *, origin: int = 0) -> list[Region]:
    """One 0-based region for each row."""
    return read_table(Path(path), origin).regions()


def write_groundtruth(path: Path, regions: Iterable[Region]) -> None:
    """The clean form, which is the toolkit's: NaN where the target is absent, and 0 where it is not labelled."""
    rows = ([math.nan] * 4 if region is None else region or [0] for region in regions)
    path.write_text("".join(",".join(f"{value:.10g}" for value in row) + "\n" for row in rows))


def bounds(region: tuple[float, ...]) -> Box:
    """The upright box around a region."""
    if len(region) == 4:
        return Box(*region)
    xs, ys = region[::2], region[1::2]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def visible_in(regions: Iterable[Region], frame: Box) -> list[Region]:
    """A box wholly outside the frame counts as an absent target: no tracker can be restarted on one."""
    return [None if region and not bounds(region).overlap(frame) else region for region in regions]


def shifted(region: Region, pixels: int) -> Region:
    return region and tuple(value + pixels * (len(region) == 8 or index < 2) for index, value in enumerate(region))


def checked(values: list[float], region: tuple[float, ...]) -> Region:
    """The region that was made from a row's values, or None if they mark an absent target."""
    if all(map(math.isnan, values)) or set(values) in ({0}, {-1}):
        return None
    if not all(abs(value) <= _LARGEST for value in values):
        raise InputError("a value is missing, NaN or too large; for an absent target, make them all NaN")
    if len(region) == 8:
        if not is_convex(region):
            raise InputError("the 8 values are not a box's corners in turn; if commas mark decimals, use points")
    elif 0 in region[2:] or values[2:] == [-1, -1]:
        return None
    elif min(region[2:]) < 0:
        raise InputError(f"the box is {region[2]:g} wide and {region[3]:g} high; both must be above 0")
    return region


def _region(fields: list[str], columns: Columns) -> Region:
    if trimmed(fields) in (["0"], ["1"]) and "frame" not in columns.names:  # the toolkit's unknown and invisible
        return UNLABELLED if fields[0] == "0" else None
    fields = columns.box_fields(fields)
    if not any(fields):
        return UNLABELLED
    values = [number(field) for field in fields]
    if len(values) not in (4, 8) and not all(map(math.isnan, values)):
        raise InputError(
            f"found {len(values)} values in place of 4 (x,y,w,h) or 8 (four corners); "
            "other columns need a header that names x,y,w,h, and MOTChallenge's rows belong in gt/gt.txt"
        )
    return checked(values, columns.convert(values))
