"""The experiment types `timed_supervised` and `timed_unsupervised`, which our stacks name.

They are the toolkit's own experiments, guarded: a result that is outdated or damaged is never read or packed, and is
set aside and redone on the next evaluation. Because the guard sits here, plain `vot` commands have it too.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from vot.dataset import Sequence
from vot.dataset.proxy import ProxySequence
from vot.experiment.multirun import MultiRunExperiment, SupervisedExperiment, UnsupervisedExperiment
from vot.region import Rectangle, Region, RegionType
from vot.tracker import Registry, Tracker, TrackerRuntime, Trajectory

from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat, paths, registry
from vot_trackers.toolkit.efo import TimedRuntime
from vot_trackers.toolkit.pairs import Pair
from vot_trackers.toolkit.provenance import provenance

_ABSENT = "(target absent)"

# The toolkit imports this module with a workspace's stack, before it reads the sequences.
compat.reroute_sequences(paths.plain_path)


class Guarded(compat.WrappedRuntime, MultiRunExperiment):
    _writing = False

    def execute(
        self, tracker: Tracker, sequence: Sequence, force: bool = False, callback: Callable | None = None
    ) -> None:
        if not force and self.scan(tracker, sequence)[0]:
            return
        if not tracker.describe()["command"]:
            raise InputError(f"[{tracker.identifier}] has no command, so its results cannot be made here")
        if _is_absent(sequence.groundtruth(0)):
            raise InputError(f"the first frame of {sequence.name} has no target to start on")
        writer = compat.altered_experiment(self, _writing=True, skip_tags=[*getattr(self, "skip_tags", ()), _ABSENT])
        with self._pair(tracker, sequence, as_is=False).writing(force):
            super(Guarded, writer).execute(registry.launchable(tracker, sequence), _Gaps(sequence), False, callback)

    def scan(self, tracker: Tracker, sequence: Sequence) -> tuple[bool, list[str], Any]:
        if self.fault(tracker, sequence):
            return False, [], self.results(tracker, sequence)
        return super().scan(tracker, sequence)

    def gather(self, tracker: Tracker, sequence: Sequence, *args: Any, **kwargs: Any) -> list[Trajectory]:
        if not self._writing and (fault := self.fault(tracker, sequence)):
            raise InputError(fault)
        return super().gather(tracker, sequence, *args, **kwargs)

    def fault(self, tracker: Tracker, sequence: Sequence) -> str | None:
        """Why the stored results cannot be used, if there are any and they cannot."""
        return self._pair(tracker, sequence, as_is=_is_snapshot(tracker)).fault()

    def wrap(self, runtime: TrackerRuntime) -> TrackerRuntime:
        return TimedRuntime(runtime)

    def _pair(self, tracker: Tracker, sequence: Sequence, as_is: bool) -> Pair:
        folder = compat.results_folder(self, tracker, sequence)
        expected = None if as_is else provenance(self, tracker, sequence)
        return Pair(Path(self.storage.base), folder, len(sequence), expected, bool(registry.our_id(tracker)))


class TimedSupervised(Guarded, SupervisedExperiment):
    pass


class TimedUnsupervised(Guarded, UnsupervisedExperiment):
    pass


class _Gaps(ProxySequence):
    """Where the target is absent, any box in the image passes and no restart happens.

    The toolkit alone would count a failure there, and then crash when it restarts the tracker on no box.
    """

    def groundtruth(self, index: int | None = None) -> Any:
        truth = super().groundtruth(index)
        return Rectangle(0, 0, *self.size) if index is not None and _is_absent(truth) else truth

    def tags(self, index: int | None = None) -> Any:
        absent = index is not None and _is_absent(super().groundtruth(index))
        return [*super().tags(index), _ABSENT] if absent else super().tags(index)


def _is_absent(truth: Region) -> bool:
    return truth.type == RegionType.SPECIAL or truth.is_empty()


def _is_snapshot(tracker: Tracker) -> bool:
    """Whether the user named a version, `ID@name`, that the tracker's section does not describe."""
    return tracker.version is not None and tracker.version != Registry([tracker.source])[tracker.identifier].version
