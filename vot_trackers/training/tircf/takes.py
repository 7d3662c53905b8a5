"""A scene as one camera films it and one person labels it, cropped as the tracker would crop it."""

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
        self._camera, self._rng, self.length = Camera.draw(rng), rng, len(scene.numbers)
        # People draw boxes in their own styles, and the tracker is to keep the style of the one that it is given.
        styled = rng.random() < (0.4 if scene.outlined else 0.15)
        self._margin, self._slant = styled * rng.normal(0.18, 0.2, 2), styled * rng.normal(0, 0.05, 2)
        self.clear = np.flatnonzero(scene.cover < CLEAR)
        # The camera's motion is never measured exactly, and sometimes not at all.
        side, count = scene.box(scene.middle).side, self.length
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

    def sample(self, time: int, earlier: int, prior: Motion, flicker: float, without_body: bool = False) -> Sample:
        aim, box = prior.box, self.box(time)
        region, back = aim.scaled(CONTEXT, CONTEXT), prior.velocity * (earlier - time)
        # Sprites get no more detail than their background has.
        shape = min(max(round(region.h), 8), CROP), min(max(round(region.w), 8), CROP)
        now, visible = self._render(time, region, shape, without_body)
        planes, ground = [now], self.warp(time, earlier).box(region)
        if earlier != time:
            regions = ground, ground.moved(back.real, back.imag)
            planes += [self._render(earlier, then, shape, without_body)[0] for then in regions]
        crops = np.array(self._camera.spoil(planes, aim, abs(back) < 0.3, flicker, self._rng), np.float32)
        centre = np.subtract(box.centre, aim.centre) / aim.size
        steps = np.array([self.step(time, time + horizon) for horizon in HORIZONS]).view(float).reshape(-1, 2)
        visible = float(np.nan_to_num(visible * min(1, 1.7 * (1 - self.scene.cover[time])))) * (not without_body)
        present = np.interp(visible, _VISIBLE, [0, 1]) * (np.abs(centre).max() < -PLACES[0])
        return Sample(crops, np.r_[centre, np.divide(box.size, aim.size)], centre + steps / aim.size, present, visible)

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
    whole = slice(0, side, 1)
    grey, alpha = (Excerpt(plane, whole, whole).patches(source, shape)[0] for plane in (item.grey, item.alpha))
    under += (grey - under) * (1 if opaque else alpha)
    return part, alpha
