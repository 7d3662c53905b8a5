"""Running the network: crops and what is known of each one's target go in, and candidates come out."""

import math
from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError
from vot_trackers.numerics.networks import open_network
from vot_trackers.resources import MODELS
from vot_trackers.trackers.tircf.geometry import CELLS, INPUTS, OUTPUTS, PLACES, USUAL_ERROR, sides

MODEL = MODELS / "tircf.onnx"
MOST_ODDS = 30.0  # either way
_BATCH = 16  # crops in one call; more would only take more memory
_PEAKS, _FAINT = 3, -5.0  # candidates in a crop, and the odds under which there is no further one
_CELLS = np.array([np.ones(CELLS**2), *(axis.ravel() for axis in np.meshgrid(PLACES, PLACES))], np.float32)
_ROWS, _COLS = np.divmod(np.arange(CELLS**2), CELLS)
_APART = np.maximum(np.abs(_ROWS[:, None] - _ROWS), np.abs(_COLS[:, None] - _COLS))
_AROUND, _BEYOND = (_APART <= 1).astype(np.float32), (_APART > 1).astype(np.float32)


class Query(NamedTuple):
    aim: Box  # that the crop is cut around
    crops: Floats  # of the frame, and of an earlier one: at the same place on the ground, and back along the course
    first: Floats
    recent: Floats
    filter: Floats


class Answer(NamedTuple):
    query: Query
    maps: Floats
    features: Floats
    spectrum: Floats


class Candidate(NamedTuple):
    box: Box
    odds: float  # the natural logarithm of the odds that this is the target, by its looks alone
    centre_error: float  # expected, in sizes
    size_error: float  # expected, as a share
    answer: Answer

    @property
    def place(self) -> complex:
        return complex(*self.box.centre)


@cache
def _session() -> Any:
    session = open_network(MODEL)
    names = tuple(tuple(node.name for node in nodes) for nodes in (session.get_inputs(), session.get_outputs()))
    if names != (INPUTS, OUTPUTS):
        raise InputError(f"{MODEL} is not TIRCF's network: its inputs and outputs are {names}")
    return session


def ask(queries: Sequence[Query]) -> list[Answer]:
    answers: list[Answer] = []
    for start in range(0, len(queries), _BATCH):
        batch = queries[start : start + _BATCH]
        # One crop is the common case, and needs no copy.
        columns = zip(INPUTS, zip(*(query[1:] for query in batch), strict=True), strict=True)
        inputs: dict[str, Any] = {
            name: np.array(parts) if len(parts) > 1 else parts[0][None] for name, parts in columns
        }
        answers += map(Answer, batch, *_session().run(None, inputs))
    return answers


def candidates(answer: Answer) -> list[Candidate]:
    """The highest peaks of the scores. Each box is the mean over the cells around its peak, weighted by their odds."""
    maps, aim = answer.maps.reshape(-1, CELLS**2), answer.query.aim
    odds, values = np.exp(np.minimum(np.maximum(maps[0], -MOST_ODDS), MOST_ODDS)), np.concatenate([_CELLS, maps[1:]])
    (x, y), free = aim.centre, odds
    found: list[Candidate] = []
    for _ in range(_PEAKS):
        cell = free.argmax()
        if found and free[cell] < math.exp(_FAINT):
            break
        total, *sums = (values @ (free * _AROUND[cell])).tolist()
        across, down, *distances, centre_error, size_error = (value / total for value in sums)
        left, top, right, bottom = map(sides, distances)
        w, h = max(left + right, 0.1) * aim.w, max(top + bottom, 0.1) * aim.h
        box = Box.around(x + (across + (right - left) / 2) * aim.w, y + (down + (bottom - top) / 2) * aim.h, w, h)
        errors = math.exp(centre_error + USUAL_ERROR), math.exp(size_error + USUAL_ERROR)
        found.append(Candidate(box, math.log(total), *errors, answer))
        free = free * _BEYOND[cell]
    return found
