"""The overall scores of one benchmark, as a report stores them, and one table of several benchmarks."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from vot_trackers.atomic import write_whole
from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.methods import Column, Evaluation
from vot_trackers.toolkit.report.tables import DECIMALS, Cell, Table, placed

FILE, FORMAT = "scores.json", 1
KEYS = {"auc": "success"}  # as the other benchmarks call it
_MAIN = (
    *(Column("eao", "EAO"), Column("f_score", "F-score"), Column("state_accuracy", "State acc.")),
    *(Column("precision", "Precision"), Column("normalised_precision", "Norm. prec."), Column("success", "Success")),
    *(Column("recall", "Recall"), Column("accuracy", "Accuracy"), Column("robustness", "Robustness")),
    Column("failures", "Failures", -1),
)
_ON_REQUEST = (
    *(Column("accuracy_rank", "Acc. rank", -1), Column("robustness_rank", "Rob. rank", -1)),
    *(Column("penalised_accuracy", "Penalised acc."), *methods.SPEED),
)
MEASURES = {column.key: column for column in (*_MAIN, *_ON_REQUEST)}


@dataclass(frozen=True)
class Board:
    trackers: dict[str, dict[str, float | None]]  # each one's measures; the best comes first
    eao_lengths: Sequence[int] | None = None
    thermal_only: Sequence[str] = ()

    @classmethod
    def of(cls, evaluation: Evaluation) -> "Board":
        method = evaluation.method
        entries = {entry.label.removesuffix(methods.THERMAL_MARK): entry for entry in evaluation.entries}
        return cls(
            {name: {KEYS.get(c.key, c.key): e.value(c.key) for c in method.columns} for name, e in entries.items()},
            method.lengths(evaluation.truths) if isinstance(method, methods.Supervised | methods.MultiStart) else None,
            [name for name, entry in entries.items() if entry.thermal_only],
        )

    def columns(self, wanted: Sequence[str]) -> list[Column]:
        own = next(iter(self.trackers.values()))
        # In a one-pass record, accuracy is only the OT-CS paper's name for the precision.
        keys = wanted or [c.key for c in _MAIN if c.key != "accuracy" or "success" not in own]
        return [MEASURES[key] for key in keys if key in own]


def titled(title: str, boards: Mapping[str, Board]) -> dict[str, Board]:
    """A stack's boards by title. Experiments are named only if there are several."""
    title = title.removesuffix(" one-pass evaluation")
    return {f"{title} {name}" if len(boards) > 1 else title: board for name, board in boards.items()}


def write(folder: Path, boards: Mapping[str, Board]) -> None:
    record = {"format": FORMAT, "benchmarks": {title: asdict(board) for title, board in boards.items()}}
    write_whole(folder / FILE, json.dumps(record, indent=1).encode())


def read(path: Path) -> dict[str, Board]:
    """A report's file of scores, or the saved output of `score --json`."""
    try:
        record: Any = json.loads(path.read_bytes())
        if isinstance(version := record.get("format"), int) and version > FORMAT:
            raise InputError(f"{path} has format {version}, which needs a later release of vot-trackers")
        parts = record["benchmarks"] if version == FORMAT else {path.stem: {"trackers": record}}
        boards = {title: Board(**part) for title, part in parts.items()}
        values = [value for board in boards.values() for row in board.trackers.values() for value in row.values()]
        if values and all(isinstance(value, int | float | None) for value in values):
            return boards
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError):
        pass
    raise InputError(f"{path} is neither a report's {FILE} nor the output of `score --json` without --by")


def across(boards: Mapping[str, Board], trackers: Sequence[str] = (), measures: Sequence[str] = ()) -> Table:
    """A row for each tracker, and a group of columns for each benchmark."""
    known = list(dict.fromkeys(name for board in boards.values() for name in board.trackers))
    if unknown := [name for name in trackers if name not in known]:
        raise InputError(f"there are no scores of {unknown[0]!r}; the choices are {', '.join(known)}")
    offered = [key for key in MEASURES if any(board.columns([key]) for board in boards.values())]
    if unknown := [key for key in measures if key not in offered]:
        raise InputError(f"no benchmark here has the measure {unknown[0]!r}; the choices are {', '.join(offered)}")
    names, groups, header, columns, notes = list(dict.fromkeys(trackers)) or known, [""], ["Tracker"], [], []
    for title, board in boards.items():
        if not (shown := board.columns(measures)):
            raise InputError(f"{title} has none of the measures {', '.join(measures or MEASURES)}")
        for key, heading, better in shown:
            columns.append(placed([board.trackers.get(n, {}).get(key) for n in names], DECIMALS.get(key, 3), better))
            groups.append(title)
            header.append(heading)
        if MEASURES["eao"] in shown:
            span = "lengths {} to {}".format(*board.eao_lengths) if board.eao_lengths else "lengths that were not saved"
            notes.append(f"EAO on {title} is taken over {span}.")
        if alone := [name for name in names if name in board.thermal_only]:
            notes.append(f"On {title}, only the thermal channel was seen by {', '.join(alone)}.")
    rows = [[Cell(name), *cells] for name, *cells in zip(names, *columns, strict=True)]
    gaps = any(name not in board.trackers for board in boards.values() for name in names)
    notes += ["A dash means that the tracker has no complete results there."] * gaps
    return Table("benchmarks", " ".join(["Each benchmark's own measures.", *notes]), header, rows, groups=groups)
