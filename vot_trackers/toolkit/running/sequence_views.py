"""Sequences as our experiments show them to the toolkit."""

from typing import Any

from vot.dataset import Sequence
from vot.dataset.proxy import ProxySequence
from vot.region import Region, Special

from vot_trackers.errors import InputError
from vot_trackers.toolkit import compat

GAP = "(no box)"  # the tag of frames with an absent or unlabelled target
ANCHOR_SPACING = 50  # frames, as in the VOT2020 challenge


def is_gap(truth: Region) -> bool:
    return isinstance(truth, Special) or truth.is_empty()


def spaced_anchors(truth: list[Region]) -> dict[int, int]:
    """Evenly spaced frames with a box, each with the direction of the farther end."""
    boxed = [n for n, region in enumerate(truth) if not is_gap(region)]
    firsts = {n // ANCHOR_SPACING: n for n in reversed(boxed)}
    return {n: 1 if 2 * n < len(truth) else -1 for n in (*firsts.values(), *boxed[-1:])}


def channels_for(sequence: Sequence, asked: list[str]) -> list[str]:
    """An import stores a lone channel as `color`, so a tracker that asks for `ir` alone gets that one."""
    stored = sequence.channels()
    if all(name in stored for name in asked):
        return asked
    if asked == ["ir"] and len(stored) == 1 and sequence.metadata("import_format"):
        return list(stored)
    raise InputError(
        f"the tracker asks for {' and '.join(asked)}, but {sequence.name} has only {' and '.join(sorted(stored))}"
        + "; its visible frames were not imported" * bool(sequence.metadata("visible_channel"))
    )


class Served(ProxySequence):
    """A sequence while a tracker runs on it. It notes the channels that are read.

    Where the truth has no box, any answer passes and no restart happens. The toolkit alone would count a failure there,
    and then crash when it restarts the tracker on no box.
    """

    def __init__(self, source: Sequence) -> None:
        super().__init__(source)
        self.channels_read: set[str] = set()

    def channel(self, channel: str | None = None) -> Any:
        if channel:
            self.channels_read.add(channel)
        return super().channel(channel)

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
