"""A small network that has learned how far each kind of evidence about a candidate can be trusted."""

from collections.abc import Mapping, Sequence
from functools import cache

import numpy as np

from vot_trackers.core.types import Floats
from vot_trackers.resources import MODELS
from vot_trackers.trackers.tircf.candidates import Candidate


class Judge:
    def __init__(self, weights: Mapping[str, Floats] | None = None) -> None:
        self._weights = _shipped() if weights is None else weights

    def weigh(self, candidates: Sequence[Candidate], frame: list[float], rows: list[list[float]]) -> list[list[float]]:
        """For each candidate, its merit and the logit of its being on the target."""
        w = self._weights
        hidden = np.array(rows, np.float32).dot(w["own"]) + np.array([*frame, 1.0], np.float32).dot(w["shared"])
        hidden = np.maximum(hidden, 0.0).dot(w["middle"]) + w["middle_bias"]
        return (np.maximum(hidden, 0.0).dot(w["last"]) + w["last_bias"]).tolist()


@cache
def _shipped() -> dict[str, Floats]:
    with np.load(MODELS / "tircf_judge.npz") as weights:
        return dict(weights)
