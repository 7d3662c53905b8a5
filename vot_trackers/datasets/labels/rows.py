"""Tables of numbers as data sets, editors and spreadsheets save them, split into fields."""

import csv
import math
import re
from contextlib import AbstractContextManager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from vot_trackers.datasets.labels.names import box_form, column_name
from vot_trackers.errors import InputError, prefixed

MAX_BYTES = 100 * 10**6
COMMENT = re.compile(r"\s*(%|#(?!N/A|[A-Z/0]+[!?]))")  # A spreadsheet's #DIV/0! is a damaged value, not a comment.
_MISSING = {"", "nan", "-nan", "na", "n/a", "#n/a", "null", "none"}
_NUMBER = re.compile(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][-+]?[0-9]+)?")
_SEPARATORS = ',;\t" '
_QUOTED_WORDS = re.compile(r'"(?=[^"]*[^\W\d])[^"]*"(?=\s*[,;\s]|$)')


@dataclass(frozen=True)
class Sheet:
    """A file's lines by kind, each under its number."""

    path: Path
    above: dict[int, str]  # titles, comments and the header
    rows: dict[int, list[str]]
    empty: list[int]  # lines of separators alone, below the header
    blank: list[int]
    separator: str

    @property
    def width(self) -> int:
        return max((len(trimmed(fields)) for fields in islice(self.rows.values(), 100)), default=0)


def read_text(path: Path) -> str:
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    if "\0" in text:
        raise InputError(f"{path}, line 1: this is not UTF-8 text; save it as UTF-8, not as UTF-16 or a workbook")
    return text


def read_lines(path: Path) -> list[tuple[int, str]]:
    """The lines that are not blank, each with its number."""
    return [(line, text) for line, text in enumerate(read_text(path).split("\n"), 1) if text.strip()]


def read_sheet(path: Path) -> Sheet:
    """It has no rows only if it has a header."""
    lines = dict(enumerate(read_text(path).split("\n"), 1))
    filled = {line: text for line, text in lines.items() if text.strip(_SEPARATORS)}
    above, data, header = _divided(filled)
    if not data and not header:
        raise InputError(f"{path} holds no boxes")
    separator = _common_separator(header, list(data.values())[:100])
    rows = {}
    for line, text in data.items():
        with at(path, line):
            rows[line] = split(text, separator)
    _check_commas(path, rows)
    unfilled = [line for line in lines if line not in filled and line > max(above, default=0)]
    empty = [line for line in unfilled if lines[line].strip(" ")]
    return Sheet(path, above, rows, empty, sorted({*unfilled} - {*empty}), separator)


def separator_of(line: str) -> str:
    """The line's separator, where a space stands for any run of spaces and tabs."""
    line = _QUOTED_WORDS.sub("a", line)
    if ";" in line:
        return ";"
    if "," in line and not re.fullmatch(r"\s*([^\s,]+(,[0-9][^\s,]*)?\s+){3,}[^\s,]+(,[0-9][^\s,]*)?\s*", line):
        return ","
    return "\t" if re.search(r"[^\W\d] [^\s\d]", line) and "\t" in line.strip() else " "


def split(line: str, separator: str) -> list[str]:
    if line.lstrip().startswith("["):  # a printed list
        line = line.strip().strip("[]")
    if separator not in line.strip(" ") or (separator == " " and "," not in line):
        separator = separator_of(line)  # OTB's files change separator from line to line.
    if separator == " ":
        line = " ".join(line.split())
    try:
        return [field.strip() for field in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error as error:
        raise InputError(str(error)) from None


def trimmed(fields: list[str]) -> list[str]:
    """The fields without the empty ones that a trailing separator leaves."""
    return fields[: max((index + 1 for index, field in enumerate(fields) if field), default=0)]


def number(field: str) -> float:
    if field.lower() in _MISSING:
        return math.nan
    field = field.replace("\N{MINUS SIGN}", "-")
    if not _NUMBER.fullmatch(field):
        hint = "; masks are not supported, so give their boxes" if re.fullmatch("m[0-9]+", field) else ""
        raise InputError(f"{field[:40]!r} is not a number{hint}")
    return float(field.replace(",", "."))


def is_convex(corners: tuple[float, ...]) -> bool:
    points = [complex(x, y) for x, y in zip(corners[::2], corners[1::2], strict=True)]
    turns = [((points[i - 1] - points[i - 2]).conjugate() * (points[i] - points[i - 1])).imag for i in range(4)]
    return any(turns) and (min(turns) >= 0 or max(turns) <= 0)


def at(path: Path, line: int) -> AbstractContextManager[None]:
    return prefixed(f"{path}, line {line}")


def _divided(lines: dict[int, str]) -> tuple[dict[int, str], dict[int, str], str]:
    """The lines above the rows, the rows, and the header among the former if there is one."""
    above, data, header, names = {}, dict[int, str](), "", list[str]()
    for line, text in lines.items():
        if COMMENT.match(text):
            is_row = bool(names) and _is_named_row(text, names, separator_of(header))
        else:  # Under a header, a row may hold no more numbers than its frame.
            is_row = bool(data) or _is_data(text) or (bool(names) and _has_frame(text, names, separator_of(header)))
        if is_row:
            data[line] = text
        elif not data:
            above[line] = text
            if not COMMENT.match(text) and box_form(found := [*map(column_name, _words(text, separator_of(text)))]):
                header, names = text, found
    return above, data, header


def _words(text: str, separator: str) -> list[str]:
    """The fields of a line that may be prose."""
    try:
        return split(text, separator)
    except InputError:
        return []


def _has_frame(text: str, names: list[str], separator: str) -> bool:
    return dict(zip(names, _words(text, separator), strict=False)).get("frame", "").isdecimal()


def _is_named_row(text: str, names: list[str], separator: str) -> bool:
    """Whether the line's `#` begins a name, such as `#2`. A comment has a space after it, or fills no row."""
    if names[0] == "frame" or names[0] in box_form(names) or not re.match(r"\s*[#%][^\s#%]", text):
        return False
    return _has_frame(text, names, separator) and len(_words(text, separator)) > len(box_form(names))


def _common_separator(header: str, rows: list[str]) -> str:
    """The header's if the rows bear it out, since names may hold another and cells may be empty."""
    for separator in ";,\t":
        counts = [_QUOTED_WORDS.sub("a", row).count(separator) for row in rows]
        if (count := header.count(separator)) >= 3 and count in counts:
            if separator == "," and any(row.count(";") >= 3 for row in rows):  # decimal commas
                continue
            if separator != "\t" or max(counts) == count:  # More tabs than that align the columns.
                return separator
    return separator_of(max(rows, key=len, default=header))


def _is_data(line: str) -> bool:
    """Whether a line is mostly numbers. A row with one typing error is, and so is reported and not skipped."""
    words = [word for word in re.split(r'[][,;\s"]+', line) if word]
    numeric = sum(bool(_NUMBER.fullmatch(word)) or word.lower() in _MISSING for word in words)
    return numeric == len(words) or numeric >= 3


def _check_commas(path: Path, rows: dict[int, list[str]]) -> None:
    """A comma inside a field marks decimals, unless the file gives reason to doubt that."""
    commas = [(line, f) for line, fields in rows.items() for f in fields if "," in f and _NUMBER.fullmatch(f)]
    if not commas:
        return
    where = f"{path}, line {commas[0][0]}: the comma in {commas[0][1]!r}"
    if any("." in field and _NUMBER.fullmatch(field) for fields in rows.values() for field in fields):
        raise InputError(f"{where} cannot mark decimals, as other values use a point; write numbers as 1234.5")
    pairs = [",".join(fields) for fields in rows.values() if any("," in field for field in fields)]
    corners = (re.fullmatch(r"((0|-?[1-9][0-9]*)(,|$)){8}", row) and is_convex(_floats(row)) for row in pairs)
    if all(corners):
        raise InputError(f"{where} may mark decimals or join a corner's x and y; use one separator, and decimal points")


def _floats(row: str) -> tuple[float, ...]:
    return tuple(map(float, row.rstrip(",").split(",")))
