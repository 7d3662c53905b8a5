"""The files in which other toolkits keep a tracker's seconds for each frame."""

import logging
from dataclasses import replace
from pathlib import Path

import numpy as np

from vot_trackers.datasets.labels.published import Answers
from vot_trackers.datasets.labels.rows import at, number, read_sheet
from vot_trackers.errors import InputError

FOLDER = "times"  # where GOT-10k's and Anti-UAV410's toolkits put them
_log = logging.getLogger(__name__)


def read_seconds(result: Path, sequence: str, rows: int, repetition: int = 1) -> np.ndarray | None:
    """The seconds for each of a result file's rows, from `NAME_time.txt` beside it or under `times/`.

    That file has a column for each repetition. No score depends on it, so one that cannot be used is only reported.
    """
    names = dict.fromkeys(f"{stem}_{end}" for stem in (result.stem, sequence) for end in ("time.txt", "times.txt"))
    places = (folder / name for name in names for folder in (result.parent, result.parent / FOLDER))
    if not (path := next(filter(Path.is_file, places), None)):
        return None
    try:
        seconds = _column(path, repetition - 1 if result.stem not in path.stem else 0)
        if len(seconds) not in (rows, rows - 1):  # The start may have no time.
            raise InputError(f"{path} has {len(seconds)} rows for {rows} frames")
        if (seconds < 0).any():
            raise InputError(f"{path} holds a negative time")
    except InputError as error:
        _log.warning("%s; these times are left out", error)
        return None
    return np.r_[[np.nan] * (rows - len(seconds)), seconds]


def timed(answers: Answers, result: Path, sequence: str) -> Answers:
    """With the times of a file beside the result, unless it holds its own."""
    if answers.seconds is not None:
        return answers
    return replace(answers, seconds=read_seconds(result, sequence, len(answers.boxes)))


def write_seconds(folder: Path, stem: str, repetitions: list[np.ndarray]) -> None:
    """Nothing is written if no time is known. A frame without one gets 0, as in the VOT challenges."""
    if np.nansum(repetitions) > 0:
        folder.mkdir(exist_ok=True)
        np.savetxt(folder / f"{stem}_time.txt", np.nan_to_num(repetitions).T, "%.6g", ",")


def _column(path: Path, column: int) -> np.ndarray:
    values = []
    for line, fields in read_sheet(path).rows.items():
        with at(path, line):
            values.append(number(fields[column]) if column < len(fields) else np.nan)
    return np.array(values)
