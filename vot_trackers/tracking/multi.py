"""Many targets in the same frames, each with a tracker of its own."""

from collections.abc import Iterable, Mapping
from typing import Any

from vot_trackers import catalog
from vot_trackers.core.tracker import Estimate, Tracker
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.tracking.prompts import Target


class MultiTracker:
    """Many targets in one film, each under a number or a name.

    Parameters
    ----------
    name
        The tracker's id, for all targets.
    mask
        An array of the frame's size that is non-zero on burnt-in graphics.
    **options
        As for `create`.
    """

    def __init__(self, name: str = catalog.DEFAULT, /, *, mask: Pixels | None = None, **options: Any) -> None:
        self.name, self._mask, self._options = name, mask, options
        self._trackers: dict[Target, Tracker] = {}
        self._next = 0
        self._time: float | None = None
        # A new box is tried on a spare tracker, so that a bad one leaves its target as it was.
        self._spare: Tracker | None = catalog.create(name, **options)

    @property
    def trackers(self) -> Mapping[Target, Tracker]:
        """Each target's tracker, in the order of adding."""
        return self._trackers

    def add(self, frame: Pixels, box: Iterable[float], target: Target | None = None) -> Target:
        """Start a target at (x, y, w, h) in the newest frame, and return its name: by default the next free number.

        A target that exists is corrected: it starts afresh from this box.
        """
        tracker = self._spare = self._spare or catalog.create(self.name, **self._options)
        tracker.init_beside(list(self._trackers.values()), frame, box, self._mask, self._time)
        if target is None:
            while self._next in self._trackers:
                self._next += 1
            target, self._next = self._next, self._next + 1
        self._spare, self._trackers[target] = self._trackers.get(target), tracker
        return target

    def remove(self, target: Target) -> None:
        if self._trackers.pop(target, None) is None:
            raise InputError(f"there is no target {target!r}; the targets are {list(self._trackers)}")

    def update(self, frame: Pixels, time: float | None = None) -> dict[Target, Estimate]:
        """Find every target in the next frame. `time` is as for one tracker's `update`."""
        trackers = list(self._trackers.values())
        estimates = trackers[0].update_together(trackers, frame, time) if trackers else []
        self._time = time
        return dict(zip(self._trackers, estimates, strict=True))
