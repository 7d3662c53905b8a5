"""The targets' paths, drawn on one frame."""

import math
from array import array
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib import patheffects
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.transforms import Affine2D
from mpl_toolkits.axes_grid1.anchored_artists import AnchoredSizeBar

from vot_trackers.core.levels import Levels
from vot_trackers.tracking.drawing.annotate import Screen, colour_of
from vot_trackers.tracking.drawing.saving import save_figure
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import Meter
from vot_trackers.tracking.outputs.film import Film, Measured
from vot_trackers.tracking.prompts import Target

_WIDTH, _TALLEST = 7.0, 8.0  # inches
_LISTED = 12  # targets at most that the legend names; each is also named at its path's end
_OUTLINE = [patheffects.withStroke(linewidth=2.8, foreground="black", alpha=0.7)]
_BREAK = math.nan, math.nan, 0.0


class PathsPicture:
    """The still is the frame with the most targets in sight, and of those one with a prompt.

    Paths lie where they do on the ground, so with a moving camera they may go on beyond the still.
    """

    def __init__(self, path: Path, film: Film, meter: Meter) -> None:
        self._path, self._film, self._meter = path, film, meter
        self._points: dict[Target, array[float]] = {}  # x, y and whether it is hidden
        self._distances: dict[Target, float] = {}
        self._drawn: set[Target] = set()
        self._still, self._merit = film.first, (-1, False)

    def add(self, estimates: Estimates, measured: Measured) -> None:
        for target in self._drawn - measured.keys():
            self._points[target].extend(_BREAK)
        self._drawn = set(measured)
        for target, own in measured.items():
            assert own.place is not None
            point = own.place.real, own.place.imag, target in estimates.occluded
            self._points.setdefault(target, array("d")).extend(point)
            self._distances[target] = own.distance or 0.0
        if (merit := (len(self._drawn - estimates.occluded), bool(estimates.prompted))) > self._merit:
            assert self._meter.ground
            rows, cols = estimates.frame.shape[:2]
            self._still, self._merit = estimates, merit
            self._corners = [self._meter.ground.place(x, y) for y in (0, rows) for x in (0, cols)]

    def close(self) -> None:
        if not self._points:
            return
        figure = Figure(layout="constrained")
        axes, still = figure.subplots(), self._still
        self._draw_still(axes)
        keys = [self._draw(axes, target) for target in self._points]
        keys = keys if len(keys) <= _LISTED else []
        keys += [Line2D([], [], color="0.2", marker="o", linestyle="", label="start")]
        if any(any(points[2::3]) for points in self._points.values()):
            keys += [Line2D([], [], color="0.2", linestyle=":", label="hidden")]
        legend = figure.legend(handles=keys, loc="outside lower center", ncols=min(len(keys), 3), frameon=False)
        for text in legend.get_texts():
            text.set_parse_math(False)
        axes.set_title(f"{_text(self._film.name)}, frame {still.number}", parse_math=False, fontsize="medium")
        axes.set(xticks=[], yticks=[], facecolor="0.25")
        self._draw_scale(axes)
        wide, tall = (abs(high - low) for low, high in (axes.get_xlim(), axes.get_ylim()))
        figure.set_size_inches(_WIDTH, min(_WIDTH * tall / wide, _TALLEST) + 0.5 + 0.25 * math.ceil(len(keys) / 3))
        save_figure(figure, self._path, dpi=200)

    def _draw_still(self, axes: Axes) -> None:
        frame, box = self._still.frame, next(iter(self._still.found.values())).box
        origin, across, down = self._corners[0], *(corner - self._corners[0] for corner in self._corners[1:3])
        lying = Affine2D.from_values(across.real, across.imag, down.real, down.imag, origin.real, origin.imag)
        placed: dict[str, Any] = {
            "extent": (0, 1, 1, 0),
            "transform": lying + axes.transData,
            "interpolation": "bilinear",
        }
        if frame.dtype == np.uint8:
            axes.imshow(Screen(frame, box).show(frame, box)[:, :, ::-1], **placed)
        else:  # The scenery gets the greys, since it tells where the paths lie.
            levels = Levels(frame, box)
            grey = levels.grey(levels.picture(np.atleast_3d(frame)))
            low, high = np.percentile(grey, (1, 99))
            axes.imshow(grey, cmap="gray", vmin=low, vmax=low + 1.4 * (high - low), **placed)
        points = [np.frombuffer(points).reshape(-1, 3)[:, :2] for points in self._points.values()]
        shown = np.concatenate([[(corner.real, corner.imag) for corner in self._corners], *points])
        (left, top), (right, bottom) = np.nanmin(shown, 0), np.nanmax(shown, 0)
        axes.set(xlim=(left, right), ylim=(bottom, top))

    def _draw(self, axes: Axes, target: Target) -> Line2D:
        x, y, hidden = np.frombuffer(self._points[target]).reshape(-1, 3).T
        colour = "#{2:02x}{1:02x}{0:02x}".format(*colour_of(list(self._film.classes).index(target)))
        beside = np.convolve(hidden, (1, 1, 1))[1:-1] > 0  # A dotted stretch reaches to the sightings on both sides.
        axes.plot(x, np.where(beside, y, np.nan), color=colour, linewidth=1.5, linestyle=":")
        axes.plot(x, np.where(hidden, np.nan, y), color=colour, linewidth=1.5, path_effects=_OUTLINE)
        axes.plot(x[0], y[0], "o", color=colour, markeredgecolor="black", markersize=6)
        last = np.flatnonzero(np.isfinite(x))[-1]
        style: dict[str, Any] = {
            "color": colour,
            "size": 8,
            "path_effects": _OUTLINE,
            "parse_math": False,
            "clip_on": True,
        }
        leftwards = x[last] > np.mean(axes.get_xlim())
        axes.annotate(
            _text(target),
            (x[last], y[last]),
            (-3 if leftwards else 3, 4),
            textcoords="offset points",
            ha="right" if leftwards else "left",
            **style,
        )
        kind, distance = self._film.classes[target], self._distances[target]
        length = f"{distance:.0f}" if distance >= 100 else f"{distance:.3g}"
        label = f" {_text(target)}{f' ({kind})' * bool(kind)}: {length} {self._meter.units.length}"
        return Line2D([], [], color=colour, linewidth=2.5, label=label)

    def _draw_scale(self, axes: Axes) -> None:
        scale, (left, right) = self._meter.scale or 1.0, axes.get_xlim()
        decade = 10.0 ** math.floor(math.log10(most := (right - left) * scale / 4))
        length = max(step * decade for step in (1, 2, 5) if step * decade <= most)
        label = f"{length:g} {self._meter.units.length}"
        bar = AnchoredSizeBar(axes.transData, length / scale, label, "lower left", pad=0.4, borderpad=0.6, sep=3)
        bar.patch.set(alpha=0.75, linewidth=0)
        axes.add_artist(bar)


def _text(name: Target) -> str:
    return str(name).encode(errors="replace").decode()
