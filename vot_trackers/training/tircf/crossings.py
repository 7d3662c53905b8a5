"""Look-alikes and scenery that cross the target's path."""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.training.tircf.chance import log_uniform, polar, scatter
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.performers import Cast, Performer, scenery
from vot_trackers.training.tircf.script import Part, Scene


def crossed(scene: Scene, cast: Cast, count: int, screened: float, material: Material, rng: Generator) -> Scene:
    """The scene with so many passers-by, and by the chance `screened` with scenery before the target."""
    known, parts = np.flatnonzero(scene.path[:, 2] > 0), list(scene.parts)

    def meeting() -> tuple[int, Box]:
        time = int(known[np.abs(known - scene.middle - rng.uniform(-15, 15 + 12 * count)).argmin()])
        box = Box(*scene.path[time])
        return time, Box.around(*box.centre, box.side, box.side)

    if rng.random() < screened:
        time, box = meeting()
        box = box.scaled(*2 * [rng.uniform(2, 4)])
        parts.append(
            Part(scenery(scene.film.ground or scene.frame(time), box, material, rng), passing(scene, time, box, 0j))
        )
    for _ in range(count):
        (time, box), kind = meeting(), rng.random()
        before = int(known[np.abs(known - time + 10).argmin()])
        then = scene.pose(before).inverse().then(scene.pose(time)).box(Box(*scene.path[before]))
        own = (complex(*box.centre) - complex(*then.centre)) / (time - before or 1)
        offset, growth = scatter(rng)[0] * 0.3, rng.normal(0, 0.22) + rng.uniform(0.3, 1.1) * (rng.random() < 0.2)
        performer = cast()
        if scene.body and rng.random() < 0.35:  # a twin, which only its course tells apart
            performer, offset, growth = delayed(scene.body.performer, rng), offset / 2, rng.normal(0, 0.07)
        if kind < 0.25:  # a companion
            step, offset = own + scatter(rng)[0] * 0.006 * box.side, polar(rng, rng.uniform(0.4, 1.3))
        elif kind < 0.4 and abs(own) > 0.01 * box.side:
            step = 0j
        else:
            step = own * rng.choice([-1, 0, 1]) + rng.choice([-1, 1]) * log_uniform(rng, 0.015, 0.12) * box.side
            step *= np.exp(1j * rng.normal(0, 0.3))
        box = box.moved(offset.real * box.side, offset.imag * box.side).scaled(*2 * [np.exp(growth)])
        parts.insert(
            len(parts) * (not scene.body or rng.random() < 0.6), Part(performer, passing(scene, time, box, step))
        )
    return scene._replace(parts=parts)


def passing(scene: Scene, time: int, box: Box, step: complex) -> Callable[[int], Box]:
    """A straight path over the ground, which is in the box at that time."""
    back = scene.pose(time).inverse()
    return lambda now: back.then(scene.pose(now)).box(box.moved((now - time) * step.real, (now - time) * step.imag))


def delayed(performer: Performer, rng: Generator) -> Performer:
    frames = int(rng.integers(-20, 20))
    return lambda time: performer(time + frames)
