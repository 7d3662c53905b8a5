"""A picture of what a tracker sees: its feature channels and its filter's response."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.figure import Figure, SubFigure
from matplotlib.patches import Rectangle

from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Tracker, View
from vot_trackers.footage.stream import Exposure
from vot_trackers.tracking.drawing.annotate import Screen
from vot_trackers.tracking.drawing.saving import save_figure


def save_view(path: Path, title: str, exposure: Exposure, trackers: Mapping[Any, Tracker]) -> None:
    """One row for each tracker, around its current box."""
    figure = Figure((15, 4.6 * len(trackers)), layout="constrained")
    rows = figure.subfigures(len(trackers), squeeze=False)[:, 0]
    for row, (target, tracker) in zip(rows, trackers.items(), strict=True):
        row.suptitle(title + f", target {target}" * (len(trackers) > 1))
        left, middle, right = row.subfigures(1, 3, width_ratios=(1, 2.2, 1.2))
        view = tracker.view(exposure.pixels)
        _draw_target(left, exposure, tracker.box)
        _draw_channels(middle, view)
        _draw_response(right, view)
    save_figure(figure, path, dpi=110)


def _draw_target(panel: SubFigure, exposure: Exposure, box: Box) -> None:
    frame = exposure.pixels
    rows, cols = frame.shape[:2]
    axes, around = panel.subplots(), box.scaled(3, 3)
    axes.imshow(Screen(frame, box).show(frame, box)[:, :, ::-1], extent=(0, cols, rows, 0), aspect=1 / exposure.aspect)
    axes.add_patch(Rectangle((box.x, box.y), box.w, box.h, fill=False, edgecolor="lime"))
    axes.set_xlim(max(around.x, 0), min(around.x + around.w, cols))
    axes.set_ylim(min(around.y + around.h, rows), max(around.y, 0))
    panel.suptitle("The box before the search", fontsize="medium")


def _draw_channels(panel: SubFigure, view: View) -> None:
    rows, cols, count = view.channels.shape
    across = min(count, math.ceil(math.sqrt(2 * count * rows / cols)))
    grid = panel.subplots(math.ceil(count / across), across, squeeze=False).ravel()
    for axes in grid:
        axes.set_axis_off()
    for index, axes in enumerate(grid[:count]):
        axes.imshow(view.channels[:, :, index], cmap="gray")
        axes.text(0.03, 0.97, str(index), color="yellow", size=7, va="top", transform=axes.transAxes)
    panel.suptitle(f"{count} channel{'s' * (count > 1)} of {cols}x{rows}, each on its own scale", fontsize="medium")


def _draw_response(panel: SubFigure, view: View) -> None:
    rows, cols = view.response.shape
    axes, left, top = panel.subplots(), -(cols // 2) - 0.5, -(rows // 2) - 0.5
    image = axes.imshow(view.response, cmap="inferno", extent=(left, left + cols, top + rows, top))
    row, col = np.unravel_index(np.argmax(view.response), (rows, cols))
    axes.plot(col - cols // 2, row - rows // 2, "+", color="cyan")
    axes.set_xlabel("shift in cells")
    panel.colorbar(image, shrink=0.8)
    panel.suptitle(f"Response, peak {view.response.max():.2f}", fontsize="medium")
