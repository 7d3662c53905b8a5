"""Our trackers and their peers behind one interface."""

import os
from collections.abc import Callable
from typing import Any

import cv2

from vot_trackers import Box, catalog
from vot_trackers.core.types import Pixels

PEERS = ("dlib", "csrt", "kcf")


class Ours:
    colour = False

    def __init__(self, spec: str) -> None:
        """`spec` is an id, with any options after a colon: TIRCF:size_gain=0,search_reach=0."""
        name, _, options = spec.partition(":")
        texts = dict(option.partition("=")[::2] for option in options.split(",") if option)
        self._tracker = catalog.create(name, **catalog.parse_options(name, texts))

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker.init(frame, box)

    def update(self, frame: Pixels) -> Box:
        return self._tracker.update(frame).box


class OpenCv:
    def __init__(self, make: Callable[[], Any], colour: bool) -> None:
        self._make, self.colour = make, colour

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker, self._box = self._make(), box
        self._tracker.init(frame, [round(value) for value in box])

    def update(self, frame: Pixels) -> Box:
        """After a loss, the last box stands."""
        found, box = self._tracker.update(frame)
        if found:
            self._box = Box(*box)
        return self._box


class Dlib:
    """dlib's rectangles include their last pixel."""

    colour = False

    def __init__(self) -> None:
        import dlib

        self._dlib = dlib

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker = self._dlib.correlation_tracker()
        self._tracker.start_track(frame, self._dlib.drectangle(box.x, box.y, box.x + box.w - 1, box.y + box.h - 1))

    def update(self, frame: Pixels) -> Box:
        self._tracker.update(frame)
        place = self._tracker.get_position()
        return Box(place.left(), place.top(), place.width(), place.height())


Contestant = Ours | OpenCv | Dlib


def create(spec: str) -> Contestant:
    if spec not in PEERS:
        return Ours(spec)
    try:
        if spec == "dlib":
            return Dlib()
        # KCF's default features need three channels.
        return OpenCv(getattr(cv2, f"Tracker{spec.upper()}_create"), colour=spec == "kcf")
    except (ImportError, AttributeError):
        raise SystemExit(f"{spec} is not installed here; `make bench` makes a venv with the peers") from None


def use_one_core() -> None:
    cv2.setNumThreads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
