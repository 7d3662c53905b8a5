"""Boxes as benchmarks and trackers publish them in JSON, MATLAB's `.mat` or bare numbers. Odd values are kept."""

import io
import json
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from vot_trackers.datasets.labels.rows import MAX_BYTES, read_text, separator_of
from vot_trackers.errors import InputError

Rows = np.ndarray | list[Sequence[float]]  # each of 4 or 8 numbers; or of one or none, where there is no box


@dataclass(frozen=True)
class Listing:
    """One target's rows, a row for each frame, and what their file says about them."""

    rows: Rows
    origin: int | None = None  # the file's number for the first pixel, if its words or its form show that
    stated: bool = False  # It says so in words.
    named: bool = False  # It names its columns, so that rows of four are x, y, w, h for certain.
    lost: np.ndarray | None = None  # the rows on which the tracker had lost the target, whatever box they hold
    confidence: np.ndarray | None = None
    seconds: np.ndarray | None = None  # what the tracker took for each row

    def shift(self, origin: int) -> int:
        """What its coordinates lack to count from `origin`. A file that does not say is taken to count so."""
        return 0 if self.origin is None else origin - self.origin

    def boxes(self, origin: int) -> tuple[np.ndarray, np.ndarray]:
        """As `upright`, with `origin` as the first pixel."""
        boxes, sizes = upright(self.rows)
        return moved(boxes, self.shift(origin)), sizes


def moved(boxes: np.ndarray, pixels: int) -> np.ndarray:
    """Rows of zeros stand for no box, and stay. The others keep their decimals exactly."""
    if not pixels:
        return boxes
    return np.where(boxes.any(axis=1, keepdims=True), (boxes + np.array([pixels, pixels, 0, 0])).round(9), 0)


def bare_listing(text: str) -> Listing | None:
    """If the text is nothing but rows of numbers. Most files are, and a benchmark has up to a million rows."""
    try:
        separator = separator_of(text.partition("\n")[0]).strip() or None
        rows = np.loadtxt(io.StringIO(text or "empty"), delimiter=separator, comments=None, ndmin=2)
    except ValueError:
        return None
    return Listing(rows) if rows.shape[1] in (4, 8) and "\n\t" not in text else None


def json_listing(path: Path) -> Listing:
    """A list of rows, alone or under `res`."""
    found = read_json(path)
    return _timed(path, found if isinstance(found, dict) else {"res": found})


def mat_listing(path: Path) -> Listing:
    """OTB's form: a cell `results`, whose first struct holds the one pass in `res`."""
    found = read_mat(path).get("results")
    first = found[0] if isinstance(found, list | np.ndarray) and len(found) else found
    if not isinstance(first, dict) or "res" not in first:
        raise InputError(f"{path} has no cell `results` whose first struct holds `res`")
    if (kind := first.get("type", first.get("transformType", "rect"))) != "rect":
        raise InputError(f"{path} holds results of type {kind!r}; convert them to 'rect'")
    return _timed(path, first | {"res": np.atleast_2d(first["res"]).tolist()})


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
        if len(row) not in (0, 1, 4, 8):
            raise InputError(f"{path}, row {index}: found {len(row)} values in place of 4 (x,y,w,h) or 8 (corners)")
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


def _timed(path: Path, found: dict[str, Any]) -> Listing:
    """The rows in `res`, with the seconds of each if `time` lists them or `fps` gives their mean."""
    rows = json_rows(path, found.get("res"))
    times, rate = (np.ravel(np.array(found.get(key), object)).tolist() for key in ("time", "fps"))
    if len(times) == len(rows) and all(isinstance(time, int | float) for time in times):
        return Listing(rows, seconds=np.array(times, float))
    if len(rate) == 1 and isinstance(rate[0], int | float) and 0 < rate[0] < np.inf:
        return Listing(rows, seconds=np.full(len(rows), 1 / rate[0]))
    return Listing(rows)
