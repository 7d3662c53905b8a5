"""Simulated events for the judge to learn from, which the recordings hold too few of."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.conditions import Take
from vot_trackers import Box
from vot_trackers.core.types import Pixels
from vot_trackers.trackers.tircf.camera.painting import Painter


def resized(take: Take, rng: Generator) -> None:
    """Another lens, and perhaps a camera on its side."""
    factor = min(max(rng.uniform(0.4, 1.0), 8 / np.nanmin(take.boxes[:, 2:])), 1.0)
    take.frames = [cv2.resize(f, None, fx=factor, fy=factor, interpolation=cv2.INTER_AREA) for f in take.frames]
    take.boxes = take.boxes * factor
    if rng.random() < 0.5:
        take.frames, take.boxes = [cv2.transpose(frame) for frame in take.frames], take.boxes[:, [1, 0, 3, 2]]
    take.size = np.array(take.frames[0].shape[::-1], float)


def stumbling(take: Take, rng: Generator) -> None:
    """Time skips, turns back, or stands still under the sensor's noise."""
    count = len(take.frames)
    times, at = np.arange(count), rng.integers(3, count // 2)
    resumed = at + (times[: count - at] if rng.random() < 0.5 else -times[:at])
    endings = times[at + rng.integers(3, 14) :], at - times[:at], np.r_[[at] * rng.integers(10, 50), resumed]
    order = np.r_[times[:at], endings[rng.integers(3)]]
    take.frames, take.boxes = [take.frames[n] for n in order], take.boxes[order]
    grain = rng.integers(-1, 2, (len(take.frames[0]) + 64, take.frames[0].shape[1]), np.int8)
    take.frames = [cv2.add(frame, grain[rng.integers(64) :][: len(frame)], dtype=cv2.CV_8U) for frame in take.frames]


def crossed(take: Take, rng: Generator) -> None:
    """A copy of the target, or a piece of the scene, stands or passes in front of it."""
    seen = np.flatnonzero(np.isfinite(take.boxes[:, 0]))
    source, meeting = rng.choice(seen, 2)
    box = Box(*take.boxes[source])
    if rng.random() < 0.55:
        box = Box.around(*rng.uniform(0, take.size), *(box.size * rng.uniform([0.3, 0.8], [2.0, 2.0])))
    piece = cv2.getRectSubPix(take.frames[source], (int(box.w) + 3, int(box.h) + 3), box.centre)
    down, across = (np.linspace(-1, 1, side) ** 4 for side in piece.shape)
    cover = (4 * (1 - down[:, None] - across)).clip(0, 1)
    velocity = rng.normal(0, [0.06, 0.02]) * box.side * (rng.random() < 0.7)
    corner = Box(*take.boxes[meeting]).centre + rng.normal(0, 0.15, 2) * box.side - np.array(piece.shape[::-1]) / 2
    places = corner + (np.arange(len(take.frames))[:, None] - meeting) * velocity
    if Box(*places[0], *piece.shape[::-1]).share_of(Box(*take.boxes[0])) < 0.3:
        take.frames = [
            _pasted(frame, piece, cover, *place)
            for frame, place in zip(take.frames, places.round().astype(int), strict=True)
        ]


def vanishing(take: Take, rng: Generator) -> None:
    """The target is gone for a while."""
    start, frames = int(rng.integers(8, len(take.frames))), list(take.frames)
    take.frames, take.boxes = frames, take.boxes.copy()
    for index in range(start, min(start + int(rng.integers(8, 70)), len(frames))):
        if np.isfinite(take.boxes[index, 0]):
            box, frames[index] = Box(*take.boxes[index]), frames[index].copy()
            mask, around = np.zeros(frames[index].shape, bool), box.scaled(1.6, 1.6).slices()
            mask[box.scaled(1.2, 1.15).slices()] = True
            frames[index][around] = Painter(mask[around]).paint(frames[index][around])
            take.boxes[index] = np.nan


def _pasted(frame: Pixels, piece: Pixels, cover: Pixels, left: int, top: int) -> Pixels:
    frame = frame.copy()
    under = frame[Box(left, top, *piece.shape[::-1]).slices()]
    part = np.s_[max(-top, 0) : max(-top, 0) + under.shape[0], max(-left, 0) : max(-left, 0) + under.shape[1]]
    under[:] = under + cover[part] * (piece[part].astype(float) - under)
    return frame


MISHAPS: dict[Callable[[Take, Generator], None], float] = {resized: 0.25, crossed: 0.3, vanishing: 0.1, stumbling: 0.2}
"""The chance of each in one run, in the order in which they are applied."""
