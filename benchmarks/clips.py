"""Annotated sequences, decoded into memory one at a time."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vot_trackers import Box
from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.datasets.labels.groundtruth import Region
from vot_trackers.datasets.labels.reader import read_marks
from vot_trackers.datasets.layouts.finding import find_sequences
from vot_trackers.footage import synthetic
from vot_trackers.training.tircf.recordings import longest_stretch, read_crowd, read_frames, scene_of

# A usable track of a crowd: its length in frames, and in pixels its least side and distance from the frame's edge.
_SHORTEST, _LONGEST, _THINNEST, _MARGIN = 60, 300, 8, 2


class Clip(NamedTuple):
    name: str
    frames: list[Pixels]  # grey
    truth: list[Region]

    @property
    def scene(self) -> str:
        """The recording that the clip was cut from. Clips of one scene are not independent evidence."""
        return scene_of(self.name)

    def reversed(self) -> "Clip":
        return Clip(self.name, self.frames[::-1], self.truth[::-1])

    def in_narrow_band(self) -> "Clip":
        """8-bit frames as a radiometric camera's counts: a band 1% of the range wide, stuck pixels, and level jumps."""
        frames = []
        stuck = np.random.default_rng(0).integers(0, self.frames[0].size, 20)
        for index, frame in enumerate(self.frames):
            counts = (frame * 2.5 + (29_000 + 400 * (index // 100 % 2))).astype(np.uint16)
            counts.flat[stuck[::2]], counts.flat[stuck[1::2]] = 0, 65535
            frames.append(counts)
        return self._replace(frames=frames)


def load(data: Path | None, wanted: Callable[[str], bool] = bool, length: int | None = None) -> Iterator[Clip]:
    """The clips under `data` whose names are wanted or, without `data`, the synthetic scenes.

    A folder of crowds, each with `video.mp4` and MOTChallenge's `gt/gt.txt`, gives a clip for each usable track.
    `length` keeps only the first frames of each clip.
    """
    if data is None:
        for name in filter(wanted, synthetic.NAMES):
            shots = list(islice(synthetic.generate(name), length))
            yield Clip(name, [shot.frame for shot in shots], [shot.box for shot in shots])
    elif crowds := sorted([*data.glob("gt/gt.txt"), *data.glob("*/gt/gt.txt")]):
        for labels in crowds:
            yield from _tracks(labels, wanted, length)
    else:
        for sequence in find_sequences(data):
            if wanted(sequence.name):
                first = sequence.span.start if sequence.span else 0
                frames = _grey(islice(sequence.footage, length and first + length))
                if length is None:
                    sequence.check_count(len(frames))
                truth = sequence.truth[:length]
                yield Clip(sequence.name, frames[first : first + len(truth)], truth)


def _tracks(labels: Path, wanted: Callable[[str], bool], length: int | None) -> Iterator[Clip]:
    """Each object's longest unbroken stretch inside the frame."""
    folder = labels.resolve().parents[1]
    if not any(wanted(f"{folder.name}_{int(mark.track):03}") for mark in read_marks(labels)):
        return
    frames = read_frames(folder / "video.mp4")
    last = np.array(frames[0].shape[::-1]) - 1
    for number, track in read_crowd(labels, len(frames)).items():
        name, corner, size = f"{folder.name}_{number:03}", track[:, :2], track[:, 2:]
        inside = np.flatnonzero(((corner >= _MARGIN) & (corner + size <= last - _MARGIN) & (size >= _THINNEST)).all(1))
        stretch = longest_stretch(inside)[:_LONGEST]
        if len(stretch) >= _SHORTEST and wanted(name):
            kept = stretch[:length]
            yield Clip(name, [frames[n] for n in kept], [Box(*box) for box in track[kept].tolist()])


def _grey(frames: Iterable[Pixels]) -> list[Pixels]:
    return [to_grey(frame) for frame in frames]
