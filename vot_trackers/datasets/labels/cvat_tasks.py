"""What CVAT's XML says of the footage that it was drawn on, and which of a project's tasks belongs to a source."""

import logging
import re
from collections import Counter
from pathlib import Path, PureWindowsPath
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element

from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

_log = logging.getLogger(__name__)


class Task(NamedTuple):
    id: str
    name: str
    source: str  # the video's file name, if the task was made of one
    start: int
    step: int
    frames: range  # those of the video that the task holds; empty if the file does not say
    offset: int  # what a project adds to their numbers
    size: tuple[int, int] | None  # width and height


def read_tasks(root: Element) -> list[Task]:
    """At least one. In a project, frames count on through the tasks of each subset."""
    tasks, offsets = [], Counter[str]()
    for task in root.findall("meta//task") or root.findall("meta/job") or [Element("task")]:
        start, count, stop = (_whole(task, key) for key in ("start_frame", "size", "stop_frame"))
        start, found = start or 0, re.search(r"step\s*=\s*([1-9][0-9]{0,8})", task.findtext("frame_filter", ""))
        step, subset = int(found[1]) if found else 1, task.findtext("subset", "")
        frames = range(start, start + step * (count or 0) if stop is None else stop + 1, step)
        drawn = next((each for each in (task, root.find("meta")) if each is not None and _size(each)), task)
        source = PureWindowsPath((task.findtext("source") or root.findtext("meta/source", "")).strip()).name
        identifier, name = (task.findtext(key, "").strip() for key in ("id", "name"))
        tasks.append(Task(identifier, name, source, start, step, frames, offsets[subset], _size(drawn)))
        offsets[subset] += start + step * (count or len(frames))
    return tasks


def tasks_of(path: Path, tasks: list[Task], footage: "Footage | None") -> list[Task]:
    """Those that were drawn on this footage."""
    if not footage or not isinstance(footage.path, Path) or not footage.repeatable:
        if len(tasks) > 1:
            raise InputError(f"{path} holds {len(tasks)} tasks, and no footage tells which is meant; export one task")
        return tasks
    where = footage.path.absolute()
    names = {name.casefold() for name in ((where.name, where.parent.name) if footage.files else (where.stem,))}
    matches = (
        [task for task in tasks if task.source.casefold() == where.name.casefold()]
        or [task for task in tasks if Path(task.source).stem.casefold() in names]
        or [task for task in tasks if not task.source and task.name.casefold() in names]
    )
    if matches:
        return matches
    sources = ", ".join(task.source or task.name or f"task {task.id}" for task in tasks[:10])
    if len(tasks) > 1:
        raise InputError(f"{path} has tasks for {sources}, and none for {where.name}; name the footage after its task")
    (task,) = tasks
    if task.source and not footage.files:
        if task.frames and footage.length and len(range(task.start, footage.length, task.step)) != len(task.frames):
            raise InputError(
                f"{path} was drawn on {task.source}, and {where.name} has another length; "
                f"if it is the same recording, rename it {Path(task.source).stem}{where.suffix}"
            )
        _log.warning("%s was drawn on %s, which is taken to be %s under another name", path, task.source, where.name)
    return tasks


def _whole(element: Element, key: str) -> int | None:
    text = element.findtext(key, "").strip()
    return int(text) if re.fullmatch("[0-9]{1,15}", text) else None


def _size(element: Element) -> tuple[int, int] | None:
    width, height = _whole(element, "original_size/width"), _whole(element, "original_size/height")
    return (width, height) if width and height else None
