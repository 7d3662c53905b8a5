"""Small scenes with exact boxes, for the trackers' tests."""

import cv2
import numpy as np

import vot_trackers
from vot_trackers import Box


def texture(random, shape, blur):
    noise = cv2.GaussianBlur(random.standard_normal(shape), (0, 0), blur)
    return noise / noise.std()


def render(boxes, seed=0, shape=(120, 160), clutter=6):
    """A warm, textured target in each box, or none for None, over still clutter with fresh noise."""
    random = np.random.default_rng(seed)
    ground, skin = 70 + clutter * texture(random, shape, 3), 170 + 25 * texture(random, (32, 32), 2.5)
    layers, frames = np.dstack([skin, np.ones_like(skin)]), []
    for box in boxes:
        heat = ground
        for x, y, w, h in box if isinstance(box, list) else [box] * (box is not None):
            matrix = np.array([[w / 32, 0, x + w / 64 - 0.5], [0, h / 32, y + h / 64 - 0.5]])
            layer = cv2.warpAffine(layers, matrix, shape[::-1])
            heat = heat * (1 - layer[..., 1]) + layer[..., 0]
        frames.append(np.clip(heat + random.standard_normal(shape), 0, 255).astype(np.uint8))
    return frames


def film(length, seed=0, shape=(120, 160), start=(40, 40, 24, 30)):
    boxes = [Box(*start).moved(1.5 * time, 0.75 * time) for time in range(length)]
    return render(boxes, seed, shape), boxes


def follow(tracker, frames, box):
    """The estimates for all frames but the first. `tracker` may be an id."""
    tracker = vot_trackers.create(tracker) if isinstance(tracker, str) else tracker
    tracker.init(frames[0], box)
    return [tracker.update(frame) for frame in frames[1:]]
