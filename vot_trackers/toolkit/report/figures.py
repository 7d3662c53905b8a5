"""The report's figures. A tracker has the same colour and marker in all of them."""

import textwrap
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, MaxNLocator, NullFormatter

from vot_trackers.toolkit.analyses.bootstrap import Interval

# 15 colours and 14 markers: the pair repeats only after 210 trackers.
COLOURS = (
    *("#d62728", "#1f77b4", "#2ca02c", "#ff7f0e", "#7b3fb5", "#000000", "#17becf", "#e845b8"),
    *("#8c564b", "#a8a500", "#14207a", "#808080", "#00705f", "#ff9896", "#8fb4f0"),
)
MARKERS = "os^Dv*PX<>hpd8"
WIDTH = 8.6  # inches
LEGEND_ROW = 0.22  # inches


@dataclass(frozen=True)
class Look:
    label: str
    number: int

    @property
    def colour(self) -> str:
        return COLOURS[self.number % len(COLOURS)]

    @property
    def name(self) -> str:
        return textwrap.fill(self.label, 30)

    def style(self, size: float = 9) -> dict[str, Any]:
        """The face is translucent, so that trackers on the same spot all show."""
        marker = MARKERS[self.number % len(MARKERS)]
        size *= 1.4 if marker == "*" else 1
        face = to_rgba(self.colour, 0.6)
        return {"color": self.colour, "marker": marker, "ms": size, "mfc": face, "mew": 1.3, "clip_on": False}


def _axes(looks: Sequence[Look], xlabel: str, ylabel: str, values: Sequence[float] = (), ls: str = "") -> Axes:
    """Axes with a legend beside them, which gives each tracker's value if there are any."""
    names = [f"{look.name} [{values[i]:.3f}]" if values else look.name for i, look in enumerate(looks)]
    lines = sum(name.count("\n") + 1 for name in names)
    figure = Figure(figsize=(WIDTH, max(4.8, LEGEND_ROW * lines + 0.5)))
    axes = figure.add_subplot(xlabel=xlabel, ylabel=ylabel)
    axes.grid()
    figure.legend([Line2D([], [], ls=ls, **look.style(8)) for look in looks], names, loc="outside right upper")
    return axes


def _points(axes: Axes, looks: Sequence[Look], points: Iterable[tuple[float, float]]) -> Figure:
    for look, (x, y) in reversed(list(zip(looks, points, strict=True))):  # the best ends on top
        axes.plot(x, y, ls="", **look.style(10))
    return _figure(axes)


def _figure(axes: Axes) -> Figure:
    assert isinstance(axes.figure, Figure)
    return axes.figure


def ranks(looks: Sequence[Look], points: Sequence[tuple[float, float]]) -> Figure:
    """Takes (robustness rank, accuracy rank). Both axes run backwards, to put the best at top right."""
    axes = _axes(looks, "Robustness rank", "Accuracy rank")
    worst = np.maximum(np.ceil(np.max(points, axis=0)), 2)
    margin = 0.05 * (worst - 1)
    axes.set(xlim=(worst[0] + margin[0], 1 - margin[0]), ylim=(worst[1] + margin[1], 1 - margin[1]))
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(14, integer=True))
    return _points(axes, looks, points)


def raw_scores(looks: Sequence[Look], points: Sequence[tuple[float, float]], xlabel: str) -> Figure:
    """Takes (robustness, accuracy)."""
    axes = _axes(looks, xlabel, "Accuracy")
    low, high = (np.min(points, axis=0) - 0.05).clip(0), (np.max(points, axis=0) + 0.05).clip(max=1)
    high[0] += 0.05 * (high[0] - low[0])  # A marker on the right edge would pass for one of the legend's.
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]))
    return _points(axes, looks, points)


def speed(looks: Sequence[Look], points: Sequence[tuple[float, float]], unit: str) -> Figure:
    """Takes (speed, EAO)."""
    axes = _axes(looks, f"Speed ({unit})", "Expected average overlap")
    speeds, eaos = np.transpose(points)
    axes.set(xscale="log", xlim=(speeds.min() / 2, speeds.max() * 2), ylim=(0, min(1, eaos.max() * 1.1 + 0.02)))
    axes.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter(NullFormatter())
    return _points(axes, looks, points)


def curves(
    looks: Sequence[Look],
    x: np.ndarray,
    ys: Sequence[Sequence[float]],
    values: Sequence[float],
    titles: tuple[str, str],
    marked: tuple[float, float] | None = None,
) -> Figure:
    """A curve per tracker, which may end early, with the span `marked` shaded."""
    axes = _axes(looks, *titles, values, ls="-")
    axes.set(xlim=(0, x[-1]), ylim=(0, 1.01))
    if marked:
        axes.axvspan(*marked, color="#000000", alpha=0.06, lw=0)
        axes.vlines(marked, 0, 1.01, colors="#555555", linestyles="--", lw=1, clip_on=False)
    for place, (look, y) in reversed(list(enumerate(zip(looks, ys, strict=True)))):
        staggered = (np.arange(5) + (place + 0.5) / len(looks)) / 5 * len(y)
        axes.plot(x[: len(y)], y, lw=1.4, markevery=staggered.astype(int).tolist(), **look.style(6.5))
    return _figure(axes)


def trade_off(
    looks: Sequence[Look],
    xs: Sequence[Sequence[float]],
    ys: Sequence[Sequence[float]],
    values: Sequence[float],
    titles: tuple[str, str],
) -> Figure:
    """A curve per tracker in the unit square, with a marker where the harmonic mean of x and y is highest."""
    axes = _axes(looks, *titles, values, ls="-")
    axes.set(xlim=(0, 1), ylim=(0, 1.01))
    for look, x, y in reversed(list(zip(looks, map(np.array, xs), map(np.array, ys), strict=True))):
        axes.plot(x, y, lw=1.4, markevery=[int(np.argmax(x * y / (x + y).clip(1e-9)))], **look.style())
    return _figure(axes)


def _rows(looks: Sequence[Look], xlabel: str, height: float) -> Axes:
    """Axes with a row per tracker from the top down, the row of tracker i centred on -i."""
    lines = max(look.name.count("\n") + 1 for look in looks)
    axes = Figure(figsize=(WIDTH, 0.9 + len(looks) * max(height, 0.18 * lines))).add_subplot(xlabel=xlabel)
    axes.set_yticks(-np.arange(len(looks)), [look.name for look in looks])
    axes.set_ylim(0.5 - len(looks), 0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.grid(axis="x")
    return axes


def intervals(looks: Sequence[Look], values: Sequence[float], spans: Sequence[Interval], xlabel: str) -> Figure:
    axes = _rows(looks, xlabel, 0.3)
    for row, (look, value, span) in enumerate(zip(looks, values, spans, strict=True)):
        axes.hlines(-row, *span, colors=look.colour)
        axes.plot(value, -row, **look.style())
    return _figure(axes)


def timeline(looks: Sequence[Look], overlaps: np.ndarray, failures: np.ndarray, name: str) -> Figure:
    """A strip per tracker, from overlap 0 at its foot to 1 at its top, with a cross on each frame that failed."""
    axes = _rows(looks, "Frame", 0.42)
    frames = np.arange(1, len(overlaps[0]) + 1)
    axes.set_xlim(0, len(frames) + 1)
    axes.set_title(textwrap.fill(name, 70), loc="left", fontsize=10)
    for row, (look, overlap, failed) in enumerate(zip(looks, overlaps, failures, strict=True)):
        foot, height = -row - 0.42, 0.84
        axes.axhspan(foot, foot + height, color=look.colour, alpha=0.08, lw=0)
        axes.plot(frames, foot + height * overlap, color=look.colour, lw=1.1)
        axes.plot(frames[failed], np.full(failed.sum(), foot), "X", ms=8, mfc="#e00000", mec="white", clip_on=False)
    return _figure(axes)
