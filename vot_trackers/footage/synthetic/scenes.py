"""The scripts of the synthetic scenes: the scenery, and who is where in each frame.

Every movement is periodic, so a scene can run for any number of frames. Places are in the pixels of a still camera.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.types import Floats
from vot_trackers.footage.synthetic import figures

WIDTH, HEIGHT = 320, 256
MARGIN = 64  # scenery beyond each edge, for the camera to move over


class Actor(NamedTuple):
    figure: figures.Figure
    x: float  # of the centre of the figure's square
    y: float
    side: float
    facing: float = 1.0  # -1 mirrors the figure; values between narrow it, as in a turn


class Moment(NamedTuple):
    target: Actor
    behind: tuple[Actor, ...] = ()
    before: tuple[Actor, ...] = ()
    camera: tuple[float, float] = (0.0, 0.0)
    offset: float = 0.0  # heat that the sensor adds to every pixel


class Scenery:
    """Heat and coverage, painted from back to front."""

    def __init__(self, random: Generator) -> None:
        self.random = random
        self.y, self.x = np.mgrid[-MARGIN : HEIGHT + MARGIN, -MARGIN : WIDTH + MARGIN].astype(np.float32)
        self.layers: Floats = np.zeros((*self.x.shape, 2), np.float32)

    def texture(self, across: float, down: float) -> Floats:
        """Fractal noise of about unit deviation, whose largest features have this size."""
        rows, cols = self.x.shape
        total = np.zeros((rows, cols), np.float32)
        for octave in (1, 2, 4):
            grid = self.random.standard_normal((int(rows * octave / down) + 2, int(cols * octave / across) + 2))
            total += cv2.resize(grid.astype(np.float32), (cols, rows), interpolation=cv2.INTER_CUBIC) / octave
        return total

    def paint(self, where: np.typing.ArrayLike, heat: Floats | float) -> None:
        np.copyto(self.layers[..., 0], heat, where=np.asarray(where, bool))
        np.copyto(self.layers[..., 1], 1, where=np.asarray(where, bool))

    def block(self, x: float, y: float, w: float, h: float, heat: Floats | float) -> None:
        self.paint((self.x >= x) & (self.x < x + w) & (self.y >= y) & (self.y < y + h), heat)

    def bush(self, x: float, y: float, across: float, down: float, heat: float, gaps: float = 0.15) -> None:
        leaves = self.texture(7, 7)
        inside = np.hypot((self.x - x) / across, (self.y - y) / down) + gaps * leaves < 1
        self.paint(inside, heat + 0.03 * leaves + 0.03 * (self.y - y) / down)

    def tree(self, x: float, foot: float, height: float, trunk: float) -> None:
        self.block(x - trunk / 2, foot - height, trunk, height, 0.49 + 0.03 * self.texture(3, 14))
        self.bush(x, foot - height, height * 0.36, height * 0.34, 0.3)

    def landscape(self, horizon: float) -> None:
        """Clouds, a line of woods, and rough ground."""
        self.paint(True, 0.1 + 0.0005 * self.y + 0.07 * np.clip(self.texture(90, 34), 0, 2))
        self.paint(self.y > horizon - 20 + 7 * self.texture(24, 200), 0.33 + 0.04 * self.texture(8, 8))
        self.paint(self.y > horizon, 0.38 + 0.03 * self.texture(50, 10) + 0.018 * self.texture(4, 4))


@dataclass(frozen=True)
class Scene:
    length: int  # frames in the demo
    build: Callable[[Scenery, Scenery], None]  # paints what is behind the actors and what is before them
    moment: Callable[[int], Moment]
    noise: float  # the sensor's, in heat
    radiometric: bool = False  # 16-bit counts in a narrow band, with stuck pixels


def _sway(time: float, period: float) -> float:
    return math.sin(2 * math.pi * time / period)


def _ease(value: float) -> float:
    """A smooth step from 0 to 1 as the value goes from 0 to 1."""
    return 0.5 - 0.5 * math.cos(math.pi * min(max(value, 0.0), 1.0))


def _patrol(time: float, start: float, end: float, frames: float) -> tuple[float, float]:
    """The place and the facing of one who walks from `start` to `end` in so many frames, turns, and walks back."""
    phase = math.pi * time / frames
    share = 0.5 - math.asin(0.99 * math.cos(phase)) / (2 * math.asin(0.99))
    heading = math.sin(phase) * (end - start)
    return start + share * (end - start), math.copysign(min(1.0, 0.55 + abs(heading) / 80), heading)


def _street(back: Scenery, front: Scenery) -> None:
    back.landscape(150)
    wall, x = 0.02 * back.texture(30, 30), -MARGIN
    while x < WIDTH + MARGIN:
        width, top = int(back.random.integers(3, 6)) * 18 + 8, int(back.random.integers(30, 85))
        back.block(x, top, width, 165 - top, back.random.uniform(0.33, 0.46) + wall)
        back.block(x - 2, top - 4, width + 4, 5, 0.24)
        for left in range(x + 8, x + width - 10, 18):
            for row in range(top + 9, 146, 24):
                back.block(left, row, 10, 15, back.random.choice([0.25, 0.3, 0.56, 0.7]) + wall)
        x += width + int(back.random.integers(4, 22))
    back.paint(back.y > 206, 0.46 + 0.02 * back.texture(70, 5))
    back.block(-MARGIN, 204, WIDTH + 2 * MARGIN, 3, 0.3)
    for left in range(-MARGIN, WIDTH + MARGIN, 56):
        back.block(left, 238, 28, 3, 0.36)
    front.tree(205, 202, 108, 11)
    front.block(78, 96, 3, 107, 0.3)
    front.block(72, 92, 15, 5, 0.95)


def _crossing(time: int) -> Moment:
    def walker(start: float, end: float, frames: float, ahead: float, y: float, side: float, coat: float) -> Actor:
        x, facing = _patrol(time + ahead, start, end, frames)
        return Actor(figures.person(x * 10 / side, coat), x, y + 0.6 * math.cos(x * 20 / side), side, facing)

    return Moment(
        walker(30, 285, 170, 12, 168, 50, 0.62),
        behind=(walker(330, 20, 230, 30, 158, 44, 0.66), walker(120, 340, 260, 40, 154, 40, 0.58)),
        before=(walker(290, -20, 150, 15, 173, 55, 0.6),),
    )


def _road(back: Scenery, front: Scenery) -> None:
    back.landscape(84)
    depth = (back.y - 84) / 130
    aside = np.abs(back.x - (70 + 105 * depth)) / np.maximum(8 + 125 * depth, 1)
    back.paint((depth > 0) & (aside < 1), 0.5 + 0.015 * back.texture(12, 40) + 0.04 * np.cos(12 * aside))
    back.paint((depth > 0) & (aside < 0.02) & (np.sin(9 / (np.abs(depth) + 0.25)) > 0), 0.36)
    for x, foot, height in ((128, 92, 26), (190, 106, 42), (270, 128, 64), (14, 116, 48)):
        back.tree(x, foot, height, height / 10)
    front.block(140, 104, 4, 220, 0.3)
    front.block(131, 92, 22, 16, 0.18)


def _approach(time: int) -> Moment:
    def driver(depth: float, lane: float, turn: float, body: float) -> Actor:
        side = 16 + 92 * depth
        return Actor(figures.car(turn, body), 70 + (105 + 125 * lane) * depth, 84 + 130 * depth - 0.25 * side, side)

    near = _ease(1 - abs(time / 130 % 2 - 1))
    depth = 1 / (7 - 6 * near**0.6)
    return Moment(
        driver(depth, 0.42, 0.15 + 0.85 * near**2, 0.56),
        behind=(driver(0.1 + 0.35 * near**2, -0.45, 0.1, 0.52),),
        camera=(1.5 * _sway(time, 47), 1.0 * _sway(time, 31)),
    )


def _sky(back: Scenery, front: Scenery) -> None:
    back.landscape(214)
    for x, height in ((40, 62), (150, 48), (262, 74), (330, 56)):
        back.tree(x, 226, height, 5)
    back.block(206, 96, 3, 124, 0.42)
    for y in (104, 118):
        back.block(194, y, 27, 2, 0.46)


def _flight(time: int) -> Moment:
    # The operator falls behind and catches up in quick jerks.
    jerks = sum(
        _ease(((time + ahead) % 100 - 44) / frames) - _ease(((time + ahead) % 100 - 94) / frames)
        for ahead, frames in ((14, 4), (-8, 2))
    )
    x, y = 170 + 88 * _sway(time - 30, 150), 108 + 44 * _sway(time - 40, 96)
    bird_x, facing = _patrol(time + 10, 340, -20, 130)
    return Moment(
        Actor(figures.drone(0.3 * _sway(time + 8, 75)), x, y, 22 + 4 * _sway(time, 140)),
        behind=(Actor(figures.bird(time * 0.7), bird_x, 128 + 12 * _sway(time, 90), 17, facing),),
        camera=(24 * (jerks - 1) + 2 * _sway(time, 13), 7 * jerks + 2 * _sway(time, 17)),
    )


def _meadow(back: Scenery, front: Scenery) -> None:
    back.landscape(92)
    for x, foot, height in ((20, 112, 66), (118, 104, 50), (236, 116, 74), (310, 106, 54)):
        back.tree(x, foot, height, 6)
    for _ in range(14):  # stones that keep the day's warmth
        x, y, size = back.random.uniform((-30, 120, 3), (350, 260, 8))
        back.bush(x, y, 1.6 * size, size, back.random.uniform(0.48, 0.62), 0.08)
    front.bush(168, 172, 19, 26, 0.29, 0.35)
    front.bush(40, 236, 40, 26, 0.33)


def _grazing(time: int) -> Moment:
    def animal(start: float, end: float, frames: float, ahead: float, y: float, side: float, fur: float) -> Actor:
        x, facing = _patrol(time + ahead, start, end, frames)
        graze = _ease(2.5 * _sway(time + ahead - 75, 150) - 1)
        return Actor(figures.deer(x * 9 / side, graze, fur), x, y + 9 * _sway(x, 260), side, facing)

    x, facing = _patrol(time, 520, -200, 200)
    return Moment(
        animal(50, 270, 130, 10, 158, 46, 0.58),
        behind=(animal(300, 90, 190, 20, 136, 38, 0.6),),
        before=(Actor(figures.car(1.0, 1.1), x, 232, 80, -1.0 if facing < 0 else 1.0),),
        camera=(14 * _ease(2 * _sway(time - 60, 320)), 0.0),
        offset=0.35 * ((time + 60) // 100 % 2),  # the shutter's recalibration
    )


SCENES = {
    "synthetic_crossing": Scene(150, _street, _crossing, 0.014),
    "synthetic_approach": Scene(120, _road, _approach, 0.014),
    "synthetic_drone": Scene(130, _sky, _flight, 0.028),
    "synthetic_deer_16bit": Scene(140, _meadow, _grazing, 0.02, radiometric=True),
}
