"""Simulated camera conditions, laid over recorded clips. They are drawn at random, and can be combined."""

from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.interpolate import CubicSpline
from scipy.ndimage import uniform_filter1d

from vot_trackers.core.types import Pixels

Numbers = NDArray[np.float64]

_LEAST_SEEN = 0.3  # share of a target that must be in view for it to count as present


@dataclass
class Take:
    """A plan for filming a recording again. Each array has a row for each frame of the new film."""

    frames: list[Pixels]
    boxes: Numbers  # NaN where the target is absent
    size: Numbers  # width and height of the view
    aims: Numbers | None = None  # the recording's point in the middle of the view; None leaves the view as it is
    zooms: Numbers | None = None
    curves: NDArray[np.uint8] | None = None  # the grey level that each level becomes
    graphics: Pixels | None = None  # a grey picture and its mask
    clock: tuple[int, int] | None = None  # where a line of text with a running number starts
    held: range = range(0)  # frames that repeat the one before

    @classmethod
    def of(cls, frames: list[Pixels], boxes: Numbers) -> "Take":
        return cls(frames, boxes, np.array(frames[0].shape[::-1], float))

    def path(self, lag: int) -> Numbers:
        """The target's centre, as an operator follows it who reacts within about `lag` frames."""
        times, seen = np.arange(len(self.boxes)), np.isfinite(self.boxes[:, 0])
        centres = self.boxes[seen, :2] + self.boxes[seen, 2:] / 2
        filled = np.column_stack([np.interp(times, times[seen], axis) for axis in centres.T])
        return uniform_filter1d(filled, 2 * lag + 1, axis=0, mode="nearest")

    def film(self, rng: Generator) -> tuple[list[Pixels], Numbers]:
        frames, boxes = (list(self.frames), self.boxes.copy()) if self.aims is None else self._aimed(self.aims, rng)
        if self.curves is not None:
            frames = [cv2.LUT(frame, curve) for frame, curve in zip(frames, self.curves, strict=True)]
        if self.graphics is not None:
            frames = [cv2.copyTo(self.graphics[0], self.graphics[1], frame.copy()) for frame in frames]
        if self.clock:
            for index, frame in enumerate(frames):
                cv2.putText(frame, f"AZ {7.3 * (index // 9):05.1f}", self.clock, cv2.FONT_HERSHEY_PLAIN, 1.1, 255)
        for index in self.held:
            frames[index], boxes[index] = frames[index - 1], boxes[index - 1]
        return frames, boxes

    def _aimed(self, aims: Numbers, rng: Generator) -> tuple[list[Pixels], Numbers]:
        zooms = np.ones(len(aims)) if self.zooms is None else self.zooms
        cols, rows = size = self.size.astype(int)
        shifts, grain = size / 2 - zooms[:, None] * aims, rng.normal(0, 1.2, (rows + 64, cols)).round().astype(np.int8)
        smears = np.abs(np.diff(aims, axis=0, prepend=aims[:1])) * zooms[:, None] * 0.35
        frames = []
        for frame, zoom, shift, smear in zip(self.frames, zooms, shifts, smears, strict=True):
            matrix = np.column_stack([zoom * np.eye(2), shift + (zoom - 1) / 2])
            view = cv2.warpAffine(frame, matrix, (cols, rows), borderMode=cv2.BORDER_REPLICATE)
            view = cv2.blur(view, (1 + 2 * (smear // 2)).astype(int).tolist()) if smear.max() >= 2 else view
            frames.append(cv2.add(view, grain[rng.integers(64) :][:rows], dtype=cv2.CV_8U))
        corners, sides = self.boxes[:, :2] * zooms[:, None] + shifts, self.boxes[:, 2:] * zooms[:, None]
        low, high = corners.clip(0, size), (corners + sides).clip(0, size)
        boxes = np.hstack([low, high - low])
        boxes[~(boxes[:, 2:].prod(axis=1) >= _LEAST_SEEN * sides.prod(axis=1))] = np.nan
        return frames, boxes


def _wander(rng: Generator, count: int, pace: float, axes: int = 2) -> Numbers:
    """A smooth curve through normal values that lie `pace` frames apart."""
    knots = np.arange(-rng.uniform(0, pace) - pace, count + 2 * pace, pace)
    return CubicSpline(knots, rng.standard_normal((len(knots), axes)))(np.arange(count))


def plain(take: Take, rng: Generator) -> None:
    """The recording as it is."""


def slow(take: Take, rng: Generator) -> None:
    """A camera with a third to a fifth of the frame rate."""
    stride = rng.integers(3, 6)
    take.frames, take.boxes = take.frames[::stride], take.boxes[::stride]


def handheld(take: Take, rng: Generator) -> None:
    """A camera that follows loosely, sways, trembles and creeps through its zoom."""
    count, take.size = len(take.frames), take.size * rng.uniform(0.65, 0.9)
    tremble = rng.uniform(0.004, 0.016) * _wander(rng, count, 3)
    take.aims = take.path(15) + take.size * (0.09 * _wander(rng, count, rng.uniform(25, 50)) + tremble)
    take.zooms = np.exp(0.12 * _wander(rng, count, 80, 1)[:, 0])


def zooming(take: Take, rng: Generator) -> None:
    """A lens that now and then zooms in or out by a factor of two, within a second or so."""
    count = len(take.frames)
    take.aims = take.path(15) + take.size * rng.uniform(-0.08, 0.08, 2)
    take.zooms = 2 ** (0.5 + 0.5 * np.tanh(3 * _wander(rng, count, 70, 1)[:, 0]))


def jolted(take: Take, rng: Generator) -> None:
    """A mount that now and then slews by a few target sizes in each of a few frames."""
    count, side = len(take.frames), np.nanmedian(np.sqrt(take.boxes[:, 2:].prod(axis=1)))
    times, offsets = [0], [np.zeros(2)]
    while (start := times[-1] + rng.integers(8, 50)) < count:
        times += np.cumsum([start, rng.integers(1, 7)]).tolist()
        offsets += [offsets[-1], rng.uniform(-1, 1, 2) * np.minimum(0.35 * take.size, 7 * side)]
    take.aims = take.path(15) + np.column_stack(
        [np.interp(np.arange(count), times, axis) for axis in np.transpose(offsets)]
    )


def away(take: Take, rng: Generator) -> None:
    """A camera that now and then turns from the target, in any direction, and comes back to another place."""
    count, take.size = len(take.frames), take.size * rng.uniform(0.5, 0.75)
    times, offsets = [0], [rng.uniform(-0.2, 0.2, 2)]
    while (start := times[-1] + rng.integers(10, 120)) < count - 25:
        turn, stay, angle = rng.integers(3, 12), rng.integers(5, 35), rng.uniform(0, 2 * np.pi)
        heading = np.array([np.cos(angle), np.sin(angle)])
        far = heading / np.abs(heading).max() * (0.6 + np.nanmedian(take.boxes[:, 2:], axis=0) / take.size)
        times += np.cumsum([start, turn, stay, turn]).tolist()
        offsets += [offsets[-1], far, far + rng.normal(0, 0.05, 2), rng.uniform(-0.3, 0.3, 2)]
    course = np.column_stack([np.interp(np.arange(count), times, axis) for axis in np.transpose(offsets)])
    take.aims = take.path(15) + course * take.size


def gain(take: Take, rng: Generator) -> None:
    """An automatic gain that wanders, and that jumps every few seconds."""
    count = len(take.frames)
    spells = np.cumsum(rng.random(count) < 1 / 50)
    slope, power = np.exp(rng.normal([-0.3, 0], [0.25, 0.2], (spells[-1] + 1, 2)))[spells].T[:, :, None]
    slope = slope * np.exp(0.1 * _wander(rng, count, 30, 1))
    take.curves = (127.5 + slope * (255 * np.linspace(0, 1, 256) ** power - 127.5)).clip(0, 255).astype(np.uint8)


def reticle(take: Take, rng: Generator) -> None:
    """A gimbal that keeps the target about a burnt-in mark: a cross, a ring or a square. A readout runs nearby."""
    count, (cols, rows) = len(take.frames), take.size.astype(int)
    mark = rng.uniform(0.35, 0.65, 2) * take.size
    side = np.nanmedian(np.sqrt(take.boxes[:, 2:].prod(axis=1)))
    take.aims = take.path(0) + take.size / 2 - mark + 0.7 * side * _wander(rng, count, 60)
    take.graphics = np.zeros((2, rows, cols), np.uint8)
    take.clock = int(rng.uniform(0, 0.7) * cols), int(rng.choice([16, rows - 8]))
    centre, radius, shape = mark.astype(int).tolist(), int(rng.uniform(0.03, 0.07) * cols), rng.integers(4)
    for level, width in [(0, 3), (255, 1)][rng.random() < 0.4 :]:
        for layer, value in zip(take.graphics, (level, 255), strict=True):
            if shape == 0:
                cv2.circle(layer, centre, radius, value, width)
            else:
                cv2.drawMarker(
                    layer, centre, value, cv2.MARKER_SQUARE if shape == 1 else cv2.MARKER_CROSS, 2 * radius, width
                )


def operator(take: Take, rng: Generator) -> None:
    """An operator who swaps the polarity and steps the zoom in or out, and a shutter that freezes the view."""
    count = len(take.frames)
    times, (swap, step, freeze) = np.arange(count), rng.integers(1, count, 3)
    take.aims = take.path(20) + rng.uniform(-0.12, 0.12, 2) * take.size
    take.zooms = np.where((times >= step) ^ (rng.random() < 0.3), rng.uniform(1.3, 2.2), 1.0)
    take.curves = np.abs(255 * (times[:, None] >= swap) - np.arange(256)).astype(np.uint8)
    take.held = range(freeze, min(freeze + rng.integers(4, 16), count))


_AVERAGED = plain, handheld, jolted, away, slow, gain, reticle, operator
CONDITIONS: dict[str, Callable[[Take, Generator], None]] = {each.__name__: each for each in (*_AVERAGED, zooming)}
AVERAGED = [each.__name__ for each in _AVERAGED]  # by `make bench`
