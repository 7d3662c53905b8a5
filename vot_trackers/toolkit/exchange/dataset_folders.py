"""A data set of the VOT or OTB kind and trackers' results on it, read where they lie, for `vot-trackers score`."""

import logging
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from vot.stack import Stack

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.groundtruth import visible_in
from vot_trackers.datasets.layouts.channels import find_footage
from vot_trackers.datasets.layouts.finding import find_targets
from vot_trackers.datasets.targets import Target, read_settings, selected
from vot_trackers.errors import InputError
from vot_trackers.resources import TEMPLATES
from vot_trackers.toolkit.analyses import methods
from vot_trackers.toolkit.analyses.runs import Truth
from vot_trackers.toolkit.exchange.conversion import Foreign
from vot_trackers.toolkit.plugins import methods_for
from vot_trackers.toolkit.running.sequence_views import spaced_anchors
from vot_trackers.toolkit.store.trajectories import Scene, as_boxes, as_region, runs_from

_UNBOUNDED = 10**6, 10**6
_log = logging.getLogger(__name__)


def of_template(
    template: str, top: Path, trackers: dict[str, Path], only: Sequence[str], eao: tuple[int, int] | None
) -> tuple[methods.Method, list[Truth], methods.Field]:
    (experiment,) = Stack.read(str(TEMPLATES / template / "stack.yaml"))
    method = methods_for(experiment)[0].with_eao(eao)
    found = find_targets(top)
    if len(targets := {target.name: (folder, target) for folder, target in found}) < len(found):
        raise InputError(f"{top} holds two sequences of the same name; give one of their folders")
    targets = selected(targets, only, top)
    scenes = {name: _scene(*pair) for name, pair in targets.items()}
    if not isinstance(method, methods.OnePass) and any(scene.size == _UNBOUNDED for scene in scenes.values()):
        _log.warning(
            "Without frames, or width= and height= in a `sequence` file, overlaps are not clipped to the image"
        )
    field: methods.Field = []
    for tracker, folder in trackers.items():
        foreign = Foreign(folder, tracker, list(scenes), method, experiment.identifier)
        field.append([])
        for name, scene in scenes.items():
            anchors = _anchors(targets[name][1], scene) if isinstance(method, methods.MultiStart) else None
            trajectories = foreign.trajectories(name, scene.truth, anchors)
            field[-1].append([scene.run(each, (anchors or {}).get(ending)) for ending, each in trajectories.items()])
    return method, [scene.truth for scene in scenes.values()], field


def _scene(folder: Path, target: Target) -> Scene:
    """The sequence as an import would store it."""
    size = _size(folder)
    regions = visible_in(target.truth, Box(0, 0, *size))
    first = next((row for row, region in enumerate(regions) if region), None)
    if first is None:
        raise InputError(f"{target.truth_file} has the target absent from every frame")
    shapes = [as_region(region) for region in regions[first:]]
    notes = {Path(file): np.array(values[first:]) for file, values in target.notes.items() if values}
    tags = {file.stem: values == 1 for file, values in sorted(notes.items()) if file.suffix.lower() != ".value"}
    unlabelled = np.array([region == () for region in regions[first:]])
    noise, skipped = notes.get(Path("practical.value")), target.skipped + first
    return Scene(
        Truth(target.name, as_boxes(shapes), tags, noise, unlabelled, None, target.origin, skipped), shapes, size
    )


def _size(folder: Path) -> tuple[int, int]:
    settings = read_settings(folder)
    try:
        rows, cols = next(find_footage(folder, settings).frames()).shape[:2]
    except InputError:
        width, height = settings.get("width", ""), settings.get("height", "")
        return (int(width), int(height)) if width.isdecimal() and height.isdecimal() else _UNBOUNDED
    return cols, rows


def _anchors(target: Target, scene: Scene) -> dict[str, range]:
    given = target.notes.get("anchor.value", [])[-len(scene.regions) :]
    return runs_from(dict(enumerate(given)) or spaced_anchors(scene.regions), len(scene.regions))
