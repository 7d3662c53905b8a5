"""The ways to score a field of trackers. The toolkit's analyses and `vot-trackers score` are shells around these."""

from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import eao, longterm, multistart, official, onepass, supervised
from vot_trackers.toolkit.analyses.bootstrap import Interval
from vot_trackers.toolkit.analyses.runs import FAILURE, Run, Truth, bridged
from vot_trackers.toolkit.analyses.scores import Scores

MAX_LENGTH = 100_000  # frames; the upper limit of EAO's interval
THERMAL_MARK = " (thermal only)"
Field = list[list[list[Run]]]  # by tracker, sequence, and repetition or anchor


class Column(NamedTuple):
    key: str
    heading: str
    better: int = 1  # 1 if more is better, -1 if less is, 0 if values do not compete


SPEED = Column("efo", "EFO"), Column("fps", "fps")


class Method:
    version = 1  # of the record that `vot analysis` writes

    @property
    def columns(self) -> tuple[Column, ...]:
        raise NotImplementedError

    @property
    def headline(self) -> str:
        """The measure that orders the trackers."""
        return self.columns[0].key

    def score(self, truths: list[Truth], field: Field) -> list[Any]:
        raise NotImplementedError

    def with_eao(self, interval: tuple[int, int] | None) -> "Method":
        """The same method, with this interval for EAO if one is given."""
        if interval:
            raise InputError("this benchmark has no EAO, which needs restarts or anchors; leave --eao out")
        return self

    def course(self, run: Run, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
        """For each row of a run: its overlap, NaN where there is none to show, and whether the tracker fails there."""
        overlap = onepass.compare(run, truth)[0]
        return bridged(overlap, run.unlabelled), onepass.losses(overlap)


@dataclass(frozen=True)
class _WithEao(Method):
    low: int | None = None
    high: int | None = None

    def __post_init__(self) -> None:
        if (self.low, self.high) != (None, None) and not 1 <= (self.low or 0) <= (self.high or 0) <= MAX_LENGTH:
            raise InputError(f"EAO needs both low and high, with 1 <= low <= high <= {MAX_LENGTH}, or neither")

    @property
    def headline(self) -> str:
        return "eao"

    def with_eao(self, interval: tuple[int, int] | None) -> Method:
        return replace(self, low=interval[0], high=interval[1]) if interval else self

    def lengths(self, truths: list[Truth]) -> tuple[int, int]:
        return (self.low, self.high) if self.low and self.high else eao.estimate_interval([*map(len, truths)])


@dataclass(frozen=True)
class Supervised(_WithEao):
    burnin: int = 10
    sensitivity: float = 30

    @property
    def columns(self) -> tuple[Column, ...]:
        ranks = Column("accuracy_rank", "Acc. rank", -1), Column("robustness_rank", "Rob. rank", -1)
        return *ranks, Column("accuracy", "Accuracy"), Column("failures", "Failures", -1), Column("eao", "EAO"), *SPEED

    def score(self, truths: list[Truth], field: Field) -> list[supervised.SupervisedScores]:
        return supervised.score_supervised(truths, field, self.lengths(truths), self.burnin, self.sensitivity)

    def course(self, run: Run, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
        overlap = bridged(np.where(run.states == FAILURE, 0, run.overlaps), run.unlabelled)
        return np.where(np.isnan(run.boxes[:, 0]) & (run.states != FAILURE), np.nan, overlap), run.states == FAILURE


@dataclass(frozen=True)
class MultiStart(_WithEao):
    threshold: float = 0.1
    grace: int = 10

    @property
    def columns(self) -> tuple[Column, ...]:
        return Column("accuracy", "Accuracy"), Column("robustness", "Robustness"), Column("eao", "EAO"), *SPEED

    def score(self, truths: list[Truth], field: Field) -> list[Scores]:
        lengths = self.lengths(truths)
        return [multistart.score_multistart(truths, each, lengths, self.threshold, self.grace) for each in field]

    def course(self, run: Run, truth: Truth) -> tuple[np.ndarray, np.ndarray]:
        overlaps = multistart.run_overlaps(run, truth)
        held = max(multistart.progress(overlaps, self.threshold, self.grace), 1)
        return np.r_[np.nan, overlaps[1:]], np.arange(len(overlaps)) == held


@dataclass(frozen=True)
class OnePass(Method):
    version = 2  # In version 1, accuracy was the share of frames with overlap above 0.5.

    @property
    def columns(self) -> tuple[Column, ...]:
        paper = Column("accuracy", "Accuracy"), Column("error", "Average error", -1)
        curves = Column("auc", "Success (AUC)"), Column("precision", "Precision")
        return *curves, *paper, Column("seconds", "Elapsed (s)", -1), *SPEED

    def score(self, truths: list[Truth], field: Field) -> list[onepass.OnePassScores]:
        return [onepass.score_one_pass(truths, tracker) for tracker in field]


@dataclass(frozen=True)
class LongTerm(Method):
    @property
    def columns(self) -> tuple[Column, ...]:
        return Column("f_score", "F-score"), Column("precision", "Precision"), Column("recall", "Recall"), *SPEED

    def score(self, truths: list[Truth], field: Field) -> list[Scores]:
        return [longterm.score_longterm(truths, tracker) for tracker in field]


@dataclass(frozen=True)
class Official(Method):
    benchmark: Benchmark

    @property
    def columns(self) -> tuple[Column, ...]:
        return *(Column(key, key.replace("_", " ").capitalize()) for key in self.benchmark.rules.measures), *SPEED

    def score(self, truths: list[Truth], field: Field) -> list[Scores]:
        return [official.score_official(self.benchmark.rules, truths, t, self.benchmark.claims_absence) for t in field]


@dataclass(frozen=True)
class Entry:
    reference: str
    label: str
    runs: list[list[Run]]  # by sequence
    scores: Any
    thermal_only: bool = False  # It saw one channel of a set that has two.

    def value(self, key: str) -> Any:
        return self.scores.values[key] if isinstance(self.scores, Scores) else getattr(self.scores, key)

    def interval(self, key: str) -> Interval | None:
        if isinstance(self.scores, Scores):
            return self.scores.interval(key)
        return getattr(self.scores, f"{key}_interval", None)

    def record(self) -> dict[str, Any]:
        found = self.scores.record() if isinstance(self.scores, Scores) else asdict(self.scores)
        return found | ({"thermal_only": True} if self.thermal_only else {})


class LeftOut(NamedTuple):
    label: str
    cause: str


@dataclass(frozen=True)
class Evaluation:
    method: Method
    truths: list[Truth]
    entries: list[Entry]  # best first
    left_out: dict[str, LeftOut]  # by reference
    frame_file: Callable[[int, int], str] | None = None  # of a sequence and frame, both by index


def ranked(method: Method, entries: list[Entry]) -> list[Entry]:
    return sorted(entries, key=lambda entry: -entry.value(method.headline))
