"""CVAT's XML for video: a `<track>` of `<box>` elements for each target, with pixels from 0."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING
from xml.etree import ElementTree

import numpy as np

from vot_trackers.datasets.labels.cvat_tasks import Task, read_tasks, tasks_of
from vot_trackers.datasets.labels.groundtruth import Region, checked
from vot_trackers.datasets.labels.marks import MAX_FRAME, Mark, report_missing, rescaled
from vot_trackers.datasets.labels.numbering import Numbering, Places
from vot_trackers.datasets.labels.rows import read_text
from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage


def read_document(path: Path) -> ElementTree.Element:
    text = read_text(path)
    if "<!DOCTYPE" in text:
        raise InputError(f"{path} declares a document type, which CVAT never writes")
    try:
        return ElementTree.fromstring(text.lstrip())
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}") from None


def read_cvat(path: Path, footage: "Footage | None") -> list[Mark]:
    """The tracks that belong to the footage, one after another, with a mark for each frame that CVAT shows a box on.

    Without footage, the task's own frames are counted from 0.
    """
    root = read_document(path)
    tracks = [track for track in root.iter("track") if track.find("box") is not None]
    if not tracks:
        raise InputError(f"{path} has no track of boxes; export rectangle tracks as 'CVAT for video'")
    tasks, numbering = read_tasks(root), Numbering(footage)
    if len(tasks) > 1 and any(track.get("task_id") not in {task.id for task in tasks} for track in tracks):
        raise InputError(f"{path} holds {len(tasks)} tasks, but not each track has the `task_id` of one")
    # A project's own images are named by its running count, and so belong to all its tasks.
    running = len(tasks) > 1 and numbering.covers([task.offset + frame for task in tasks for frame in task.frames])
    marks = []
    for task in tasks if running else tasks_of(path, tasks, footage):
        own = [
            _filled(_listed(path, track, index, 0 if running else task.offset), task.step)
            for index, track in enumerate(tracks)
            if len(tasks) == 1 or track.get("task_id") == task.id
        ]
        if own:
            places = numbering.by_name() if running else _places(task, own, numbering, footage)
            placed = [mark for track in own for mark in _placed(track, places)]
            boxes = sum(bool(mark.region) for track in own for mark in track)
            report_missing(path, footage, boxes - sum(bool(mark.region) for mark in placed), boxes)
            marks += rescaled(placed, path, task.size, footage)
    return marks


def _listed(path: Path, track: ElementTree.Element, index: int, offset: int) -> list[Mark]:
    """The boxes that the file lists, in order, under the video's frame numbers."""
    name = track.get("id", str(index))
    given = (track.findtext("box/attribute[@name='target']") or "").strip() or name
    target = int(given) if given.isascii() and given.isdecimal() and len(given) < 16 else given
    shared = Mark(
        0, target, None, category=track.get("label", ""), track=name, tracked="auto" in track.get("source", "")
    )
    marks = {}
    try:
        for box in track.iter("box"):
            if not 0 <= (frame := int(box.attrib["frame"]) - offset) <= MAX_FRAME:
                raise InputError(f"a box is on a frame before the first, or past the limit of {MAX_FRAME:,}")
            keyframe, occluded = box.get("keyframe") != "0", box.get("occluded") == "1"
            marks[frame] = shared._replace(frame=frame, region=_region(box), keyframe=keyframe, occluded=occluded)
    except (KeyError, ValueError) as error:
        cause = f"a box has no {error}" if isinstance(error, KeyError) else error
        raise InputError(f"{path}, track {name}: {cause}") from None
    return [marks[frame] for frame in sorted(marks)]


def _region(box: ElementTree.Element) -> Region:
    if box.get("outside") == "1":
        return None
    left, top, right, bottom = (float(box.attrib[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
    region = checked(values := (left, top, round(right - left, 9), round(bottom - top, 9)), values)
    if region and (degrees := float(box.get("rotation", 0))):
        centre, half = complex(left + right, top + bottom) / 2, complex(right - left, bottom - top) / 2
        turn = np.exp(1j * np.radians(degrees))
        corners = centre + np.array([-half, half.conjugate(), half, -half.conjugate()]) * turn
        return tuple(corners.view(float).tolist())
    return region


def _filled(marks: list[Mark], step: int) -> list[Mark]:
    """Between two listed frames a box moves evenly, as CVAT shows it."""
    filled = marks[:1]
    for before, after in pairwise(marks):
        if before.region and (frames := range(before.frame + step, after.frame, step)):
            goal = after.region if after.region and len(after.region) == len(before.region) else before.region
            shares = (np.array(frames)[:, None] - before.frame) / (after.frame - before.frame)
            regions = (before.region + shares * np.subtract(goal, before.region)).tolist()
            for frame, region in zip(frames, regions, strict=True):
                filled.append(before._replace(frame=frame, region=tuple(region), keyframe=False))
        filled.append(after)
    return filled


def _places(task: Task, tracks: list[list[Mark]], numbering: Numbering, footage: "Footage | None") -> Places | None:
    frames = {mark.frame for track in tracks for mark in track}
    if footage is None:
        return {frame: (frame - task.start) // task.step for frame in frames if frame >= task.start}
    return numbering.of_cvat(task.frames or range(min(frames), max(frames) + 1), bool(task.frames))


def _placed(track: list[Mark], places: Places | None) -> Iterator[Mark]:
    """The marks whose frames have an image. Each stretch of boxes still begins with a keyframe, and is closed."""
    shown, later = False, iter(sorted(places or ()))
    frame, last = -1, -1
    for mark, after in zip(track, [*track[1:], None], strict=True):
        while places and frame < mark.frame:
            frame = next(later, MAX_FRAME + 1)
        if places is None:
            number = mark.frame
        elif frame == mark.frame or (not mark.region and frame in places and not (after and after.frame <= frame)):
            number = places[frame]
        else:
            continue
        if number > last:
            yield mark._replace(frame=number, keyframe=mark.keyframe or shown != bool(mark.region))
            shown, last = bool(mark.region), number
