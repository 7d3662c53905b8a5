"""A run: the toolkit's experiments, spread over workers by tracker and sequence, then its analysis and report."""

import asyncio
import errno
import re
import sys
import traceback
import uuid
from collections.abc import Iterator
from concurrent.futures import Executor, Future, as_completed
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from cachetools import LRUCache
from tqdm import tqdm
from vot.analysis import AnalysisProcessor, process_stack_analyses
from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.report import generate_document, generate_serialized
from vot.tracker import Tracker, TrackerException
from vot.utilities import ThreadPoolExecutor
from vot.workspace import Workspace

from vot_trackers.errors import InputError
from vot_trackers.toolkit.loading import load_workspace
from vot_trackers.toolkit.pairs import SUPERSEDED
from vot_trackers.toolkit.provenance import settings


@dataclass(frozen=True)
class Job:
    """One tracker on one sequence. It holds only names, so any machine that sees the folder can do it."""

    run: str
    folder: str
    experiment: str
    tracker: str
    sequence: str
    force: bool

    def do(self) -> str | None:
        """The cause of its failure, if it fails."""
        workspace = _open(self.folder, self.run)
        experiment, tracker = workspace.stack[self.experiment], workspace.registry[self.tracker]
        sequence = next(s for s in experiment.transform(workspace.dataset) if s.name == self.sequence)
        try:
            experiment.execute(tracker, sequence, self.force)
        except InputError as error:
            return str(error)
        except Exception as error:  # Whatever one tracker does, the others go on.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise OSError(error.errno, f"{error.strerror}; make room and run again to resume") from None
            output = error.log if isinstance(error, TrackerException) else None
            with experiment.log(tracker.identifier) as log:
                log.write(f"{self.tracker} on {self.sequence}: {error}\n\n{output or traceback.format_exc()}")
            return f"{_reworded(str(error), output or '')} (log: {log.name})"
        return None


def evaluate(workspace: Workspace, trackers: list[Tracker], executor: Executor, force: bool) -> dict[str, list[str]]:
    """Do what is missing, damaged or outdated. Returns the causes of failure by tracker."""
    failures: dict[str, list[str]] = {}
    run, due = uuid.uuid4().hex, []
    for tracker in trackers:
        try:
            settings(tracker)
            due += [(tracker, *pair) for pair in _due(workspace, tracker, force)]
        except InputError as error:
            failures[tracker.reference] = [str(error)]
            _say(f"{tracker.reference} cannot run: {error}")
    # Long sequences first, so that no worker is left alone with one at the end.
    due.sort(key=lambda each: -len(each[2]))
    futures: dict[Future, tuple[Tracker, Experiment, Sequence]] = {}
    for tracker, experiment, sequence in due:
        job = Job(run, workspace.directory, experiment.identifier, tracker.reference, sequence.name, force)
        futures[executor.submit(job.do)] = tracker, experiment, sequence
    frames = sum(len(sequence) for _, _, sequence in due)
    with tqdm(total=frames, unit="frame", smoothing=0, leave=False, disable=None) as bar:
        for count, future in enumerate(as_completed(futures), 1):
            tracker, experiment, sequence = futures[future]
            cause = _outcome(future)
            if not cause and not experiment.scan(tracker, sequence)[0]:
                cause = "its worker has other settings, another installation or another folder than this machine"
            if cause:
                failures.setdefault(tracker.reference, []).append(f"{sequence.name}: {cause}")
            bar.update(len(sequence))
            if cause or bar.disable:
                _say(f"[{count}/{len(due)}] {tracker.reference} on {sequence.name}{f' FAILED: {cause}' * bool(cause)}")
    return failures


def analyse(folder: str, references: list[str], name: str) -> Path:
    """What `vot analysis` does."""
    workspace = load_workspace(Path(folder))
    trackers = workspace.registry.resolve(*references)
    with ThreadPoolExecutor(1) as executor, AnalysisProcessor(executor, LRUCache(1000)):
        results = process_stack_analyses(workspace, trackers)
    if results is None:
        raise InputError("an analysis of the stack failed; `vot --debug analysis` shows why")
    generate_serialized(trackers, workspace.dataset, results, workspace.storage.substorage("analysis"), "json", name)
    return Path(folder, "analysis", f"{name}.json")


def report(folder: str, references: list[str], name: str) -> Path:
    """What `vot report` does."""
    workspace = load_workspace(Path(folder))
    with asyncio.Runner():  # The toolkit expects the thread to have an event loop.
        generate_document(workspace, workspace.registry.resolve(*references), "html", name)
    return Path(folder, "reports", name, "report.html")


def _due(workspace: Workspace, tracker: Tracker, force: bool) -> Iterator[tuple[Experiment, Sequence]]:
    faults = set()
    for experiment in workspace.stack:
        for sequence in experiment.transform(workspace.dataset):
            if force or not experiment.scan(tracker, sequence)[0]:
                faults.add(experiment.fault(tracker, sequence))
                yield experiment, sequence
    for fault in sorted(faults - {None}):
        _say(f"{tracker.reference}: moving {fault} to {SUPERSEDED}/")


def _reworded(message: str, output: str) -> str:
    """The toolkit's words for a process that died, or for a NaN box, hide the cause."""
    ending = re.search(r"Process exited with code \((-?[1-9]\d*)\)", output)
    # It reports any death in a process's first 0.1 s as a timeout, but ends a true timeout with a signal of its own.
    timed_out = ending and ending[1] in ("-15", "-9") and message.startswith("Tracker interrupted")
    if ending and not timed_out and not message.startswith("Server terminated the session:"):
        return f"its process ended with code {ending[1]}"
    return "it gave no box, or one that holds NaN" if message == "Unknown region type special" else message


def _outcome(future: Future) -> str | None:
    try:
        return future.result()
    except (InputError, OSError):
        raise
    except Exception as error:  # A worker died, or the scheduler was lost.
        return f"{type(error).__name__}: {error}"


@lru_cache(maxsize=1)
def _open(folder: str, run: str) -> Workspace:
    """A cluster's worker outlives a run, and must read the workspace again for the next."""
    return load_workspace(Path(folder))


def _say(line: str) -> None:
    tqdm.write(line, sys.stderr)
