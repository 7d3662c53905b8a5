"""Training examples: a start crop, a later crop around a wrong box, and the correction that this box needs."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Excerpt
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf.crops import CONTEXT, SHAPE, network_input
from vot_trackers.training.tracks import Track, shares

_SPRITES, _STILLS = 0.15, 0.07  # shares of drawn targets and of arbitrary boxes; the rest are annotated targets
_STRANGERS = 0.18  # share of examples whose later box is not on the target
_CANVAS = 96  # pixels along the side of a drawn target's picture


class _Sight(NamedTuple):
    """A target in one frame, and another frame from about that time."""

    frame: Pixels
    earlier: Pixels
    box: Box


class Examples:
    def __init__(self, tracks: Sequence[Track], seed: int) -> None:
        self._tracks, self._rng = tracks, np.random.default_rng(seed)
        self._seen = [np.flatnonzero(track.boxes[:, 2:].min(axis=1) >= 3) for track in tracks]
        scenes = np.array([track.scene for track in tracks])
        self._neighbours = [np.flatnonzero(scenes == scene) for scene in scenes]
        self._shares = np.cumsum(shares(tracks))
        self._noise = self._rng.standard_normal((512, 512), np.float32)

    def batch(self, size: int) -> tuple[Floats, Floats]:
        """Inputs, and rows of (dx, dy) in box sizes, logarithmic stretch (across, down), and overlap with the truth."""
        inputs, answers = zip(*(self._example() for _ in range(size)), strict=True)
        return np.stack(inputs), np.array(answers, np.float32)

    def _example(self) -> tuple[Floats, list[float]]:
        rng = self._rng
        number, kind = self._track(), rng.random()
        start, later = self._sight(number), self._sight(number)
        if kind < _SPRITES:
            start, later = self._sprite(start, later)
        elif kind < _SPRITES + _STILLS:
            start = later = start._replace(box=self._elsewhere(start))
        # Users draw boxes more or less tightly, and the start crop has to tell how.
        style = np.exp((rng.normal(0.03, 0.1) + rng.normal(0, 0.06, 2)) * (rng.random() < 0.5)).tolist()
        first, truth = start.box.scaled(*style), later.box.scaled(*style)
        box = self._near(truth)
        overlap = box.overlap(truth)
        if rng.random() < _STRANGERS:
            other = int(rng.choice(self._neighbours[number]))
            if rng.random() < 0.4 and (other := other if other != number else self._track()) != number:
                later = self._sight(other)
                box, overlap = self._near(later.box.scaled(*style)), 0.0
            else:
                box = self._elsewhere(later)
                overlap = box.overlap(truth)
        slip = rng.normal(0, rng.choice([0, 0, 0.2, 0.6]), 2).tolist()
        crops = _crop(start.frame, first), _crop(later.frame, box), _crop(later.earlier, box.moved(*slip))
        (x, y), (true_x, true_y) = box.centre, truth.centre
        answer = [(true_x - x) / box.w, (true_y - y) / box.h, math.log(truth.w / box.w), math.log(truth.h / box.h)]
        planes = network_input(*self._filmed(*crops))
        if rng.random() < 0.15:
            planes[2] = 0
        if rng.random() < 0.5:
            planes, answer[0] = planes[:, :, ::-1], -answer[0]
        if rng.random() < 0.1:
            planes, answer = planes.transpose(0, 2, 1), [answer[1], answer[0], answer[3], answer[2]]
        return planes, [*answer, overlap]

    def _track(self) -> int:
        return int(np.searchsorted(self._shares, self._rng.random()))

    def _sight(self, number: int) -> _Sight:
        track, seen = self._tracks[number], self._seen[number]
        index = seen[self._rng.integers(len(seen))]
        lag = (1, 2, 4, 4, 4, 8, 16)[self._rng.integers(7)] * (1 if self._rng.random() < 0.5 else -1)
        earlier = track.frames[min(max(index - lag, 0), len(track.frames) - 1)]
        return _Sight(track.frames[index], earlier, Box(*track.boxes[index].tolist()))

    def _near(self, box: Box) -> Box:
        x, y, both, across, down = (self._rng.standard_normal(5) * self._rng.uniform(0.3, 1.5)).tolist()
        moved = box.moved(0.11 * x * box.w, 0.09 * y * box.h)
        return moved.scaled(math.exp(0.15 * both + 0.13 * across), math.exp(0.15 * both + 0.1 * down))

    def _elsewhere(self, sight: _Sight) -> Box:
        """Of a few random places, the one with the most contrast, since that is where a search would end."""
        rows, cols = sight.frame.shape
        w, h = sight.box.size
        places = self._rng.uniform(0, [max(cols - w, 1), max(rows - h, 1)], (self._rng.integers(1, 6), 2)).astype(int)
        x, y = max(places.tolist(), key=lambda p: _contrast(sight.frame, Box(p[0], p[1], w, h)))
        return Box(x, y, w, h)

    def _filmed(self, first: Floats, now: Floats, earlier: Floats) -> list[Floats]:
        """The crops through another camera: its own response curve, polarity, focus and noise."""
        rng = self._rng
        gamma, gain, noise = math.exp(rng.normal(0, 0.35)), math.exp(rng.normal(0, 0.4)), rng.exponential(1.5)
        sign, blur = -1 if rng.random() < 0.15 else 1, rng.uniform(0.5, 1.6) if rng.random() < 0.3 else 0
        crops: list[Any] = []
        for crop in (first, now, earlier):
            crop = cv2.pow(np.maximum(crop, 0) * (1 / 255), gamma) * (255 * gain * sign)
            top, left = rng.integers(0, 400, 2)
            crop = crop + self._noise[top : top + SHAPE[0], left : left + SHAPE[1]] * noise
            crops.append(cv2.GaussianBlur(crop, (0, 0), blur) if blur and (crops or rng.random() < 0.7) else crop)
        return crops

    def _sprite(self, *sights: _Sight) -> list[_Sight]:
        """A drawn object of a few ellipses, which shift and turn between the sights, over real backgrounds."""
        rng = self._rng
        count, pixels, heat = rng.integers(1, 7), rng.uniform(0.08, 0.6), rng.choice([-1, 1, 1]) * rng.uniform(25, 130)
        parts = np.c_[rng.normal(48, 6, (count, 2)), rng.uniform(5, 26, (count, 2)), rng.uniform(0, 180, count)]
        tones, margin = rng.uniform(0.4, 1.2, count), max(rng.uniform(0.3, 2.2), 1.0)
        grain, calm = rng.uniform(0, 0.25), rng.choice([0.1, 0.4, 1.0])
        texture = cv2.resize(rng.standard_normal((12, 12), np.float32), (_CANVAS, _CANVAS)) * grain + 1
        drawn = []
        for sight in sights:
            ground = _crop(sight.frame, self._elsewhere(sight))
            ground = cv2.resize(ground.mean() + calm * (ground - ground.mean()), (_CANVAS, _CANVAS))
            shape = np.zeros((_CANVAS, _CANVAS), np.float32)
            posed = parts + rng.standard_normal(parts.shape) * [2, 2, 1.5, 1.5, 12] * rng.random()
            for (x, y, w, h, angle), tone in zip(posed.tolist(), tones.tolist(), strict=True):
                cv2.ellipse(shape, ((x, y), (max(w, 3), max(h, 3)), angle), tone, -1)
            box = Box(*cv2.boundingRect((shape > 0).view(np.uint8))).scaled(margin, margin)
            body, frames = float(ground.mean()) + heat * shape * texture, []
            for shift in ((0, 0), rng.normal(0, 4, 2).astype(int)):
                cover, level = (np.roll(layer, shift, (0, 1)) for layer in (shape > 0, body))
                frames.append(cv2.GaussianBlur(np.where(cover, level, ground), (0, 0), 0.25 / pixels))
            drawn.append(_Sight(frames[0], frames[1], box))
        return drawn


def _contrast(frame: Pixels, box: Box) -> float:
    return cv2.meanStdDev(frame[int(box.y) : int(box.y + box.h) + 1, int(box.x) : int(box.x + box.w) + 1])[1].item()


def _crop(frame: Pixels, box: Box) -> Floats:
    region = box.scaled(CONTEXT, CONTEXT)
    rows, cols = (
        slice(start := min(max(int(low) - 2, 0), limit - 1), max(int(low + length) + 3, start + 1), 1)
        for low, length, limit in ((region.y, region.h, frame.shape[0]), (region.x, region.w, frame.shape[1]))
    )
    return Excerpt(frame[rows, cols].astype(np.float32), cols, rows).patches(region, SHAPE)[0]
