"""Following targets through footage."""

from collections.abc import Iterable, Iterator, Sequence

from vot_trackers.core.tracker import Estimate, Tracker
from vot_trackers.core.types import Pixels


def follow(frames: Iterable[Pixels], trackers: Sequence[Tracker]) -> Iterator[tuple[Pixels, list[Estimate]]]:
    """Each frame, with every tracker's estimate in it."""
    for frame in frames:
        yield frame, [tracker.update(frame) for tracker in trackers]
