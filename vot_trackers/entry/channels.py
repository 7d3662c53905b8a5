"""The channels that a script asks the toolkit for, and reading their frames.

A tracker must declare its channels before it has seen a sequence. Our plugin tells it which one is thermal. A toolkit
without the plugin sends the `color` frames of a sequence that also has `ir`, so the thermal file is found from those.
"""

import os
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Any

from vot_trackers.entry import CHANNEL_VARIABLE, THERMAL_VARIABLE
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image

_CHANNEL = re.compile(r"^\s*channels\.(color|ir)\s*[=:]\s*(.*?)\s*$", re.MULTILINE)


def chosen(asked: Sequence[str], most: int) -> list[str]:
    """The section's choice, or else the tracker's own, or else the thermal channel; none if that is not known."""
    typed = os.environ.get(CHANNEL_VARIABLE, "").replace(",", " ").split()
    names = sorted({*(typed or asked or os.environ.get(THERMAL_VARIABLE, "").split())})
    for name in {*names} - {"color", "ir"}:
        raise InputError(f"{CHANNEL_VARIABLE if typed else 'vot_channels'} must be color or ir, not {name!r}")
    if len(names) > most:
        raise InputError(f"{CHANNEL_VARIABLE} names two channels, and this tracker takes one")
    return names


def read_frame(files: Mapping[str, Path], names: list[str]) -> Any:
    """An array, or for two channels a dict of them."""
    if not names:
        return read_image(_thermal_frame(files["color"]))
    return read_image(files[names[0]]) if len(names) == 1 else {name: read_image(files[name]) for name in names}


def _thermal_frame(path: Path) -> Path:
    """The same frame of the sequence's `ir` channel, or the path itself if there is no such channel."""
    if not (found := _thermal_channel(path.parent)):
        return path
    root, pattern = found
    return root / (pattern % int(re.findall("[0-9]+", path.stem)[-1]))


@cache
def _thermal_channel(folder: Path) -> tuple[Path, str] | None:
    for root in (folder, *folder.parents):
        if (root / "sequence").is_file():
            named = _CHANNEL.findall((root / "sequence").read_text("utf-8", "replace").replace("\\", "/"))
            patterns = {name: text if Path(text).suffix else f"{text}/%08d.jpg" for name, text in named}
            if len(patterns) == 2 and (root / patterns["color"]).parent == folder:
                return root, patterns["ir"]
    return None
