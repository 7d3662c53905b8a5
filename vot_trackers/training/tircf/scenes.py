"""Stretches of one target's life: recorded or staged, and crossed by look-alikes and scenery."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from itertools import pairwise

import cv2
import numpy as np
from numpy.random import Generator
from scipy.ndimage import gaussian_filter1d

from vot_trackers.core.box import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.training.tircf.chance import log_uniform, scatter, sway, velocity
from vot_trackers.training.tircf.crossings import crossed, delayed, passing
from vot_trackers.training.tircf.material import CLEAR, Film, Material
from vot_trackers.training.tircf.performers import Look, Performer, bending, troupe, turning
from vot_trackers.training.tircf.script import Part, Scene
from vot_trackers.training.tircf.sprites import photograph, retoned, sprite

_LENGTH = 140  # frames of a staged scene
_IN_COLLAGE = 34  # pixels along the side of the largest target there, which is that of the objects around it


def draw_scene(material: Material, rng: Generator) -> Scene:
    films = material.films
    sources: list[tuple[float, Callable[[], Scene]]] = [
        (0.12, lambda: recorded(films["thermal"] + films["moving"], True, material, rng)),
        (0.17, lambda: recorded(films["crowds"], True, material, rng)),
        (0.11, lambda: recorded(films["tight"], True, material, rng)),
        (0.10, lambda: recorded(films["visible"], False, material, rng)),
        (0.12, lambda: staged(material, rng)),
        (0.07, lambda: procession(material, rng)),
        (0.17, lambda: lively(material, rng)),
        (0.07, lambda: speck(material, rng)),
        (0.07, lambda: bent(material, rng)),
    ]
    return sources[rng.choice(len(sources), p=[share for share, _ in sources])][1]()


def recorded(films: list[Film], thermal: bool, material: Material, rng: Generator) -> Scene:
    """A labelled track, forwards or backwards, and now and then at a lower frame rate."""
    cuts = Counter(film.scene for film in films)
    weights = np.sqrt([len(film.tracks) / cuts[film.scene] for film in films])
    film = films[rng.choice(len(films), p=weights / weights.sum())]
    # Of two tracks, the one that travels further is mostly the harder.
    pair = rng.integers(len(film.tracks), size=2)
    chosen = max(pair, key=lambda n: np.nanstd(film.tracks[n][:, :2], axis=0).sum() * rng.random())
    track, cover = film.tracks[chosen], film.covers[chosen]
    clear = np.flatnonzero(cover < CLEAR)
    middle = rng.choice(clear, p=(weights := 0.15 + cover[clear]) / weights.sum())
    stride = rng.choice([1, 2, 3, 5], p=[0.55, 0.25, 0.12, 0.08])
    numbers = np.arange(middle % stride, len(track), stride)[:: rng.choice([-1, 1])]
    others = tuple(other for other in film.tracks if other is not track)
    scene = Scene(film, numbers, track[numbers], cover[numbers], int(np.argmax(numbers == middle)), [], None, others)
    cast = troupe(material, rng, _ground(scene), thermal, film.scene)
    return crossed(scene, cast, rng.choice(4, p=[0.5, 0.25, 0.15, 0.1]), 0.15 * bool(film.ground), material, rng)


def staged(material: Material, rng: Generator) -> Scene:
    """An object among others and their twins, before a background."""
    thermal = rng.random() < 0.65
    scene = _stage(material, rng, thermal, log_uniform(rng, 9, 70))
    cast = troupe(material, rng, _ground(scene), thermal)
    scene = _starring(scene, cast())._replace(outlined=True)
    return crossed(scene, cast, rng.choice([0, 1, 2, 3, 4, 5]), 0.35, material, rng)


def procession(material: Material, rng: Generator) -> Scene:
    """A steady walker meets a file of twins, which pass in front. Only its course tells it from them."""
    side, times = log_uniform(rng, 12, 45), np.arange(_LENGTH)
    scene = _stage(material, rng, True, side)
    heading = rng.choice([-1, 1]) * np.exp(1j * rng.normal(0, 0.3))
    step = heading * min(side * log_uniform(rng, 0.015, 0.12), 2.5)
    start, performer = scene.box(scene.middle), troupe(material, rng, _ground(scene), True)()
    if rng.random() < 0.4:  # a rigid one
        performer = partial(lambda look, _: look, performer(0))
    path = np.array([start.moved(shift.real, shift.imag) for shift in step * (times - scene.middle)])
    fixed = scene._replace(numbers=0 * times + scene.numbers[scene.middle], path=path, outlined=True)
    scene, time = _starring(fixed, performer), scene.middle + int(rng.integers(-10, 10))
    while time < _LENGTH:
        closing, offset = heading * side * log_uniform(rng, 0.05, 0.25), scatter(rng)[0] * side * rng.uniform(0, 0.3)
        box = Box(*path[time]).moved(offset.real, offset.imag).scaled(*2 * [np.exp(rng.normal(0.03, 0.08))])
        place = passing(scene, time, box, step - closing * rng.choice([1, -1], p=[0.8, 0.2]))
        scene.parts.append(Part(delayed(performer, rng), place))
        time += int(rng.uniform(2, 4) * side / abs(closing))
    return scene


def lively(material: Material, rng: Generator) -> Scene:
    """A body that turns, leaps and comes nearer, while the camera tries to keep up."""
    thermal = rng.random() < 0.25
    scene = _stage(material, rng, thermal, log_uniform(rng, 18, 80), log_uniform(rng, 0.02, 0.25))
    ground = _ground(scene)
    sides = [photograph(material, number, rng) for number in rng.integers(len(material.tiles), size=2)]
    if thermal:
        level, texture = ground + log_uniform(rng, 25, 170) * (1 if ground < 170 else -1), rng.uniform(0.1, 0.6)
        sides = [retoned(side, level, texture) for side in sides]
    scene = _starring(scene, turning(sides[0], sides[1], rng))._replace(outlined=True)
    passers = rng.choice(4, p=[0.45, 0.25, 0.2, 0.1])
    return crossed(scene, troupe(material, rng, ground, thermal), passers, 0.2, material, rng)


def speck(material: Material, rng: Generator) -> Scene:
    """A faint object of a few pixels, in a loose box that hardly follows its size."""
    scene = _stage(material, rng, rng.random() < 0.85, log_uniform(rng, 7, 22))
    sides = scene.path[:, 2:] * (scene.path[scene.middle, 2] / scene.path[:, 2:]) ** rng.uniform(0.3, 1)
    label = np.c_[scene.path[:, :2] + (scene.path[:, 2:] - sides) / 2, sides]
    ground, fill = scene.frame(scene.middle).patch(scene.box(scene.middle), (4, 4)), rng.uniform(0.18, 0.6)
    contrast = (log_uniform(rng, 15, 200) + 1.5 * ground.std()) * (1 if rng.random() < 0.8 else -1)

    def cast() -> Performer:
        item = photograph(material, rng.integers(len(material.tiles)), rng)
        whole = bending(retoned(item, ground.mean() + contrast * rng.uniform(0.5, 1.3), 0.2), rng)
        return lambda time: Look(whole(time).sprite, *np.multiply(whole(time)[1:], fill))

    scene = _starring(scene, cast())._replace(path=label)
    return crossed(scene, cast, rng.choice(3, p=[0.4, 0.35, 0.25]), 0.15, material, rng)


def bent(material: Material, rng: Generator) -> Scene:
    """A photographed object, a boxed one in a thermal still or just a patch, bent together with its surroundings."""
    kind = rng.random()
    others: list[Box] = []
    stage = _stage(material, rng, kind > 0.95, log_uniform(rng, 20, 80))
    frame, box = stage.frame(stage.middle), stage.box(stage.middle)
    if kind < 0.7:
        performer = bending(photograph(material, rng.integers(len(material.tiles)), rng), rng, 0.8)
    else:
        if kind < 0.88:
            frame, others = material.boxed[rng.integers(len(material.boxed))]
            box = others[rng.integers(len(others))]
        alpha = cv2.circle(np.zeros((120, 120), np.float32), (60, 60), 15, (1,), -1)
        item = sprite(frame.patch(box.scaled(120 / 31, 120 / 31).moved(-box.w / 62, -box.h / 62), alpha.shape), alpha)
        performer = bending(item, rng, 0.8, upright=True)
    body, tracks = (
        Part(performer, lambda _: box, True),
        tuple(np.array([other]) for other in others if other is not box),
    )
    numbers, path = np.zeros(_LENGTH, int), np.tile(box, (_LENGTH, 1))
    return Scene(_still(frame), numbers, path, stage.cover, stage.middle, [body], body, tracks, True)


def _stage(material: Material, rng: Generator, thermal: bool, side: float, leaps: float = 0.0) -> Scene:
    """A background, and the path of a square over it. `leaps` are changes of its velocity, in sizes per frame."""
    times, middle = np.arange(_LENGTH), _LENGTH // 2
    if rng.random() < (0.5 if thermal else 0.35):
        stills, side = (material.stills, side) if thermal else (material.collages, min(side, _IN_COLLAGE))
        film, numbers = _still(stills[rng.integers(len(stills))]), 0 * times
    else:
        films = material.films[rng.choice(["thermal", "moving", "crowds", "tight"]) if thermal else "visible"]
        film = films[rng.integers(len(films))]
        last = len(film.frames) - 1
        numbers = np.abs((rng.integers(2 * last) + times) % (2 * last) - last)
    frame = film.frames[numbers[middle]]
    options = [Box.around(x, y, side, side) for x, y in rng.uniform(0.25, 0.75, (3, 2)) * (frame.width, frame.height)]
    box = max(options, key=lambda option: float(frame.patch(option, (8, 8)).std()) * rng.random())
    steps = velocity(rng) + sway(rng, _LENGTH, log_uniform(rng, 2, 20)) * 0.002 * 60 ** (rng.random() ** 2)
    travel = np.cumsum(steps * side)
    if leaps:
        travel += np.cumsum(sway(rng, _LENGTH, log_uniform(rng, 1.5, 8)) * leaps * side)
        travel -= gaussian_filter1d(travel, 20, mode="nearest")
    travel -= travel[middle]
    travel *= min(1, 0.8 * frame.width / (np.abs(travel).max() + 1))
    # The camera follows the target, but its shaking does not.
    place = complex(*box.centre)
    shifts = np.cumsum([0, *(film.poses[a].inverse().then(film.poses[b]).shift(place) for a, b in pairwise(numbers))])
    centres = place + travel + shifts - gaussian_filter1d(shifts, log_uniform(rng, 3, 15), mode="nearest")
    growth = np.cumsum(sway(rng, _LENGTH, 25).real) * (log_uniform(rng, 0.001, 0.02) + leaps / 8) * (rng.random() < 0.8)
    sides = side * np.exp(np.tanh(growth - growth[middle]))
    path = np.stack([centres.real - sides / 2, centres.imag - sides / 2, sides, sides], 1)
    return Scene(film, numbers, path, 0 * times, middle, [])


def _starring(scene: Scene, performer: Performer) -> Scene:
    body = Part(performer, lambda time: Box(*scene.path[time].tolist()))
    return scene._replace(parts=[body], body=body)


def _still(frame: Frame) -> Film:
    return Film("", [frame], [Warp()], [], [])


def _ground(scene: Scene) -> float:
    return float(scene.frame(scene.middle).patch(scene.box(scene.middle).scaled(3, 3), (2, 2)).mean())
