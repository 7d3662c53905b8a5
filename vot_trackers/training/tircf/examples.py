"""Training examples: a scene's moments, cropped as a tracker would crop them and spoiled as a camera would.

After the start frame come two crops that lie close to where the tracker believes the target to be. They stand for the
frames that it has learned from. The last two lie further off, and may lack the target. The belief has drifted from the
truth, alike in all four, and now and then it is on something else: the network is to answer with the truth.
"""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Excerpt
from vot_trackers.core.types import Floats, Pixels, Shape
from vot_trackers.trackers.tircf.geometry import CONTEXT, CROP, PLACES
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.scenes import MOMENTS, NEAR, Layer, Moment, sources

_VISIBLE = 0.3  # share of a target that must show for it to count as present


class Example(NamedTuple):
    crops: Floats  # (moments, 3, rows, cols): the frame, and an earlier one over the ground and along the course
    boxes: Floats  # (moments, 4): the target's centre and size, in the box that the crop is cut around
    beliefs: Floats  # (moments, 4): the same, as the tracker believes them
    present: Floats  # (moments,)


def example(material: Material, rng: Generator) -> Example:
    shares, makers = zip(*sources(material), strict=True)
    moments = makers[rng.choice(len(makers), p=shares)](rng)
    # People draw boxes in their own styles, and the tracker is to keep the style of the one that it is given.
    margin, slant = (rng.normal(0.18, 0.2, 2), rng.normal(0, 0.05, 2)) if rng.random() < 0.3 else np.zeros((2, 2))
    camera = Camera.draw(rng)
    crops, boxes, present = np.empty((MOMENTS, 3, CROP, CROP), np.float32), np.empty((2, MOMENTS, 4)), np.empty(MOMENTS)
    drift = rng.normal(0, rng.uniform(0.03, 0.28), 5) * [0.45, 0.45, 0.75, 0.75, 0.7]
    # A tracker that has learned the background lags behind its target.
    lag, anchor = rng.random() * (rng.random() < 0.25), moments[1].box
    decoy = _decoy(moments[1], rng) if rng.random() < 0.1 else None
    for index, moment in enumerate(moments):
        box = moment.box.moved(*slant * moment.box.size).scaled(*np.exp(margin))
        if index >= NEAR and moment.body and rng.random() < 0.2:
            moment = moment._replace(layers=[layer for layer in moment.layers if layer is not moment.body])
        aim = belief = box
        if index:
            error = drift + rng.normal(0, 0.012, 5)
            belief = box.moved(*error[:2] * box.size).scaled(*np.exp(error[2:4] + error[4]))
            behind = lag * np.subtract(anchor.centre, moment.box.centre) / box.size
            belief = belief.moved(*behind.clip(-0.5, 0.5) * box.size)
            moment = moment._replace(step=_believed_step(moment.step * (1 - lag**3) * (not decoy), box, rng))
            if decoy:
                near = max(
                    (decoy, *moment.others), key=lambda other: min(other.overlap(decoy), 0.3 + (other is not decoy))
                )
                belief = Box.around(*near.centre, *belief.size)
            aim = _aim(index, moment, belief, rng)
        for row, own in zip(boxes[:, index], (box, belief), strict=True):
            row[:] = *(np.subtract(own.centre, aim.centre) / aim.size), *np.divide(own.size, aim.size)
        planes, visible = _render(moment, aim.scaled(CONTEXT, CONTEXT), rng, moving=index > 0 and rng.random() < 0.92)
        crops[index] = camera.spoil(planes, aim, abs(moment.step) < 0.3, rng)
        present[index] = visible >= _VISIBLE and not moment.hidden and np.abs(boxes[0, index, :2]).max() < -PLACES[0]
    if rng.random() < 0.5:
        crops, boxes = crops[..., ::-1], boxes * [-1, 1, 1, 1]
    if rng.random() < 0.1:
        crops, boxes = crops.swapaxes(2, 3), boxes[..., [1, 0, 3, 2]]
    truth, beliefs = boxes.astype(np.float32)
    return Example(crops, truth, beliefs, present.astype(np.float32))


def _believed_step(step: complex, box: Box, rng: Generator) -> complex:
    """A velocity is unknown at the start, a little off at best, and wrong after a turn."""
    chance, (share, offset) = rng.random(), rng.normal(0, 1, (2, 2)) @ [1, 1j]
    if chance < 0.12:
        return 0j
    return step * (1 + share * (1.0 if chance < 0.22 else 0.15)) + offset * box.side * 0.06 * rng.random() ** 2


def _decoy(moment: Moment, rng: Generator) -> Box:
    """A look-alike, or a place near the target that stands out."""
    box = moment.box
    if moment.others and rng.random() < 0.7:
        return min(moment.others, key=lambda other: math.dist(other.centre, box.centre) * rng.uniform(1, 3))
    options = [
        box.moved(*rng.permutation([rng.choice([-1, 1]) * rng.uniform(1, 3), rng.uniform(-2, 2)]) * box.size)
        for _ in range(4)
    ]
    return max(options, key=lambda option: float(moment.frame.patch(option, (4, 4)).std()))


def _aim(index: int, moment: Moment, box: Box, rng: Generator) -> Box:
    """Where the tracker expects the target."""
    if index < NEAR or moment.hidden:
        shift, growth = rng.normal(0, rng.uniform(0.03, 0.25), 2), rng.uniform(0.02, 0.12)
    else:
        shift, growth = rng.uniform(-1, 1, 2) * rng.uniform(0.1, 1.45), rng.uniform(0.05, 0.25)
        if rng.random() < 0.22:  # A search looks at look-alikes, and at whatever stands out.
            shift, frame = shift / 2, moment.frame
            places = rng.uniform(0, 1, (8, 2)) * (frame.width, frame.height)
            if moment.others and rng.random() < 0.7:
                places = np.array([moment.others[rng.integers(len(moment.others))].centre])
            options = [Box.around(x, y, *box.size) for x, y in places]
            box = max(options, key=lambda option: float(frame.patch(option, (4, 4)).std()))
    return box.moved(*shift * box.size).scaled(*np.exp(rng.normal(0, growth) + rng.normal(0, 0.6 * growth, 2)))


def _render(moment: Moment, region: Box, rng: Generator, moving: bool) -> tuple[list[Floats], float]:
    """The region now and, if `moving`, earlier; and the share of the target that shows."""
    shape = (CROP, CROP)
    if moment.staged:  # Sprites get no more detail than their background has.
        shape = min(max(round(region.h), 8), CROP), min(max(round(region.w), 8), CROP)
    now, cover = moment.frame.patch(region, shape), np.zeros(shape, np.float32)
    rows, cols = shape
    if not any(layer is moment.body for layer in moment.layers) and not moment.body:
        x, y, w, h = moment.box.moved(-region.x, -region.y).scaled(0.8, 0.8)
        cover[Box(x * cols / region.w, y * rows / region.h, w * cols / region.w, h * rows / region.h).slices()] = 1
    whole = cover.sum()
    for layer in moment.layers:
        part, alpha = _draw(now, layer, region)
        if layer is moment.body:
            cover[part], whole = alpha, alpha.sum()
        elif not layer.opaque:
            cover[part] *= 1 - alpha
    planes = [now]
    if moving:
        # The camera's motion is never measured exactly, and sometimes not at all.
        slip = rng.normal(0, region.side * 0.05 * rng.random() if rng.random() < 0.2 else 0.15 * rng.random(), 2)
        ground = moment.warp.box(region).moved(*slip)
        for then in ground, ground.moved(-moment.step.real, -moment.step.imag):
            planes.append(moment.earlier.patch(then, shape))
            for layer in moment.layers:
                _draw(planes[-1], layer, then.moved(layer.step.real, layer.step.imag))
    return planes, float(cover.sum() / (whole + 1e-6))


def _draw(canvas: Floats, layer: Layer, region: Box) -> tuple[tuple[slice, slice], Floats]:
    """Draw the layer onto the canvas, which shows the region. Return the part that it touches, and its alpha there."""
    (rows, cols), item = canvas.shape, layer.sprite
    x, y, w, h = item.extent(layer.box).moved(-region.x, -region.y)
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
    under += (grey - under) * (1 if layer.opaque else alpha)
    return part, alpha


class Camera(NamedTuple):
    gain: float  # negative for black-hot
    gamma: float
    noise: float  # grey levels
    blur: float  # pixels of the frame
    graphics: bool

    @classmethod
    def draw(cls, rng: Generator) -> "Camera":
        gain = np.exp(rng.normal(-0.15, 0.35)) * (-1 if rng.random() < 0.15 else 1)
        noise, blur = np.exp(rng.normal(0.2, 0.9)), rng.uniform(0.4, 1.1) * (rng.random() < 0.35)
        return cls(gain, np.exp(rng.normal(0, 0.25)), noise, blur, rng.random() < 0.08)

    def spoil(self, planes: list[Pixels], aim: Box, still: bool, rng: Generator) -> list[Pixels]:
        rows, cols = planes[0].shape
        native = min(max(round(CONTEXT * aim.h), 8), rows), min(max(round(CONTEXT * aim.w), 8), cols)
        gamma, gain = self.gamma * np.exp(rng.normal(0, 0.12)), self.gain * np.exp(rng.normal(0, 0.15))
        blur = self.blur * np.array([cols / native[1], rows / native[0]])
        if rng.random() < 0.12:  # a jerk of the camera
            blur[rng.integers(2)] += rng.uniform(0.01, 0.03) * cols
        spoiled, grains = [], rng.standard_normal((len(planes), *native), np.float32) * np.float32(self.noise)
        if still:  # The two earlier crops are then of the same pixels.
            grains[-1] = grains[len(grains) // 2]
        for plane, grain in zip(planes, grains, strict=True):
            if blur.any():
                plane = cv2.GaussianBlur(plane, (0, 0), blur[0] + 0.1, sigmaY=blur[1] + 0.1)
            plane = cv2.pow(plane.clip(0, 300) * np.float32(1 / 255), gamma) * np.float32(255 * gain)
            spoiled.append(cv2.resize(plane, (CROP, CROP)) + cv2.resize(grain, (CROP, CROP)))
        if self.graphics and rng.random() < 0.7:
            place, width = rng.integers(10, CROP - 10, 2), int(rng.integers(1, 4))
            ink = float(rng.choice([0, 255 * gain]))
            for plane in spoiled:
                cv2.drawMarker(plane, (place + rng.integers(-2, 3, 2)).tolist(), (ink,), cv2.MARKER_CROSS, 60, width)
        return spoiled * (3 // len(spoiled))
