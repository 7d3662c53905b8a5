"""Objects that are cut out of photographs, and that turn, bend and travel."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.training.tircf.material import Actor, Material

# A pose is a vector: the angle, the shear, and then a 5x5 grid of displacements in object sizes.
_POSE = np.array([0.17, 0.1] + 50 * [0.055], np.float32)
# That grid is continued in a straight line by one more ring. `resize` takes the seven samples to lie at these places.
_CONTINUED = np.kron(*2 * [np.pad(np.eye(5, dtype=np.float32), ((1, 1), (0, 0)), "reflect", reflect_type="odd")])
_GRID = np.dstack(np.meshgrid(*2 * [np.linspace(-0.6, 0.6, 7, dtype=np.float32)])).reshape(-1, 2)
_ROOM = 8  # pixels that are added on each side of a tile, for its object to turn in
_ACTOR = 48  # pixels along the sides of an actor's box
_BEYOND = np.abs(np.arange(_ACTOR + 2 * _ROOM, dtype=np.float32) + 0.5 - _ACTOR / 2 - _ROOM) - _ACTOR / 2
_FADE = ((5 - _BEYOND) / 4).clip(0, 1)  # An actor ends a few pixels outside its box.


class Sprite(NamedTuple):
    """A picture, whose `outline` in its own pixels is the object's box."""

    grey: Floats
    alpha: Floats
    outline: Box

    def extent(self, box: Box) -> Box:
        """Where the whole picture lies when its object lies in the box."""
        across, down, (rows, cols) = box.w / self.outline.w, box.h / self.outline.h, self.grey.shape
        return Box(box.x - across * self.outline.x, box.y - down * self.outline.y, across * cols, down * rows)

    def posed(self, pose: Floats) -> "Sprite":
        side, cos, sin = len(self.grey), math.cos(pose[0]), math.sin(pose[0])
        turn = np.array([[cos, -sin], [sin + pose[1] * cos, cos - pose[1] * sin]], np.float32)
        coarse = side * _GRID @ turn + self.outline.side * _CONTINUED @ pose[2:].reshape(-1, 2) + (side - 1) / 2
        margin = side // 5
        places = cv2.resize(coarse.reshape(7, 7, 2), (side + 2 * margin,) * 2)[margin:-margin, margin:-margin]
        grey = cv2.remap(self.grey, places, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        return sprite(grey, cv2.remap(self.alpha, places, None, cv2.INTER_LINEAR))

    def cut(self, angle: float, depth: float) -> "Sprite":
        """The part that shows from behind a straight edge, `depth` object sizes beyond the middle."""
        places = np.arange(len(self.grey), dtype=np.float32) - len(self.grey) / 2
        along = np.cos(angle) * places / self.outline.w + np.sin(angle) * places[:, None] / self.outline.h
        return sprite(self.grey, self.alpha * (along < depth))


def sprite(grey: Pixels, alpha: Pixels) -> Sprite:
    alpha[[0, -1]] = alpha[:, [0, -1]] = 0
    x, y, w, h = cv2.boundingRect((alpha > 0.45).view(np.uint8))
    return Sprite(grey, alpha, Box(x, y, w, h) if w else Box(0, 0, *grey.shape))


def photograph(material: Material, number: int | np.integer, rng: Generator) -> Sprite:
    """Perhaps mirrored. It is sharpened, since posing blurs it, and a blur would tell it from any background."""
    order = 1 if rng.random() < 0.5 else -1
    grey = np.pad(material.tiles[number, :, ::order], _ROOM, "edge").astype(np.float32)
    grey += rng.uniform(0, 1.3) * (grey - cv2.blur(grey, (3, 3)))
    return sprite(grey, np.pad(material.masks[number, :, ::order], _ROOM) / np.float32(255))


def cut_out(actor: Actor, number: int) -> Sprite:
    """What differs from the empty scene in the actor's box."""
    film, side = actor.film, _ACTOR + 2 * _ROOM
    region = Box(*actor.track[number]).scaled(side / _ACTOR, side / _ACTOR)
    grey, ground = (frame.patch(region, (side, side)) for frame in (film.frames[number], film.ground) if frame)
    change = grey - ground
    difference = cv2.blur(np.abs(change - np.median(change[[0, -1]])), (3, 3))
    body = (difference / (0.25 * difference.max() + 4) * 3 - 2).clip(0, 1)
    alpha = cv2.morphologyEx(body, cv2.MORPH_CLOSE, np.ones((9, 9), np.uint8)) * np.outer(_FADE, _FADE)
    return Sprite(grey, alpha, Box(_ROOM, _ROOM, _ACTOR, _ACTOR))


def retoned(item: Sprite, level: float, texture: float) -> Sprite:
    """The object at another mean grey level, with its texture multiplied."""
    mean = cv2.mean(item.grey, (item.alpha > 0.5).view(np.uint8))[0]
    return item._replace(grey=np.asarray((item.grey - mean) * float(texture) + float(level)))


def random_pose(rng: Generator, strength: float) -> Floats:
    return _POSE * rng.standard_normal(len(_POSE), np.float32) * np.float32(strength)
