"""The page of a figure: as wide as a paper's column, with the plot above and the legend below.

Everything is placed in inches. Matplotlib's own layout and legend measure each text many times, which would double the
time of a report on many trackers.
"""

import math
import re
import textwrap
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.textpath import text_to_path

COLUMN, PAGE = 3.25, 6.875  # inches: one and both columns of CVPR's and similar templates
DPI = 300
SMALL = 7.5  # points, of legends and ticks
# Both come with Matplotlib. The first matches the Times of most papers, and is several times quicker to embed in a PDF.
_FONTS = ["STIXGeneral", "DejaVu Sans"]
RC: dict[Any, Any] = {
    "text.parse_math": False,  # a name with dollar signs stays text
    "text.usetex": False,
    "text.hinting": "no_hinting",  # It would make a text's width depend on the resolution.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "font.family": _FONTS,
    "font.size": 8.5,
    "figure.autolayout": False,
    "figure.constrained_layout.use": False,
    "savefig.bbox": "standard",
    "axes.titlesize": 8.5,
    "axes.titlepad": 4,
    "axes.titley": 1,
    "axes.labelpad": 2,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "grid.color": "#e0e0e0",
    "grid.linewidth": 0.5,
    **{f"{axis}tick.labelsize": SMALL for axis in "xy"},
    **{f"{axis}tick.major.{key}": value for axis in "xy" for key, value in (("size", 2), ("width", 0.6), ("pad", 2))},
}
_HANDLE, _PAD, _BETWEEN, _LINE = 2.0, 0.4, 0.9, 1.2  # in font sizes: parts of a legend's entry, and its gaps


class Key(NamedTuple):
    """An entry of a legend."""

    style: dict[str, Any]  # of its line
    text: str
    bold: bool = False


class Margins(NamedTuple):
    left: float
    right: float
    top: float
    bottom: float


@lru_cache(maxsize=1024)
def text_width(text: str, bold: bool = False) -> float:
    """In inches, at the small size."""
    font = FontProperties(family=_FONTS, size=SMALL, weight="bold" if bold else "normal")
    return max(text_to_path.get_text_width_height_descent(line, font, False)[0] for line in text.split("\n")) / 72


def fitted(text: str, width: float, bold: bool = False) -> str:
    """The text in lines of at most `width` inches."""
    if text_width(text, bold) > width:
        text = re.sub(r"([:,])(?=[^\W\d])", r"\1 ", text)  # A variant's name may break between its options.
    letters = len(text)
    while text_width(wrapped := textwrap.fill(text, max(letters, 1)), bold) > width and letters > 1:
        letters = int(letters * 0.9)
    return wrapped


def page(height: float, keys: Sequence[Key], width: float = COLUMN) -> tuple[Figure, float]:
    """A figure with `height` inches free above its legend, and the legend's height. The legend reads downwards."""
    if not keys:
        return Figure(figsize=(width, height)), 0
    em = SMALL / 72
    handle, room = (_HANDLE + _PAD) * em, width - 0.1
    texts = [fitted(key.text, room - handle, key.bold) for key in keys]
    widest = max(text_width(text, key.bold) for text, key in zip(texts, keys, strict=True)) + handle
    rows = math.ceil(len(keys) / max(1, int((room + _BETWEEN * em) / (widest + _BETWEEN * em))))
    columns = math.ceil(len(keys) / rows)  # Only a single column can have entries of several lines.
    tops = np.cumsum([0, *(_LINE * em * (text.count("\n") + 1) for text in texts[:rows])])
    below = tops[-1] + 0.06
    figure, pitch = Figure(figsize=(width, height + below)), widest + _BETWEEN * em
    inches = figure.get_size_inches()
    for index, (key, text) in enumerate(zip(keys, texts, strict=True)):
        column, row = divmod(index, rows)
        x, y = (width - columns * pitch + _BETWEEN * em) / 2 + column * pitch, below - 0.02 - tops[row] - em / 2
        line = np.c_[x + _HANDLE * em * np.array([0, 0.5, 1]), [y] * 3] / inches
        figure.add_artist(Line2D(*line.T, markevery=[1], **key.style))
        weight = "bold" if key.bold else "normal"
        for number, words in enumerate(text.split("\n")):
            figure.text(
                (x + handle) / inches[0],
                (y - em * (0.3 + _LINE * number)) / inches[1],
                words,
                size=SMALL,
                weight=weight,
            )
    return figure, below


def place(figure: Figure, left: float, bottom: float, width: float, height: float, **keys: Any) -> Axes:
    """Axes at a place that is given in inches."""
    across, up = figure.get_size_inches()
    return figure.add_axes((left / across, bottom / up, width / across, height / up), **keys)


def plot_area(height: float, margins: Margins, keys: Sequence[Key], width: float = COLUMN, **more: Any) -> Axes:
    """Axes of this height, on a page of their own."""
    left, right, top, bottom = margins
    figure, below = page(top + height + bottom, keys, width)
    return place(figure, left, below + bottom, width - left - right, height, **more)


def figure_of(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure
