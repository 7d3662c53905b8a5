"""Finding annotated sequences in a folder, whichever data set's layout they have."""

import logging
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from vot_trackers.datasets.benchmark import DEEPEST, Benchmark
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.labels.rows import read_lines
from vot_trackers.datasets.layouts import channels, cvat, got10k, lasot, mot, plain
from vot_trackers.datasets.layouts.channels import USUAL, Reading
from vot_trackers.datasets.targets import Target, beside_frames, read_settings
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage

Reader = Callable[[Path, Footage | None], Iterator[Target]]
_log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Annotated(Target):
    """One target in one recording."""

    footage: Footage
    fps: float | None
    has_visible: bool  # The data set also has a visible-light channel.
    visible: Footage | None  # that channel, if it is there and shows the same view frame by frame

    @property
    def channels(self) -> dict[str, Footage]:
        """By the folder that an import gives each, with the thermal one last."""
        return {"color": self.visible, "ir": self.footage} if self.visible else {"": self.footage}

    def check_count(self, count: int, channel: Footage | None = None) -> None:
        """Refuse footage of `count` frames unless they and the regions pair up."""
        where = f"{(channel or self.footage).path} has {count}"
        if self.span is None and count != len(self.truth):
            hint = "; if it covers only some, put their range in frames.txt, counted from 1, as 300-770"
            raise InputError(
                f"{self.truth_file} has {len(self.truth)} rows, but {where} frames{hint * (count > len(self.truth))}"
            )
        if self.span is not None and count < self.span.stop:
            raise InputError(f"{self.truth_file} ends at frame {self.span.stop}, counted from 1, but {where}")


def find_sequences(source: Path, benchmark: Benchmark | None = None, reading: Reading = USUAL) -> list[Annotated]:
    """Every sequence in or under a folder: those that a `list.txt` names, in its order, or else all.

    With `benchmark`, they carry its labels as published.
    """
    found: list[Annotated] = []
    folders = list(_folders(source, DEEPEST, benchmark))
    for folder, read in folders:
        settings = read_settings(folder)
        for footage in _recordings(folder, read, settings, reading):
            rate = settings.get("fps") or read_settings(folder, "seqinfo.ini").get("frameRate", "")
            fps = float(rate) if rate.replace(".", "", 1).isdecimal() else footage.fps
            both = bool(benchmark and benchmark.rgbt) or channels.has_both_channels(folder, settings)
            visible = _aligned(folder, settings, footage, bool(benchmark and benchmark.rgbt)) if both else None
            for target in read(folder, footage):
                if target.thermal and channels.is_visible(footage):
                    raise InputError(f"{folder} has thermal boxes, but only the visible channel's footage")
                found.append(Annotated(**vars(target), footage=footage, fps=fps, has_visible=both, visible=visible))
                if footage.length and not footage.is_video:
                    found[-1].check_count(footage.length)
    if not found:
        raise InputError(f"{source} holds no sequence: a folder with frames or a video, and groundtruth.txt")
    splits = {part for folder, _ in folders for part in folder.relative_to(source).parts[:-1] if _is_split(part)}
    if benchmark and len({split.lower()[:3] for split in splits}) > 1:
        _log.warning("%s mixes %s; published scores are for one of them", source, " and ".join(sorted(splits)))
    return found


def find_targets(source: Path) -> list[tuple[Path, Target]]:
    """The labels alone, each with its folder; there need be no frames."""
    found: list[tuple[Path, Target]] = []
    for folder, read in _folders(source, DEEPEST, None):
        recordings: list[Footage] = []
        with suppress(InputError):  # Where frames are at hand, their names and size may place the labels.
            recordings = [each for each in _recordings(folder, read, read_settings(folder)) if each.length != 1]
        given: Sequence[Footage | None] = recordings or (None,)
        found += [(folder, target) for footage in given for target in read(folder, footage)]
    if not found:
        raise InputError(f"{source} holds no folder with a groundtruth.txt")
    return found


def _recordings(folder: Path, read: Reader, settings: dict[str, str], reading: Reading = USUAL) -> list[Footage]:
    named = cvat.recordings(folder) if read is cvat.read else []
    return [reading.open(path) for path in named] or [channels.find_footage(folder, settings, reading)]


def _aligned(folder: Path, settings: dict[str, str], thermal: Footage, registered: bool) -> Footage | None:
    """The visible channel. Unless the data set is known to be `registered`, another size means another view."""
    try:
        visible = channels.find_visible(folder, settings, thermal)
        if not visible:
            return None
        if not registered and next(visible.frames()).shape[:2] != next(thermal.frames()).shape[:2]:
            _log.info("%s is left out: its frames have another size than the thermal ones", visible.path)
            return None
    except InputError as error:
        _log.warning("The visible channel is left out: %s", error)
        return None
    if visible.length and thermal.length and visible.length != thermal.length:
        _log.warning(
            "%s is left out: it has %d frames for %d thermal ones", visible.path, visible.length, thermal.length
        )
        return None
    return visible


def _reader(folder: Path, chosen: Benchmark | None) -> Reader | None:
    """A lone `groundtruth.txt` goes before a benchmark's files, unless that benchmark was asked for."""
    if chosen and chosen.claims(folder):
        return chosen.read
    for layout in (got10k, lasot):
        if layout.claims(folder):
            return layout.read
    files = plain.truth_files(folder)
    if files and not any(match["target"] for match in files.values()):
        return plain.read
    if marked := [benchmark for benchmark in BENCHMARKS.values() if benchmark.marks(folder)]:
        if chosen:
            names = " or ".join(benchmark.name for benchmark in marked)
            raise InputError(f"{folder} is not in the layout of {chosen.title}; its template is {names}")
        return partial(marked[0].read, official=False)
    return next((layout.read for layout in (plain, mot, cvat) if layout.claims(folder)), None)


def _folders(folder: Path, depth: int, chosen: Benchmark | None) -> Iterator[tuple[Path, Reader]]:
    if read := _reader(folder, chosen):
        yield folder, read
    elif (listing := folder / "list.txt").is_file():
        for name, line in {text.strip(): line for line, text in read_lines(listing)}.items():
            if not (folder / name).is_dir() or not (read := _reader(folder / name, chosen)):
                raise InputError(f"{listing}, line {line}: {name!r} is not a folder with ground truth")
            yield folder / name, read
    else:
        children = [path for path in beside_frames(folder) if depth and path.is_dir()]
        inner = [found for path in children for found in _folders(path, depth - 1, chosen)]
        if not inner and channels.has_footage(folder):
            raise InputError(_unlabelled(folder))
        yield from inner


def _unlabelled(folder: Path) -> str:
    for benchmark in BENCHMARKS.values():
        if benchmark.claims(folder) or benchmark.claims(folder.parent):
            return f"{folder} has its labels apart from it, as {benchmark.title} does; add --template {benchmark.name}"
    return (
        f"{folder} has footage but no groundtruth.txt; add one, name the wanted sequences in a list.txt, "
        "or use `vot-trackers track`, which needs none"
    )


def _is_split(name: str) -> bool:
    return name.lower().startswith(("train", "val", "test"))
