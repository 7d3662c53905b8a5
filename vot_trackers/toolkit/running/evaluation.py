"""The evaluation in a run: the toolkit's experiments, spread over workers by tracker and sequence."""

import errno
import math
import re
import sys
import traceback
import uuid
from collections.abc import Iterator
from concurrent.futures import Executor, Future, as_completed
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tqdm import tqdm
from vot.dataset import Sequence
from vot.tracker import Tracker, TrackerException
from vot.workspace import Workspace

from vot_trackers.errors import InputError
from vot_trackers.toolkit.running import workers
from vot_trackers.toolkit.running.experiments import Guarded
from vot_trackers.toolkit.store.provenance import settings
from vot_trackers.toolkit.store.versions import is_named_version
from vot_trackers.toolkit.workspace import registry
from vot_trackers.toolkit.workspace.loading import load_workspace
from vot_trackers.toolkit.workspace.paths import SUPERSEDED

_WORKER_FRAMES = 500  # Fewer frames than these do not repay the start of another tracker process.
_opened: dict[str, Workspace] = {}  # by run: a cluster's worker outlives one, and must read the workspace anew


class Due(NamedTuple):
    tracker: Tracker
    experiment: Guarded
    sequence: Sequence


@dataclass(frozen=True)
class Job:
    """One tracker on one sequence, for any machine that sees the folder."""

    run: str
    folder: str
    experiment: str
    tracker: Tracker
    sequence: str

    def do(self) -> str | None:
        """The cause of its failure, if it fails."""
        workspace = _opened.get(self.run) or _remember(self.run, load_workspace(Path(self.folder)))
        experiment = workspace.stack[self.experiment]
        source = [workspace.dataset[self.sequence]] if self.sequence in workspace.dataset else workspace.dataset
        sequence = next(s for s in experiment.transform(source) if s.name == self.sequence)
        try:
            experiment.execute(self.tracker, sequence)
        except InputError as error:
            return str(error)
        except Exception as error:  # Whatever one tracker does, the others go on.
            if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise OSError(error.errno, f"{error.strerror}; make room and run again to resume") from None
            output = error.log if isinstance(error, TrackerException) else None
            with experiment.log(self.tracker.identifier) as log:
                log.write(f"{self.tracker} on {self.sequence}: {error}\n\n{output or traceback.format_exc()}")
            return f"{_reworded(str(error), output or '')} (log: {log.name})"
        return None


def evaluate(
    workspace: Workspace, trackers: list[Tracker], force: bool, count: int | None, cluster: Executor | None
) -> dict[str, list[str]]:
    """Do what is missing, damaged or outdated, on `count` workers or a cluster. Returns each tracker's failures."""
    run, failures = uuid.uuid4().hex, dict[str, list[str]]()
    _remember(run, workspace)  # for forked workers
    due = [each for tracker in trackers for each in _plan(workspace, tracker, force, failures)]
    done = 0
    with tqdm(total=_frames(due), unit="frame", smoothing=0, leave=False, disable=None if due else True) as bar:
        for batch, pool in _pools(due, count, cluster):
            with pool as executor:
                for (tracker, _, sequence), cause in _outcomes(executor, run, workspace.directory, batch):
                    done += 1
                    bar.update(len(sequence))
                    if cause:
                        failures.setdefault(tracker.reference, []).append(f"{sequence.name}: {cause}")
                    if cause or bar.disable:
                        _say(f"[{done}/{len(due)}] {tracker} on {sequence.name}{f' FAILED: {cause}' * bool(cause)}")
    return failures


def _plan(workspace: Workspace, tracker: Tracker, force: bool, failures: dict[str, list[str]]) -> list[Due]:
    """What the tracker has left to do: long sequences first, so that no worker is left alone with one at the end."""
    every = [Due(tracker, each, sequence) for each in workspace.stack for sequence in each.transform(workspace.dataset)]
    try:
        if force:
            _check_runnable(tracker)
            for _, experiment, sequence in {each.experiment.identifier: each for each in every}.values():
                experiment.discard(tracker, sequence)
        due = [each for each in every if not each.experiment.is_done(tracker, each.sequence)]
        for _, experiment, sequence in due:
            if cause := experiment.obstacle(tracker, sequence):
                raise InputError(f"{sequence.name}: {cause}")
        if due:
            _check_runnable(tracker)
    except InputError as error:
        failures[tracker.reference] = [str(error)]
        _say(f"{tracker} cannot run: {error}")
        return []
    for fault in sorted({each.experiment.fault(tracker, each.sequence) or "" for each in due} - {""}):
        _say(f"{tracker}: moving {fault} to {SUPERSEDED}/")
    return sorted(due, key=lambda each: -len(each.sequence))


def _check_runnable(tracker: Tracker) -> None:
    if not registry.is_installed(tracker):
        needs = tracker.metadata("needs")
        raise InputError(f"{needs} is not installed here; its section can name another venv's interpreter as `python`")
    if not is_named_version(tracker):
        settings(tracker)


def _pools(
    due: list[Due], count: int | None, cluster: Executor | None
) -> Iterator[tuple[list[Due], AbstractContextManager[Executor]]]:
    """By default only our trackers share the machine: another's may need all its cores, or its GPU."""
    if due and (count or cluster):
        yield due, nullcontext(cluster) if cluster else workers.local(min(count or 1, len(due)))
        return
    if ours := [each for each in due if registry.our_id(each.tracker)]:
        useful = min(len(ours), math.ceil(_frames(ours) / _WORKER_FRAMES))
        yield ours, workers.local(min(useful, workers.idle_cores()) if useful > 1 else 1)
    if others := [each for each in due if not registry.our_id(each.tracker)]:
        yield others, workers.local(1)


def _outcomes(executor: Executor, run: str, folder: str, batch: list[Due]) -> Iterator[tuple[Due, str | None]]:
    futures: dict[Future, Due] = {
        executor.submit(Job(run, folder, each.experiment.identifier, each.tracker, each.sequence.name).do): each
        for each in batch
    }
    for future in as_completed(futures):
        tracker, experiment, sequence = each = futures[future]
        try:
            cause = future.result()
        except (InputError, OSError):
            raise
        except Exception as error:  # A worker died, or the scheduler was lost.
            cause = f"{type(error).__name__}: {error}"
        if not cause and not experiment.is_done(tracker, sequence):
            cause = "its worker has other settings, another installation or another folder than this machine"
        yield each, cause


def _reworded(message: str, output: str) -> str:
    """The toolkit's words for a process that died, or for a NaN box, hide the cause."""
    ending = re.search(r"Process exited with code \((-?[1-9]\d*)\)", output)
    if ending and not message.startswith(("Tracker interrupted", "Server terminated the session:")):
        return f"its process ended with code {ending[1]}"
    if message == "Unknown region type special":
        return "it gave no box, or one that holds NaN"
    return message.removeprefix("Server terminated the session: ")


def _frames(due: list[Due]) -> int:
    return sum(len(each.sequence) for each in due)


def _remember(run: str, workspace: Workspace) -> Workspace:
    _opened.clear()
    _opened[run] = workspace
    return workspace


def _say(line: str) -> None:
    tqdm.write(line, sys.stderr)
