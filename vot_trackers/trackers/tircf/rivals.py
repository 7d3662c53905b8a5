"""The look-alikes near the target, followed so that none of them is taken for it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from vot_trackers.trackers.tircf.camera.warp import Warp

_REACH = 0.35  # sizes that a rival may stray from its prediction and still be the same
_APART = 0.3  # sizes; a peak nearer than this to the target is the target's own
_SPREAD = 0.2  # sizes; the deviation of a rival from its prediction
_SURE = 12  # sightings after which a rival counts in full
_PATIENCE = 12  # frames for which an unseen rival is carried on
_RATE = 0.2  # per sighting, of its velocity


class Rival(NamedTuple):
    place: complex  # x + iy, in pixels
    velocity: complex = 0j  # over the ground
    seen: int = 1
    missed: int = 0


def predicted(rivals: Sequence[Rival], camera: Warp) -> list[Rival]:
    return [Rival(camera.point(place + step), camera.zoom * step, seen, missed) for place, step, seen, missed in rivals]


def claim(rivals: Sequence[Rival], place: complex, side: float) -> tuple[float, float]:
    """From 0 to 1, how well the nearest rival explains a peak at this place, and how long it has been known."""
    best = known = 0.0
    for rival in rivals:
        if (fit := math.exp(-0.5 * (abs(place - rival.place) / (_SPREAD * side)) ** 2)) > best:
            best, known = fit, min(rival.seen / _SURE, 1.0)
    return best, best * known


def followed(rivals: Sequence[Rival], peaks: Sequence[complex], target: complex, side: float) -> list[Rival]:
    """The rivals after a frame with these peaks. Those that no rival explains are new ones."""
    free, kept = [place for place in peaks if abs(place - target) > _APART * side], []
    for rival in rivals:
        nearest = min(free, key=lambda place: abs(place - rival.place), default=math.inf)
        if abs(miss := nearest - rival.place) < _REACH * side:
            free.remove(nearest)
            rate = max(_RATE, 1 / (rival.seen + 1))
            kept.append(Rival(rival.place + 0.6 * miss, rival.velocity + rate * miss, rival.seen + 1))
        elif rival.missed < min(rival.seen, _PATIENCE):
            kept.append(rival._replace(missed=rival.missed + 1))
    return kept + [Rival(place) for place in free]
