"""The real recordings that TIRCF is trained, tuned and judged on."""

from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np

from benchmarks import clips
from vot_trackers.datasets.labels.groundtruth import bounds
from vot_trackers.training.tracks import Track

SETS = "thermal", "moving", "crowds"

# No weight or parameter was fitted to these scenes.
HELD_OUT = frozenset(
    [
        "camel_05",
        "camel_12",
        "dsat_17",
        "halmstad_bird_038",
        "halmstad_drone_060",
        "halmstad_helicopter_024",
        "rgbt234_elecbike3",
        "uavtower_05",
    ]
)


def tracks(folders: Iterable[Path | None]) -> Iterator[Track]:
    for folder in folders:
        for clip in clips.load(folder):
            boxes = np.array([bounds(region) if region else [np.nan] * 4 for region in clip.truth])
            yield Track(clip.scene, clip.frames, boxes)


def for_training(data: Path) -> list[Track]:
    """The tracks in `data`'s three sets, less those of the held-out scenes."""
    return [track for track in tracks(data / name for name in SETS) if track.scene not in HELD_OUT]
