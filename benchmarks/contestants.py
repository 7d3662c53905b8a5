"""Our trackers and their peers behind one interface."""

import os

import cv2

from vot_trackers import Box, Tracker, catalog
from vot_trackers.core.types import Pixels
from vot_trackers.entry import peers

PEERS: dict[str, type[peers.Dlib | peers.Csrt | peers.Kcf]] = {"dlib": peers.Dlib, "csrt": peers.Csrt, "kcf": peers.Kcf}


class Ours:
    colour, found = False, True

    def __init__(self, tracker: Tracker) -> None:
        self._tracker = tracker

    def init(self, frame: Pixels, box: Box) -> None:
        self._tracker.init(frame, box)

    def update(self, frame: Pixels) -> Box:
        estimate = self._tracker.update(frame)
        self.found = estimate.found
        return estimate.box


class Peer:
    def __init__(self, name: str) -> None:
        try:
            self._tracker = PEERS[name]()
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
        self.found = bool(box)
        return self._box


Contestant = Ours | Peer


def create(spec: str) -> Contestant:
    """`spec` is a peer, or an id with any options after a colon: TIRCF:size_gain=0,search_reach=0."""
    if spec in PEERS:
        return Peer(spec)
    name, texts = catalog.split_spec(spec)
    return Ours(catalog.create(name, **catalog.parse_options(name, texts)))


def use_one_core() -> None:
    cv2.setNumThreads(1)
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
