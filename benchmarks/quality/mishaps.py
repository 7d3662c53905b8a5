"""Simulated events for the judge to learn from, which the recordings hold too few of."""

from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from benchmarks.quality.conditions import Numbers, Take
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
    """Copies of the target, or pieces of the scene, stand or pass in front of it, or slowly overtake it."""
    times, path, crossers = np.arange(len(take.frames))[:, None], take.path(10), []
    for meeting in rng.choice(np.flatnonzero(np.isfinite(take.boxes[:, 0])), rng.integers(1, 3)):
        box = Box(*take.boxes[meeting])
        if rng.random() < 0.4:
            size = box.size * rng.uniform([0.3, 0.8], [2.0, 2.0])
            pieces = [_cut(take.frames[meeting], Box.around(*rng.uniform(0, take.size), *size))] * len(times)
            velocity, course = rng.normal(0, [0.06, 0.02]) * (rng.random() < 0.6), np.array(box.centre)
        else:
            pieces, velocity, course = _double(take, rng), rng.normal(0, [0.05, 0.015]), np.array(box.centre)
            if rng.random() < 0.3:
                velocity, course = velocity / 2, path
        crossers.append((pieces, course + (rng.normal(0, 0.15, 2) + (times - meeting) * velocity) * box.side))
    for pieces, centres in crossers:
        _paste(take, pieces, centres)


def escorted(take: Take, rng: Generator) -> None:
    """A copy of the target keeps it company, near or far, and may show only at times."""
    count, side, angle = len(take.frames), Box(*take.boxes[0]).side, rng.uniform(0, 2 * np.pi)
    apart = np.array([np.cos(angle), np.sin(angle)]) * side * np.exp(rng.uniform(0.3, 2.5))
    drift = np.arange(count)[:, None] * rng.normal(0, 0.02 * side, 2)
    shown = np.cumsum(rng.random(count) < rng.choice([0, 0.03, 0.15])) % 2 == 0
    _paste(take, _double(take, rng), np.where(shown[:, None], take.path(10) + apart + drift, -9 * take.size))


def vanishing(take: Take, rng: Generator) -> None:
    """The target is gone for a while."""
    times, start = np.arange(len(take.frames)), rng.integers(8, len(take.frames))
    gone = (times >= start) & (times < start + rng.integers(8, 70))
    _fade(take, np.where(gone, 0.0, 1.0))
    take.boxes = np.where(gone[:, None], np.nan, take.boxes)


def blinking(take: Take, rng: Generator) -> None:
    """Now and then the target pales for a few frames."""
    times, contrasts = np.arange(len(take.frames)), np.ones(len(take.frames))
    for middle in rng.integers(8, len(times), 1 + len(times) // 50):
        contrasts *= np.clip(np.abs(times - middle) / rng.uniform(1, 4) - rng.uniform(0, 1.5), rng.uniform(0, 0.3), 1)
    _fade(take, contrasts)


def reversing(take: Take, rng: Generator) -> None:
    """The target turns from brighter than its ground to darker, or the other way."""
    start = rng.integers(8, len(take.frames))
    ends = [start, start + rng.integers(3, 25)]
    _fade(take, np.interp(np.arange(len(take.frames)), ends, [1, -rng.uniform(0.4, 1)]))


def _fade(take: Take, contrasts: Numbers) -> None:
    """Multiply the target's difference from its ground by a number in each frame."""
    take.frames = list(take.frames)
    for index in np.flatnonzero((contrasts != 1) & np.isfinite(take.boxes[:, 0])):
        box, frame = Box(*take.boxes[index]), take.frames[index].copy()
        mask, around = np.zeros(frame.shape, bool), box.scaled(1.6, 1.6).slices()
        mask[box.scaled(1.2, 1.15).slices()] = True
        ground = Painter(mask[around]).paint(frame[around])
        frame[around] = cv2.addWeighted(frame[around], contrasts[index], ground, 1 - contrasts[index], 0)
        take.frames[index] = frame


def _double(take: Take, rng: Generator) -> list[Pixels]:
    """For each frame, the target as it looks at another time, at another size and perhaps mirrored."""
    seen = np.flatnonzero(np.isfinite(take.boxes[:, 0]))
    sources = np.resize(np.roll(np.r_[seen, seen[::-1]], rng.integers(2 * len(seen))), len(take.frames))
    factor, way = rng.uniform(0.8, 1.5), rng.choice([1, -1])
    return [
        cv2.resize(_cut(take.frames[n], Box(*take.boxes[n])), None, fx=factor, fy=factor)[:, ::way] for n in sources
    ]


def _cut(frame: Pixels, box: Box) -> Pixels:
    return cv2.getRectSubPix(frame, (int(box.w) + 3, int(box.h) + 3), box.centre)


def _paste(take: Take, pieces: list[Pixels], centres: Numbers) -> None:
    """Lay a piece over each frame, unless that would cover the target at the start."""
    if Box.around(*centres[0], *pieces[0].shape[::-1]).share_of(Box(*take.boxes[0])) >= 0.3:
        return
    take.frames = [frame.copy() for frame in take.frames]
    for frame, piece, centre in zip(take.frames, pieces, centres, strict=True):
        left, top = (centre - np.array(piece.shape[::-1]) / 2).round().astype(int).tolist()
        under = frame[Box(left, top, *piece.shape[::-1]).slices()]
        part = np.s_[max(-top, 0) : max(-top, 0) + under.shape[0], max(-left, 0) : max(-left, 0) + under.shape[1]]
        under[:] = under + _cover(*piece.shape)[part] * (piece[part].astype(float) - under)


@lru_cache
def _cover(rows: int, cols: int) -> Numbers:
    """A rounded rectangle with a soft rim."""
    return (4 * (1 - np.linspace(-1, 1, rows)[:, None] ** 4 - np.linspace(-1, 1, cols) ** 4)).clip(0, 1)


MISHAPS: dict[Callable[[Take, Generator], None], float] = {
    resized: 0.25,
    escorted: 0.1,
    blinking: 0.15,
    reversing: 0.07,
    crossed: 0.35,
    vanishing: 0.1,
    stumbling: 0.2,
}
"""The chance of each in one run, in the order in which they are applied."""
