"""Frames as one target sees them: with the camera's place, so that an earlier frame can be laid over a later one."""

from copy import copy
from typing import NamedTuple

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Excerpt, Frame
from vot_trackers.core.types import Floats, Shape
from vot_trackers.trackers.tircf.camera import KEPT
from vot_trackers.trackers.tircf.camera.warp import Warp

_REACH = 8  # target sizes that this part covers at least, with fewer of the frame's pixels if need be
_WHOLE = Warp()
_MARGIN = 1.25  # room around a patch, so that the next one needs no new excerpt


class Picture:
    def __init__(self, frame: Frame, pose: Warp, inset: Warp = _WHOLE) -> None:
        """`pose` leads from the scene to the frame, and `inset` from there to the pixels that `frame` holds."""
        self._frame, self.pose, self._inset = frame, pose, inset
        self._excerpt: Excerpt | None = None
        self._covered = Box(0, 0, 0, 0)

    def patch(self, region: Box, shape: Shape) -> Floats:
        """As `Frame.patch`."""
        x, y, w, h = region = region if self._inset is _WHOLE else self._inset.box(region)
        left, top, width, height = self._covered
        if self._excerpt and left <= x <= left + width - w and top <= y <= top + height - h:
            return self._excerpt.patches(region, shape)[0]
        self._covered = region.scaled(_MARGIN, _MARGIN)
        self._excerpt = self._frame.excerpt(region, shape, _MARGIN, _MARGIN)
        return self._excerpt.patches(region, shape)[0]

    def coarse(self, region: Box, shape: Shape) -> Floats:
        """A patch of a wide region, whose excerpt would serve no other."""
        region = self._inset.box(region)
        return self._frame.excerpt(region, (shape[0] // 2, shape[1] // 2)).patches(region, shape)[0]

    def as_in(self, other: "Picture", region: Box) -> Box:
        """Where this picture shows what the other shows in `region`."""
        return region if self.pose == other.pose else other.pose.inverse().then(self.pose).box(region)

    def kept(self, box: Box) -> "Picture":
        """A shot's picture, made to outlive the frame. Of a large frame, it holds only the part around the box."""
        frame, step = self._frame, 1
        if max(frame.width, frame.height) <= KEPT:
            picture = Picture(Frame(frame.pixels, frame.levels.snapshot()), self.pose)
            picture._excerpt, picture._covered = self._excerpt, self._covered
            return picture
        while KEPT * step < min(_REACH * box.side, max(frame.width, frame.height)):
            step += 1
        left, top = (
            min(max(int(middle) - KEPT * step // 2, 0), max(side - KEPT * step, 0))
            for middle, side in zip(box.centre, (frame.width, frame.height), strict=True)
        )
        pixels = frame.pixels[top : top + KEPT * step : step, left : left + KEPT * step : step].copy()
        inset = Warp(1 / step, 0.5 - (left + 0.5) / step, 0.5 - (top + 0.5) / step)
        return Picture(Frame(pixels, frame.levels.snapshot()), self.pose, inset)

    def repeats(self, earlier: "Picture", region: Box) -> bool:
        """Whether the region's pixels are exactly the earlier picture's."""
        zoom, dx, dy = earlier._inset
        step, old = round(1 / zoom), earlier._frame.pixels
        left, top = round((0.5 - dx) * step - 0.5), round((0.5 - dy) * step - 0.5)
        part = earlier._inset.box(region).slices()
        new = self._frame.pixels[top::step, left::step][: old.shape[0], : old.shape[1]]
        return old[part].size > 0 and np.array_equal(old[part], new[part], equal_nan=old.dtype.kind == "f")


class Sight(NamedTuple):
    """The present picture, and the one that motion is measured against."""

    now: Picture
    earlier: Picture

    def slewed(self, warp: Warp) -> "Sight":
        """The sight if the camera has also moved by this."""
        now = copy(self.now)
        now.pose = now.pose.then(warp)
        return Sight(now, self.earlier)

    def patches(self, region: Box, shape: Shape) -> tuple[Floats, Floats]:
        return self.now.patch(region, shape), self.earlier.patch(self.earlier.as_in(self.now, region), shape)
