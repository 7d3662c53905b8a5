"""Bringing published results into a workspace, and writing a workspace's in the form that its benchmark takes."""

import itertools
import shutil
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
from vot.dataset import Sequence
from vot.experiment import Experiment
from vot.tracker import Results, is_valid_identifier
from vot.workspace import LocalStorage, Workspace

from vot_trackers.atomic import write_whole
from vot_trackers.datasets.labels.results import write_answers
from vot_trackers.errors import InputError
from vot_trackers.toolkit.analyses import methods, official, speed
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth
from vot_trackers.toolkit.exchange import times
from vot_trackers.toolkit.exchange.conversion import Foreign
from vot_trackers.toolkit.plugins import THERMAL_ONLY, methods_for
from vot_trackers.toolkit.running import experiments
from vot_trackers.toolkit.running.efo import REFERENCE_PROPERTY
from vot_trackers.toolkit.store.trajectories import anchor_runs, choose_experiment, load_runs, load_scene
from vot_trackers.toolkit.workspace.loading import append_sections, load_workspace, resolve_trackers
from vot_trackers.toolkit.workspace.paths import SUPERSEDED


def import_results(
    folder: Path,
    name: str,
    source: Path,
    experiment_name: str | None = None,
    thermal_only: bool = False,
    force: bool = False,
) -> int:
    """Store the results under the new id `name`, all or none, and return the number of sequences."""
    workspace = load_workspace(folder)
    experiment, method = _experiment(workspace, experiment_name)
    if not is_valid_identifier(name) or name == "DEFAULT":
        raise InputError(f"{name!r} cannot be a tracker's id; use letters, digits, - and _")
    if (known := name in workspace.registry) and workspace.registry[name].describe()["command"]:
        raise InputError(f"{name} is a tracker that runs in this workspace; give the results another id")
    reference = workspace.registry[name].reference if known else name
    target = folder / "results" / reference / experiment.identifier
    if target.exists() and not force:
        raise InputError(f"{target} holds results already; choose another id, or add --force to set them aside")
    sequences = _by_published_name(experiment.transform(workspace.dataset))
    foreign = Foreign(source, name, list(sequences), method, experiment.identifier)
    (folder / "cache").mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory(prefix="import-", dir=folder / "cache") as scratch:
        built = Path(scratch, "results")
        for published, sequence in sequences.items():
            truth, results = load_scene(sequence).truth, Results(LocalStorage(str(built / sequence.name)))
            for ending, trajectory in foreign.trajectories(published, truth, anchor_runs(experiment, sequence)).items():
                trajectory.write(results, sequence.name + ending)
            if answers := foreign.published.pop(published, None):
                answers.save(built / sequence.name)
        if not known:
            _add_section(folder, name, thermal_only)
        if target.exists():
            places = (folder / SUPERSEDED / f"{name}@imported-{n}" / target.name for n in itertools.count(1))
            (place := next(place for place in places if not place.exists())).parent.mkdir(parents=True, exist_ok=True)
            shutil.move(target, place)
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.move(built, target)
    tracker = Workspace.load(str(folder)).registry[name]
    for sequence in sequences.values():
        experiments.vouch(experiment, tracker, sequence)
    return len(sequences)


def export_results(
    folder: Path,
    name: str,
    target: Path,
    experiment_name: str | None = None,
    force: bool = False,
    challenge: bool = False,
) -> int:
    """Write one tracker's results into the folder `target`, and return the number of sequences.

    `challenge` gives the form of Anti-UAV's challenge, in place of that of its benchmark.
    """
    workspace = load_workspace(folder)
    experiment, method = _experiment(workspace, experiment_name)
    tracker, *others = resolve_trackers(workspace, [name])
    if others:
        raise InputError(f"{name} names {len(others) + 1} trackers; export one at a time")
    if target.exists() and not target.is_dir():
        raise InputError(f"{target} is a file, not a folder")
    sequences = _by_published_name(experiment.transform(workspace.dataset))
    tracker = experiments.as_stored(experiment, tracker, sequences.values())
    pattern, claims = "{sequence}.txt", False
    if isinstance(method, methods.Official):
        benchmark, paired = method.benchmark, all(s.metadata("visible_channel") for s in sequences.values())
        pattern = (paired and not challenge and benchmark.paired_result_file) or benchmark.result_file
        claims = benchmark.claims_absence
    if challenge and not claims:
        raise InputError("--challenge is for workspaces of the template anti-uav; others have one form only")
    with tempfile.TemporaryDirectory(prefix="vot-trackers-") as scratch:
        for published, sequence in sequences.items():
            scene = load_scene(sequence)
            try:
                runs = load_runs(experiment, tracker, sequence, scene)
            except InputError as error:
                raise InputError(f"{tracker.reference} cannot be exported: {error}") from None
            if isinstance(method, methods.Official | methods.OnePass):
                path = Path(scratch, pattern.format(sequence=published, tracker=tracker.reference))
                _write_one_pass(path, runs[0], scene.truth, claims, challenge)
            else:
                _write_trajectories(Path(scratch, experiment.identifier, published), runs, scene.truth)
        moves = {path: target / path.relative_to(scratch) for path in Path(scratch).rglob("*") if path.is_file()}
        changed = [new for old, new in moves.items() if new.exists() and new.read_bytes() != old.read_bytes()]
        if changed and not force:
            raise InputError(f"{min(changed)} exists already; choose another folder, or add --force to replace files")
        for old, new in moves.items():
            write_whole(new, old.read_bytes())
    return len(sequences)


def _experiment(workspace: Workspace, name: str | None) -> tuple[Experiment, methods.Method]:
    experiment = choose_experiment(workspace, name)
    return experiment, next(iter(methods_for(experiment)), methods.OnePass())


def _by_published_name(sequences: list[Sequence]) -> dict[str, Sequence]:
    """By the names that they came with, where those are distinct and can be a file's."""
    given = [sequence.metadata("name") or sequence.name for sequence in sequences]
    uses = Counter(name.casefold() for name in given)
    if max(uses.values()) > 1 or any(Path(name).name != name or name == ".." for name in given):
        given = [sequence.name for sequence in sequences]
    return dict(zip(given, sequences, strict=True))


def _add_section(folder: Path, name: str, thermal_only: bool) -> None:
    section = f"\n# Results that were made elsewhere.\n[{name}]\ncommand =\n"
    append_sections(folder, {name: section + f"tags = {THERMAL_ONLY}\n" * thermal_only})


def _write_one_pass(path: Path, run: Run, truth: Truth, claims_absence: bool, challenge: bool) -> None:
    path.parent.mkdir(exist_ok=True)
    answers = official.as_published(run, truth, claims_absence)
    if challenge:  # Its script takes four zeros for an absent target.
        np.savetxt(path, np.where(answers.claims[:, None], 0, np.nan_to_num(answers.boxes)), "%.10g", "\t")
        return
    write_answers(path, answers, claims_absence, fps=speed.fps([[run]]))
    if path.suffix != ".mat":
        seconds = np.r_[np.zeros(truth.skipped), run.seconds]
        times.write_seconds(path.parent / times.FOLDER, path.stem, [seconds])


def _write_trajectories(folder: Path, runs: list[Run], truth: Truth) -> None:
    """As the VOT challenges took them: a box or a code on each line, and the seconds in a column per repetition."""
    folder.mkdir(parents=True)
    for repetition, run in enumerate(runs, 1):
        stem = folder.name + (f"_{repetition:03d}" if run.frames is None else f"_{run.frames[0]:08d}")
        boxes = np.nan_to_num(truth.in_origin(run.boxes)).tolist()
        rows = (",".join(map(repr, b)) if s == TRACKED else str(s) for s, b in zip(run.states, boxes, strict=True))
        (folder / f"{stem}.txt").write_text("".join(f"{row}\n" for row in rows))
        properties = {"confidence": run.confidence, REFERENCE_PROPERTY: run.reference}
        if run.frames is not None:  # Runs from anchors differ in length, and cannot share a table.
            properties["time"] = run.seconds
        for key, values in properties.items():
            if values is not None and np.isfinite(values).any():
                lines = ("\n" if np.isnan(value) else f"{value!r}\n" for value in values.tolist())
                (folder / f"{stem}_{key}.value").write_text("".join(lines))
    if runs[0].frames is None:
        times.write_seconds(folder, folder.name, [run.seconds for run in runs])
