"""Importing annotated footage into the one layout that the VOT toolkit loads."""

import logging
import math
import re
import shutil
import tempfile
import unicodedata
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from tqdm import tqdm

from vot_trackers.core.box import Box
from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.datasets.archives import unpack
from vot_trackers.footage.datasets.groundtruth import Region, bounds, write_groundtruth
from vot_trackers.footage.datasets.layouts import Annotated, find_sequences
from vot_trackers.footage.sources.frames import write_image
from vot_trackers.footage.sources.stream import Footage

FORMAT = 1  # `import_format` in each `sequence` file

_COPIED = {".png": ".png", ".jpg": ".jpg", ".jpeg": ".jpg"}
_log = logging.getLogger(__name__)


def import_sequences(source: Path, target: Path) -> list[str]:
    """Copy one sequence, a folder of them or a zip into the new or empty folder `target`, and return their names.

    The source is only read, and `target` appears whole or not at all.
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
            names = _import_all(find_sequences(unpacked if source.is_file() else source), built)
        except InputError as error:
            raise InputError(str(error).replace(str(unpacked), str(source))) from None
        if target.exists():
            target.rmdir()
        built.rename(target)
    return names


def _import_all(sequences: list[Annotated], folder: Path) -> list[str]:
    names = _safe_names(sequence.name for sequence in sequences)
    total = sum(len(sequence.truth) for sequence in sequences)
    with tqdm(total=total, desc="Importing", unit="frame", disable=None, leave=False) as progress:
        for name, sequence in zip(names, sequences, strict=True):
            (folder / name).mkdir(parents=True)
            _import(sequence, folder / name, progress)
    (folder / "list.txt").write_text("".join(f"{name}\n" for name in names))
    return names


def _import(sequence: Annotated, folder: Path, progress: tqdm) -> None:
    footage, span = sequence.footage, sequence.span or range(len(sequence.truth))
    # The toolkit starts every tracker on the first frame, so that must show the target.
    skipped = next((row for row, region in enumerate(sequence.truth) if region), None)
    if skipped is None:
        raise InputError(f"{sequence.truth_file} has the target absent from every frame")
    if skipped:
        _log.warning("%s starts at frame %d, where the target first shows", sequence.name, span[skipped] + 1)
    kept = span[skipped:]
    height, width = next(footage.frames(kept.start)).shape[:2]
    truth = _inside(sequence, sequence.truth[skipped:], Box(0, 0, width, height))

    endings = {_COPIED.get(file.suffix.lower()) for file in footage.files}
    copied = endings.pop() if len(endings) == 1 else None
    count = kept.start
    for frame in _storable(footage, kept.start):
        if count in kept:
            path = folder / f"{count - kept.start + 1:08d}{copied or '.png'}"
            if copied:
                shutil.copyfile(footage.files[count], path)
            else:
                write_image(path, frame)
            progress.update()
        count += 1
    sequence.check_count(count)

    write_groundtruth(folder / "groundtruth.txt", truth)
    for path, values in sequence.notes.items():
        if values:
            name = _safe_names([path.stem])[0] + path.suffix.lower()
            (folder / name).write_text("".join(f"{value:.10g}\n" for value in values[skipped:]))
    settings = {
        "channels.color": f"%08d{copied or '.png'}",
        "format": "default",
        "fps": max(1, round(sequence.fps or 30)),
        "name": " ".join(sequence.name.split()),
        "width": width,
        "height": height,
        "length": len(truth),
        "first_frame": kept.start + 1,
        "import_format": FORMAT,
    }
    lines = "".join(f"{key}={value}\n" for key, value in settings.items())
    (folder / "sequence").write_text(lines, encoding="utf-8", errors="replace")


def _inside(sequence: Annotated, truth: list[Region], frame: Box) -> list[Region]:
    """The regions, with those wholly outside the frame marked absent: no tracker can be restarted on one."""
    inside = [region if region and bounds(region).overlap(frame) else None for region in truth]
    where = f"wholly outside the {frame.w}x{frame.h} frame"
    if inside[0] is None:
        raise InputError(f"{sequence.truth_file}: the first box lies {where}")
    if outside := inside.count(None) - truth.count(None):
        _log.warning("%s: %d boxes lie %s, and count as an absent target", sequence.name, outside, where)
    return inside


def _storable(footage: Footage, start: int) -> Iterator[Pixels]:
    """The frames as a PNG can hold them."""
    limits = None
    for frame in footage.frames(start):
        if footage.is_video and frame.ndim == 3:
            yield to_grey(frame)
        elif frame.dtype.name in ("uint8", "uint16"):
            yield frame.astype(frame.dtype.name, copy=False)  # in this machine's byte order
        else:
            low, high = limits = limits or _limits(footage)
            levels = (frame.astype(np.float64) - low) * (65535 / (high - low))
            yield np.clip(np.nan_to_num(levels), 0, 65535).round().astype(np.uint16)


def _limits(footage: Footage) -> tuple[float, float]:
    """One range for the whole sequence. Wild pixels are cut off, so that the bulk keeps about 1000 levels or more."""
    least = low = math.inf
    most = high = -math.inf
    for frame in footage:
        if (finite := frame[np.isfinite(frame)].astype(np.float64)).size:
            a, b, c, d = np.percentile(finite, [0, 1, 99, 100])
            least, low, high, most = min(least, a), min(low, b), max(high, c), max(most, d)
    if least > most:
        raise InputError(f"{footage.path} holds only NaN or infinite values")
    reach = 32 * (high - low) or math.inf
    low, high = max(least, low - reach), min(most, high + reach)
    return low, high if high > low else low + 1


def _safe_names(names: Iterable[str]) -> list[str]:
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
