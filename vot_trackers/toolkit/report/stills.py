"""A strip of frames with several trackers' boxes, as papers print for a qualitative comparison."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.patheffects import withStroke

from vot_trackers.core.types import Pixels
from vot_trackers.toolkit.report.canvas import COLUMN, SMALL, Key, page, place
from vot_trackers.toolkit.report.figures import Rows
from vot_trackers.toolkit.report.looks import Look

_NARROWEST, _GAP = 0.78, 0.02  # inches, of a still and between two
_OUTLINED = [withStroke(linewidth=1.5, foreground="black")]
_TRUTH: dict[str, Any] = {"color": "white", "lw": 0.7, "path_effects": _OUTLINED}


@dataclass(frozen=True)
class Stills:
    frames: list[int]  # from 1
    pictures: list[Pixels]  # BGR
    truth: np.ndarray  # x, y, w, h on each of the frames; NaN where there is no box
    boxes: Mapping[Look, np.ndarray]
    centres: np.ndarray  # x, y of what each still magnifies
    zoom: float = 1
    width: float = COLUMN

    def draw(self) -> Figure:
        rows = math.ceil(len(self.frames) / (self.width // _NARROWEST))
        columns, size = math.ceil(len(self.frames) / rows), np.array(self.pictures[0].shape[1::-1])
        width = (self.width - _GAP * (columns - 1)) / columns
        height = width * size[1] / size[0]
        keys = [Key(look.line(), look.label, look.bold) for look in self.boxes]
        keys.insert(0, Key(_TRUTH, "Ground truth"))
        figure, below = page(rows * (height + _GAP), keys, self.width)
        for index, picture in enumerate(self.pictures):
            row, column = divmod(index, columns)
            axes = place(
                figure, column * (width + _GAP), below + (rows - row - 1) * (height + _GAP) + _GAP, width, height
            )
            axes.set_axis_off()
            axes.imshow(picture[:, :, ::-1], extent=(0, size[0], size[1], 0), aspect="auto")
            view = size / self.zoom
            left, top = (self.centres[index] - view / 2).clip(0, size - view)
            axes.set(xlim=(left, left + view[0]), ylim=(top + view[1], top))
            layers = [(boxes, look.line() | {"lw": 1.2 if look.bold else 0.7}) for look, boxes in self.boxes.items()]
            for boxes, style in (self.truth, _TRUTH), *reversed(layers):
                x, y, w, h = boxes[index]
                if np.isfinite(boxes[index]).all():
                    axes.add_patch(Rectangle((x, y), w, h, fill=False, **style))
            label = f"#{self.frames[index]}"
            corner: dict[str, Any] = {"xycoords": "axes fraction", "textcoords": "offset points", "va": "top"}
            axes.annotate(label, (0, 1), (2, -2), color="white", size=SMALL, path_effects=_OUTLINED, zorder=5, **corner)
        return figure

    def rows(self) -> Rows:
        yield ["Frame", "Tracker", "x", "y", "w", "h"]
        layers = [("Ground truth", self.truth), *((look.label, boxes) for look, boxes in self.boxes.items())]
        for index, frame in enumerate(self.frames):
            yield from ((frame, name, *boxes[index].round(4).tolist()) for name, boxes in layers)
