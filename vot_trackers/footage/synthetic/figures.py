"""The people, vehicles and animals of the synthetic scenes, drawn as heat and coverage."""

import math
from collections.abc import Sequence

import cv2
import numpy as np

from vot_trackers.core.types import Floats

SIDE = 160  # pixels of a figure's square; the shapes below are in shares of it
Point = tuple[float, float]


class Figure:
    """`layers` holds heat, on a scale from 0 (night sky) to 1 (an engine), and coverage."""

    def __init__(self) -> None:
        self.layers: Floats = np.zeros((SIDE, SIDE, 2), np.float32)

    def line(self, points: Sequence[Point], width: float, heat: float) -> None:
        cv2.polylines(self.layers, [_pixels(points)], False, (heat, 1), max(1, round(width * SIDE)))

    def polygon(self, points: Sequence[Point], heat: float) -> None:
        cv2.fillPoly(self.layers, [_pixels(points)], (heat, 1))

    def oval(self, x: float, y: float, across: float, down: float, heat: float) -> None:
        centre, radii = _pixels([(x, y), (across, down)]).tolist()
        cv2.ellipse(self.layers, centre, radii, 0, 0, 360, (heat, 1), cv2.FILLED)

    def limb(self, root: Point, length: float, angles: tuple[float, float], width: float, heat: float) -> Point:
        """Two jointed segments, at angles from straight down. Returns their end."""
        points = [root]
        for angle in angles:
            points.append((points[-1][0] + length * math.sin(angle), points[-1][1] + length * math.cos(angle)))
        self.line(points[:2], width, heat)
        self.line(points[1:], width * 0.7, heat * 0.94)
        return points[2]


def _pixels(points: Sequence[Point]) -> np.typing.NDArray[np.int32]:
    return np.round(np.array(points) * SIDE).astype(np.int32)


def person(stride: float, coat: float) -> Figure:
    """Seen from the side, facing right, at the phase `stride` of the gait; `coat` is the clothes' heat."""
    figure = Figure()
    for side in (math.pi, 0.0):
        swing = 0.36 * math.sin(stride + side)
        bend = 0.45 * max(0.0, math.cos(stride + side))
        figure.limb((0.5, 0.52), 0.22, (swing, swing - bend), 0.1, coat + 0.09 - 0.02 * side)
        hand = figure.limb((0.5, 0.23), 0.15, (-swing, 0.35 - swing), 0.06, coat + 0.04)
        figure.oval(*hand, 0.025, 0.03, 0.85)
        if side:
            figure.oval(0.5, 0.37, 0.105, 0.2, coat)
    figure.oval(0.51, 0.1, 0.06, 0.075, 0.72)
    figure.oval(0.53, 0.115, 0.04, 0.055, 0.92)
    return figure


def car(turn: float, body: float) -> Figure:
    """Seen from the front, showing more of its flank as `turn` goes from 0 to 1."""
    figure, tail = Figure(), 0.4 - 0.36 * turn
    figure.polygon([(0.4, 0.5), (0.48, 0.3), (tail + 0.1, 0.31), (tail, 0.48), (tail, 0.67), (0.4, 0.72)], body - 0.05)
    figure.polygon([(0.4, 0.48), (0.46, 0.33), (tail + 0.11, 0.34), (tail + 0.05, 0.47)], 0.24)
    figure.polygon([(0.38, 0.72), (0.38, 0.5), (0.48, 0.3), (0.84, 0.3), (0.95, 0.5), (0.95, 0.72)], body)
    figure.polygon([(0.44, 0.47), (0.51, 0.33), (0.82, 0.33), (0.89, 0.47)], 0.2)
    figure.line([(0.56, 0.59), (0.78, 0.59)], 0.07, 0.95)
    figure.line([(0.48, 0.73), (0.86, 0.73)], 0.03, 0.85)
    for x in (0.45, 0.89):
        figure.oval(x, 0.56, 0.04, 0.028, 0.8)
    for x, y in ((tail + 0.07, 0.69), (0.43, 0.73), (0.89, 0.73)):
        figure.oval(x, y, 0.05, 0.07, 0.76)
    return figure


def drone(bank: float) -> Figure:
    figure = Figure()
    for side in (-1, 1):
        x, y = 0.5 + 0.3 * side, 0.44 + 0.3 * side * bank
        figure.line([(0.5, 0.5), (x, y)], 0.06, 0.45)
        figure.line([(0.5 + 0.08 * side, 0.55), (0.5 + 0.16 * side, 0.76)], 0.04, 0.38)
        figure.line([(x - 0.16, y - 0.1), (x + 0.16, y - 0.1)], 0.03, 0.36)
        figure.oval(x, y - 0.02, 0.06, 0.08, 0.8)
    figure.oval(0.5, 0.52, 0.15, 0.11, 0.72)
    return figure


def bird(beat: float) -> Figure:
    figure, lift = Figure(), 0.25 * math.sin(beat)
    figure.line(
        [(0.05, 0.5 - lift), (0.28, 0.42 - lift / 2), (0.5, 0.5), (0.72, 0.42 - lift / 2), (0.95, 0.5 - lift)],
        0.08,
        0.5,
    )
    figure.oval(0.5, 0.52, 0.13, 0.1, 0.72)
    return figure


def deer(stride: float, graze: float, fur: float) -> Figure:
    """Facing right, with its head lowered as `graze` goes from 0 to 1."""
    figure = Figure()
    for x, phase in ((0.24, 0.0), (0.28, math.pi), (0.56, math.pi), (0.6, 0.0)):
        swing = 0.4 * math.sin(stride + phase)
        figure.limb((x, 0.55), 0.19, (swing, swing - 0.3 * max(0.0, math.cos(stride + phase))), 0.055, fur + 0.06)
    figure.oval(0.42, 0.49, 0.26, 0.115, fur)
    figure.oval(0.42, 0.56, 0.17, 0.045, fur + 0.12)
    x, y = 0.76 + 0.04 * graze, 0.25 + 0.42 * graze
    figure.line([(0.62, 0.46), (x, y)], 0.09, fur + 0.05)
    figure.line([(x - 0.02, y), (x - 0.06, y - 0.11)], 0.03, fur + 0.1)
    figure.line([(x, y), (x + 0.11, y + 0.04 + 0.06 * graze)], 0.07, fur + 0.22)
    return figure
