"""The experiment types `timed_supervised`, `timed_unsupervised` and `timed_multistart`, which our stacks name.

They are the toolkit's own experiments, guarded: a result that is outdated or damaged is never read or packed, and is
set aside and redone on the next evaluation. Because the guard sits here, plain `vot` commands have it too.
"""

import re
from collections.abc import Callable, Iterable
from functools import cached_property, partial
from pathlib import Path
from typing import Any, TypeVar

from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.experiment.multistart import MultiStartExperiment, find_anchors
from vot.tracker import Results, Tracker, TrackerRuntime

from vot_trackers.datasets.digests import digest
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.running.efo import TimedRuntime
from vot_trackers.toolkit.running.sequence_views import GAP, Anchored, Served, channels_for, is_gap
from vot_trackers.toolkit.running.sessions import Session
from vot_trackers.toolkit.store import provenance, result_folders, variants, versions
from vot_trackers.toolkit.store.provenance import Part
from vot_trackers.toolkit.store.records import Record, read_record
from vot_trackers.toolkit.workspace import paths, registry

Value = TypeVar("Value")


class Guarded(Experiment):
    _checked = False  # whether the files at hand are known to be sound

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        compat.cache_no_analyses()

    def execute(
        self, tracker: Tracker, sequence: Sequence, force: bool = False, callback: Callable | None = None
    ) -> None:
        """The first forced call throws out the tracker's results on all sequences, and later ones fill them in."""
        if force:
            redone: set[str] = self._once(("forced", tracker.reference), set)
            if not redone or sequence.name in redone:
                self.discard(tracker, sequence)
                redone.clear()
            redone.add(sequence.name)
        if self.is_done(tracker, sequence):
            return
        if cause := self.obstacle(tracker, sequence):
            raise InputError(cause)
        if gaps := [n for n in self._starts(sequence) if is_gap(sequence.groundtruth(n))]:
            raise InputError(f"frame {gaps[0] + 1} of {sequence.name} has no target to start on")
        writer = compat.altered_experiment(self, _checked=True, skip_tags=[*getattr(self, "skip_tags", ()), GAP])
        served = Served(sequence)
        with self._pair(tracker, sequence).writing(served.channels_read):
            super(Guarded, writer).execute(tracker, served, False, callback)

    def discard(self, tracker: Tracker, sequence: Sequence) -> None:
        """Throw out the tracker's results on this sequence and all others, unless they cannot be made again."""
        if not self.obstacle(tracker, sequence):
            result_folders.discard(Path(self.storage.base), compat.results_folder(self, tracker, sequence).parent)

    def scan(self, tracker: Tracker, sequence: Sequence) -> tuple[bool, list[str], Results]:
        """Only `vot pack` calls this, and would call results that cannot be used incomplete."""
        if fault := self.fault(tracker, sequence):
            raise InputError(f"{tracker.label} has {fault} on {sequence.name}, so nothing was packed")
        return self._scan(tracker, sequence)

    def is_done(self, tracker: Tracker, sequence: Sequence) -> bool:
        """Results that cannot be completed here are done with the repetitions that they have, as for an analysis."""
        if self.fault(tracker, sequence):
            return False
        complete, files, _ = self._scan(tracker, sequence)
        return complete or bool(files and hasattr(self, "repetitions") and self.obstacle(tracker, sequence))

    def _scan(self, tracker: Tracker, sequence: Sequence) -> tuple[bool, list[str], Results]:
        return super(Guarded, compat.altered_experiment(self, _checked=True)).scan(tracker, sequence)

    def results(self, tracker: Tracker, sequence: Sequence) -> Results:
        """Every analysis reads through this."""
        if not self._checked and (fault := self.fault(tracker, sequence)):
            raise InputError(fault)
        return super().results(tracker, sequence)

    def fault(self, tracker: Tracker, sequence: Sequence) -> str | None:
        """Why the stored results cannot be used, if there are any and they cannot."""
        return self._pair(tracker, sequence).fault()

    def obstacle(self, tracker: Tracker, sequence: Sequence) -> str | None:
        """Why the tracker's results cannot be made here, if they cannot."""
        if self._kept(tracker, sequence) is not None:
            cause = "they are kept as they were made, and cannot be completed"
        elif not tracker.describe()["command"]:
            cause = f"[{tracker.identifier}] has no command, so they cannot be made here"
        elif not (cause := registry.refusal(tracker) or ""):
            return None
        return f"{self.fault(tracker, sequence) or 'missing results'}; {cause}"

    def settings(self, tracker: Tracker) -> Part:
        return self._once(("settings", repr(tracker.describe())), partial(provenance.settings, tracker))

    def launch(self, tracker: Tracker, sequence: Sequence) -> TrackerRuntime:
        if changed := provenance.changes(self.settings(tracker), provenance.settings(tracker)):
            raise InputError(f"its {', '.join(changed)} changed during this run; run again")
        launched = registry.launchable(tracker, sequence, Path(self.storage.base, "cache", "locks"))
        key = digest([launched.describe(), self.settings(tracker)]) if registry.our_id(tracker) else None
        runtime = launched.runtime()
        return TimedRuntime(Session(runtime, key)) if isinstance(runtime, compat.OnlineRuntime) else runtime

    def _starts(self, sequence: Sequence) -> list[int]:
        return [0]

    def _frames(self, sequence: Sequence, file: str) -> int:
        """How many frames a result file covers."""
        return len(sequence)

    def _pair(self, tracker: Tracker, sequence: Sequence) -> result_folders.Pair:
        kept = self._kept(tracker, sequence)

        def expected() -> Record:
            protocol = self._once("protocol", partial(provenance.protocol, self))
            footage = self._once(("footage", sequence.name), partial(provenance.footage, self, sequence))
            settings = self.settings(tracker) if kept is None else kept
            return Record(settings, protocol, footage, {}, tracker.reference, variant=registry.variant_of(tracker))

        folder, frames = compat.results_folder(self, tracker, sequence), partial(self._frames, sequence)
        needs_record = kept is None and bool(registry.our_id(tracker))
        return result_folders.Pair(Path(self.storage.base), folder, sequence, frames, expected, needs_record)

    def _kept(self, tracker: Tracker, sequence: Sequence) -> Part | None:
        """The settings of results that are read as they were made; None for those that the section must match."""
        folder = compat.results_folder(self, tracker, sequence).parent
        kept = partial(versions.kept_settings, tracker, folder)
        return versions.release_settings(tracker) or self._once(("kept", tracker.reference), kept)

    @cached_property
    def _known(self) -> dict[Any, Any]:
        return {}

    def _once(self, key: object, find: Callable[[], Value]) -> Value:
        """Like the toolkit with its sequences, we take what stood on disk when a loaded workspace first looked."""
        if key not in self._known:
            self._known[key] = find()
        return self._known[key]


class TimedSupervised(Guarded, SupervisedExperiment):
    pass


class TimedUnsupervised(Guarded, UnsupervisedExperiment):
    pass


class TimedMultiStart(Guarded, MultiStartExperiment):
    def transform(self, sequences: Any) -> list[Sequence]:
        return [s if self.anchor in s.values() else Anchored(s, self.anchor) for s in super().transform(sequences)]

    def _starts(self, sequence: Sequence) -> list[int]:
        forward, backward = find_anchors(sequence, self.anchor)
        return forward + backward

    def _scan(self, tracker: Tracker, sequence: Sequence) -> tuple[bool, list[str], Results]:
        if not self._starts(sequence):
            raise InputError(f"{self.anchor}.value of {sequence.name} marks no frame to start on")
        return super()._scan(tracker, sequence)

    def _frames(self, sequence: Sequence, file: str) -> int:
        number = re.match(r"_([0-9]{8})", file.removeprefix(sequence.name))
        start = min(int(number[1]) if number else 0, len(sequence) - 1)
        return start + 1 if sequence.values(start)[self.anchor] < 0 else len(sequence) - start


def as_stored(experiment: Experiment, tracker: Tracker, sequences: Iterable[Sequence]) -> Tracker:
    """The tracker to analyse: itself, or a copy that reads an earlier release's results under a label that says so."""
    if isinstance(experiment, Guarded):
        for sequence in sequences:
            if record := read_record(compat.results_folder(experiment, tracker, sequence)):
                return versions.of_release(tracker, record)
    return tracker


def vouch(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> None:
    """Record results that were made elsewhere as belonging to the present frames, truth and protocol."""
    if isinstance(experiment, Guarded):
        experiment._pair(tracker, sequence).vouch()


def _launch(experiment: Experiment, tracker: Tracker, sequence: Sequence) -> TrackerRuntime:
    if isinstance(experiment, Guarded):
        return experiment.launch(tracker, sequence)
    return registry.fitted(tracker, sequence).runtime()


# The toolkit imports this module with any stack, ours or not, before it reads the sequences.
compat.reroute_sequences(paths.plain_path)
compat.resolve_through(variants.resolve)
compat.launch_through(_launch)
compat.send_channels(channels_for)
compat.repair_release()
compat.fail_empty_packs()
compat.keep_sequences_loaded()
compat.repair_watchdog()
compat.pass_anywhere()
