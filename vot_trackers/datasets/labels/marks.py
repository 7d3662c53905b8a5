"""What a file says about one target on one frame, whichever form the file has."""

import logging
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.groundtruth import Region, bounds
from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

MAX_FRAME = 10_000_000  # the highest frame number that a file may name
_log = logging.getLogger(__name__)


class Mark(NamedTuple):
    frame: int  # as `track` counts the footage's frames
    target: int | str
    region: Region  # in the footage's pixels, from 0
    point: tuple[float, float] | None = None  # a click, in place of a region
    category: str = ""
    keyframe: bool = True  # False where a program filled the box in
    occluded: bool = False
    confidence: float = float("nan")
    track: str = ""  # the id that a MOT or CVAT file gives the target
    tracked: bool = False  # The file says that a tracker had a part in this target's boxes.
    line: int = 0  # 0 in XML

    @property
    def box(self) -> Box | None:
        return bounds(self.region) if self.region else None


def rescaled(marks: list[Mark], path: Path, drawn: tuple[int, int] | None, footage: "Footage | None") -> list[Mark]:
    """In the footage's pixels, if the labels were drawn on a copy whose width and height were `drawn`."""
    if not (drawn and min(drawn) > 0 and footage and footage.repeatable):
        return marks
    height, width = next(footage.frames()).shape[:2]
    if drawn == (width, height):
        return marks
    factors = width / drawn[0], height / drawn[1]
    # Resizing rounds a side, for most codecs to an even number.
    if abs(factors[0] / factors[1] - 1) > 2 / min(*drawn, width, height):
        raise InputError(
            f"{path} was drawn on frames of {drawn[0]}x{drawn[1]}, but {footage.path} has {width}x{height}, "
            "which is another shape; use the footage that was labelled"
        )
    _log.warning("%s was drawn on frames of %dx%d; its boxes are scaled to %dx%d", path, *drawn, width, height)
    return [
        mark._replace(region=mark.region and tuple(v * factors[n % 2] for n, v in enumerate(mark.region)))
        for mark in marks
    ]


def report_missing(path: Path, footage: "Footage | None", missing: int, total: int) -> None:
    """Say that boxes were left out because their frames have no image."""
    if footage and missing:
        if missing == total:
            raise InputError(f"{path} labels only frames that {footage.path} lacks, by the numbers in its files' names")
        _log.warning(
            "%s: %d of %d boxes are on frames that %s lacks, and are left out", path, missing, total, footage.path
        )
