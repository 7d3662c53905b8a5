"""Finding the thermal frame that belongs to a visible-light one.

A tracker must declare its channel before it has seen a sequence. A toolkit without our plugin then sends the `color`
frames of a sequence that also has `ir`.
"""

import re
from functools import cache
from pathlib import Path

_CHANNEL = re.compile(r"^\s*channels\.(color|ir)\s*[=:]\s*(.*?)\s*$", re.MULTILINE)


def thermal_frame(path: Path) -> Path:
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
