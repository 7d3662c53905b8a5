"""Results for the terminal: tables as plain text, and values for JSON."""

import textwrap
from itertools import groupby
from typing import Any

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses.methods import Evaluation
from vot_trackers.toolkit.report import tables
from vot_trackers.toolkit.report.scoreboard import KEYS


def table_lines(table: tables.Table) -> list[str]:
    rows = [table.header, *([cell.text for cell in row] for row in table.rows)]
    first, *widths = (max(map(len, column)) for column in zip(*rows, strict=True))
    above = []
    for name, members in groupby(range(len(widths)) if table.groups else (), lambda column: table.groups[column + 1]):
        columns = list(members)
        room = sum(widths[column] + 2 for column in columns) - 2
        widths[columns[0]] += max(len(name) - room, 0) + 2
        above.append(name.center(room).rjust(max(len(name), room) + 2))
    lines = ["  ".join([" " * first, *above])] * bool(above)
    lines += ["  ".join([name.ljust(first), *map(str.rjust, values, widths)]) for name, *values in rows]
    return [*lines, "", *textwrap.wrap(table.caption, max(len(lines[0]), 78))]


def as_text(evaluation: Evaluation, by: str | None = None) -> str:
    """The overview; or the tables by "attribute" or "sequence"."""
    shown = [tables.overview(evaluation)]
    if by:
        shown = _some(tables.by_sequence(evaluation) if by == "sequence" else tables.by_attribute(evaluation))
    return "\n\n".join("\n".join(table_lines(table)) for table in shown)


def as_values(evaluation: Evaluation, by: str | None = None) -> dict[str, Any]:
    """{tracker: {measure: value}}; or with a level between the two for each "attribute" or "sequence"."""
    keys = [column.key for column in tables.untimed(evaluation)]

    def measures(record: dict[str, Any]) -> dict[str, Any]:
        values = record.get("values", record)
        return {KEYS.get(key, key): values[key] for key in keys if key in values}

    found: dict[str, Any] = {}
    for entry in evaluation.entries:
        record = entry.record()
        parts = record["sequences"] if by == "sequence" else record.get("attributes", record.get("tags"))
        found[entry.label] = {name: measures(part) for name, part in _some(parts).items()} if by else measures(record)
    return found


def _some(parts: Any) -> Any:
    if not parts:
        raise InputError("no attributes were found with the labels")
    return parts
