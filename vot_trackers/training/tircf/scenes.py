"""Moments from one target's life: from a recording, from a still that is bent, or staged with sprites.

The first moment of each scene is the start frame. The others lie near each other, some time later.
"""

from collections.abc import Callable
from typing import NamedTuple

import cv2
import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.training.tircf.material import CLEAR, HIDDEN, Film, Material
from vot_trackers.training.tircf.sprites import Sprite, photograph, random_pose, retoned, sprite

MOMENTS = 5
NEAR = 3  # the first moments, which stand for frames that the tracker has learned from


class Layer(NamedTuple):
    sprite: Sprite
    box: Box
    step: complex = 0j  # how far it has moved since the earlier frame
    opaque: bool = False  # whether its whole picture is drawn, or only its object


class Moment(NamedTuple):
    frame: Frame
    earlier: Frame
    warp: Warp  # from the frame to the earlier one
    box: Box  # the target's
    layers: list[Layer]  # from back to front
    body: Layer | None = None  # the target, if it is one of them
    others: tuple[Box, ...] = ()  # look-alikes
    staged: bool = False
    step: complex = 0j  # how far the target has moved over the ground since the earlier frame
    hidden: bool = False


def recorded(films: list[Film], material: Material, rng: Generator) -> list[Moment]:
    weights = np.array([len(film.tracks) ** 0.5 / sum(f.scene == film.scene for f in films) ** 0.5 for film in films])
    film = films[rng.choice(len(films), p=weights / weights.sum())]
    # Of two tracks, the one that travels further is mostly the harder.
    pair = rng.integers(len(film.tracks), size=2)
    chosen = max(pair, key=lambda n: np.nanstd(film.tracks[n][:, :2], axis=0).sum() * rng.random())
    track, cover = film.tracks[chosen], film.covers[chosen]
    clear = np.flatnonzero(cover < CLEAR)
    middle = rng.choice(clear, p=(weights := 0.15 + cover[clear]) / weights.sum())
    spreads = _log_uniform(rng, 2, 25) * np.array([0, 1, 1, 1.5, 1.5])
    spreads[0] = _log_uniform(rng, 3, 400)
    lag, moments = round(_log_uniform(rng, 1, 9)) * rng.choice([-1, 1]), []
    for index, spread in enumerate(spreads):
        usable = clear if index < NEAR else np.flatnonzero((cover < CLEAR) | (cover > HIDDEN))
        number = rng.choice(usable[np.abs(usable - middle) <= spread])
        before = min(max(number - lag, 0), len(track) - 1)
        warp, box = film.poses[number].inverse().then(film.poses[before]), Box(*track[number])
        step = np.nan_to_num(warp.point(complex(*box.centre)) - complex(*Box(*track[before]).centre))
        others = tuple(Box(*t[number]) for t in film.tracks if t is not track and t[number, 2] > 0)
        frames = film.frames[number], film.frames[before]
        moments.append(Moment(*frames, warp, box, [], None, others, False, step, cover[number] > HIDDEN))
    if rng.random() < 0.22:
        item = retoned(photograph(material, rng), rng.uniform(20, 235), rng.uniform(0.1, 0.8))
        for moment in moments[2:]:
            box = moment.box.moved(*rng.normal(0, 0.5, 2) * moment.box.size).scaled(*np.exp(rng.normal(0, 0.4, 2)))
            moment.layers.append(Layer(item, box, _velocity(rng) * box.side * abs(lag)))
    return moments


def staged(material: Material, rng: Generator) -> list[Moment]:
    """An object among others and their twins, before a background."""
    thermal = rng.random() < 0.55
    frame, box = _place(material, rng, thermal, _log_uniform(rng, 9, 70))
    item = photograph(material, rng)
    ground = float(frame.patch(box.scaled(2, 2), (2, 2)).mean())
    level = ground + (_log_uniform(rng, 18, 170) * (1 if ground < rng.uniform(60, 400) else -1))
    texture = abs(level - ground) * rng.uniform(0.001, 0.009)

    def toned(plain: Sprite, spread: float) -> Sprite:
        return retoned(plain, level + rng.normal(0, spread) * (level - ground), texture) if thermal else plain

    cast = [toned(item, 0)]
    for _ in range(rng.choice(4, p=[0.2, 0.3, 0.3, 0.2])):
        twin = sprite(item.grey[:, ::-1].copy(), item.alpha[:, ::-1].copy()) if rng.random() < 0.5 else item
        cast.append(toned(twin if rng.random() < 0.3 else photograph(material, rng), 0.25))
    aspect = (item.outline.w / item.outline.h) ** 0.5
    return _play(frame, box.scaled(aspect, 1 / aspect), cast, rng, 1.0)


def veiled(material: Material, rng: Generator) -> list[Moment]:
    """An object that travels behind busy scenery, which hides half of it from the start."""
    frame, box = _place(material, rng, rng.random() < 0.75, _log_uniform(rng, 12, 40))
    box = _busiest(frame, box, rng)
    ground = frame.patch(box.scaled(5, 5), (80, 80))
    item = retoned(photograph(material, rng), ground.mean() + rng.normal(0, 1.2) * ground.std(), ground.std() / 50)
    gaps = cv2.resize(rng.random(rng.integers(10, 30, 2), np.float32), (80, 80), interpolation=cv2.INTER_CUBIC)
    alpha = ((gaps - rng.uniform(0.48, 0.66)) * 15).clip(0, 1)
    veil = Layer(sprite(ground, alpha)._replace(outline=Box(32, 32, 16, 16)), box)
    moments = _play(frame, box, [item], rng, 1.0, pace=complex(*_polar(rng, _log_uniform(rng, 0.02, 0.1))))
    return [moment._replace(layers=[*moment.layers, veil]) for moment in moments]


def speck(material: Material, rng: Generator) -> list[Moment]:
    """A faint object of a few pixels, in a loose box."""
    frame, box = _place(material, rng, rng.random() < 0.85, _log_uniform(rng, 7, 22))
    ground = frame.patch(box, (4, 4))
    contrast = (_log_uniform(rng, 25, 200) + 2 * ground.std()) * (1 if rng.random() < 0.8 else -1)
    count = rng.choice([1, 2, 3], p=[0.6, 0.25, 0.15])
    levels = ground.mean() + contrast * np.array([1, *rng.uniform(0.3, 1.3, count - 1)])
    cast = [retoned(photograph(material, rng), level, 0.2) for level in levels]
    return _play(frame, box, cast, rng, rng.uniform(0.18, 0.7))


def bent(material: Material, rng: Generator) -> list[Moment]:
    """A photographed object, a boxed one in a thermal still or just a patch, bent together with its surroundings."""
    kind = rng.random()
    others: list[Box] = []
    frame, box = _place(material, rng, kind > 0.9, _log_uniform(rng, 20, 80))
    if kind < 0.5:
        item = photograph(material, rng)
    else:
        if kind < 0.8:
            frame, others = material.boxed[rng.integers(len(material.boxed))]
            box = others[rng.integers(len(others))]
        else:
            box = _busiest(frame, box, rng)
        alpha = cv2.circle(np.zeros((120, 120), np.float32), (60, 60), 15, (1,), -1)
        item = sprite(frame.patch(box.scaled(120 / 31, 120 / 31).moved(-box.w / 62, -box.h / 62), alpha.shape), alpha)
    moments = []
    for pose in _poses(rng, 0.8):
        layer = Layer(item.posed(pose), box, opaque=True)
        moments.append(Moment(frame, frame, Warp(), box, [layer], None, tuple(o for o in others if o is not box), True))
    return moments


def sources(material: Material) -> list[tuple[float, Callable[[Generator], list[Moment]]]]:
    """Each way of making a scene, after its share of the examples."""
    films = material.films
    return [
        (0.13, lambda rng: recorded(films["thermal"] + films["moving"], material, rng)),
        (0.21, lambda rng: recorded(films["crowds"], material, rng)),
        (0.06, lambda rng: recorded(films["tight"], material, rng)),
        (0.12, lambda rng: recorded(films["visible"], material, rng)),
        (0.24, lambda rng: staged(material, rng)),
        (0.10, lambda rng: veiled(material, rng)),
        (0.05, lambda rng: speck(material, rng)),
        (0.09, lambda rng: bent(material, rng)),
    ]


def _play(frame: Frame, box: Box, cast: list[Sprite], rng: Generator, fill: float, pace: complex = 0j) -> list[Moment]:
    """The first of the cast is the target, and fills that share of its box. With a `pace`, it has just set off."""
    times, lag = rng.uniform(-1, 1, MOMENTS) * _log_uniform(rng, 2, 20), _log_uniform(rng, 1, 5)
    times[0] = rng.normal(0, _log_uniform(rng, 5, 100))
    if pace:
        times = np.r_[0, np.sort(rng.uniform(0, _log_uniform(rng, 0.3, 1.5), MOMENTS - 1))] / abs(pace)
    own, hiding = (pace or _velocity(rng)) * box.side, rng.uniform(0, 2 * np.pi) if rng.random() < 0.1 else None
    tracks = []
    for number, item in enumerate(cast):
        velocity = own if number == 0 or rng.random() < 0.3 else _velocity(rng) * box.side
        start = box
        if number:
            start = box.moved(*_polar(rng, rng.uniform(0.5, 1.6)) * box.size).scaled(*np.exp(rng.normal(0, 0.22, 2)))
        poses, layers = _poses(rng, 0.4 if pace else 1.0) + (random_pose(rng, 1.0) if number else 0), []
        for time, pose in zip(times, poses, strict=True):
            posed = item.posed(pose)
            if hiding is not None and number == 0:
                posed = posed.cut(hiding, rng.uniform(-0.05, 0.6))
            shift = _bounded(own * time, 2.5 * box.side) + _bounded((velocity - own) * time, 1.5 * box.side)
            across, down = np.divide(posed.outline.size, item.outline.size) * fill
            layers.append(Layer(posed, start.moved(shift.real, shift.imag).scaled(across, down), velocity * lag))
        tracks.append(layers)
    order, moments = rng.permutation(len(cast)), []
    for index in range(MOMENTS):
        layers = [track[index] for track in tracks]
        body = layers[0]
        label = body.box if fill == 1 else Box.around(*body.box.centre, *box.size)
        drawn = [layers[number] for number in order] if index else layers[::-1]
        moments.append(
            Moment(frame, frame, Warp(), label, drawn, body, tuple(layer.box for layer in layers[1:]), True, body.step)
        )
    return moments


def _poses(rng: Generator, strength: float) -> np.ndarray:
    later = random_pose(rng, strength * rng.uniform(0.3, 1.4))
    later[0] *= 4 if rng.random() < 0.12 else 1
    change = strength * rng.uniform(0.1, 0.6)
    return np.array([random_pose(rng, 0.4 * strength), *(later + random_pose(rng, change) for _ in range(MOMENTS - 1))])


def _place(material: Material, rng: Generator, thermal: bool, side: float) -> tuple[Frame, Box]:
    """A background, and a square on it."""
    if thermal and rng.random() < 0.6:
        frame = material.stills[rng.integers(len(material.stills))]
    else:
        films = material.films[rng.choice(["thermal", "moving", "crowds", "tight"]) if thermal else "visible"]
        frames = films[rng.integers(len(films))].frames
        frame = frames[rng.integers(len(frames))]
    x, y = rng.uniform(0.2, 0.8, 2) * (frame.width, frame.height)
    return frame, Box.around(x, y, side, side)


def _busiest(frame: Frame, box: Box, rng: Generator) -> Box:
    """Of a few places near the box, the one with most contrast."""
    options = [box.moved(*rng.normal(0, 1, 2) * box.size) for _ in range(5)]
    return max(options, key=lambda option: float(frame.patch(option, (8, 8)).std()))


def _velocity(rng: Generator) -> complex:
    """In sizes per frame. One object in five stands still."""
    return complex(*_polar(rng, _log_uniform(rng, 0.005, 0.2))) * (rng.random() < 0.8)


def _bounded(shift: complex, most: float) -> complex:
    return shift * most / max(abs(shift), most)


def _polar(rng: Generator, length: float) -> np.ndarray:
    angle = rng.uniform(0, 2 * np.pi)
    return length * np.array([np.cos(angle), np.sin(angle)])


def _log_uniform(rng: Generator, low: float, high: float) -> float:
    return low * (high / low) ** rng.random()
