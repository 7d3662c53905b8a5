"""Writing tracks as CVAT's XML for video."""

import shutil
import tempfile
from bisect import bisect_right
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import IO, TextIO

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.numbering import Numbering
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.stream import Footage
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.outputs.film import Film, Measured, decimals, rounded
from vot_trackers.tracking.outputs.guard import MARK
from vot_trackers.tracking.prompts import Target

_IN_MEMORY = 2**18  # bytes of each track; the rest waits on disk
_NAME = "<attribute><name>target</name><mutable>False</mutable><input_type>text</input_type></attribute>"


class CvatTable:
    """CVAT lists one whole track after another, so nothing is written before `close`.

    The labels are for `footage` or, without it, for images that are named by the frames' own numbers.
    Prompts are keyframes. So are the frames on which a track appears or goes outside, since CVAT knows no other way.
    """

    def __init__(self, file: TextIO, film: Film, footage: Footage | None, all_keyframes: bool = False) -> None:
        self._file, self._film, self._footage, self._all_keyframes = file, film, footage, all_keyframes
        self._numbering, self._last = Numbering(footage), film.first.number
        self._tracks: dict[Target, IO[str]] = {}
        self._shown: dict[Target, Box] = {}
        self._filled: set[Target] = set()  # those with a box from the tracker

    def add(self, estimates: Estimates, measured: Measured) -> None:
        shown, self._last = {target: estimate.box for target, estimate in estimates.found.items()}, estimates.number
        for target in self._shown.keys() - shown:
            self._box(target, self._last, self._shown[target], outside=True)
        for target, box in shown.items():
            keyframe = self._all_keyframes or target in estimates.prompted or target not in self._shown
            self._box(target, self._last, box, occluded=target in estimates.occluded, keyframe=keyframe)
        self._shown = shown
        self._filled |= shown.keys() - estimates.prompted

    def close(self) -> None:
        numbers = self._numbers()
        if (later := bisect_right(numbers, self._last)) < len(numbers):  # CVAT would hold the last boxes to the end.
            for target, box in self._shown.items():
                self._box(target, numbers[later], box, outside=True)
        self._file.write(self._head(numbers))
        for target, boxes in self._tracks.items():
            label, source = _xml(self._film.labels[target]), "semi-auto" if target in self._filled else "manual"
            with boxes:
                self._file.write(f'  <track id="{self._film.ids[target]}" label="{label}" source="{source}">\n')
                boxes.seek(0)
                shutil.copyfileobj(boxes, self._file)
                self._file.write("  </track>\n")
        self._file.write("</annotations>\n")
        self._file.flush()

    def _numbers(self) -> Sequence[int]:
        if not (self._footage and self._footage.repeatable):
            return range(0 if self._footage else self._film.first.number, self._last + 1)
        with Seeker(self._footage) as frames:
            return frames.numbers

    def _head(self, numbers: Sequence[int]) -> str:
        film, footage, step = self._film, self._footage, self._numbering.step
        start, stop = self._numbering.cvat(numbers[0]), self._numbering.cvat(numbers[-1])
        named = f"<attributes>{_NAME}</attributes>" * any(isinstance(target, str) for target in self._tracks)
        labels = dict.fromkeys(_xml(film.labels[target]) for target in self._tracks)
        names = "".join(f"<label><name>{label}</name>{named}</label>" for label in labels)
        recording = Path(footage.path).name if footage and footage.repeatable and not footage.files else ""
        rows, cols = film.first.frame.shape[:2]
        return (
            f'<?xml version="1.0" encoding="utf-8"?>\n<!-- {MARK}. A tracker filled in the semi-auto tracks. -->\n'
            f"<annotations>\n  <version>1.1</version>\n  <meta><task>\n    <size>{(stop - start) // step + 1}</size>"
            f"<mode>interpolation</mode><start_frame>{start}</start_frame><stop_frame>{stop}</stop_frame>"
            + f"<frame_filter>step={step}</frame_filter>" * (step > 1)
            + f"\n    <labels>{names}</labels>\n"
            + f"    <source>{_xml(recording)}</source>\n" * (recording.isprintable() and bool(recording))
            + f"    <original_size><width>{cols}</width><height>{rows}</height></original_size>\n  </task></meta>\n"
        )

    def _box(
        self,
        target: Target,
        number: int,
        box: Box,
        outside: bool = False,
        occluded: bool = False,
        keyframe: bool = True,
    ) -> None:
        if target not in self._tracks:
            self._tracks[target] = tempfile.SpooledTemporaryFile(_IN_MEMORY, "w+", encoding="ascii")  # noqa: SIM115
        x, y, w, h = rounded(box)
        corners = 'xtl="{}" ytl="{}" xbr="{}" ybr="{}"'.format(*decimals(x, y, x + w, y + h))
        rest = f'><attribute name="target">{_xml(target)}</attribute></box>' if isinstance(target, str) else "/>"
        self._tracks[target].write(
            f'    <box frame="{self._numbering.cvat(number)}" outside="{outside:d}" occluded="{occluded:d}" '
            f'keyframe="{keyframe:d}" {corners} z_order="0"{rest}\n'
        )


def _xml(text: str) -> str:
    """In ASCII, so that the terminal's encoding does not matter."""
    return escape(text).encode("ascii", "xmlcharrefreplace").decode()
