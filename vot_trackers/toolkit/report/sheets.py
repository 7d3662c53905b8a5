"""Each table as files of its own: a CSV with every digit, and a `tabular` that fits a column of a paper."""

import csv
import io
from pathlib import Path

from vot_trackers.toolkit.report.document import Document, file_name
from vot_trackers.toolkit.report.tables import Cell, Table
from vot_trackers.toolkit.report.tex import UNKNOWN_LETTERS, column_groups, escaped, head_row
from vot_trackers.toolkit.store.atomic import write_whole

FOLDER = "tables"
_ROWS, _TRACKERS = 50, 7  # in one tabular


def table_name(experiment: str, table: Table) -> str:
    return f"{FOLDER}/{file_name(experiment)}_{table.name}"


def write(document: Document, folder: Path) -> None:
    for experiment, items in document.sections.items():
        for table in (item for item in items if isinstance(item, Table)):
            write_whole(folder / f"{table_name(experiment, table)}.csv", as_csv(table).encode())
            write_whole(folder / f"{table_name(experiment, table)}.tex", as_tabular(table).encode())


def as_csv(table: Table) -> str:
    """An interval takes two columns."""
    header = []
    for heading, cell in zip(table.header, table.rows[0], strict=True):
        header += [f"{heading} low", f"{heading} high"] if len(cell.numbers) == 2 else [heading]
    text = io.StringIO()
    rows = ([value for cell in row for value in cell.numbers or [_inert(cell.text)]] for row in table.rows)
    csv.writer(text).writerows([[*map(_inert, header)], *rows])
    return text.getvalue()


def as_tabular(table: Table) -> str:
    """It shrinks to the line's width if it must. A long or wide table comes in parts, which may break between pages."""
    lines = [
        f"% {' '.join(table.caption.split())}",
        "% Bold is best and underlined second. Needs booktabs and graphicx.",
    ]
    for columns in column_groups(table, _TRACKERS):
        for start in range(0, len(table.rows), _ROWS):
            rows = [" & ".join(_marked(row[c]) for c in columns) + r" \\" for row in table.rows[start : start + _ROWS]]
            head = head_row(table, columns, turned=table.by_tracker and len(columns) > 5)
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
    command = {1: r"\textbf", 2: r"\underline"}.get(cell.place or 0, "")
    return f"{command}{{{escaped(cell.text)}}}"


def _inert(text: str) -> str:
    """A spreadsheet would run a name that starts like a formula."""
    return f"'{text}" if len(text) > 1 and text[0] in "=+-@\t\r" else text
