"""Seeded synthetic thermal sequences, on disk for the demo or in memory for benchmarks and tests.

`write_scenes(folder)` saves them all. `generate` streams one, of any length, in constant memory:

    shots = generate("synthetic_crossing", length=10_000)   # any of NAMES
    first = next(shots)
    tracker.init(first.frame, first.box)
    overlaps = [tracker.update(shot.frame).box.overlap(shot.box) for shot in shots]

A longer run begins with the frames of a shorter one. `seed` changes the scenery and the noise but not the paths, and
`zoom=2` gives 640x512 frames in place of 320x256.
"""

import math
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import write_image
from vot_trackers.footage.synthetic.figures import SIDE
from vot_trackers.footage.synthetic.scenes import HEIGHT, MARGIN, SCENES, WIDTH, Actor, Moment, Scene, Scenery

NAMES = tuple(SCENES)
TAGS = ("camera_motion", "dynamics_change", "motion_change", "occlusion", "size_change")  # LTIR's five


class Shot(NamedTuple):
    frame: Pixels  # grey; uint16 in the radiometric scene, otherwise uint8
    box: Box  # around the whole target, hidden parts too
    tags: frozenset[str]


def generate(name: str, length: int | None = None, *, seed: int = 0, zoom: float = 1.0) -> Iterator[Shot]:
    """A scene's frames with their true boxes: `length` of them, or as many as the demo has."""
    if name not in SCENES:
        raise InputError(f"there is no scene {name!r}; the choices are {', '.join(NAMES)}")
    scene, random = SCENES[name], np.random.default_rng([seed, NAMES.index(name)])
    back, front = Scenery(random), Scenery(random)
    scene.build(back, front)
    sensor = _Sensor(scene, random, (round(WIDTH * zoom), round(HEIGHT * zoom)))
    past: deque[Moment] = deque(maxlen=11)
    for time in range(scene.length if length is None else length):
        moment = scene.moment(time)
        heat, box, hidden = _render(moment, back, front)
        past.append(moment)
        yield Shot(sensor.read(heat + moment.offset), Box(*(round(v * zoom, 2) for v in box)), _tags(past, hidden))


def write_scenes(target: Path) -> list[str]:
    """Save every scene under `target` in LTIR's layout, and return their names."""
    for name in NAMES:
        folder = target / name
        folder.mkdir(parents=True, exist_ok=True)
        boxes, tags = [], []
        for number, shot in enumerate(generate(name), 1):
            write_image(folder / f"{number:08d}.png", shot.frame)
            boxes.append(shot.box)
            tags.append(shot.tags)
        np.savetxt(folder / "groundtruth.txt", boxes, "%.10g", ",")
        for tag in TAGS:
            (folder / f"{tag}.label").write_text("".join(f"{int(tag in present)}\n" for present in tags))
    return list(NAMES)


class _Sensor:
    """An uncooled camera: soft optics, fixed stripes, and noise."""

    def __init__(self, scene: Scene, random: np.random.Generator, size: tuple[int, int]) -> None:
        self._scene, self._random, self._size = scene, random, size
        self._stripes = 0.4 * random.standard_normal(size[0], np.float32)
        self._stuck = random.integers(0, size[0] * size[1], 12)

    def read(self, heat: Floats) -> Pixels:
        image = cv2.resize(cv2.GaussianBlur(heat, (0, 0), 0.7), self._size)
        image = image + self._scene.noise * (self._stripes + self._random.standard_normal(image.shape, np.float32))
        if not self._scene.radiometric:
            return np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)
        counts = (7800 + 500 * image).astype(np.uint16)
        counts.flat[self._stuck[::2]], counts.flat[self._stuck[1::2]] = 0, 16383
        return counts


def _render(moment: Moment, back: Scenery, front: Scenery) -> tuple[Floats, Box, float]:
    """The heat that reaches the lens, the target's box, and the share of the target that is hidden."""
    x, y = moment.camera
    view = np.array([[1, 0, -MARGIN - x], [0, 1, -MARGIN - y]])
    heat = _warp(back.layers, view)[..., 0]
    target, box = _place(moment.target, x, y)
    before = [*(_place(actor, x, y)[0] for actor in moment.before), _warp(front.layers, view)]
    for layer in (*(_place(actor, x, y)[0] for actor in moment.behind), target, *before):
        heat = heat * (1 - layer[..., 1]) + layer[..., 0]
    seen = math.prod((1 - layer[..., 1] for layer in before), start=target[..., 1])
    return heat, box, float(1 - seen.sum() / target[..., 1].sum())


def _place(actor: Actor, camera_x: float, camera_y: float) -> tuple[Floats, Box]:
    """An actor's heat and coverage over the whole frame, and its box."""
    down = actor.side / SIDE
    across = down * actor.facing
    x, y = actor.x - camera_x - across * SIDE / 2, actor.y - camera_y - down * SIDE / 2
    left, top, w, h = cv2.boundingRect(actor.figure.layers[..., 1].astype(np.uint8))
    box = Box(x + min(across * left, across * (left + w)), y + down * top, abs(across) * w, down * h)
    # OpenCV puts a pixel's centre at its index, and a box puts its corner there.
    matrix = np.array([[across, 0, x + across / 2 - 0.5], [0, down, y + down / 2 - 0.5]])
    return _warp(cv2.GaussianBlur(actor.figure.layers, (0, 0), 0.35 / down), matrix), box


def _warp(layers: Pixels, matrix: Pixels) -> Pixels:
    return cv2.warpAffine(layers, matrix, (WIDTH, HEIGHT))


def _tags(past: deque[Moment], hidden: float) -> frozenset[str]:
    """The tags of the newest frame, from what changed over the last ten."""
    then, middle, now = past[0], past[len(past) // 2], past[-1]
    before = past[max(-2, -len(past))]
    bend = (then.target.x - 2 * middle.target.x + now.target.x, then.target.y - 2 * middle.target.y + now.target.y)
    holds = {
        "camera_motion": math.dist(before.camera, now.camera) > 0.8,
        "dynamics_change": now.offset != then.offset,
        "motion_change": len(past) == past.maxlen and math.hypot(*bend) > 3,
        "occlusion": hidden > 0.1,
        "size_change": abs(math.log(now.target.side / then.target.side)) > 0.08,
    }
    return frozenset(tag for tag in TAGS if holds[tag])
