"""Annotated sequences, decoded into memory one at a time."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from vot_trackers.core.types import Pixels
from vot_trackers.footage import synthetic
from vot_trackers.footage.datasets.groundtruth import Region
from vot_trackers.footage.datasets.layouts import find_sequences


class Clip(NamedTuple):
    name: str
    frames: list[Pixels]  # grey
    truth: list[Region]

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


def load(data: Path | None, wanted: Callable[[str], bool]) -> Iterator[Clip]:
    """The sequences under `data` whose names are wanted or, without `data`, the synthetic scenes."""
    if data is None:
        for name in filter(wanted, synthetic.NAMES):
            shots = list(synthetic.generate(name))
            yield Clip(name, [shot.frame for shot in shots], [shot.box for shot in shots])
        return
    for sequence in find_sequences(data):
        if wanted(sequence.name):
            frames = [cv2.cvtColor(f, cv2.COLOR_BGR2GRAY) if f.ndim == 3 else f for f in sequence.footage]
            sequence.check_count(len(frames))
            yield Clip(sequence.name, [frames[i] for i in sequence.span or range(len(frames))], sequence.truth)
