"""Each table as files of its own: a CSV with every digit, and a `tabular` that fits a column of a paper."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from vot_trackers.atomic import write_whole
from vot_trackers.toolkit.report.tables import Cell, Table
from vot_trackers.toolkit.report.tex import UNKNOWN_LETTERS, column_groups, escaped, head_row

FOLDER = "tables"
_ROWS, _TRACKERS = 50, 7  # in one tabular


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text)[:80]


def table_name(experiment: str, table: Table) -> str:
    return f"{FOLDER}/{file_name(experiment)}_{table.name}"


def write(table: Table, folder: Path, experiment: str) -> None:
    write_whole(folder / f"{table_name(experiment, table)}.csv", as_csv(table).encode())
    write_whole(folder / f"{table_name(experiment, table)}.tex", as_tabular(table).encode())


def csv_text(rows: Iterable[Sequence[Any]]) -> str:
    """None and NaN leave their cells empty."""
    text = io.StringIO()
    cells = (
        [_inert(each) if isinstance(each, str) else each if each == each else None for each in row] for row in rows
    )
    csv.writer(text).writerows(cells)
    return text.getvalue()


def as_csv(table: Table) -> str:
    """A cell with two numbers takes two columns."""
    header = []
    for column, (heading, cell) in enumerate(zip(table.header, table.rows[0], strict=True)):
        heading = f"{table.groups[column]} {heading}".strip() if table.groups else heading
        header += [f"{heading} {half}" for half in table.halves] if len(cell.numbers) == 2 else [heading]
    return csv_text([header, *([value for cell in row for value in cell.numbers or [cell.text]] for row in table.rows)])


def as_tabular(table: Table) -> str:
    """It shrinks to the line's width if it must. A long or wide table comes in parts, which may break between pages."""
    lines = [
        f"% {' '.join(table.caption.split())}",
        "% Bold is best and underlined second. Needs booktabs and graphicx.",
    ]
    for columns in column_groups(table, _TRACKERS):
        for start in range(0, len(table.rows), _ROWS):
            rows = [" & ".join(_marked(row[c]) for c in columns) + r" \\" for row in table.rows[start : start + _ROWS]]
            head = head_row(
                table, columns, turned=table.by_tracker and len(columns) > 5 and not table.rows[0][-1].parts
            )
            lines += [
                r"\noindent{\footnotesize\setlength{\tabcolsep}{3pt}%",
                *[f"{UNKNOWN_LETTERS}%"] * (not "".join([head, *rows]).isascii()),
                r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
                rf"\begin{{tabular}}{{@{{}}{'l' * table.keys}{'r' * (len(columns) - table.keys)}@{{}}}}",
                head,
                *rows,
                r"\bottomrule",
                r"\end{tabular}}}\par\medskip",
            ]
    return "\n".join(lines).removesuffix(r"\par\medskip") + "\n"


def _marked(cell: Cell) -> str:
    if cell.parts:
        return "/".join(map(_marked, cell.parts))
    command = {1: r"\textbf", 2: r"\underline"}.get(cell.place or 0, "")
    return f"{command}{{{escaped(cell.text)}}}"


def _inert(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{text}" if len(text) > 1 and text[0] in "=+-@\t\r" else text
