"""The analyses that a stack lists under an experiment: the toolkit's shells around `analyses.methods`."""

from collections import Counter
from collections.abc import Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import Any

from attributee import Float, Integer, String
from vot import get_logger
from vot.analysis import Analysis, Axes, Measure, Sorting
from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.experiment.multistart import MultiStartExperiment
from vot.tracker import Tracker
from vot.utilities.data import Grid

from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.methods import Entry, Evaluation, Method
from vot_trackers.toolkit.running import experiments
from vot_trackers.toolkit.store import versions
from vot_trackers.toolkit.store.records import read_record
from vot_trackers.toolkit.store.trajectories import load_runs, load_scene, thermal_file
from vot_trackers.toolkit.workspace import registry

THERMAL_ONLY = "thermal_only"  # a tracker's tag in trackers.ini
_DIRECTIONS = {1: Sorting.DESCENDING, -1: Sorting.ASCENDING}
_shared: list[dict[Any, Evaluation]] = []


@contextmanager
def shared_evaluations() -> Iterator[None]:
    """Within this, the table, the analysis and the report of the same trackers read the result files only once."""
    _shared.append({})
    try:
        yield
    finally:
        _shared.pop()


def evaluate(method: Method, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence]) -> Evaluation:
    """Scores the trackers that have results for every sequence; a part of the data set would not be comparable."""
    if not sequences:
        raise InputError("no sequence is selected")
    chosen = frozenset(tracker.reference for tracker in trackers), tuple(sequence.name for sequence in sequences)
    known, key = _shared[-1] if _shared else {}, (repr(method), experiment.identifier, chosen)
    if key not in known:
        known[key] = _evaluate(method, experiment, trackers, sequences)
    return known[key]


def labels(trackers: list[Tracker]) -> dict[str, str]:
    """A readable name for each reference. The id, or the version that runs today, shows only to tell two apart."""
    plain = {
        t.reference: t.label if versions.is_named_version(t) else t.label.removesuffix(f" ({t.version})")
        for t in trackers
    }
    full = {t.reference: t.label for t in trackers}
    plain_uses, full_uses = Counter(plain.values()), Counter(full.values())
    return {
        key: label if plain_uses[label] == 1 else full[key] if full_uses[full[key]] == 1 else f"{label} ({key})"
        for key, label in plain.items()
    }


def _evaluate(method: Method, experiment: Experiment, given: list[Tracker], sequences: list[Sequence]) -> Evaluation:
    trackers, causes = {tracker.reference: tracker for tracker in sorted(given, key=repr)}, {}
    for reference, tracker in trackers.items():
        try:
            trackers[reference] = experiments.as_stored(experiment, tracker, sequences)
        except InputError as error:
            causes[reference] = str(error)
    field: dict[str, list] = {reference: [] for reference in trackers if reference not in causes}
    truths, thermal_only = [], set()
    for sequence in sequences:  # the outer loop, as the toolkit keeps only so many loaded
        scene = load_scene(sequence)
        truths.append(scene.truth)
        for reference in list(field):
            try:
                field[reference].append(load_runs(experiment, trackers[reference], sequence, scene))
            except InputError as error:
                causes[reference] = str(error)
                del field[reference]
        thermal_only |= {
            reference for reference in field if _saw_only_thermal(experiment, trackers[reference], sequence)
        }
    names = labels(list(trackers.values()))
    scores = method.score(truths, list(field.values())) if field else []
    entries = [
        Entry(key, names[key] + methods.THERMAL_MARK * (key in thermal_only), runs, each, key in thermal_only)
        for (key, runs), each in zip(field.items(), scores, strict=True)
    ]
    left_out = {key: methods.LeftOut(names[key], cause) for key, cause in sorted(causes.items())}
    ranked = methods.ranked(method, entries)
    return Evaluation(method, truths, ranked, left_out, lambda index, frame: thermal_file(sequences[index], frame))


def _saw_only_thermal(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> bool:
    """Whether the set has a visible channel too, which the tracker did not use."""
    both, runs_here = {"ir", "color"} <= set(sequence.channels()), bool(tracker.describe()["command"])
    if not both and not sequence.metadata("visible_channel"):
        return False
    if tracker.tagged(THERMAL_ONLY) or not runs_here:
        return bool(tracker.tagged(THERMAL_ONLY))
    if not both:  # The import took the thermal one alone.
        return True
    record = read_record(compat.results_folder(experiment, tracker, sequence))
    return record.channels == ["ir"] if record and record.channels else bool(registry.our_id(tracker))


class Measures(Analysis):
    """Computed from the result files every time: the toolkit's cache is keyed by names alone, and would go stale."""

    EXPERIMENT: type[Experiment]

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.method()  # checks the settings

    def method(self) -> Method:
        raise NotImplementedError

    def compatible(self, experiment: Experiment) -> bool:
        return isinstance(experiment, self.EXPERIMENT)

    def compute(self, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence], _: Any) -> Grid:
        """A row per tracker: the columns of `describe`, then a record of everything by name."""
        method = self.method()
        evaluation = evaluate(method, experiment, trackers, sequences)
        records = {entry.reference: entry.record() for entry in evaluation.entries}
        grid = Grid(len(trackers), 1)
        for row, tracker in enumerate(trackers):
            record = records.get(tracker.reference) or {"left_out": evaluation.left_out[tracker.reference].cause}
            if "left_out" in record:
                get_logger().warning("%s is left out: %s", tracker.reference, record["left_out"])
            record = {"format": method.version, "tracker": tracker.reference, **record}
            grid[row, 0] = (*(record.get(column.key) for column in method.columns), record)
        return grid

    def commit(self, experiment: Experiment, trackers: list[Tracker], sequences: list[Sequence]) -> Future[Grid]:
        # The toolkit's queue hangs when two report elements ask for the same uncached analysis.
        future: Future[Grid] = Future()
        future.set_result(self.compute(experiment, trackers, sequences, []))
        return future

    def describe(self) -> tuple[Measure | None, ...]:
        return (*(Measure(c.heading, direction=_DIRECTIONS[c.better]) for c in self.method().columns), None)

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
    EXPERIMENT, _title_default = SupervisedExperiment, "VOT measures"

    def method(self) -> Method:
        return methods.Supervised(self.low, self.high, self.burnin, self.sensitivity)


class MultiStartMeasures(Measures):
    low = Integer(default=None, description="First length of EAO's interval; estimated if absent")
    high = Integer(default=None, description="End of EAO's interval")
    threshold = Float(default=0.1, val_min=0, val_max=1, description="An overlap up to this is a miss")
    grace = Integer(default=10, val_min=1, description="Misses in a row that make a failure")
    EXPERIMENT, _title_default = MultiStartExperiment, "Multi-start measures"

    def method(self) -> Method:
        return methods.MultiStart(self.low, self.high, self.threshold, self.grace)


class OtbMeasures(Measures):
    EXPERIMENT, _title_default = UnsupervisedExperiment, "One-pass measures"

    def method(self) -> Method:
        return methods.OnePass()


class LongTermMeasures(Measures):
    EXPERIMENT, _title_default = UnsupervisedExperiment, "Long-term measures"

    def method(self) -> Method:
        return methods.LongTerm()


class BenchmarkMeasures(Measures):
    benchmark = String(description="The benchmark whose own toolkit is followed, by the name of its template")
    EXPERIMENT, _title_default = UnsupervisedExperiment, "Benchmark measures"

    def method(self) -> Method:
        if self.benchmark not in BENCHMARKS:
            raise InputError(f"there is no benchmark {self.benchmark!r}; the choices are {', '.join(BENCHMARKS)}")
        return methods.Official(BENCHMARKS[self.benchmark])


def methods_for(experiment: Experiment) -> list[Method]:
    """Those of the experiment's analyses that are ours; under another stack, the one that does what its own do."""
    if listed := [analysis.method() for analysis in experiment.analyses if isinstance(analysis, Measures)]:
        return listed
    if isinstance(experiment, MultiStartExperiment):
        bounds = next(((a.low, a.high) for a in experiment.analyses if hasattr(a, "low")), ())
        return [methods.MultiStart(*bounds)]
    if isinstance(experiment, SupervisedExperiment):
        return [methods.Supervised()]
    if any(type(analysis).__module__ == "vot.analysis.longterm" for analysis in experiment.analyses):
        return [methods.LongTerm()]
    # On transformed sequences, such as those of the test for re-detection, OTB's measures would mean nothing.
    return [methods.OnePass()] if isinstance(experiment, UnsupervisedExperiment) and not experiment.transformers else []
