"""The parts of a report, whatever its format. All their strings are plain text; each writer escapes them."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import IO, Any

import matplotlib
from matplotlib.figure import Figure
from vot import toolkit_version
from vot.report import Plot

from vot_trackers import __version__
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

    def __init__(
        self,
        name: str,
        caption: str,
        draw: Callable[[], Figure],
        fold: str | None = None,
        svg: Callable[[], str] | None = None,
    ) -> None:
        self._identifier = file_name(name)
        self._draw = draw
        self.caption = caption
        self.fold = fold  # the title under which a page may fold it away
        self.svg = svg  # a quicker way to draw it for a page

    def save(self, output: str | IO[Any], fmt: str) -> None:
        with matplotlib.rc_context(RC):
            self._draw().savefig(output, format=fmt.lower(), dpi=150, facecolor="white")

    def rendered(self, fmt: str) -> bytes:
        buffer = io.BytesIO()
        self.save(buffer, fmt)
        return buffer.getvalue()


@dataclass(frozen=True)
class Picture:
    jpeg: bytes
    caption: str


@dataclass(frozen=True)
class Gallery:
    name: str
    caption: str
    pictures: list[Picture]


Item = Heading | Notice | Table | Chart | Gallery


@dataclass(frozen=True)
class Document:
    title: str
    sections: dict[str, list[Item]]  # by experiment
    annex: str | None  # the folder that holds the toolkit's rendering of other report elements

    @property
    def about(self) -> str:
        versions = f"vot-trackers {__version__} with VOT toolkit {toolkit_version()}"
        return f"Made on {datetime.now():%Y-%m-%d %H:%M} by {versions}. {PLACES}"


def file_name(text: str) -> str:
    return re.sub(r"[^A-Za-z0-9_-]+", "-", text)[:80]
