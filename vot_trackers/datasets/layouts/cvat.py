"""CVAT's XML for video: a `<track>` of `<box>` elements for each target, with frames and pixels from 0."""

from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from xml.etree import ElementTree

import numpy as np

from vot_trackers.datasets.labels.groundtruth import Region, checked
from vot_trackers.datasets.labels.rows import read_text
from vot_trackers.datasets.targets import MAX_FRAME, Target, beside_frames, folder_name, numbered
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage


def claims(folder: Path) -> bool:
    return bool(_files(folder))


def read(folder: Path, footage: Footage | None) -> Iterator[Target]:
    """A target for each track of boxes. Between two listed frames it moves evenly, as CVAT shows it."""
    path, *others = _files(folder)
    if others:
        raise InputError(f"{folder} holds both {path.name} and {others[0].name}; keep one")
    text = read_text(path)
    if "<!DOCTYPE" in text:
        raise InputError(f"{path} declares a document type, which CVAT never writes")
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML: {error}") from None
    tracks = [track for track in root.iter("track") if track.find("box") is not None]
    if not tracks:
        raise InputError(f"{path} has no track of boxes; export rectangle tracks as 'CVAT for video'")
    for index, track in enumerate(tracks):
        name = track.get("id", str(index))
        try:
            boxes = {int(box.attrib["frame"]): box for box in track.iter("box")}
            regions = _filled({frame: _region(box) for frame, box in sorted(boxes.items())})
        except (KeyError, ValueError) as error:
            cause = f"a box has no {error}" if isinstance(error, KeyError) else error
            raise InputError(f"{path}, track {name}: {cause}") from None
        if shown := [frame for frame, region in regions.items() if region]:
            kept = {frame: region for frame, region in regions.items() if frame <= max(shown)}
            truth, span = numbered(path, kept, None, footage)
            hidden = {frame: float(box.get("occluded") == "1") for frame, box in boxes.items()}
            frames = [footage.numbers[index] for index in span] if footage and footage.numbers else span
            notes = {"occlusion.tag": [hidden.get(frame, 0.0) for frame in frames]} if any(hidden.values()) else {}
            yield Target(f"{folder_name(folder)}_{name}", path, truth, span, notes=notes, one_of_many=True)


def _files(folder: Path) -> list[Path]:
    found = []
    for path in beside_frames(folder):
        if path.suffix.lower() == ".xml" and path.is_file():
            with path.open("rb") as file:
                found += [path] * (b"<annotations" in file.read(2000))
    return found


def _region(box: ElementTree.Element) -> Region:
    if box.get("outside") == "1":
        return None
    left, top, right, bottom = (float(box.attrib[key]) for key in ("xtl", "ytl", "xbr", "ybr"))
    region = checked(values := [left, top, right - left, bottom - top], tuple(values))
    if region and (degrees := float(box.get("rotation", 0))):
        centre, half = complex(left + right, top + bottom) / 2, complex(right - left, bottom - top) / 2
        corners = centre + np.array([-half, half.conjugate(), half, -half.conjugate()]) * np.exp(
            1j * np.radians(degrees)
        )
        return tuple(corners.view(float).tolist())
    return region


def _filled(regions: dict[int, Region]) -> dict[int, Region]:
    filled = dict(regions)
    for (start, before), (end, after) in pairwise(regions.items()):
        if before and 1 < end - start <= MAX_FRAME:
            goal = after if after and len(after) == len(before) else before
            steps = np.linspace(before, goal, end - start + 1)[1:-1].tolist()
            filled.update(enumerate(map(tuple, steps), start + 1))
    return filled
