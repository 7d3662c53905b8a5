"""A figure with its name and caption, and its files: PDF, PNG and the data as CSV."""

import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.figure import Figure

from vot_trackers.atomic import write_whole
from vot_trackers.toolkit.report.canvas import DPI, RC
from vot_trackers.toolkit.report.figures import Drawing
from vot_trackers.toolkit.report.sheets import csv_text, file_name
from vot_trackers.tracking.outputs.guard import MARK


@dataclass
class Chart:
    """It is drawn when it is first rendered."""

    name: str  # of its files
    caption: str
    drawing: Drawing
    fold: str | None = None  # the title under which a page may fold it away
    svg: Callable[[], str] | None = None  # a quicker way to draw it for a page, which then writes no files for it
    printed: bool = True  # If not, it appears on the page alone.

    @cached_property
    def figure(self) -> Figure:
        with matplotlib.rc_context(RC):
            return self.drawing.draw()

    def rendered(self, kind: str) -> bytes:
        """As "pdf", "png", "svg" or "csv"."""
        if kind == "csv":
            return csv_text(self.drawing.rows()).encode()
        buffer = io.BytesIO()
        quick: dict[str, Any] = {"pil_kwargs": {"compress_level": 2}} if kind == "png" else {}
        with matplotlib.rc_context(RC):
            self.figure.savefig(buffer, format=kind, dpi=DPI, facecolor="white", metadata={"Creator": MARK}, **quick)
        return buffer.getvalue()

    def stem(self, experiment: str) -> str:
        return f"{file_name(experiment)}_{file_name(self.name)}"

    def write(self, folder: Path, experiment: str, kinds: Iterable[str] = ("pdf", "png", "csv")) -> None:
        for kind in kinds:
            write_whole(folder / f"{self.stem(experiment)}.{kind}", self.rendered(kind))
