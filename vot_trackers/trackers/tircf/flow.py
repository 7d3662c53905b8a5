"""The velocity of whatever moves in a box, from two successive differences of frames.

All that stands still cancels in a difference. So this follows a target of which little shows between still things,
where the filter would stay with those.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.numerics.simd import LANES, kernel, load, splat, total
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.pictures import Picture
from vot_trackers.trackers.tircf.summit import summit

_BOX, _REACH = 2 * LANES, 8  # pixels of a patch along the box's side, and around it
_SIDE = _BOX + 2 * _REACH
_COHERENT, _FOCUSED, _SLOWEST = 0.45, 0.45, 0.01  # the least that a flow needs to count; the last in sizes per frame
_AGREEMENT = 0.6  # share of the drifter's velocity by which a flow may differ from it
_RATE = 0.3  # per flow, of the drifter's means
_PATIENCE = 8  # frames for which it goes on with no flow
_FURTHEST = 1.5  # sizes from the box, past which it is given up


class Flow(NamedTuple):
    velocity: complex  # over the ground, in pixels per frame
    coherence: float  # the correlation of the two differences
    focus: float  # the share of the change's density that lies in the box and not around it
    strength: float  # the change in the box, over the box's contrast


class Drifter(NamedTuple):
    """A point that the flow carries along. It starts from the box, and goes its own way if the box stays behind."""

    place: complex
    velocity: complex = 0j
    coherence: float = 0.0  # these three are means over the flows that have carried it
    focus: float = 0.0
    strength: float = 0.0
    flows: int = 0  # their number
    missed: int = 0  # frames since the last of them

    def carried(self, camera: Warp, flow: Flow | None, side: float) -> "Drifter":
        """The drifter in the next frame."""
        place, velocity, coherence, focus, strength, count, missed = self
        velocity *= camera.zoom
        if flow and flow.coherence > _COHERENT and flow.focus > _FOCUSED and abs(flow.velocity) > _SLOWEST * side:
            agrees = abs(flow.velocity - velocity) < _AGREEMENT * abs(velocity)
            if agrees or count <= missed + 1:
                count = count + 1 if agrees else 1
                rate = max(1 / count, _RATE)
                velocity, coherence = (
                    velocity + rate * (flow.velocity - velocity),
                    coherence + rate * (flow.coherence - coherence),
                )
                focus, strength = focus + rate * (flow.focus - focus), strength + rate * (flow.strength - strength)
                return Drifter(camera.point(place) + velocity, velocity, coherence, focus, strength, count)
        return Drifter(camera.point(place) + velocity, velocity, coherence, focus, strength, count, missed + bool(flow))

    def joined(self, place: complex, step: complex, side: float) -> "Drifter":
        """The drifter once the box is at `place`, after a step over the ground."""
        if not self.flows or self.missed > min(2 * self.flows, _PATIENCE) or abs(place - self.place) > _FURTHEST * side:
            return Drifter(place)
        along = (step / self.velocity).real > 0.5 and abs(place - self.place) < 0.5 * side
        return self._replace(place=self.place + 0.5 * (place - self.place)) if along else self


def measure(now: Picture, earlier: Sequence[Picture], box: Box) -> Flow:
    """`earlier` holds two pictures or more, the latest last."""
    gap, region = min(len(earlier) // 2, 2), box.scaled(_SIDE / _BOX, _SIDE / _BOX)
    patches = (p.patch(p.as_in(now, region), (_SIDE, _SIDE)) for p in (now, earlier[-gap], earlier[-2 * gap]))
    dx, dy, *others = _flow(*patches)
    return Flow(complex(dx * box.w, dy * box.h) / (_BOX * gap), *others)


@kernel
def _flow(third: Floats, second: Floats, first: Floats) -> tuple[float, float, float, float, float]:
    later, sooner = np.empty_like(third), np.empty_like(third)
    inside = around = levels = squares = 0.0
    for row in range(_SIDE):
        for col in range(_SIDE):
            later[row, col], sooner[row, col] = third[row, col] - second[row, col], second[row, col] - first[row, col]
            around += later[row, col] ** 2
    for row in range(_REACH, _REACH + _BOX):
        for col in range(_REACH, _REACH + _BOX):
            inside, levels = inside + later[row, col] ** 2, levels + third[row, col]
            squares += third[row, col] ** 2
    count, best, top, left = 2 * _REACH + 1, -1.0, _REACH, _REACH
    scores = np.empty((count, count))
    for down in range(count):
        for across in range(count):
            product = energy = splat(0)
            for row in range(_BOX):
                for col in (0, LANES):
                    old = load(sooner, (down + row) * _SIDE + across + col)
                    product += old * load(later, (_REACH + row) * _SIDE + _REACH + col)
                    energy += old * old
            scores[down, across] = total(product) / np.sqrt(total(energy) * inside + 1.0)
            if scores[down, across] > best:
                best, top, left = scores[down, across], down, across
    if not (0 < top < count - 1 and 0 < left < count - 1):
        return 0.0, 0.0, 0.0, 0.0, 0.0
    dx = _REACH - left - summit(scores[top, left - 1], best, scores[top, left + 1])[0]
    dy = _REACH - top - summit(scores[top - 1, left], best, scores[top + 1, left])[0]
    around = (around - inside) * _BOX**2 / (_SIDE**2 - _BOX**2)
    return dx, dy, best, inside / (inside + around + 1e-9), np.sqrt(inside / (abs(squares - levels**2 / _BOX**2) + 1.0))
