"""Importing annotated footage into the one layout that the VOT toolkit loads."""

import logging
import os
import re
import tempfile
import threading
import unicodedata
import zlib
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from tqdm import tqdm

from vot_trackers.core.box import Box
from vot_trackers.datasets.archives import unpack
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.digests import digest_frames, frames_state
from vot_trackers.datasets.labels.groundtruth import Region, visible_in, write_groundtruth
from vot_trackers.datasets.layouts.channels import USUAL, Reading
from vot_trackers.datasets.layouts.finding import Annotated, find_sequences
from vot_trackers.datasets.links import LARGE, exceeds
from vot_trackers.datasets.storing import FrameStore
from vot_trackers.errors import InputError

FORMAT = 2  # `import_format` in each `sequence` file

_THREADS = 8  # at most; decoding and encoding release the interpreter's lock
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Plan:
    sequence: Annotated
    folder: Path
    truth: list[Region]  # from the first frame that shows the target, on which the toolkit starts every tracker
    kept: range  # the frames of the footage


def import_sequences(
    source: Path, target: Path, benchmark: Benchmark | None = None, reading: Reading = USUAL, link_above: float = LARGE
) -> list[str]:
    """Import one sequence, a folder of them or a zip into the new or empty folder `target`, and return their names.

    The source is only read, and `target` appears whole or not at all. Frames are copied, except that those of a
    benchmark's folder get symbolic links if they hold more than `link_above` bytes.
    """
    if not source.exists():
        raise InputError(f"{source} is not a file or folder")
    if source.is_file() and source.suffix.lower() != ".zip":
        raise InputError(f"{source} is not a folder or a zip; give the folder with the footage and groundtruth.txt")
    if target.resolve().is_relative_to(source.resolve()):
        raise InputError(f"cannot import {source} into a folder inside it; choose a place outside")
    if target.exists() and any(target.iterdir()):
        raise InputError(f"{target} is not empty, and nothing in it is ever replaced")
    target.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(prefix=".import-", dir=target.parent) as scratch:
        built, unpacked = Path(scratch, "sequences"), Path(scratch, "zip", source.stem.lstrip(".") or "sequence")
        if source.is_file():
            unpack(source, unpacked)
        try:
            sequences = find_sequences(unpacked if source.is_file() else source, benchmark, reading)
            files = (file for each in sequences for channel in each.channels.values() for file in channel.files)
            # A benchmark can be fetched again, so a workspace may depend on its files; one's own footage cannot.
            names = _import_all(sequences, built, bool(benchmark) and source.is_dir() and exceeds(files, link_above))
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(source))) from None
        if target.exists():
            target.rmdir()
        built.rename(target)
    return names


def _import_all(sequences: list[Annotated], folder: Path, may_link: bool) -> list[str]:
    names = safe_names(sequence.name for sequence in sequences)
    recordings: dict[int, dict[Path, Annotated]] = {}
    for name, sequence in zip(names, sequences, strict=True):
        recordings.setdefault(id(sequence.footage), {})[folder / name] = sequence
    total = sum(one.length or 0 for each in recordings.values() for one in next(iter(each.values())).channels.values())
    stop, pool = threading.Event(), ThreadPoolExecutor(min(os.cpu_count() or 1, _THREADS))
    with tqdm(total=total, desc="Importing", unit="frame", disable=None, leave=False) as progress:
        try:
            jobs = [pool.submit(_import, each, may_link, progress, stop) for each in recordings.values()]
            for count, job in enumerate(jobs, 1):
                job.result()
                if progress.disable and total > 20_000:  # a long import that is being logged to a file
                    _log.warning("imported %d of %d recordings", count, len(jobs))
        finally:
            stop.set()
            pool.shutdown(cancel_futures=True)
    if not (names := [name for name in names if (folder / name).exists()]):
        raise InputError(f"{sequences[0].truth_file} has no track inside the frame")
    (folder / "list.txt").write_text("".join(f"{name}\n" for name in names))
    return names


def _import(targets: dict[Path, Annotated], may_link: bool, progress: tqdm, stop: threading.Event) -> None:
    """The targets of one recording, whose frames are decoded and stored once."""
    channels = next(iter(targets.values())).channels
    stores = {name: FrameStore(footage, may_link, in_colour=name == "color") for name, footage in channels.items()}
    height, width = [*stores.values()][-1].shape
    plans = [plan for pair in targets.items() if (plan := _plan(*pair, Box(0, 0, width, height)))]
    frames: dict[Path, dict[str, list[str]]] = {plan.folder: {} for plan in plans}
    for name, store in stores.items():
        for plan in plans:
            (folder := plan.folder / name).mkdir(parents=True)
            frames[plan.folder][name] = [store.path(folder, index) for index in range(len(plan.kept))]
        count, stored = 0, [(plan.kept, frames[plan.folder][name]) for plan in plans]
        for index in store.store(min((plan.kept.start for plan in plans), default=0), partial(_places, stored)):
            if stop.is_set():
                return
            count = index + 1
            progress.update()
        for plan in plans:
            plan.sequence.check_count(count, channels[name])
    for plan in plans:
        _describe(plan, frames[plan.folder], width, height)


def _places(stored: list[tuple[range, list[str]]], index: int) -> list[str]:
    return [paths[index - kept.start] for kept, paths in stored if index in kept]


def _plan(folder: Path, sequence: Annotated, frame: Box) -> _Plan | None:
    given, span = sequence.truth, sequence.span or range(len(sequence.truth))
    truth = visible_in(given, frame)
    where = f"wholly outside the {frame.w}x{frame.h} frame"
    first = next((row for row, region in enumerate(truth) if region), None)
    if not sequence.one_of_many:
        if not any(given):
            raise InputError(f"{sequence.truth_file} has the target absent from every frame")
        if first is None or (any(given[:first]) and not sequence.labels):
            raise InputError(f"{sequence.truth_file}: the first box lies {where}")
    if first is None:
        _log.warning("%s is left out: it is never in the frame", sequence.name)
        return None
    if sequence.tracked:
        _log.warning("%s has boxes that a tracker filled in, which favour that tracker", sequence.name)
    if first:
        _log.warning("%s starts at frame %d, where the target first shows", sequence.name, span[first] + 1)
    if outside := truth[first:].count(None) - given[first:].count(None):
        _log.warning("%s: %d boxes lie %s, and count as an absent target", sequence.name, outside, where)
    return _Plan(sequence, folder, truth[first:], span[first:])


def _describe(plan: _Plan, channels: dict[str, list[str]], width: int, height: int) -> None:
    frames = [path for paths in channels.values() for path in paths]
    sequence, folder = plan.sequence, plan.folder
    skipped = len(sequence.truth) - len(plan.truth)
    write_groundtruth(folder / "groundtruth.txt", plan.truth)
    for file, values in sequence.notes.items():
        if values:
            name = safe_names([Path(file).stem])[0] + Path(file).suffix.lower()
            (folder / name).write_text("".join(f"{value:.10g}\n" for value in values[skipped:]))
    if sequence.labels:
        sequence.labels.save(folder)
    settings = {
        **{
            f"channels.{name or 'color'}": str(PurePosixPath(name, f"%08d{Path(paths[0]).suffix}"))
            for name, paths in channels.items()
        },
        "format": "default",
        "fps": max(1, round(sequence.fps or 30)),
        "name": " ".join(sequence.name.split()),
        "width": width,
        "height": height,
        "length": len(plan.truth),
        "first_frame": plan.kept.start + 1,
        "skipped_rows": sequence.skipped + skipped,
        "origin": sequence.origin,
        **({"visible_channel": "color" if sequence.visible else "left out"} if sequence.has_visible else {}),
        **({"labels": "filled in by a tracker"} if sequence.tracked else {}),
        "frames_digest": digest_frames(frames),
        "frames_state": frames_state(frames),
        "import_format": FORMAT,
    }
    lines = "".join(f"{key}={value}\n" for key, value in settings.items())
    (folder / "sequence").write_text(lines, encoding="utf-8", errors="replace")


def safe_names(names: Iterable[str]) -> list[str]:
    """Distinct names that the toolkit survives: it cannot send non-ASCII paths, and reads `%` and `[` as patterns."""
    taken = {"list.txt": ""}
    for name in names:
        plain = "".join(c for c in unicodedata.normalize("NFKD", name) if not unicodedata.combining(c))
        safe = re.sub(r"[^A-Za-z0-9 ._+()-]+", "_", plain)[:100].strip(" .") or "_"
        if not plain.isascii():
            safe = f"{safe.strip('_ ') or 'sequence'}_{zlib.crc32(plain.encode(errors='replace')):08x}"
        choices = (safe if number == 1 else f"{safe}_{number}" for number in range(1, len(taken) + 2))
        safe = next(choice for choice in choices if choice.lower() not in taken)
        taken[safe.lower()] = safe
    return list(taken.values())[1:]
