"""The official data sets, fetched into a layout that `footage.sequences` imports."""

import json
from pathlib import Path
from urllib.parse import urljoin, urlsplit

import requests
from tqdm import tqdm

from vot_trackers.errors import InputError
from vot_trackers.footage.datasets.archives import MAX_BYTES, unpack

URLS = {
    "ltir": "http://www.cvl.isy.liu.se/research/datasets/ltir/version1.0/ltir_v1_0_8bit.zip",
    "vot-tir2016": "https://data.votchallenge.net/vot2016/tir/description.json",
}
_PATIENCE = 60  # seconds without a byte


def download(url: str, scratch: Path) -> Path:
    """Fetch a zip of sequences, or a VOT `description.json` with all that it lists. Returns the zip or the folder."""
    if not urlsplit(url).path.endswith(".json"):
        return _fetch(url, scratch / "download.zip")
    text = _fetch(url, scratch / "description.json").read_bytes()
    try:
        for sequence in json.loads(text)["sequences"]:
            _fetch_sequence(url, sequence, scratch / "download")
    except (AttributeError, KeyError, TypeError, json.JSONDecodeError, UnicodeError) as error:
        raise InputError(f"{url} does not describe a VOT data set ({type(error).__name__}: {error})") from None
    return scratch / "download"


def _fetch_sequence(base: str, sequence: dict, parent: Path) -> None:
    folder, archive = parent / _plain(sequence["name"]), parent.with_suffix(".zip")
    unpack(_fetch(urljoin(base, sequence["annotations"]["url"]), archive), folder)
    settings = {"name": folder.name, "fps": sequence.get("fps", 30), "format": "default"}
    for name, channel in sequence["channels"].items():
        unpack(_fetch(urljoin(base, channel["url"]), archive), folder / _plain(name))
        settings[f"channels.{name}"] = f"{name}/{_plain(channel.get('pattern', '%08d.jpg'))}"
    (folder / "sequence").write_text("".join(f"{key}={value}\n" for key, value in settings.items()), encoding="utf-8")


def _plain(name: str) -> str:
    if name in ("", "..") or Path(name).name != name:
        raise InputError(f"the description names {name!r}, which points outside its folder")
    return name


def _fetch(url: str, path: Path) -> Path:
    try:
        with requests.get(url, stream=True, timeout=_PATIENCE) as response, path.open("wb") as file:
            response.raise_for_status()
            size = int(response.headers.get("Content-Length", 0))
            name = Path(urlsplit(url).path).name
            with tqdm(desc=name, total=size or None, unit="B", unit_scale=True, leave=False, disable=None) as bar:
                for chunk in response.iter_content(1 << 16):
                    if max(size, file.tell()) > MAX_BYTES:
                        raise InputError(f"{url} is larger than the limit of {MAX_BYTES / 1e9:,.0f} GB")
                    bar.update(file.write(chunk))
    except requests.RequestException as error:
        raise InputError(f"cannot download {url}: {error}") from None
    return path
