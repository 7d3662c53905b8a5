"""Running the network: crops and what is known of each one's target go in, and a reading of each comes out."""

from collections.abc import Sequence
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError
from vot_trackers.numerics.networks import open_network
from vot_trackers.resources import MODELS
from vot_trackers.trackers.tircf.geometry import INPUTS, OUTPUTS

MODEL = MODELS / "tircf.onnx"
_BATCH = 16  # crops in one call; more would only take more memory


class Query(NamedTuple):
    crops: Floats  # of the frame, and of an earlier one: at the same place on the ground, and back along the course
    first: Floats
    recent: Floats
    last: Floats  # the features of the last crop that showed the target
    labels: Floats  # of that crop's cells
    filter: Floats
    cues: Floats
    memory: Floats


class Reading(NamedTuple):
    """A change of a box is the move of its centre, in its own sides, and the logarithms of the two stretches."""

    odds: float  # the natural logarithm of the odds that the target shows at the best place in the crop
    on_target: float  # the same, that the corrected box is on the target, hidden or not
    clear: float  # the chance that it fits, and that nothing hides the target
    measured: Sequence[float]  # the change from the prediction to what the crop shows
    change: Sequence[float]  # the part of that to believe, and then the change of the velocity
    memory: Floats
    scores: Floats
    features: Floats
    spectrum: Floats

    @classmethod
    def of(cls, values: Floats, *maps: Floats) -> "Reading":
        odds, on_target, clear, *changes = values.tolist()
        return cls(odds, on_target, clear, changes[:4], changes[4:], *maps)


@cache
def _session() -> Any:
    session = open_network(MODEL)
    names = tuple(tuple(node.name for node in nodes) for nodes in (session.get_inputs(), session.get_outputs()))
    if names != (tuple(INPUTS), tuple(OUTPUTS)):
        raise InputError(f"{MODEL} is not TIRCF's network: its inputs and outputs are {names}")
    return session


def ask(queries: Sequence[Query]) -> list[Reading]:
    readings: list[Reading] = []
    for start in range(0, len(queries), _BATCH):
        columns = zip(INPUTS, zip(*queries[start : start + _BATCH], strict=True), strict=True)
        # One crop is the common case, and needs no copy.
        inputs: dict[str, Any] = {
            name: np.array(parts) if len(parts) > 1 else parts[0][None] for name, parts in columns
        }
        readings += map(Reading.of, *_session().run(None, inputs))
    return readings
