"""Opening a workspace for a run, with the cause in plain words if it cannot be opened."""

import configparser
import logging
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from vot import get_logger
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.experiment.multistart import MultiStartExperiment
from vot.experiment.transformer import Redetection
from vot.tracker import Tracker
from vot.workspace import Workspace

from vot_trackers.atomic import write_whole
from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.running.experiments import Guarded, TimedMultiStart, TimedSupervised, TimedUnsupervised
from vot_trackers.toolkit.workspace import registry, sections

_GUARDED: dict[type, type] = {
    SupervisedExperiment: TimedSupervised,
    UnsupervisedExperiment: TimedUnsupervised,
    MultiStartExperiment: TimedMultiStart,
}
_log = logging.getLogger(__name__)


def load_workspace(folder: Path) -> Workspace:
    """The experiments of a stock stack get the guard of ours."""
    if not Workspace.exists(str(folder)):
        raise InputError(f"{folder} is not a workspace: it has no config.yaml. `vot-trackers workspace` makes one")
    get_logger().setLevel(logging.WARNING)  # Below that, the toolkit prints progress of its own on stdout.
    try:
        workspace = Workspace.load(str(folder))
        for sequence in workspace.dataset:
            len(sequence)  # reads its files
    except Exception as error:  # The toolkit checks little, and lets through whatever its parsers raise.
        raise InputError(f"the workspace {folder} cannot be loaded: {_cause(error)}") from None
    compat.cache_no_analyses()
    for experiment in list(workspace.stack):
        if guarded := _GUARDED.get(type(experiment)):
            compat.retype(experiment, guarded)
        if not isinstance(experiment, Guarded) or compat.is_multiobject(experiment):
            raise InputError(
                f"the experiment {experiment.identifier} is not a supervised, unsupervised or multi-start one on "
                "single targets; use `vot evaluate` for it"
            )
        if any(isinstance(transformer, Redetection) for transformer in experiment.transformers):
            _log.warning("Leaving out the experiment %s: the toolkit cannot make its frames", experiment.identifier)
            compat.drop_experiment(workspace.stack, experiment.identifier)
    return workspace


def append_sections(folder: Path, added: Mapping[str, str]) -> None:
    """Add texts to the end of the workspace's `trackers.ini`, by their sections' ids."""
    file = folder / "trackers.ini"
    before = file.read_bytes() if file.exists() else b""
    write_whole(file, before + "".join(added.values()).encode())
    if unseen := [name for name in added if name not in Workspace.load(str(folder)).registry]:
        write_whole(file, before)
        raise InputError(f"config.yaml does not list {file}; add this to its registry:{added[unseen[0]].rstrip()}")


def with_shipped_sections(workspace: Workspace, references: Sequence[str]) -> Workspace:
    """The workspace with the sections that a new one would have for these references; plain `vot` then has them too."""
    folder, named = Path(workspace.directory), [re.split("[@:]", reference)[0] for reference in references]
    lacking = sections.lacking(workspace.registry.identifiers(), named)
    if not lacking or not (named or any(Path(each.source) == folder / "trackers.ini" for each in workspace.registry)):
        return workspace
    append_sections(folder, lacking)
    _log.warning("Added to trackers.ini: %s", ", ".join(lacking))
    return load_workspace(folder)


def resolve_trackers(workspace: Workspace, references: Sequence[str]) -> list[Tracker]:
    """The trackers named as `ID`, `ID@version` or `#tag`, each with any `:option=value,...`; or all installed ones."""
    found = [tracker for reference in references for tracker in _named(workspace, reference)]
    if not references:
        found = list(filter(registry.is_installed, workspace.registry))
        if absent := sorted({*workspace.registry.identifiers()} - {tracker.identifier for tracker in found}):
            _log.warning("Leaving out what is not installed: %s", ", ".join(absent))
    if not found:
        raise InputError("the workspace's trackers.ini lists no tracker")
    return list({tracker.reference: tracker for tracker in found}.values())


def _named(workspace: Workspace, reference: str) -> list[Tracker]:
    results = workspace.storage.substorage("results")
    if not (matches := workspace.registry.resolve(reference, storage=results if Path(results.base).is_dir() else None)):
        known = ", ".join(workspace.registry.identifiers())
        raise InputError(f"the workspace has no tracker {reference.partition(':')[0]!r}; the choices are {known}")
    return list(matches)


def _cause(error: Exception) -> str:
    if isinstance(error, configparser.InterpolationError):
        return f"{error.option} of [{error.section}] in trackers.ini holds a percent sign; write it as %%"
    if isinstance(error, configparser.MissingSectionHeaderError) and error.line.startswith("\ufeff"):
        return f"{error.source} starts with a byte order mark, which the toolkit cannot read; save it as plain UTF-8"
    if isinstance(error, TypeError) and "'command'" in str(error):
        return "a section of trackers.ini has no command"
    return " ".join(str(error).split()) or type(error).__name__
