"""Making a workspace from a template and a source of sequences."""

import itertools
import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from filelock import FileLock

from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.digests import digest
from vot_trackers.datasets.downloads import URLS, download
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.datasets.layouts.channels import USUAL, Reading
from vot_trackers.datasets.links import repair_frames
from vot_trackers.errors import InputError
from vot_trackers.footage.live.addresses import parse_address, redacted
from vot_trackers.resources import TEMPLATES
from vot_trackers.toolkit.store.digests import digest_code
from vot_trackers.toolkit.workspace import sections
from vot_trackers.toolkit.workspace.paths import ORIGIN, SUPERSEDED, plain_path

FORMAT_VERSION = 1  # of origin.json
_SCENES = "synthetic scenes"
_FILES = "trackers.ini", "stack.yaml", "config.yaml"  # The last one makes the folder a workspace.


def make_workspace(
    folder: Path, template: str, data: Path | None = None, url: str | None = None, reading: Reading = USUAL
) -> bool:
    """Make the workspace whole or not at all, or bring one of the same origin up to date. True if sequences were added.

    No file of the user's is ever replaced: sequences whose source has changed are set aside.
    """
    origin = _origin(template, data, url, reading)
    if data and folder.resolve().is_relative_to(data.resolve()):
        raise InputError(f"{folder} lies inside the data, which is never changed; choose a folder outside {data}")
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    sequences = folder / "sequences"
    with _scratch(folder) as scratch:
        plain_path(str(folder.absolute()))
        if fresh := _needs_sequences(folder, origin):
            _gather(template, data, url, reading, scratch)
        else:
            repair_frames(sequences, data, is_benchmark=template in BENCHMARKS)
        for file in (TEMPLATES / template).iterdir():
            shutil.copyfile(file, scratch / file.name)
        (scratch / "trackers.ini").write_text(sections.text())
        (scratch / ORIGIN).write_text(json.dumps(origin, indent=1))
        if fresh and sequences.exists():
            places = (folder / SUPERSEDED / f"sequences-{n}" for n in itertools.count(1))
            (folder / SUPERSEDED).mkdir(exist_ok=True)
            sequences.rename(next(place for place in places if not place.exists()))
        (scratch / ORIGIN).replace(folder / ORIGIN)  # The same data may lie in a new place.
        if fresh:
            (scratch / "sequences").rename(sequences)
        (folder / "results").mkdir(exist_ok=True)
        for name in _FILES:
            if not (folder / name).exists():
                (scratch / name).rename(folder / name)
    return fresh


def _origin(template: str, data: Path | None, url: str | None, reading: Reading) -> dict[str, Any]:
    """The source, and a signature that changes when the source does."""
    if url and template not in URLS:
        raise InputError(f"--url is for the templates that download: {', '.join(URLS)}")
    if (given := [value for value in reading if value is not None]) and not data:
        raise InputError("--raw and --stream describe the recordings under --data")
    if template == "demo":
        if data:
            raise InputError("the demo template makes its own sequences; for yours, leave --template out")
        source, signature = _SCENES, digest_code("vot_trackers.footage.synthetic")
    elif data:
        if not data.exists():
            raise InputError(f"{redacted(str(data))} is not a file or folder")
        source, signature = str(data.resolve()), digest(_states(data) + given)
    elif template in URLS:
        source = signature = parse_address(url or URLS[template]).name  # without its password
    else:
        raise InputError(f"the {template} template has no sequences of its own: give --data PATH")
    return {"format": FORMAT_VERSION, "template": template, "source": source, "signature": signature}


def _states(data: Path) -> list:
    """Each file's name, size and time. There may be a million, which is too many for `Path`."""
    top = os.path.join(data, "")
    names = [
        os.path.join(root, name)[len(top) :] for root, _, names in os.walk(top, followlinks=True) for name in names
    ]
    states = []
    for name in ["."] if data.is_file() else sorted(names, key=lambda name: name.split(os.sep)):
        with suppress(FileNotFoundError):  # a link to nothing
            stat = os.stat(data if name == "." else top + name)
            states.append((name, stat.st_size, stat.st_mtime_ns))
    return states


def _needs_sequences(folder: Path, origin: dict[str, Any]) -> bool:
    try:
        earlier = json.loads((folder / ORIGIN).read_bytes())
        template, source, signature = earlier["template"], earlier["source"], earlier["signature"]
    except (FileNotFoundError, KeyError, TypeError, ValueError):
        if taken := [name for name in (*_FILES, ORIGIN, "sequences", "results") if (folder / name).exists()]:
            raise InputError(f"{folder} already holds {', '.join(taken)}; choose another folder") from None
        return True
    if source == signature:  # an address
        source = signature = redacted(source)
    moved = os.path.isabs(source) and not os.path.exists(source)
    if template != origin["template"] or (
        source != origin["source"] and signature != origin["signature"] and not moved
    ):
        raise InputError(f"{folder} is already a workspace, of {source} ({template} template); choose another folder")
    return signature != origin["signature"] or not (folder / "sequences").exists()


def _gather(template: str, data: Path | None, url: str | None, reading: Reading, scratch: Path) -> None:
    target = scratch / "sequences"
    if data:
        import_sequences(data, target, BENCHMARKS.get(template), reading)
    elif template == "demo":
        from vot_trackers.footage import synthetic  # Its drawing library is slow to import.

        synthetic.write_scenes(scratch / "scenes")
        import_sequences(scratch / "scenes", target)
    else:
        source = url or URLS[template]
        kept, fetched = scratch.with_name("download"), None  # It outlives a failure, so that the next attempt resumes.
        try:
            import_sequences(fetched := download(source, kept), target)
        except InputError as error:
            if fetched and fetched.is_file():  # A zip is fetched anew by the next attempt.
                shutil.rmtree(kept)
            cause = str(error).replace(str(kept / "download.zip"), source).replace(source, redacted(source))
            cause = " ".join(map(redacted, cause.split(" ")))  # The data set's other addresses have the login too.
            raise InputError(f"{cause}. To use a local copy, add --data with its zip or folder") from None
        shutil.rmtree(kept)


@contextmanager
def _scratch(folder: Path) -> Iterator[Path]:
    """A place inside the folder, to build in and rename from. After a failure, folders made for it are gone too."""
    made = [path for path in (folder / "cache", folder, *folder.parents) if not path.exists()]
    scratch, lock = folder / "cache" / "building", folder / "cache" / "building.lock"
    try:
        with FileLock(lock):
            shutil.rmtree(scratch, ignore_errors=True)  # what a killed attempt left
            scratch.mkdir()
            try:
                yield scratch
            finally:
                shutil.rmtree(scratch, ignore_errors=True)
    except BaseException:
        with suppress(OSError):
            for path in made:
                lock.unlink(missing_ok=True)
                path.rmdir()
        raise
