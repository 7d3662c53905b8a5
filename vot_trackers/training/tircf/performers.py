"""Things that appear in staged scenes, and how their looks change from frame to frame."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.training.tircf.chance import log_uniform
from vot_trackers.training.tircf.material import Actor, Material
from vot_trackers.training.tircf.sprites import Sprite, cut_out, photograph, random_pose, retoned, sprite


class Look(NamedTuple):
    sprite: Sprite
    across: float = 1.0  # its box's sides, in those of the box that it is placed in
    down: float = 1.0


Performer = Callable[[int], Look]  # by frame
Cast = Callable[[], Performer]  # gives a new one at each call


def bending(item: Sprite, rng: Generator, strength: float = 1.0, upright: bool = False) -> Performer:
    """The object bends slowly and quickly, and may spin or duck behind an edge. `upright` keeps the box's aspect."""
    amounts = strength * np.array([rng.uniform(0.3, 1.3), rng.uniform(0.3, 0.9), rng.uniform(0.05, 0.5)])
    poses = np.array([random_pose(rng, amount) for amount in amounts])
    rates = 2 * np.pi / np.array([log_uniform(rng, 100, 400), log_uniform(rng, 40, 200), log_uniform(rng, 8, 40)])
    phases, edge = rng.uniform(0, 2 * np.pi, 3), rng.uniform(0, 2 * np.pi) if rng.random() < 0.08 else None
    poses[0, 0] *= 5 if rng.random() < 0.15 else 1
    sides = item.outline.size if upright else item.outline.side

    @lru_cache(16)
    def look(time: int) -> Look:
        swings = np.sin(rates * time + phases).astype(np.float32)
        posed = item.posed(swings @ poses)
        if edge is not None and not upright:
            posed = posed.cut(edge, 0.35 + 0.35 * swings[1])
        return Look(posed, *np.divide(posed.outline.size, sides))

    return look


def turning(front: Sprite, back: Sprite, rng: Generator) -> Performer:
    """A body that shows another side of itself, rolls, foreshortens and passes through light and shade."""
    front, back = (item._replace(alpha=np.asarray(cv2.blur(item.alpha, (9, 9)), "f")) for item in (front, back))
    rates = 2 * np.pi / log_uniform(rng, 30, 200) * np.exp(rng.normal(0, 0.4, 6)) * [0.6, 0.4, 1, 1, 1, 3]
    phases, poses = (
        rng.uniform(0, 2 * np.pi, 6),
        np.array([random_pose(rng, rng.uniform(0.2, top)) for top in (1.3, 0.7)]),
    )
    other, roll, squeeze, light = rng.random(4) * [1, 3, 0.45, 50] * (rng.random(4) < [0.7, 0.35, 0.7, 0.4])

    @lru_cache(16)
    def look(time: int) -> Look:
        swings = np.sin(rates * time + phases).astype(np.float32)
        share, pose = float(other * (1 + swings[0]) / 2), swings[4:] @ poses
        grey, alpha = (cv2.addWeighted(a, 1 - share, b, share, 0) for a, b in zip(front[:2], back[:2], strict=True))
        pose[0] += roll * swings[1]
        posed = front._replace(grey=grey + float(light * swings[3]), alpha=(6 * alpha - 2.2).clip(0, 1)).posed(pose)
        stretch = np.exp(squeeze * swings[2] * np.array([1, -0.4]))
        return Look(posed, *stretch * posed.outline.size / front.outline.side)

    return look


def acting(actor: Actor, rng: Generator, tone: Callable[[Sprite], Sprite]) -> Performer:
    """The actor's frames, to and fro. Its box is its label, or hugs the part that was cut out."""
    numbers = np.r_[actor.numbers, actor.numbers[-2:0:-1]]
    start, side = rng.integers(len(numbers)), np.sqrt(actor.track[actor.numbers, 2:].prod(1).mean())
    hugging = rng.random() < 0.6

    @lru_cache(16)
    def look(time: int) -> Look:
        number = numbers[(start + time) % len(numbers)]
        labelled = cut_out(actor, number)
        item = sprite(labelled.grey, labelled.alpha) if hugging else labelled
        return Look(tone(item), *actor.track[number, 2:] / side * item.outline.size / labelled.outline.size)

    return look


def troupe(material: Material, rng: Generator, ground: float, thermal: bool, scene: str = "") -> Cast:
    """Performers that resemble each other, before a background of that grey level or in that scene."""
    level = ground + log_uniform(rng, 18, 170) * (1 if ground < rng.uniform(60, 400) else -1)
    texture, twin = abs(level - ground) * rng.uniform(0.001, 0.009), rng.integers(len(material.tiles))
    native = [actor for actor in material.actors if actor.film.scene == scene]
    source = material.actors[rng.integers(len(material.actors))].film.scene
    actors = native or [actor for actor in material.actors if actor.film.scene == source]
    filmed, detail = thermal and rng.random() < (0.7 if scene else 0.4), rng.uniform(0.3, 1)

    def performer() -> Performer:
        own = level + rng.normal(0, 0.15) * (level - ground)
        if filmed:
            actor = actors[rng.integers(len(actors))]
            return acting(actor, rng, lambda item: item if native else retoned(item, own, detail))
        number = twin if rng.random() < 0.5 else rng.integers(len(material.tiles))
        item = photograph(material, number, rng)
        return bending(retoned(item, own, texture) if thermal else item, rng, rng.uniform(0.3, 1))

    return performer


def scenery(frame: Frame, box: Box, material: Material, rng: Generator) -> Performer:
    """Part of the background in the box, to stand in front: foliage, a pole, or a solid shape."""
    kind, side = rng.random(), 80
    if kind < 0.45:
        gaps = cv2.resize(rng.random(rng.integers(6, 24, 2), np.float32), (side, side), interpolation=cv2.INTER_CUBIC)
        alpha = ((gaps - rng.uniform(0.45, 0.66)) * 15).clip(0, 1)
    elif kind < 0.7:
        alpha = np.zeros((side, side), np.float32)
        top, foot, width = rng.integers([30, 30, 3], [50, 50, 25]).tolist()
        cv2.line(alpha, (top, 0), (foot, side), (1,), width)
    else:
        alpha = cv2.resize(material.masks[rng.integers(len(material.masks))] / np.float32(255), (side, side))
    grey = frame.patch(box, (side, side)) + np.float32(rng.normal(0, 30) * (rng.random() < 0.4))
    look = Look(sprite(grey, alpha)._replace(outline=Box(0, 0, side, side)))
    return lambda _: look
