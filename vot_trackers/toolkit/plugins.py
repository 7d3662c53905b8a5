"""The analyses `vot_measures` and `otb_measures`, which a stack lists under an experiment."""

from collections import Counter
from concurrent.futures import Future
from dataclasses import asdict, dataclass
from typing import Any, Generic, TypeVar

from attributee import Float, Integer
from vot import get_logger
from vot.analysis import Analysis, Axes, Measure, Sorting
from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.tracker import Tracker
from vot.utilities.data import Grid

from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses.eao import estimate_interval
from vot_trackers.toolkit.analyses.onepass import OnePassScores, score_one_pass
from vot_trackers.toolkit.analyses.runs import Run, Truth
from vot_trackers.toolkit.trajectories import load_runs, load_truth
from vot_trackers.toolkit.analyses.supervised import SupervisedScores, score_supervised

FORMAT_VERSION = 1  # of the record that ends a tracker's row in the output of `vot analysis`
MAX_LENGTH = 100_000  # frames; the upper limit of EAO's interval
Scores = TypeVar("Scores")


@dataclass(frozen=True)
class Entry(Generic[Scores]):
    reference: str
    label: str
    runs: list[list[Run]]  # by sequence, then repetition
    scores: Scores


@dataclass(frozen=True)
class Evaluation(Generic[Scores]):
    truths: list[Truth]
    entries: list[Entry[Scores]]  # best first
    left_out: dict[str, str]  # the cause, by label


def labels(trackers: list[Tracker]) -> dict[str, str]:
    """A readable name for each reference. The version or the id shows only where it tells two trackers apart."""
    plain = {t.reference: t.label.removesuffix(f" ({t.version})") for t in trackers}
    full = {t.reference: t.label for t in trackers}
    plain_uses, full_uses = Counter(plain.values()), Counter(full.values())
    return {
        key: label if plain_uses[label] == 1 else full[key] if full_uses[full[key]] == 1 else f"{label} ({key})"
        for key, label in plain.items()
    }


class Measures(Analysis):
    """Computed from the result files every time: the toolkit's cache is keyed by names alone, and would go stale."""

    COLUMNS: tuple[tuple[str, str, Sorting], ...]  # field of the scores, heading, direction
    HEADLINE: str  # the field that orders the trackers

    def score(self, truths: list[Truth], field: list[list[list[Run]]]) -> list[Any]:
        raise NotImplementedError

    def evaluate(self, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence]) -> Evaluation[Any]:
        """Scores the trackers that have results for every sequence; a part of the data set would not be comparable."""
        if not sequences:
            raise InputError("no sequence is selected")
        names = labels(trackers)
        field, left_out = {}, {}
        for reference, tracker in sorted({t.reference: t for t in trackers}.items()):
            try:
                field[reference] = [load_runs(experiment, tracker, sequence) for sequence in sequences]
            except InputError as error:
                left_out[names[reference]] = str(error)
        truths = [load_truth(sequence) for sequence in sequences]
        scores = self.score(truths, list(field.values())) if field else []
        entries = [Entry(key, names[key], runs, each) for (key, runs), each in zip(field.items(), scores, strict=True)]
        return Evaluation(truths, sorted(entries, key=lambda e: -getattr(e.scores, self.HEADLINE)), left_out)

    def compute(self, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence], _: Any) -> Grid:
        """A row per tracker: the columns of `describe`, then a record of everything by name."""
        evaluation = self.evaluate(experiment, trackers, sequences)
        records = {entry.reference: asdict(entry.scores) for entry in evaluation.entries}
        names = labels(trackers)
        grid = Grid(len(trackers), 1)
        for row, tracker in enumerate(trackers):
            record = records.get(tracker.reference) or {"left_out": evaluation.left_out[names[tracker.reference]]}
            if "left_out" in record:
                get_logger().warning("%s is left out: %s", tracker.reference, record["left_out"])
            record = {"format": FORMAT_VERSION, "tracker": tracker.reference, **record}
            grid[row, 0] = (*(record.get(key) for key, _, _ in self.COLUMNS), record)
        return grid

    def commit(self, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence]) -> Future[Grid]:
        # The toolkit's queue hangs when two report elements ask for the same uncached analysis.
        future: Future[Grid] = Future()
        future.set_result(self.compute(experiment, trackers, sequences, []))
        return future

    def describe(self) -> tuple[Measure | None, ...]:
        return (*(Measure(heading, direction=direction) for _, heading, direction in self.COLUMNS), None)

    @property
    def axes(self) -> Axes:
        return Axes.TRACKERS

    @property
    def cached(self) -> bool:
        return False


class VotMeasures(Measures):
    low = Integer(default=None, description="First length of EAO's interval; estimated if absent")
    high = Integer(default=None, description="Last length of EAO's interval")
    burnin = Integer(default=10, val_min=0, description="Frames left out of accuracy, from each start on")
    sensitivity = Float(default=30, val_min=1, description="Frames for which the raw plot gives the reliability")

    COLUMNS = (
        ("accuracy_rank", "Acc. rank", Sorting.ASCENDING),
        ("robustness_rank", "Rob. rank", Sorting.ASCENDING),
        ("accuracy", "Accuracy", Sorting.DESCENDING),
        ("failures", "Failures", Sorting.ASCENDING),
        ("eao", "EAO", Sorting.DESCENDING),
        ("efo", "EFO", Sorting.DESCENDING),
        ("fps", "fps", Sorting.DESCENDING),
    )
    HEADLINE = "eao"
    _title_default = "VOT measures"

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        if (self.low, self.high) != (None, None) and not 1 <= (self.low or 0) <= (self.high or 0) <= MAX_LENGTH:
            raise InputError(f"vot_measures needs both low and high, with 1 <= low <= high <= {MAX_LENGTH}, or neither")

    def compatible(self, experiment: Experiment) -> bool:
        return isinstance(experiment, SupervisedExperiment)

    def score(self, truths: list[Truth], field: list[list[list[Run]]]) -> list[SupervisedScores]:
        lengths = (self.low, self.high) if self.low else estimate_interval([len(truth) for truth in truths])
        return score_supervised(truths, field, lengths, self.burnin, self.sensitivity)


class OtbMeasures(Measures):
    COLUMNS = (
        ("auc", "Success (AUC)", Sorting.DESCENDING),
        ("precision", "Precision", Sorting.DESCENDING),
        ("accuracy", "Accuracy", Sorting.DESCENDING),
        ("error", "Average error", Sorting.ASCENDING),
        ("seconds", "Elapsed (s)", Sorting.ASCENDING),
        ("efo", "EFO", Sorting.DESCENDING),
        ("fps", "fps", Sorting.DESCENDING),
    )
    HEADLINE = "auc"
    _title_default = "One-pass measures"

    def compatible(self, experiment: Experiment) -> bool:
        return isinstance(experiment, UnsupervisedExperiment)

    def score(self, truths: list[Truth], field: list[list[list[Run]]]) -> list[OnePassScores]:
        return [score_one_pass(truths, tracker) for tracker in field]


def measures_for(experiment: Experiment) -> list[Measures]:
    """The experiment's own analyses of ours; under another stack, the one that fits it with its defaults."""
    listed = [analysis for analysis in experiment.analyses if isinstance(analysis, Measures)]
    return listed or [analysis for analysis in (VotMeasures(), OtbMeasures()) if analysis.compatible(experiment)]
