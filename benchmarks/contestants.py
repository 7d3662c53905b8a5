"""Our trackers and their peers behind one interface."""

import os
from pathlib import Path
from typing import Any

import cv2

from benchmarks.learned_peers import LightFc, NanoTrack
from vot_trackers import Box, Tracker, catalog
from vot_trackers.core.types import Pixels
from vot_trackers.entry import peers

PEERS: dict[str, type[peers.Dlib | peers.Csrt | peers.Kcf]] = {"dlib": peers.Dlib, "csrt": peers.Csrt, "kcf": peers.Kcf}
LEARNED_PEERS: dict[str, type[LightFc | NanoTrack]] = {"lightfc": LightFc, "nanotrack": NanoTrack}
WEIGHTS = "VOT_TRACKERS_PEERS"  # the variable that names the folder of their weights

# Moves of the start boxes, in pixels. The spread of the scores that they cause is the noise of a measurement.
SHIFTS = (0.13, -0.07), (-0.11, 0.19), (0.06, 0.23)
Shift = tuple[float, float]


class Ours:
    colour, found = False, True

    def __init__(self, tracker: Tracker, shift: Shift = (0, 0)) -> None:
        self._tracker, self._shift = tracker, shift

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker.init(frame, box.moved(*self._shift))

    def update(self, frame: Pixels) -> Box:
        estimate = self._tracker.update(frame)
        self.found = estimate.found
        return estimate.box


class Peer:
    def __init__(self, name: str) -> None:
        try:
            weights = Path(os.environ.get(WEIGHTS, "peers"))
            self._tracker: Any = PEERS[name]() if name in PEERS else LEARNED_PEERS[name](weights)
        except ImportError:
            raise SystemExit(f"{name} is not installed here; `make bench` makes a venv with the peers") from None
        self.colour = getattr(self._tracker, "COLOUR", False)

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker.init(frame, box)
        self._box = box

    def update(self, frame: Pixels) -> Box:
        """After a loss, the last box stands."""
        if box := self._tracker.update(frame):
            self._box = Box(*box)
        self.found = bool(box) and getattr(self._tracker, "score", 1) >= 0.5
        return self._box


Contestant = Ours | Peer


def create(spec: str, shift: Shift = (0, 0)) -> Contestant:
    """`spec` is a peer, or an id with any options after a colon: TIRCF:size_gain=0,search_reach=0."""
    if spec in PEERS or spec in LEARNED_PEERS:
        return Peer(spec)
    name, texts = catalog.split_spec(spec)
    return Ours(catalog.create(name, **catalog.parse_options(name, texts)), shift)


def use_one_core() -> None:
    cv2.setNumThreads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
