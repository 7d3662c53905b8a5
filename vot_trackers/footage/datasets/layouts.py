"""Finding annotated sequences in a folder, whichever data set's layout they have."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.footage.datasets.groundtruth import Region, read_groundtruth, read_lines, read_values
from vot_trackers.footage.sources.frames import IMAGES, STACKS, VIDEOS, entries, files_in, open_frames, open_images
from vot_trackers.footage.sources.stream import Footage

_TRUTH = re.compile(r"groundtruth(?P<otb>_rect)?(?:[._](?P<target>[^.]+))?\.(?:txt|csv)", re.IGNORECASE)
_THERMAL = ("ir", "infrared", "thermal")
_DEEPEST = 6  # folders between the source and a sequence
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Annotated:
    """One target in one recording."""

    name: str
    footage: Footage
    truth_file: Path
    truth: list[Region]
    span: range | None  # the frames that the truth is for, if not all
    fps: float | None
    notes: dict[Path, list[float]]  # tag and value files, with a number for each region

    def check_count(self, count: int) -> None:
        """Refuse footage of `count` frames unless they and the regions pair up."""
        if self.span is None and count != len(self.truth):
            hint = "; if it covers only some, put their range in frames.txt, as 300-770" * (count > len(self.truth))
            raise InputError(
                f"{self.truth_file} has {len(self.truth)} rows, but {self.footage.path} has {count} frames{hint}"
            )
        if self.span is not None and count < self.span.stop:
            raise InputError(f"frames.txt ends at frame {self.span.stop}, but {self.footage.path} has {count}")


def find_sequences(source: Path) -> list[Annotated]:
    """Every sequence in or under a folder: those that a `list.txt` names, in its order, or else all."""
    found = [sequence for folder in _folders(source, _DEEPEST) for sequence in _read(folder)]
    if not found:
        raise InputError(f"{source} holds no sequence: a folder with frames or a video, and groundtruth.txt")
    return found


def _folders(folder: Path, depth: int) -> Iterator[Path]:
    if _truth_files(folder):
        yield folder
    elif (listing := folder / "list.txt").is_file():
        for name, number in {line.strip(): number for number, line in read_lines(listing)}.items():
            if not _truth_files(folder / name):
                raise InputError(f"{listing}, line {number}: {name!r} is not a folder with a groundtruth.txt")
            yield folder / name
    else:
        inner = [found for path in entries(folder) if depth and path.is_dir() for found in _folders(path, depth - 1)]
        if not inner and (len(files_in(folder, IMAGES)) > 1 or files_in(folder, VIDEOS | set(STACKS))):
            raise InputError(
                f"{folder} has footage but no groundtruth.txt; add one, name the wanted sequences in a list.txt, "
                "or use `vot-trackers track`, which needs none"
            )
        yield from inner


def _truth_files(folder: Path) -> dict[Path, re.Match[str]]:
    """The one plain ground-truth file or, without one, a file for each target."""
    files = {path: match for path in entries(folder) if (match := _TRUTH.fullmatch(path.name))}
    plain = {path: match for path, match in files.items() if not match["target"]}
    if len(plain) > 1:
        raise InputError(f"{folder} holds both {' and '.join(path.name for path in plain)}; keep one")
    # OTB leaves an empty file for a target that it does not use.
    return plain or {path: match for path, match in files.items() if read_lines(path)}


def _read(folder: Path) -> Iterator[Annotated]:
    settings = _settings(folder / "sequence")
    footage, files = _footage(folder, settings), _truth_files(folder)
    fps = float(settings["fps"]) if re.fullmatch(r"[0-9]+(\.[0-9]*)?", settings.get("fps", "")) else footage.fps
    for path, match in files.items():
        truth = read_groundtruth(path, origin=1 if match["otb"] else 0)
        notes = {file: _fitted(file, len(truth)) for file in files_in(folder, {".label", ".tag", ".value"})}
        name = (folder.resolve() if folder.name in ("", "..") else folder).name
        name += f"_{match['target']}" if len(files) > 1 else ""
        sequence = Annotated(name, footage, path, truth, _span(folder / "frames.txt", len(truth)), fps, notes)
        if footage.length and not footage.is_video:
            sequence.check_count(footage.length)
        yield sequence


def _settings(path: Path) -> dict[str, str]:
    pairs = (line.partition("=") for _, line in (read_lines(path) if path.is_file() else ()))
    return {key.strip(): value.strip() for key, _, value in pairs}


def _footage(folder: Path, settings: dict[str, str]) -> Footage:
    """Thermal frames are chosen over colour ones where a sequence has both."""
    if pattern := settings.get("channels.ir") or settings.get("channels.color"):
        path = folder / pattern.replace("\\", "/")
        inside, stem = (path.parent, path.stem) if path.suffix else (path, "%d")
        wanted = "[0-9]+".join(map(re.escape, re.split("%[0-9]*d", stem)))
        if images := [file for file in files_in(inside, IMAGES) if re.fullmatch(wanted, file.stem)]:
            return open_images(images)
    inner = {path: images for path in entries(folder) if (images := files_in(path, IMAGES))}
    for name in (*_THERMAL, "color", "img"):
        for path, images in inner.items():
            if path.name.lower() == name:
                return open_images(images)
    images = files_in(folder, IMAGES)
    if len(images) > 1 and any(re.search("[0-9]", image.stem) for image in images):
        return open_images(images)
    choices = [*files_in(folder, VIDEOS | set(STACKS)), *inner]
    if len(choices) > 1:
        raise InputError(f"{folder} holds both {choices[0].name} and {choices[1].name}; keep the one that is annotated")
    return open_frames(choices[0] if choices else folder)


def _span(path: Path, count: int) -> range | None:
    if not path.is_file():
        return None
    match = re.fullmatch(r"\s*([1-9][0-9]{0,8})[-,;\s]+([0-9]{1,9})\s*", " ".join(line for _, line in read_lines(path)))
    if not match:
        raise InputError(f"{path} must hold the first and last annotated frame, counted from 1, as 300-770")
    span = range(int(match[1]) - 1, int(match[2]))
    if len(span) != count:
        raise InputError(f"{path} names {len(span)} frames, but the ground truth has {count} rows")
    return span


def _fitted(path: Path, count: int) -> list[float]:
    """A file's number for each frame. By the toolkit's rule, a tag file may stop early and the rest is untagged."""
    values = read_values(path)
    if path.suffix.lower() == ".value":
        if len(values) not in (0, 1, count):
            raise InputError(f"{path} has {len(values)} values for {count} frames")
        return values * count if len(values) == 1 else values
    if odd := [value for value in values if value not in (0, 1)]:
        raise InputError(f"{path} must hold 0 or 1 on each line, not {odd[0]:g}")
    if any(values[count:]):
        raise InputError(f"{path} has {len(values)} rows for {count} frames")
    if 0 < len(values) < count:
        _log.warning("%s has %d rows for %d frames; the rest are untagged", path, len(values), count)
    return (values + [0.0] * count)[:count]
