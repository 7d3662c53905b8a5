"""Sequences as our experiments show them to the toolkit."""

from typing import Any

from vot.dataset import Sequence
from vot.dataset.proxy import ProxySequence
from vot.region import Region, RegionType

from vot_trackers.toolkit import compat

GAP = "(no box)"  # the tag of frames with an absent or unlabelled target
ANCHOR_SPACING = 50  # frames, as in the VOT2020 challenge


def is_gap(truth: Region) -> bool:
    return truth.type == RegionType.SPECIAL or truth.is_empty()


class Gaps(ProxySequence):
    """Where the truth has no box, any answer passes and no restart happens.

    The toolkit alone would count a failure there, and then crash when it restarts the tracker on no box.
    """

    def groundtruth(self, index: int | None = None) -> Any:
        truth = super().groundtruth(index)
        return compat.ANYWHERE if index is not None and is_gap(truth) else truth

    def tags(self, index: int | None = None) -> Any:
        gap = index is not None and is_gap(super().groundtruth(index))
        return [*super().tags(index), GAP] if gap else super().tags(index)


class Anchored(ProxySequence):
    """Anchors for a sequence that has none: evenly spaced, on frames with a box, each towards the farther end."""

    def __init__(self, source: Sequence, name: str) -> None:
        super().__init__(source)
        boxed = [n for n, truth in enumerate(source.groundtruth()) if not is_gap(truth)]
        firsts = {n // ANCHOR_SPACING: n for n in reversed(boxed)}
        self._value, self._anchors = name, {*firsts.values(), *boxed[-1:]}

    def values(self, index: int | None = None) -> Any:
        if index is None:
            return [*super().values(), self._value]
        direction = 0 if index not in self._anchors else 1 if 2 * index < len(self) else -1
        return {**super().values(index), self._value: direction}

    @property
    def width(self) -> int:
        return int(self.size[0])

    @property
    def height(self) -> int:
        return int(self.size[1])
