"""One tracker's scores by name, as the benchmarks' own measures, multi-start and long-term ones give them."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from vot_trackers.toolkit.analyses import bootstrap
from vot_trackers.toolkit.analyses.bootstrap import Interval

Values = dict[str, float | None]  # by measure


@dataclass(frozen=True)
class Group:
    """The result on some of the sequences."""

    sequences: int
    values: Values
    intervals: dict[str, Interval | None]
    curves: dict[str, list[float]]

    def record(self) -> dict[str, Any]:
        return {"sequences": self.sequences, "values": self.values, "intervals": self.intervals}


@dataclass(frozen=True)
class Scores:
    values: Values
    samples: dict[str, np.ndarray]  # each measure on the resamples of the sequences
    curves: dict[str, list[float]]
    sequences: dict[str, Values]
    attributes: dict[str, Group] = field(default_factory=dict)

    def interval(self, measure: str) -> Interval | None:
        return bootstrap.interval(self.samples[measure], len(self.sequences))

    def record(self) -> dict[str, Any]:
        return {
            **self.values,
            **{f"{measure}_interval": self.interval(measure) for measure in self.samples},
            **{f"{name}_curve": curve for name, curve in self.curves.items()},
            "sequences": self.sequences,
            "attributes": {name: group.record() for name, group in self.attributes.items()},
        }


def known(value: float | np.ndarray) -> float | None:
    return None if np.isnan(value) else float(value)
