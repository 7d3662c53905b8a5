"""Ground truth, tags and per-frame values, as data sets, editors and spreadsheets save them."""

import csv
import math
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from vot_trackers.core.box import Box
from vot_trackers.errors import InputError

Region = tuple[float, ...] | None
"""x, y, w, h; or x, y of four corners in turn; or None where the target is absent."""

MAX_BYTES = 100 * 10**6
_LARGEST = 1e6  # pixels
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_COMMENT = re.compile(r"\s*#(?!N/A|[A-Z/0]+[!?])")  # A spreadsheet's #DIV/0! is a damaged value, not a comment.
_SYNONYMS = {
    **dict.fromkeys(("left", "xmin", "xtl"), "x"),
    **dict.fromkeys(("top", "ymin", "ytl"), "y"),
    **dict.fromkeys(("right", "xmax", "xbr"), "x2"),
    **dict.fromkeys(("bottom", "ymax", "ybr"), "y2"),
    **dict.fromkeys(("xc", "xcenter", "xcentre", "centerx", "centrex"), "cx"),
    **dict.fromkeys(("yc", "ycenter", "ycentre", "centery", "centrey"), "cy"),
    **dict.fromkeys(("frameid", "frameno", "framenumber", "frameindex"), "frame"),
    "width": "w",
    "height": "h",
}
_Convert = Callable[..., tuple[float, ...]]
_HEADERS: dict[str, _Convert] = {
    "x1 y1 x2 y2 x3 y3 x4 y4": lambda *corners: corners,
    **dict.fromkeys(("x y w h", "x1 y1 w h"), lambda *box: box),
    **dict.fromkeys(("x y x2 y2", "x1 y1 x2 y2"), lambda *v: (v[0], v[1], v[2] - v[0], v[3] - v[1])),
    "cx cy w h": lambda *box: tuple(Box.around(*box)),
}


def read_groundtruth(path: str | os.PathLike[str], *, origin: int = 0) -> list[Region]:
    """One 0-based region per frame. `origin` is the file's number for the first pixel: 1 in OTB."""
    path = Path(path)
    lines = [(number, line) for number, line in read_lines(path) if line.strip(',;\t" ')]
    start = next((index for index, (_, line) in enumerate(lines) if _is_data(line)), None)
    if start is None:
        raise InputError(f"{path} holds no boxes")
    data = [(number, line) for number, line in lines[start:] if not _COMMENT.match(line)]
    separator = _separator(max((line for _, line in data[:100]), key=len))
    rows = []
    for number, line in data:
        with _at(path, number):
            rows.append((number, _split(line, separator)))
    _check_commas(path, rows)
    columns = _Columns(path, lines[:start], separator, max(len(_trimmed(fields)) for _, fields in rows[:100]))
    regions = []
    for number, fields in rows:
        with _at(path, number):
            regions.append(_shifted(columns.region(fields), origin))
    present = [bounds(region) for region in regions if region]
    if present and all(box.w <= 1 and box.h <= 1 and box.x < 1 and box.y < 1 for box in present):
        raise InputError(f"{path}, line {rows[0][0]}: the boxes look like shares of the frame; give them in pixels")
    return regions


def write_groundtruth(path: Path, regions: Iterable[Region]) -> None:
    """The clean form, which is the toolkit's."""
    rows = (",".join(f"{value:.10g}" for value in region or [math.nan] * 4) for region in regions)
    path.write_text("".join(f"{row}\n" for row in rows))


def read_values(path: Path) -> list[float]:
    """A tag or value file: one number on each line."""
    values = []
    for number, line in read_lines(path):
        with _at(path, number):
            values.append(_number(line.strip()))
    return values


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}, line 1: this is not UTF-8 text; save it as UTF-8, not as UTF-16 or a workbook")
    return [(number, line) for number, line in enumerate(text.split("\n"), 1) if line.strip()]


def bounds(region: tuple[float, ...]) -> Box:
    """The upright box around a region."""
    if len(region) == 4:
        return Box(*region)
    xs, ys = region[::2], region[1::2]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


class _Columns:
    """Which fields of a row hold the region: those that a header names, or else all four or eight."""

    def __init__(self, path: Path, above: list[tuple[int, str]], separator: str, width: int) -> None:
        self._names: list[str] = []
        self._frame: float | None = None
        for number, line in reversed(above):
            with _at(path, number):
                names = [_column_name(field) for field in _split(line.lstrip("#% "), _separator(line))]
                for header, convert in _HEADERS.items():
                    if all(names.count(name) == 1 for name in header.split()):
                        self._names, self._convert = names, convert
                        self._wanted = [names.index(name) for name in header.split()]
                        return
        for number, line in above[-1:]:
            with _at(path, number):
                if width == 4 == len(_trimmed(_split(line, separator))) and not _COMMENT.match(line):
                    raise InputError(f"cannot tell what the columns {line.strip()!r} are; name them x,y,w,h")

    def region(self, fields: list[str]) -> Region:
        if _trimmed(fields) == ["0"] and "frame" not in self._names:  # the toolkit's mark for an absent target
            return None
        if not self._names:
            values = [_number(field) for field in _trimmed(fields)]
            if len(values) not in (4, 8) and not all(map(math.isnan, values)):
                raise InputError(
                    f"found {len(values)} values in place of 4 (x,y,w,h) or 8 (four corners); "
                    "other columns need a header that names x,y,w,h"
                )
            return _checked(values, lambda *region: region)
        if len(_trimmed(fields)) > len(self._names) or len(fields) <= max(self._wanted):
            raise InputError(f"found {len(_trimmed(fields))} values under a header of {len(self._names)} columns")
        if "frame" in self._names[: len(fields)]:
            self._count(fields[self._names.index("frame")])
        return _checked([_number(fields[index]) for index in self._wanted], self._convert)

    def _count(self, field: str) -> None:
        before, self._frame = self._frame, float(digits[-1]) if (digits := re.findall(r"[0-9.]*[0-9]", field)) else None
        if before is not None and self._frame != before + 1:
            raise InputError(f"frame {field} follows frame {before:g}; give each frame one row, in order")


def _checked(values: list[float], convert: _Convert) -> Region:
    if all(map(math.isnan, values)) or set(values) in ({0}, {-1}):
        return None
    if not all(abs(value) <= _LARGEST for value in values):
        raise InputError("a value is missing, NaN or too large; for an absent target, make them all NaN")
    region = convert(*values)
    if len(region) == 8:
        if not _is_convex(region):
            raise InputError("the 8 values are not a box's corners in turn; if commas mark decimals, use points")
    elif region[2:] == (0, 0):
        return None
    elif min(region[2:]) <= 0:
        raise InputError(f"the box is {region[2]:g} wide and {region[3]:g} high; both must be above 0")
    return region


def _is_convex(corners: tuple[float, ...]) -> bool:
    points = [complex(x, y) for x, y in zip(corners[::2], corners[1::2], strict=True)]
    turns = [((points[i - 1] - points[i - 2]).conjugate() * (points[i] - points[i - 1])).imag for i in range(4)]
    return any(turns) and (min(turns) >= 0 or max(turns) <= 0)


def _shifted(region: Region, origin: int) -> Region:
    if region is None:
        return None
    return tuple(value - origin * (len(region) == 8 or index < 2) for index, value in enumerate(region))


def _check_commas(path: Path, rows: list[tuple[int, list[str]]]) -> None:
    """A comma inside a field marks decimals, unless the file gives reason to doubt that."""
    numbers = [(number, field) for number, fields in rows for field in fields if _NUMBER.fullmatch(field)]
    commas = [(number, field) for number, field in numbers if "," in field]
    if not commas:
        return
    where = f"{path}, line {commas[0][0]}: the comma in {commas[0][1]!r}"
    if any("." in field for _, field in numbers):
        raise InputError(f"{where} cannot mark decimals, as other values use a point; write numbers as 1234.5")
    pairs = [",".join(fields) for _, fields in rows if any("," in field for field in fields)]
    corners = (re.fullmatch(r"((0|-?[1-9][0-9]*)(,|$)){8}", row) and _is_convex(_floats(row)) for row in pairs)
    if all(corners):
        raise InputError(f"{where} may mark decimals or join a corner's x and y; use one separator, and decimal points")


def _floats(row: str) -> tuple[float, ...]:
    return tuple(map(float, row.rstrip(",").split(",")))


def _is_data(line: str) -> bool:
    """Whether a line is mostly numbers. A row with one typing error is, and so is reported and not skipped."""
    words = [word for word in re.split(r'[,;\s"]+', line) if word]
    numeric = sum(bool(_NUMBER.fullmatch(word)) or word.lower() in _MISSING for word in words)
    return not _COMMENT.match(line) and (numeric == len(words) or numeric >= 3)


def _separator(line: str) -> str:
    """The line's separator, where a space stands for any run of spaces and tabs."""
    if ";" in line:
        return ";"
    if "," in line and not re.fullmatch(r"\s*([^\s,]+(,[^\s,]+)?\s+){3,}[^\s,]+(,[^\s,]+)?\s*", line):
        return ","
    return "\t" if re.search(r"[^\W\d] [^\W\d]", line) and "\t" in line.strip() else " "


def _split(line: str, separator: str) -> list[str]:
    if separator not in line.strip() or (separator == " " and "," not in line):
        separator = _separator(line)  # OTB's files change separator from line to line.
    if separator == " ":
        line = " ".join(line.split())
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error as error:
        raise InputError(str(error)) from None


def _trimmed(fields: list[str]) -> list[str]:
    """The fields without the empty ones that a trailing separator leaves."""
    return fields[: max((index + 1 for index, field in enumerate(fields) if field), default=0)]


def _column_name(field: str) -> str:
    name = re.sub(r"^(bbox|box|bb|gt)[ _]|\(.*\)|\[.*\]|[ _]px$|[\W_]", "", field.lower())
    return _SYNONYMS.get(name, name)


def _number(field: str) -> float:
    if field.lower() in _MISSING:
        return math.nan
    field = field.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(field):
        hint = "; masks are not supported, so give their boxes" if re.fullmatch("m[0-9]+", field) else ""
        raise InputError(f"{field[:40]!r} is not a number{hint}")
    return float(field.replace(",", "."))


@contextmanager
def _at(path: Path, number: int) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"{path}, line {number}: {error}") from None
