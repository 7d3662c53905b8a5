"""The kinds of figure. Each holds its data, best tracker first, and gives it both as a drawing and as rows of a CSV."""

import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any, Literal, Protocol

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from vot_trackers.toolkit.analyses.bootstrap import Interval
from vot_trackers.toolkit.report.canvas import (
    COLUMN,
    SMALL,
    Key,
    Margins,
    figure_of,
    fitted,
    plot_area,
    text_width,
)
from vot_trackers.toolkit.report.looks import COLOURS, Look

Rows = Iterator[Sequence[Any]]  # a header, and then texts and numbers
_SPACING = 0.9  # of the lines of a label
_MARGINS = Margins(0.45, 0.12, 0.08, 0.35)
_HEIGHT = 1.95  # inches, of a plot with two axes


class Drawing(Protocol):
    def draw(self) -> Figure: ...

    def rows(self) -> Rows: ...


def _keys(looks: Mapping[Look, Any], scores: Mapping[Look, float] | None = None, lines: bool = True) -> list[Key]:
    styles = ({**look.marker(3.5 if lines else 4.5), **({} if lines else {"ls": ""})} for look in looks)
    texts = (f"{look.label} [{scores[look]:.3f}]" if scores else look.label for look in looks)
    return [Key(s, text, look.bold) for look, s, text in zip(looks, styles, texts, strict=True)]


def _axes(keys: list[Key], titles: tuple[str, str], title: str = "") -> Axes:
    axes = plot_area(_HEIGHT, _MARGINS._replace(top=0.2) if title else _MARGINS, keys)
    axes.set(xlabel=titles[0], ylabel=titles[1], title=title)
    width = COLUMN - _MARGINS.left - _MARGINS.right
    axes.xaxis.set_label_coords(0.5, -0.17 / _HEIGHT)
    axes.yaxis.set_label_coords(-0.29 / width, 0.5)
    axes.grid()
    return axes


@dataclass(frozen=True)
class Curves:
    """A curve per tracker, which may end early."""

    titles: tuple[str, str]
    x: np.ndarray
    curves: Mapping[Look, Sequence[float]]
    scores: Mapping[Look, float]
    marked: tuple[float, float] | None = None  # the span of x that the scores come from
    title: str = ""

    def draw(self) -> Figure:
        plain = len(self.curves) > len(COLOURS)  # Dashes then tell the curves apart, and markers would bury them.
        keys = _keys(self.curves, self.scores)
        keys = [key._replace(style=look.line()) for key, look in zip(keys, self.curves, strict=True)] if plain else keys
        axes = _axes(keys, self.titles, self.title)
        axes.set(xlim=(0, self.x[-1]), ylim=(0, 1.01))
        if self.marked:
            axes.axvspan(*self.marked, color="#000000", alpha=0.06, lw=0)
            axes.vlines(self.marked, 0, 1.01, colors="#555555", linestyles="--", lw=0.6, clip_on=False)
        for place, (look, y) in reversed(list(enumerate(self.curves.items()))):  # The best ends on top.
            staggered = (np.arange(4) + (place + 0.5) / len(self.curves)) / 4 * len(y)
            axes.plot(
                self.x[: len(y)],
                y,
                markevery=staggered.astype(int).tolist(),
                **(look.line() if plain else look.marker(3)),
            )
        return figure_of(axes)

    def rows(self) -> Rows:
        yield [self.titles[0], *(look.label for look in self.curves)]
        yield from zip_longest(self.x.tolist(), *self.curves.values())


@dataclass(frozen=True)
class TradeOff:
    """A curve per tracker in the unit square, with a marker where the harmonic mean of x and y is highest."""

    titles: tuple[str, str]
    curves: Mapping[Look, tuple[Sequence[float], Sequence[float]]]
    scores: Mapping[Look, float]

    def draw(self) -> Figure:
        axes = _axes(_keys(self.curves, self.scores), self.titles)
        axes.set(xlim=(0, 1), ylim=(0, 1.01))
        for look, curve in reversed(list(self.curves.items())):
            x, y = np.array(curve)
            axes.plot(x, y, markevery=[int(np.argmax(x * y / (x + y).clip(1e-9)))], **look.marker(5))
        return figure_of(axes)

    def rows(self) -> Rows:
        yield ["Tracker", *self.titles]
        yield from ((look.label, *point) for look, curve in self.curves.items() for point in zip(*curve, strict=True))


@dataclass(frozen=True)
class Points:
    """A point per tracker. The best are at top right, so ranks run backwards."""

    titles: tuple[str, str]
    points: Mapping[Look, tuple[float, float]]
    kind: Literal["shares", "ranks", "speed"] = "shares"

    def draw(self) -> Figure:
        axes, points = _axes(_keys(self.points, lines=False), self.titles), np.array([*self.points.values()])
        low, high = points.min(axis=0), points.max(axis=0)
        if self.kind == "ranks":
            worst = np.maximum(np.ceil(high), 2)
            margin = 0.05 * (worst - 1)
            axes.set(xlim=(worst[0] + margin[0], 1 - margin[0]), ylim=(worst[1] + margin[1], 1 - margin[1]))
            for axis in axes.xaxis, axes.yaxis:
                axis.set_major_locator(MaxNLocator(10, integer=True))
        elif self.kind == "speed":
            axes.set(xscale="log", xlim=(low[0] / 2, high[0] * 2), ylim=(0, min(1, high[1] * 1.1 + 0.02)))
            axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if high[0] < 100 * low[0] else (1,)))
            axes.xaxis.set_major_formatter("{x:g}")
            axes.xaxis.set_minor_formatter(NullFormatter())
        else:
            low, high = (low - 0.05).clip(0), (high + 0.05).clip(max=1)
            axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
            axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
        for look, point in reversed(list(self.points.items())):
            axes.plot(*point, **{**look.marker(6), "ls": ""})
        return figure_of(axes)

    def rows(self) -> Rows:
        yield ["Tracker", *self.titles]
        yield from ((look.label, *point) for look, point in self.points.items())


@dataclass(frozen=True)
class Radar:
    """A spoke for each attribute, all on one scale. The centre is a little under the lowest value, and so not 0."""

    title: str
    attributes: Sequence[str]
    values: Mapping[Look, Sequence[float | None]]
    scores: Mapping[Look, float]

    def draw(self) -> Figure:
        names = [textwrap.fill(name.replace("_", " "), 11, break_long_words=False) for name in self.attributes]
        names = [name if text_width(name) < 0.7 else fitted(name, 0.7) for name in names]
        side, rim = max(0.45, max(map(text_width, names)) + 0.1), 0.08 + 0.12 * max(n.count("\n") + 1 for n in names)
        margins = Margins(side, side, 0.36 + 0.12 * max(names[n].count("\n") for n in (-1, 0, 1)), rim)
        axes = plot_area(COLUMN - 2 * side, margins, _keys(self.values, self.scores), projection="polar")
        figure_of(axes).suptitle(self.title, y=1 - 0.04 / figure_of(axes).get_figheight(), size="medium")
        angles = (np.pi / 2 - 2 * np.pi * np.arange(len(names)) / len(names)) % (2 * np.pi)  # clockwise from the top
        values = np.array([*self.values.values()], float)
        known = values[np.isfinite(values)].tolist() or [0.0]
        rings = np.asarray(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(max(min(known) - 0.03, 0), max(*known, 0.1)))
        axes.set_xticks(angles, [])
        axes.set_yticks(rings[1:], [])
        axes.set(xlim=(0, 2 * np.pi), ylim=rings[[0, -1]])
        axes.spines["polar"].set_color("#b0b0b0")
        for ring in rings[1:-1] if len(rings) > 3 else rings[1:]:
            label: dict[str, Any] = {"ha": "center", "va": "center", "size": SMALL - 1, "color": "#404040"}
            halo = {"fc": "white", "ec": "none", "pad": 0.4, "alpha": 0.75}
            axes.text(np.pi / 2 - np.pi / len(names), ring, f"{ring:g}", bbox=halo, zorder=5, **label)
        for angle, name in zip(angles, names, strict=True):
            across, up = np.cos(angle), np.sin(angle)
            ha = "center" if abs(across) < 0.1 else "left" if across > 0 else "right"
            va = "center" if abs(up) < 0.75 else "bottom" if up > 0 else "top"
            offset = 3 * across, 3 * up
            style: dict[str, Any] = {"ha": ha, "va": va, "size": SMALL, "linespacing": _SPACING}
            axes.annotate(name, (angle, rings[-1]), offset, textcoords="offset points", **style)
        for look, row in reversed(list(zip(self.values, values, strict=True))):
            axes.plot(np.r_[angles, angles[0]], np.r_[row, row[0]], **look.marker(2.4))
        return figure_of(axes)

    def rows(self) -> Rows:
        yield ["Attribute", *(look.label for look in self.values)]
        yield from zip(self.attributes, *self.values.values(), strict=True)


def _tracker_rows(looks: Sequence[Look], xlabel: str, height: float, title: str = "") -> Axes:
    """Axes with a row per tracker from the top down, the row of tracker i centred on -i."""
    names = [fitted(look.label, 1.2, look.bold) for look in looks]
    left = max(text_width(name, look.bold) for name, look in zip(names, looks, strict=True)) + 0.1
    height = max(height, *(0.125 * name.count("\n") + 0.14 for name in names))
    title = fitted(title, COLUMN - left - 0.15)
    top = 0.18 + 0.125 * title.count("\n") if title else 0.05
    axes = plot_area(len(looks) * height, Margins(left, 0.12, top, 0.33), [], xlabel=xlabel)
    axes.set_title(title, size=SMALL, linespacing=_SPACING)
    axes.set_yticks(-np.arange(len(looks)), names, linespacing=_SPACING)
    for label, look in zip(axes.get_yticklabels(), looks, strict=True):
        label.set_fontweight("bold" if look.bold else "normal")
    axes.set_ylim(0.5 - len(looks), 0.5)
    axes.tick_params(axis="y", length=0)
    axes.locator_params("x", nbins=5)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return axes


@dataclass(frozen=True)
class Intervals:
    title: str
    values: Mapping[Look, tuple[float, Interval]]

    def draw(self) -> Figure:
        axes = _tracker_rows(list(self.values), self.title, 0.16)
        for row, (look, (value, span)) in enumerate(self.values.items()):
            axes.plot(span, [-row, -row], **look.line())
            axes.plot(value, -row, **look.marker(5))
        return figure_of(axes)

    def rows(self) -> Rows:
        yield ["Tracker", self.title, "Low", "High"]
        yield from ((look.label, value, *span) for look, (value, span) in self.values.items())


@dataclass(frozen=True)
class Timeline:
    """A strip per tracker, from overlap 0 at its foot to 1 at its top, with a cross on each frame that failed."""

    title: str
    looks: Sequence[Look]
    overlaps: np.ndarray  # a row per tracker and a column per frame
    failures: np.ndarray

    def draw(self) -> Figure:
        axes = _tracker_rows(self.looks, "Frame", 0.25, self.title)
        frames = np.arange(1, self.overlaps.shape[1] + 1)
        axes.set_xlim(0, len(frames) + 1)
        for row, (look, overlap, failed) in enumerate(zip(self.looks, self.overlaps, self.failures, strict=True)):
            foot, height = -row - 0.42, 0.84
            axes.axhspan(foot, foot + height, color=look.colour, alpha=0.08, lw=0)
            axes.plot(frames, foot + height * overlap, color=look.colour, lw=0.6)
            axes.plot(frames[failed], np.full(failed.sum(), foot), "x", ms=3, mew=0.8, color="black", clip_on=False)
        return figure_of(axes)

    def rows(self) -> Rows:
        yield ["Frame", *(f"{look.label} {what}" for look in self.looks for what in ("overlap", "failure"))]
        columns = (
            column.tolist() for pair in zip(self.overlaps, self.failures.astype(int), strict=True) for column in pair
        )
        yield from zip(range(1, self.overlaps.shape[1] + 1), *columns, strict=True)
