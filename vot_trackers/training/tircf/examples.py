"""Examples of what the search shows to the network: a few frames of one take, with nothing known of the course.

After the start frame come two crops that lie close to where the tracker believes the target to be. They stand for the
frames that it has learned from. The last two lie further off, and may lack the target. The belief has drifted from the
truth, alike in all four, and now and then it is on something else: the network is to answer with the truth.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.parameters import Parameters
from vot_trackers.training.tircf.chance import log_uniform, scatter
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.takes import Sample, Take

MOMENTS = 5
NEAR = 3  # the first moments, which stand for frames that the tracker has learned from
LAG = Parameters().lag
_SHOWN = 0.45  # share of a target that shows where a user starts on it


class Example(NamedTuple):
    samples: list[Sample]
    priors: list[Motion]
    beliefs: Floats  # (moments, 4): the target's centre and size in each crop, as the tracker believes them


def opening(material: Material, rng: Generator, spread: float) -> tuple[Take, int, Sample]:
    """A take, and a start frame that shows its target: within `spread` frames of the middle, or shortly before it."""
    while True:
        take = Take(material, rng)
        time = clear_frame(take, take.scene.middle + (rng.uniform(-spread, spread) or -rng.uniform(5, 50)))
        sample = take.sample(time, time, Motion(take.box(time)))
        if sample.visible > _SHOWN:
            return take, time, sample


def clear_frame(take: Take, near: float) -> int:
    return int(take.clear[np.abs(take.clear - near).argmin()])


def example(material: Material, rng: Generator) -> Example:
    take, start, first = opening(material, rng, log_uniform(rng, 10, 400))
    samples, priors, beliefs = [first], [Motion(take.box(start))], [first.box]
    drift = rng.normal(0, rng.uniform(0.02, 0.22), 5) * [0.45, 0.45, 0.75, 0.75, 0.7]
    spread, middle = log_uniform(rng, 2, 25), take.scene.middle
    wrong = decoy(take, middle, rng) if rng.random() < 0.08 else None
    for index in range(1, MOMENTS):
        time = clear_frame(take, middle + rng.uniform(-spread, spread))
        box, error = take.box(time), drift + rng.normal(0, 0.012, 5)
        belief = box.moved(*error[:2] * box.size).scaled(*np.exp(error[2:4] + error[4]))
        if wrong:
            options = wrong, *take.scene.look_alikes(time)
            near = max(options, key=lambda other: min(other.overlap(wrong), 0.3 + (other is not wrong)))
            belief = Box.around(*near.centre, *belief.size)
        shift, growth = rng.normal(0, rng.uniform(0.03, 0.3), 2), rng.uniform(0.02, 0.14)
        aim = strayed(belief, shift, growth, rng) if index < NEAR else searched(take, time, belief, rng)
        priors.append(Motion(aim, believed_velocity(take, time, rng)).jumped(aim))
        gone = index >= NEAR and bool(take.scene.body) and rng.random() < 0.2
        samples.append(take.sample(time, max(time - LAG, 0) if rng.random() < 0.94 else time, priors[-1], gone))
        beliefs.append(np.r_[np.subtract(belief.centre, aim.centre) / aim.size, np.divide(belief.size, aim.size)])
    return Example(samples, priors, np.array(beliefs, np.float32))


def believed_velocity(take: Take, time: int, rng: Generator) -> complex:
    """A velocity is unknown at the start, a little off at best, and wrong after a turn."""
    chance, (share, offset) = rng.random(), scatter(rng, 2)
    true = np.nan_to_num(take.step(time, time - LAG)) / -LAG
    error = true * share * (1.0 if chance < 0.35 else 0.15) + offset * take.box(time).side * 0.02 * rng.random() ** 2
    return complex(true + error) * (chance > 0.15)


def decoy(take: Take, time: int, rng: Generator) -> Box:
    """A look-alike, or a place near the target that stands out."""
    box, others = take.box(time), take.scene.look_alikes(time)
    if others and rng.random() < 0.7:
        return min(others, key=lambda other: math.dist(other.centre, box.centre) * rng.uniform(1, 3))
    shifts = (rng.permutation([rng.choice([-1, 1]) * rng.uniform(1, 3), rng.uniform(-2, 2)]) for _ in range(4))
    return _busiest(take, time, [box.moved(*shift * box.size) for shift in shifts])


def searched(take: Take, time: int, box: Box, rng: Generator) -> Box:
    """Where a search looks: near the target, at look-alikes, and at whatever stands out."""
    shift, frame = rng.uniform(-1, 1, 2) * rng.uniform(0.1, 1.45), take.scene.frame(time)
    if rng.random() < 0.3:
        shift, places = shift / 2, rng.uniform(0, 1, (8, 2)) * (frame.width, frame.height)
        if (others := take.scene.look_alikes(time)) and rng.random() < 0.6:
            places = np.array([others[rng.integers(len(others))].centre])
        box = _busiest(take, time, [Box.around(x, y, *box.size) for x, y in places])
    return strayed(box, shift, rng.uniform(0.05, 0.25), rng)


def strayed(box: Box, shift: np.ndarray, growth: float, rng: Generator) -> Box:
    return box.moved(*shift * box.size).scaled(*np.exp(rng.normal(0, growth) + rng.normal(0, 0.6 * growth, 2)))


def _busiest(take: Take, time: int, boxes: list[Box]) -> Box:
    return max(boxes, key=lambda box: float(take.scene.frame(time).patch(box, (4, 4)).std()))
