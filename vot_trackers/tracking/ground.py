"""A target's way over the ground, whatever the camera does meanwhile.

Places are complex numbers x + iy in the pixels of the first frame, made square. They go on beyond that frame's edges.
"""

from collections import deque

from vot_trackers.core.box import Box
from vot_trackers.core.camera import CameraMotion, Warp
from vot_trackers.footage.stream import Exposure

_STRIDE = 0.25  # target sizes; smaller moves add to the distance only once they add up, so a shivering box adds nothing


class Ground:
    """Maps the points of each frame in turn to places."""

    def __init__(self, first: Exposure) -> None:
        self._motion, self._aspect = CameraMotion(first.pixels), first.aspect
        self.to_first = Warp()  # from the newest frame

    def advance(self, exposure: Exposure) -> None:
        self.to_first = self._motion.update(exposure.pixels).inverse().then(self.to_first)

    def place(self, x: float, y: float) -> complex:
        point = self.to_first.point(complex(x, y))
        return complex(point.real * self._aspect, point.imag)

    def stride(self, box: Box) -> float:
        return max(_STRIDE * box.side, 1.0) * abs(self.to_first.zoom)


class Odometer:
    """The speed and distance of one target. Its speed is the mean over the last `window` of time."""

    def __init__(self, window: float) -> None:
        self._window, self._recent = window, deque[tuple[float, complex]]()
        self._covered, self._mark = 0.0, 0j

    def move(self, time: float, place: complex, stride: float) -> None:
        if not self._recent:
            self._mark = place
        elif abs(place - self._mark) >= stride:
            self._covered, self._mark = self._covered + abs(place - self._mark), place
        self._recent.append((time, place))
        while len(self._recent) > 2 and time - self._recent[1][0] >= self._window:
            self._recent.popleft()

    def lift(self) -> None:
        """The next place is not reached by the target's own movement."""
        self._covered = self.distance
        self._recent.clear()

    @property
    def distance(self) -> float:
        return self._covered + (abs(self._recent[-1][1] - self._mark) if self._recent else 0.0)

    @property
    def speed(self) -> float | None:
        (then, there), (now, here) = self._recent[0], self._recent[-1]
        return abs(here - there) / (now - then) if now > then else None

    @property
    def settled(self) -> bool:
        """Whether the speed is over a whole window, and so not a single frame's jitter."""
        return self._recent[-1][0] - self._recent[0][0] >= self._window
