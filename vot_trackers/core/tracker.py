"""The tracker interface, and the checks and limits that every tracker shares."""

import copy
import math
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from vot_trackers.core import warm_up
from vot_trackers.core.box import Box
from vot_trackers.core.clock import Clock
from vot_trackers.core.frames import Frame, checked_mask, checked_pixels, is_blank
from vot_trackers.core.levels import Levels
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.errors import InputError

_SMALLEST = 4.0  # pixels; a thinner box is tracked with this much of its surroundings
_VELOCITY_RATE = 0.3  # per update, of the mean of the box's moves
_LARGEST = 4  # A start box may be this many times as wide or tall as the frame.
_WARM: set[tuple[object, ...]] = set()  # the kinds of tracker and pixel whose kernels are loaded


class _Pair(NamedTuple):
    box: Box
    confidence: float  # 0..1


class Estimate(_Pair):
    """Unpacks to a box and a confidence. `velocity` is the box's motion in the picture, in pixels per update."""

    velocity = 0.0, 0.0

    def __new__(cls, box: Box, confidence: float, velocity: tuple[float, float] = (0.0, 0.0)) -> "Estimate":
        estimate = super().__new__(cls, box, confidence)
        estimate.velocity = velocity
        return estimate

    @property
    def found(self) -> bool:
        """Whether the box is more likely on the target than not."""
        return self.confidence >= 0.5


class View(NamedTuple):
    channels: Floats  # (rows, cols, channels)
    response: Floats  # (rows, cols), with zero displacement in the middle


class Tracker(ABC):
    """Call `init` with the first frame and the target's box, then `update` with each later frame."""

    box: Box
    """The box that the algorithm works with."""

    _companions: Sequence["Tracker"] = ()  # during `init_beside`, the trackers of the other targets
    _levels: Levels | None = None

    def init(self, frame: Pixels, box: Iterable[float], mask: Pixels | None = None, time: float | None = None) -> None:
        """Start on a target (x, y, w, h), forgetting any earlier one. `mask` is non-zero on burnt-in graphics.

        All that later updates need for this type of pixel is compiled or loaded here.
        """
        self._levels, self._clock, self._velocity = None, Clock(), 0j
        self._elapsed = self._clock.tick(time)
        pixels = checked_pixels(frame)
        self._height, self._width = pixels.shape[:2]
        given = checked_box(box, self._width, self._height)
        levels = Levels(pixels, given)
        pixels = levels.picture(pixels)
        blank = is_blank(pixels)
        if blank and not np.isfinite(pixels[:, :, 0]).any():
            raise InputError("the first frame holds only NaN or infinite values")
        self.box = self._first = Box.around(*given.centre, max(given.w, _SMALLEST), max(given.h, _SMALLEST))
        self._share = given.w / self.box.w, given.h / self.box.h
        self._mask = None if mask is None else checked_mask(mask, pixels)
        self._warm_up(pixels)
        self._start(Frame(pixels, levels))
        self._levels, self._seen = levels, not blank

    def init_beside(
        self, others: Sequence["Tracker"], frame: Pixels, box: Iterable[float], mask: Pixels | None, time: float | None
    ) -> None:
        """`init`, for a tracker that will be updated together with the others and may share their work."""
        self._companions = others
        try:
            self.init(frame, box, mask=mask, time=time)
        finally:
            self._companions = ()

    def update(self, frame: Pixels, time: float | None = None) -> Estimate:
        """Find the target in the next frame. A blank frame leaves the box where it is, with confidence 0.

        With a `time` in seconds, a gap that is longer than the usual one counts as a longer step.
        """
        return self.update_together([self], frame, time)[0]

    @classmethod
    def update_together(cls, trackers: Sequence["Tracker"], frame: Pixels, time: float | None) -> list[Estimate]:
        """`update` for several trackers of this class."""
        checked = checked_pixels(frame)
        for tracker in trackers:
            levels = tracker._levels_for(checked)
            tracker._elapsed = tracker._clock.tick(time)
        pixels, before = levels.picture(checked), [complex(*tracker.box.centre) for tracker in trackers]
        confidences: dict[Tracker, float] = {}
        if not is_blank(pixels):
            started = [tracker for tracker in trackers if tracker._seen]
            confidences.update(zip(started, cls._step_together(started, pixels), strict=True))
            for tracker in trackers:
                if not tracker._seen:
                    tracker._start(tracker._expose(pixels))
                    tracker._seen = True
        return [t._estimate(confidences.get(t, 0.0), place) for t, place in zip(trackers, before, strict=True)]

    def view(self, frame: Pixels) -> View:
        """The feature channels and the filter's response around the current box. Changes nothing."""
        levels = self._levels_for(pixels := checked_pixels(frame))
        channels, response = self._look(Frame(levels.picture(pixels), levels))
        return View(channels, np.fft.fftshift(response).astype(np.float32))

    @abstractmethod
    def _start(self, frame: Frame) -> None:
        """Learn the target at `self.box` from nothing."""

    @abstractmethod
    def _step(self, frame: Frame) -> float:
        """Move `self.box` onto the target, learn from it, and return the confidence."""

    @abstractmethod
    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        """The channels and the response at `self.box`."""

    @classmethod
    def _step_together(cls, trackers: Sequence["Tracker"], pixels: Pixels) -> list[float]:
        return [tracker._step(tracker._expose(pixels)) for tracker in trackers]

    def _warm_up(self, pixels: Pixels) -> None:
        kind = type(self), type(getattr(self, "_feature", None)), pixels.dtype, pixels.shape[2]
        if kind not in _WARM:
            _WARM.add(kind)
            stand_in, (first, *later) = copy.copy(self), warm_up.frames_like(pixels)
            stand_in.init_beside((), first, warm_up.BOX, None, None)
            for frame in later:
                stand_in.update(frame)

    def _expose(self, pixels: Pixels) -> Frame:
        levels = self._levels_for(pixels)
        levels.follow(pixels, self.box)
        return Frame(pixels, levels)

    def _picture_velocity(self, move: complex) -> complex:
        """The velocity, given the box's last move in one step."""
        return self._velocity + _VELOCITY_RATE * (move - self._velocity)

    def _estimate(self, confidence: float, before: complex) -> Estimate:
        velocity = self._velocity = self._picture_velocity((complex(*self.box.centre) - before) / self._elapsed)
        box = self._moved(self.box.scaled(*self._share), 0.0, 0.0)
        return Estimate(box, min(max(float(confidence), 0.0), 1.0), (velocity.real, velocity.imag))

    def _move(self, dx: float, dy: float) -> None:
        self.box = self._moved(self.box, dx, dy)

    def _resize(self, across: float, down: float | None = None) -> None:
        self.box = self._resized(self.box, across, down)

    def _moved(self, box: Box, dx: float, dy: float) -> Box:
        """The box shifted, and kept in touch with the frame."""
        x, y, w, h = box.moved(dx, dy)
        across, down = min(w / 2, 1.0), min(h / 2, 1.0)
        return Box(min(max(x, across - w), self._width - across), min(max(y, down - h), self._height - down), w, h)

    def _resized(self, box: Box, across: float, down: float | None = None) -> Box:
        """The box scaled about its centre, by one factor or by one for each axis.

        No side goes under a few pixels or, unless it started so, over the frame's.
        """
        w, h = box.size
        least = _SMALLEST / w, _SMALLEST / h
        most = max(self._width, self._first.w) / w, max(self._height, self._first.h) / h
        if down is None:
            across = down = min(max(across, *least), *most)
        return self._moved(box.scaled(min(max(across, least[0]), most[0]), min(max(down, least[1]), most[1])), 0.0, 0.0)

    def _levels_for(self, pixels: Pixels) -> Levels:
        if self._levels is None:
            raise InputError("call init(frame, box) before update(frame)")
        rows, cols = pixels.shape[:2]
        if (rows, cols) != (self._height, self._width):
            raise InputError(f"the frame size changed from {self._width}x{self._height} to {cols}x{rows}")
        return self._levels


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    try:
        box = Box(*map(float, values))
    except (TypeError, ValueError):
        raise InputError(f"a box must be four numbers x, y, w, h, not {values!r}") from None
    text = ",".join(f"{value:g}" for value in box)
    if not all(map(math.isfinite, box)):
        raise InputError(f"the box {text} holds NaN or infinity")
    if box.w <= 0 or box.h <= 0:
        raise InputError(f"the box {text} is empty: its width and height must be above 0")
    if box.x >= width or box.y >= height or box.x + box.w <= 0 or box.y + box.h <= 0:
        raise InputError(f"the box {text} lies wholly outside the {width}x{height} frame")
    if box.w > _LARGEST * width or box.h > _LARGEST * height:
        raise InputError(f"the box {text} is more than {_LARGEST} times as large as the {width}x{height} frame")
    return box
