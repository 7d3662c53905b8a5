"""The official data sets, fetched into a layout that `datasets` imports. A broken download resumes."""

import hashlib
import json
import re
import shutil
import time
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urljoin, urlsplit

import requests
from tqdm import tqdm

from vot_trackers.datasets.archives import MAX_BYTES, unpack
from vot_trackers.datasets.digests import digest
from vot_trackers.errors import InputError

URLS = {
    "ltir": "http://www.cvl.isy.liu.se/research/datasets/ltir/version1.0/ltir_v1_0_8bit.zip",
    "vot-tir2016": "https://data.votchallenge.net/vot2016/tir/description.json",
    "vot-rgbt2019": "https://data.votchallenge.net/vot2019/rgbtir/meta/description.json",
    "vot-rgbt2020": "https://data.votchallenge.net/vot2020/rgbtir/meta/description.json",
}
_PATIENCE = 60  # seconds without a byte
_PAUSES = 0, 0.5, 2  # seconds before each further attempt that follows one without progress
_ALGORITHMS = {32: "md5", 40: "sha1", 64: "sha256"}  # by a checksum's length


def download(url: str, folder: Path) -> Path:
    """Fetch a zip of sequences, or a VOT `description.json` with all that it lists. Returns the zip or the folder.

    After a failure, `folder` holds what the next call can go on from, or is gone if there is nothing.
    """
    try:
        if urlsplit(url).path.endswith(".json"):
            return _fetch_described(url, folder)
        archive, done = folder / "download.zip", folder / f"{digest(url)}.done"
        if not (done.exists() and archive.exists()):
            for earlier in folder.glob("*.done"):
                earlier.unlink()
            _fetch(url, folder).replace(archive)
            done.touch()
        return archive
    except BaseException:
        if not any(p.is_file() and p.stat().st_size and p.suffix != ".version" for p in folder.rglob("*")):
            shutil.rmtree(folder, ignore_errors=True)
        raise


def _fetch_described(url: str, folder: Path) -> Path:
    file = _fetch(url, folder)
    text = file.read_bytes()
    file.unlink()
    try:
        sequences = {_plain(sequence["name"]): sequence for sequence in json.loads(text)["sequences"]}
        for name, sequence in sequences.items():
            _fetch_sequence(url, sequence, folder / "download" / name)
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"{url} does not describe a VOT data set ({type(error).__name__}: {error})") from None
    for other in (folder / "download").glob("*"):
        if other.name not in sequences:  # of an earlier description
            shutil.rmtree(other)
    return folder / "download"


def _fetch_sequence(base: str, sequence: dict[str, Any], target: Path) -> None:
    """Its `sequence` file is written last, and names the entry of the description that it was made from."""
    settings = {
        "name": target.name,
        "fps": sequence.get("fps", 30),
        "format": "default",
        "uid": digest([base, sequence]),
    }
    parts = {target: sequence["annotations"]}
    for name, channel in sequence["channels"].items():
        parts[target / _plain(name)] = channel
        settings[f"channels.{name}"] = f"{name}/{_plain(channel.get('pattern', '%08d.jpg'))}"
    text, file = "".join(f"{key}={value}\n" for key, value in settings.items()).encode(), target / "sequence"
    if file.is_file() and file.read_bytes() == text:
        return
    shutil.rmtree(target, ignore_errors=True)
    archives = {
        place: _fetch(urljoin(base, part["url"]), target.parent.parent, part.get("checksum"))
        for place, part in parts.items()
    }
    try:
        for place, archive in archives.items():
            unpack(archive, place)
    except InputError as error:
        raise InputError(f"the download of {target.name} is unusable: {error}") from None
    finally:
        for archive in archives.values():
            archive.unlink(missing_ok=True)
    file.write_bytes(text)


def _plain(name: str) -> str:
    if name in ("", "..") or Path(name).name != name:
        raise InputError(f"the description names {name!r}, which points outside its folder")
    return name


def _fetch(url: str, folder: Path, checksum: str | None = None) -> Path:
    """A whole file that matches the checksum. One that is there from an earlier call is used again."""
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / f"{digest([url, checksum])}-{re.sub('[^A-Za-z0-9.]', '_', _name(url))[-60:]}"
    for _ in range(2):  # A file that was put together from pieces gets a second chance in one.
        if not path.exists():
            _transfer(url, path)
        if _matches(path, checksum):
            return path
        path.unlink()
    raise InputError(f"{url} does not have the checksum that the description gives, {checksum}")


def _transfer(url: str, path: Path) -> None:
    part, version = path.with_name(f"{path.name}.part"), path.with_name(f"{path.name}.version")
    part.touch()
    pauses, most = iter(_PAUSES), part.stat().st_size
    while True:
        try:
            _append(url, part, version)
            break
        except requests.RequestException as error:
            if part.stat().st_size > most:
                pauses, most = iter(_PAUSES), part.stat().st_size
            refused = error.response is not None and error.response.status_code < 500
            if refused or isinstance(error, ValueError) or (pause := next(pauses, None)) is None:
                hint = "; the same command goes on from there" if part.stat().st_size else ""
                raise InputError(f"cannot download {url}: {error}{hint}") from None
            time.sleep(pause)
    part.replace(path)
    version.unlink(missing_ok=True)


def _append(url: str, part: Path, version: Path) -> None:
    """Ask for the rest of the file. A server that has another version by now, or knows no ranges, sends it all."""
    have, headers = part.stat().st_size, {"Accept-Encoding": "identity"}
    if have:
        headers["Range"] = f"bytes={have}-"
        with suppress(FileNotFoundError):
            headers["If-Range"] = version.read_text()
    with requests.get(url, headers=headers, stream=True, timeout=_PATIENCE) as response:
        resumed = response.headers.get("Content-Range", "").startswith(f"bytes {have}-")
        if have and not resumed and response.status_code in (206, 416):
            part.write_bytes(b"")
            return _append(url, part, version)
        response.raise_for_status()
        with part.open("ab" if resumed else "wb") as file:
            if not resumed:
                _note_version(response, version)
            rest = int(response.headers.get("Content-Length", 0))
            size = rest and file.tell() + rest
            units: dict[str, Any] = {"unit": "B", "unit_scale": True, "leave": False, "disable": None}
            with tqdm(desc=_name(url), total=size or None, initial=file.tell(), **units) as bar:
                for chunk in response.iter_content(1 << 16):
                    if max(size, file.tell()) > MAX_BYTES:
                        file.truncate(0)
                        raise InputError(f"{url} is larger than the limit of {MAX_BYTES / 1e9:,.0f} GB")
                    bar.update(file.write(chunk))
            if file.tell() < size:  # urllib3 before 2.0 does not check.
                raise requests.ConnectionError(f"the connection ended after {file.tell():,} of {size:,} bytes")


def _note_version(response: requests.Response, version: Path) -> None:
    version.unlink(missing_ok=True)
    tag = response.headers.get("ETag", "")
    if mark := (tag if tag.startswith('"') else response.headers.get("Last-Modified")):  # A weak tag does not serve.
        version.write_text(mark)


def _matches(path: Path, checksum: str | None) -> bool:
    if not checksum:
        return True
    with path.open("rb") as file:
        return hashlib.file_digest(file, _ALGORITHMS.get(len(checksum), "md5")).hexdigest() == checksum.lower()


def _name(url: str) -> str:
    return Path(urlsplit(url).path).name
