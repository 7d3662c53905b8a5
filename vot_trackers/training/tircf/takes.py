"""A scene as one camera films it and one person labels it, cropped as the tracker would crop it."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Excerpt
from vot_trackers.core.types import Floats, Shape
from vot_trackers.trackers.tircf.geometry import CONTEXT, CROP, PLACES
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.training.tircf.camera import Camera
from vot_trackers.training.tircf.chance import log_uniform, scatter, sway
from vot_trackers.training.tircf.material import CLEAR, Material
from vot_trackers.training.tircf.performers import Look
from vot_trackers.training.tircf.scenes import draw_scene

HORIZONS = 1, 4, 12  # frames ahead for which the corrected course is to hold
_VISIBLE = 0.15, 0.4  # shares of a target that show, over which it goes from absent to present


class Sample(NamedTuple):
    """Places and sizes are in the predicted box, and NaN where they are not known."""

    crops: Floats
    box: Floats  # the target's centre and size
    ahead: Floats  # (horizons, 2): where on the ground it will be
    present: float
    visible: float  # the share of it that shows


class Take:
    def __init__(self, material: Material, rng: Generator) -> None:
        scene = self.scene = draw_scene(material, rng)
        side, self.length = scene.box(scene.middle).side, len(scene.numbers)
        self._camera, count = Camera(rng, self.length, side), self.length
        # People draw boxes in their own styles, and the tracker is to keep the style of the one that it is given.
        styled = rng.random() < (0.4 if scene.outlined else 0.15)
        self._margin, self._slant = styled * rng.normal(0.18, 0.2, 2), styled * rng.normal(0, 0.05, 2)
        if rng.random() < 0.03:  # The target is a part of the body.
            self._margin, self._slant = rng.uniform(-0.7, 0, 2), np.zeros(2)
            self._slant += rng.uniform(-0.6, 0.6, 2) * (1 - np.exp(self._margin)) * scene.outlined
        self.clear = np.flatnonzero(scene.cover < CLEAR)
        # The camera's motion is never measured exactly, and sometimes not at all.
        slips = scatter(rng, count) * 0.08 * rng.random()
        if rng.random() < 0.2:
            slips += sway(rng, count, log_uniform(rng, 0.5, 6)) * side * log_uniform(rng, 0.005, 0.15)
        if rng.random() < 0.2:
            slips += scatter(rng, count) * side * rng.uniform(0.1, 0.9) * (rng.random(count) < 0.04)
        self._slips = np.cumsum(slips).tolist()

    def warp(self, time: int, other: int) -> Warp:
        """The camera's motion from one frame to another, as it is measured."""
        true = self.scene.pose(time).inverse().then(self.scene.pose(other))
        return true.then(Warp(1, self._slips[other] - self._slips[time]))

    def box(self, time: int) -> Box:
        box = self.scene.box(time)
        return box.moved(*self._slant * box.size).scaled(*np.exp(self._margin))

    def step(self, time: int, other: int) -> complex:
        """How far the target moves over the ground from one frame to another, or NaN."""
        if not 0 <= other < self.length:
            return complex(np.nan, np.nan)
        here, there = (complex(*Box(*self.scene.path[t].tolist()).centre) for t in (time, other))
        return self.warp(other, time).point(there) - here

    def sample(self, time: int, earlier: int, prior: Motion, without_body: bool = False) -> Sample:
        aim, box = prior.box, self.box(time)
        region, back = aim.scaled(CONTEXT, CONTEXT), prior.velocity * (earlier - time)
        crops, ground = np.empty((3, CROP, CROP), np.float32), self.warp(time, earlier).box(region)
        (crops[:],), visible = self._crops(time, [region], without_body)
        if earlier != time:
            crops[1:] = self._crops(earlier, [ground, ground.moved(back.real, back.imag)], without_body)[0]
        self._camera.draw_graphics(crops, time)
        centre = np.subtract(box.centre, aim.centre) / aim.size
        steps = np.array([self.step(time, time + horizon) for horizon in HORIZONS]).view(float).reshape(-1, 2)
        visible *= min(1.0, 1.7 * (1 - self.scene.cover[time])) * (not without_body)
        present = np.interp(visible, _VISIBLE, [0, 1]) * (np.abs(centre).max() < -PLACES[0])
        return Sample(crops, np.r_[centre, np.divide(box.size, aim.size)], centre + steps / aim.size, present, visible)

    def _crops(self, time: int, regions: list[Box], without_body: bool) -> tuple[list[Floats], float]:
        """Regions of one size. Small ones are drawn on the frame's own pixels, and together if they lie close."""
        (x, w, cols), (y, h, rows) = (_span([r[axis] for r in regions], regions[0][axis + 2]) for axis in (0, 1))
        if len(regions) > 1 and not (cols and rows):
            return [self._crops(time, [region], without_body)[0][0] for region in regions], 0.0
        whole = Box(x, y, w, h)
        canvas, visible = self._render(time, whole, (rows or CROP, cols or CROP), without_body)
        canvas, across, down = self._camera.expose(canvas, whole, time), canvas.shape[1] / w, canvas.shape[0] / h
        parts = (Box((r.x - x) * across, (r.y - y) * down, r.w * across, r.h * down) for r in regions)
        return [_resampled(canvas, part, (CROP, CROP)) for part in parts], visible

    def _render(self, time: int, region: Box, shape: Shape, without_body: bool) -> tuple[Floats, float]:
        """The region, and the share of the target that no part hides."""
        scene, (rows, cols) = self.scene, shape
        canvas, shown = scene.frame(time).patch(region, shape), np.zeros(shape, np.float32)
        if not scene.body and scene.path[time, 2] > 0:
            x, y, w, h = scene.box(time).moved(-region.x, -region.y).scaled(0.8, 0.8)
            shown[Box(x * cols / region.w, y * rows / region.h, w * cols / region.w, h * rows / region.h).slices()] = 1
        whole = shown.sum()
        for part in scene.parts:
            place = part.place(time)
            if (part is scene.body and without_body) or not region.overlap(place.scaled(2, 2)):
                continue
            touched, alpha = _draw(canvas, part.performer(time), place, region, part.opaque)
            if part is scene.body:
                shown[touched], whole = alpha, alpha.sum()
            else:
                shown[touched] *= 1 - alpha
        return canvas, float(shown.sum() / (whole + 1e-6))


def _span(starts: list[float], length: float) -> tuple[float, float, int]:
    """The start, length and count of the whole pixels under some stretches; or the first, and 0, if they are many."""
    low, high = math.floor(min(starts) - 0.5), math.ceil(max(starts) + length + 0.5)
    return (low, high - low, high - low) if high - low < 1.3 * CROP else (starts[0], length, 0)


def _resampled(picture: Floats, part: Box, shape: Shape) -> Floats:
    return Excerpt(picture).patches(part, shape)[0]


def _draw(canvas: Floats, look: Look, place: Box, region: Box, opaque: bool) -> tuple[tuple[slice, slice], Floats]:
    """Draw onto the canvas, which shows the region. Return the part that is touched, and the sprite's alpha there."""
    (rows, cols), item = canvas.shape, look.sprite
    x, y, w, h = item.extent(place.scaled(look.across, look.down)).moved(-region.x, -region.y)
    x, w, y, h = x * cols / region.w, w * cols / region.w, y * rows / region.h, h * rows / region.h
    part = Box(x, y, w, h).slices()
    under, side = canvas[part], len(item.grey)
    if not under.size:
        return part, under
    shape: Shape = under.shape[0], under.shape[1]
    source = Box(
        (part[1].start - x) * side / w, (part[0].start - y) * side / h, shape[1] * side / w, shape[0] * side / h
    )
    grey, alpha = _resampled(item.grey, source, shape), _resampled(item.alpha, source, shape)
    under += (grey - under) * (1 if opaque else alpha)
    return part, alpha
