"""Writing each frame's estimates as CSV, as MOTChallenge's rows, or as CVAT's XML for video."""

import csv
import shutil
import tempfile
from collections.abc import Iterable, Sequence
from html import escape
from itertools import count
from typing import IO, TextIO

from vot_trackers.core.box import Box
from vot_trackers.tracking.loop import Estimates
from vot_trackers.tracking.outputs.columns import Columns
from vot_trackers.tracking.outputs.guard import MARK
from vot_trackers.tracking.prompts import Target

FORMATS = ("csv", "mot", "cvat")
_IN_MEMORY = 2**18  # bytes of each CVAT track; the rest waits on disk


class CsvTable:
    """Frames and pixels count from 0. A lost target keeps its row, with a low confidence."""

    def __init__(self, file: TextIO, targets: Sequence[Target], columns: Columns) -> None:
        self._file, self._columns, self._several = file, columns, list(targets) != [0]
        self._writer = csv.writer(file, lineterminator="\n")
        self._writer.writerow(["frame", *"xywh", "confidence", *["target"] * self._several, *columns.header])

    def add(self, estimates: Estimates) -> None:
        for target, estimate in estimates.items():
            numbers, name = _decimals(*estimate.box, estimate.confidence), [_as_text(target)] * self._several
            self._writer.writerow(
                [estimates.number, *numbers, *name, *self._columns.cells(estimates.exposure, estimate)]
            )
        self._file.flush()

    def close(self) -> None:
        self._file.flush()


class MotTable:
    """Frames, targets and pixels count from 1. A lost target has no row, as MOT has none for one outside."""

    def __init__(self, file: TextIO, targets: Sequence[Target]) -> None:
        self._file, self._ids = file, _ids(targets)

    def add(self, estimates: Estimates) -> None:
        for target, estimate in estimates.items():
            if estimate.found:
                numbers = ",".join(_decimals(*_rounded(estimate.box).moved(1, 1), estimate.confidence))
                self._file.write(f"{estimates.number + 1},{self._ids[target] + 1},{numbers},-1,-1,-1\n")
        self._file.flush()

    def close(self) -> None:
        self._file.flush()


class CvatTable:
    """CVAT lists one whole track after another, so nothing is written before `close`."""

    def __init__(self, file: TextIO, targets: Sequence[Target], length: int | None) -> None:
        self._file, self._ids, self._length = file, _ids(targets), length
        self._tracks: dict[Target, IO[str]] = {}
        self._last: Estimates | None = None

    def add(self, estimates: Estimates) -> None:
        for target, estimate in estimates.items():
            self._box(target, estimates.number, estimate.box, not estimate.found)
        self._last = estimates

    def close(self) -> None:
        if (last := self._last) is None:
            return
        size = max(self._length or 0, last.number + 1)
        if last.number + 1 < size:  # CVAT would hold the last box still until the video ends.
            for target, estimate in last.items():
                self._box(target, last.number + 1, estimate.box, True)
        labels = {target: _xml(target if isinstance(target, str) else "target") for target in self._tracks}
        names = "".join(f"<label><name>{label}</name></label>" for label in dict.fromkeys(labels.values()))
        rows, cols = last.frame.shape[:2]
        self._file.write(
            f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {MARK} -->\n<annotations>\n  <version>1.1</version>\n'
            f"  <meta><task>\n    <size>{size}</size><mode>interpolation</mode>"
            f"<start_frame>0</start_frame><stop_frame>{size - 1}</stop_frame>\n    <labels>{names}</labels>\n"
            f"    <original_size><width>{cols}</width><height>{rows}</height></original_size>\n  </task></meta>\n"
        )
        for target, boxes in self._tracks.items():
            with boxes:
                self._file.write(f'  <track id="{self._ids[target]}" label="{labels[target]}" source="auto">\n')
                boxes.seek(0)
                shutil.copyfileobj(boxes, self._file)
                self._file.write("  </track>\n")
        self._file.write("</annotations>\n")
        self._file.flush()

    def _box(self, target: Target, frame: int, box: Box, outside: bool) -> None:
        if target not in self._tracks:
            self._tracks[target] = tempfile.SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="ascii")  # noqa: SIM115
        x, y, w, h = _rounded(box)
        corners = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*_decimals(x, y, x + w, y + h))
        self._tracks[target].write(
            f'    <box frame="{frame}" outside="{outside:d}" occluded="0" keyframe="1" {corners} z_order="0"/>\n'
        )


def _ids(targets: Sequence[Target]) -> dict[Target, int]:
    """A numbered target keeps its number, and named ones take the numbers after."""
    free = count(max((target for target in targets if isinstance(target, int)), default=-1) + 1)
    return {target: target if isinstance(target, int) else next(free) for target in targets}


def _rounded(box: Box) -> Box:
    """As the CSV shows it, so that every format reads back to the same box."""
    return Box(*(round(value, 3) for value in box))


def _decimals(*values: float) -> Iterable[str]:
    return [f"{value:.3f}" for value in values]


def _xml(text: str) -> str:
    """In ASCII, so that the terminal's encoding does not matter."""
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()


def _as_text(target: Target) -> Target:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{target}" if isinstance(target, str) and target[:1] in "=+-@" else target
