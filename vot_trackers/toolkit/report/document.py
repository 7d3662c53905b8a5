"""The parts of a report, whatever its format. All their strings are plain text; each writer escapes them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import IO, Any

import matplotlib
from matplotlib.figure import Figure
from vot.report import Plot

from vot_trackers.toolkit.report.tables import Table

PLACES = "Red, blue and green mark the best, second and third value."
RC: dict[Any, Any] = {
    "text.parse_math": False,  # a name with dollar signs stays text
    "text.usetex": False,
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e4e4e4",
    "legend.frameon": False,
    "figure.constrained_layout.use": True,
}


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Notice:
    text: str


class Chart(Plot):
    """A figure that is drawn when it is saved. It is a `Plot`, so the toolkit's plots format writes it."""

    def __init__(self, name: str, caption: str, draw: Callable[[], Figure], fold: str | None = None) -> None:
        self._identifier = file_name(name)
        self._draw = draw
        self.caption = caption
        self.fold = fold  # the title under which a page may fold it away

    def save(self, output: str | IO[Any], fmt: str) -> None:
        with matplotlib.rc_context(RC):
            self._draw().savefig(output, format=fmt.lower(), dpi=150, facecolor="white")


Item = Heading | Notice | Table | Chart


@dataclass(frozen=True)
class Document:
    title: str
    about: str
    sections: dict[str, list[Item]]  # by experiment
    annex: str | None  # the folder that holds the toolkit's rendering of other report elements


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text)[:80]
