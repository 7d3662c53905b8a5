"""Where a table of several benchmarks takes its scores from."""

import os
from collections.abc import Sequence
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.toolkit import releases
from vot_trackers.toolkit.report import scoreboard
from vot_trackers.toolkit.report.scoreboard import Board


def collect(sources: Sequence[str]) -> dict[str, Board]:
    """Each source is a workspace, a report's folder or a file of scores, with an optional `NAME=` for its heading."""
    boards: dict[str, Board] = {}
    for source in sources:
        name, _, rest = source.partition("=") if "=" in source and not os.path.exists(source) else ("", "", source)
        found = _boards(Path(rest).expanduser())
        if name:
            found = scoreboard.titled(name, found)
        for title, board in found.items():
            if boards.setdefault(title, board) is not board:
                raise InputError(f"two sources would both be called {title}; write NAME={rest} for this one")
    return boards


def _boards(path: Path) -> dict[str, Board]:
    if (path / "config.yaml").is_file():
        releases.require()
        from vot_trackers.toolkit.report.summary import boards  # It needs the toolkit, which is slow to import.

        return boards(path)
    file = path / scoreboard.FILE if path.is_dir() else path
    if not file.is_file():
        raise InputError(f"{path} is no workspace, report with a {scoreboard.FILE}, or saved output of `score --json`")
    return scoreboard.read(file)
