"""Finding the footage in a sequence's folder. Thermal frames come first, and visible ones may go with them."""

import re
from pathlib import Path
from typing import NamedTuple

from vot_trackers.datasets.targets import beside_frames
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import (
    HEADERLESS,
    IMAGES,
    RECORDINGS,
    VIDEOS,
    entries,
    files_in,
    open_frames,
    open_images,
)
from vot_trackers.footage.stream import Footage

_THERMAL = "ir", "infrared", "thermal", "i"
_VISIBLE = "color", "visible", "rgb", "v"
_PLAIN = "color", "img", "img1", "images"


class Reading(NamedTuple):
    """How the annotated footage is read, as for `open_frames`."""

    raw: str | None = None
    stream: int | None = None

    def open(self, path: Path) -> Footage:
        return open_frames(path, self.raw, stream=self.stream)


USUAL = Reading()


def find_footage(folder: Path, settings: dict[str, str], reading: Reading = USUAL) -> Footage:
    """`settings` are those of its `sequence` file."""
    if images := _matching(folder, settings.get("channels.ir") or settings.get("channels.color")):
        return open_images(images, stream=reading.stream)
    others = beside_frames(folder)
    inner = [path for path in others if path.is_dir() and _holds_images(path)]
    if not inner and len(subsets := [p for p in entries(folder / "images") if files_in(p, IMAGES)]) == 1:
        return reading.open(subsets[0])  # as CVAT exports a project
    for name in (*_THERMAL, *_PLAIN):
        for path in inner:
            if path.name.lower() == name:
                return reading.open(path)
    images = files_in(folder, IMAGES)
    if len(images) > 1 and any(re.search("[0-9]", image.stem) for image in images):
        return open_images(images, stream=reading.stream)
    if sum(path.suffix.lower() in HEADERLESS for path in others) > 2:  # a file for each frame
        return reading.open(folder)
    endings = RECORDINGS | HEADERLESS if reading.raw else RECORDINGS
    choices = [*(path for path in others if path.suffix.lower() in endings), *inner]
    choices = [path for path in choices if path.stem.lower() in _THERMAL] or choices
    if len(choices) > 1:
        raise InputError(f"{folder} holds both {choices[0].name} and {choices[1].name}; keep the one that is annotated")
    return reading.open(choices[0] if choices else folder)


def find_visible(folder: Path, settings: dict[str, str], thermal: Footage) -> Footage | None:
    """The visible-light channel that lies beside this thermal one."""
    if "channels.ir" in settings and (images := _matching(folder, settings.get("channels.color"))):
        return open_images(images)
    if Path(thermal.path).stem.lower() not in _THERMAL:
        return None
    named = [path for path in beside_frames(folder) if path.stem.lower() in _VISIBLE]
    found = [p for p in named if p.is_dir() and files_in(p, IMAGES)] or [p for p in named if p.suffix.lower() in VIDEOS]
    return open_frames(found[0]) if found else None


def has_footage(folder: Path) -> bool:
    return len(files_in(folder, IMAGES)) > 1 or bool(files_in(folder, RECORDINGS))


def has_both_channels(folder: Path, settings: dict[str, str]) -> bool:
    if "visible_channel" in settings or {"channels.ir", "channels.color"} <= settings.keys():
        return True
    names = {path.stem.lower() for path in beside_frames(folder) if path.is_dir() or path.suffix.lower() in RECORDINGS}
    return not names.isdisjoint(_THERMAL) and not names.isdisjoint(_VISIBLE)


def is_visible(footage: Footage) -> bool:
    return Path(footage.path).stem.lower() in _VISIBLE


def _matching(folder: Path, pattern: str | None) -> list[Path]:
    """The images that a `sequence` file's pattern names."""
    if not pattern:
        return []
    path = folder / pattern.replace("\\", "/")
    inside, stem = (path.parent, path.stem) if path.suffix else (path, "%d")
    wanted = re.compile("[0-9]+".join(map(re.escape, re.split("%[0-9]*d", stem))))
    return [file for file in files_in(inside, IMAGES) if wanted.fullmatch(file.stem)]


def _holds_images(folder: Path) -> bool:
    return any(path.suffix.lower() in IMAGES | HEADERLESS and path.name[0] != "." for path in folder.iterdir())
