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


def spaced_anchors(truth: list[Region]) -> dict[int, int]:
    """Evenly spaced frames with a box, each with the direction of the farther end."""
    boxed = [n for n, region in enumerate(truth) if not is_gap(region)]
    firsts = {n // ANCHOR_SPACING: n for n in reversed(boxed)}
    return {n: 1 if 2 * n < len(truth) else -1 for n in (*firsts.values(), *boxed[-1:])}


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
    """Anchors for a sequence that has none."""

    def __init__(self, source: Sequence, name: str) -> None:
        super().__init__(source)
        self._value, self._anchors = name, spaced_anchors(source.groundtruth())

    def values(self, index: int | None = None) -> Any:
        if index is None:
            return [*super().values(), self._value]
        return {**super().values(index), self._value: self._anchors.get(index, 0)}

    @property
    def width(self) -> int:
        return int(self.size[0])

    @property
    def height(self) -> int:
        return int(self.size[1])
