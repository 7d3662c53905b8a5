"""Files of boxes as benchmarks and trackers publish them, as text, JSON or MATLAB's `.mat`. Odd values are kept."""

import io
import json
import zlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vot_trackers.datasets.labels.columns import Columns
from vot_trackers.datasets.labels.rows import MAX_BYTES, at, number, read_sheet, read_text, separator_of, trimmed
from vot_trackers.errors import InputError

Rows = np.ndarray | list[Sequence[float]]  # each of 4 or 8 numbers; or of one or none, where there is no box


def read_rows(path: Path) -> Rows:
    if path.suffix.lower() == ".mat":
        return _mat_rows(path)
    text = read_text(path).strip()
    if text.startswith(("{", "[[")) or path.suffix.lower() == ".json":
        found = read_json(path)
        return json_rows(path, found.get("res") if isinstance(found, dict) else found)
    try:  # Most files are plain, and a benchmark has up to a million rows.
        separator = separator_of(text.partition("\n")[0]).strip() or None
        rows = np.loadtxt(io.StringIO(text or "empty"), delimiter=separator, comments=None, ndmin=2)
        if rows.shape[1] in (4, 8) and "\n\t" not in text:
            return rows
    except ValueError:
        pass
    return _typed_rows(path)


def upright(rows: Rows) -> tuple[np.ndarray, np.ndarray]:
    """Each row's x, y, w, h, with zeros where it has no box; and how many numbers it has."""
    sizes = np.full(len(rows), rows.shape[1]) if isinstance(rows, np.ndarray) else np.array([*map(len, rows)])
    boxes = np.zeros((len(rows), 4))
    boxes[sizes == 4] = of_size(rows, 4)
    corners = of_size(rows, 8).reshape(-1, 4, 2)
    boxes[sizes == 8] = np.hstack([corners.min(axis=1), np.ptp(corners, axis=1)])
    return boxes, sizes


def of_size(rows: Rows, size: int) -> np.ndarray:
    if isinstance(rows, np.ndarray):
        return rows if rows.shape[1] == size else np.empty((0, size))
    return np.array([row for row in rows if len(row) == size], float).reshape(-1, size)


def read_json(path: Path) -> Any:
    try:
        return json.loads(read_text(path))
    except (json.JSONDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid JSON: {error}") from None


def json_rows(path: Path, found: Any) -> Rows:
    try:
        rows: Rows = [np.array([] if row is None else row, float).ravel().tolist() for row in found]
    except (TypeError, ValueError):
        rows = []
    if not len(rows):
        raise InputError(f"{path} holds no list of boxes")
    for index, row in enumerate(rows, 1):
        _check_size(row, f"{path}, row {index}: ")
    return rows


def read_mat(path: Path) -> dict[str, Any]:
    import scipy.io  # slow to import, and few files need it

    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES // 10**6} MB")
    try:
        return dict(scipy.io.loadmat(path, simplify_cells=True))
    except NotImplementedError:
        raise InputError(f"{path} has MATLAB's format 7.3; save it with -v7") from None
    except (scipy.io.matlab.MatReadError, OSError, IndexError, TypeError, ValueError, zlib.error) as error:
        raise InputError(f"{path} is damaged or not a MATLAB file ({error})") from None


def _mat_rows(path: Path) -> Rows:
    """OTB's form: a cell `results`, whose first struct holds the one pass in `res`."""
    found = read_mat(path).get("results")
    first = found[0] if isinstance(found, list | np.ndarray) and len(found) else found
    if not isinstance(first, dict) or "res" not in first:
        raise InputError(f"{path} has no cell `results` whose first struct holds `res`")
    if (kind := first.get("type", first.get("transformType", "rect"))) != "rect":
        raise InputError(f"{path} holds results of type {kind!r}; convert them to 'rect'")
    return json_rows(path, np.atleast_2d(first["res"]).tolist())


def _typed_rows(path: Path) -> Rows:
    sheet = read_sheet(path)
    columns = Columns(sheet)
    first, last = min(sheet.rows), max(sheet.rows)
    rows: dict[int, Sequence[float]] = {line: () for line in sheet.empty if first < line < last}
    for line, fields in sheet.rows.items():
        with at(path, line):
            lone = len(trimmed(fields)) <= 1
            values = [number(field) for field in (fields[:1] if lone else columns.box_fields(fields))]
            _check_size(values)
            rows[line] = values if lone else columns.convert(values)
    return [rows[line] for line in sorted(rows)]


def _check_size(row: Sequence[float], place: str = "") -> None:
    if len(row) not in (0, 1, 4, 8):
        raise InputError(f"{place}found {len(row)} values in place of 4 (x,y,w,h) or 8 (four corners)")
