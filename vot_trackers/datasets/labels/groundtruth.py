"""Ground truth as rows of regions."""

import math
import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.rows import at, is_convex
from vot_trackers.datasets.labels.table import Row, Table, read_table, wrong_count
from vot_trackers.errors import InputError

Region = tuple[float, ...] | None
"""x, y, w, h; or x, y of four corners in turn; or None where the target is absent; or `UNLABELLED`."""

UNLABELLED: Region = ()  # nobody has said where the target is; as false as None
_LARGEST = 1e6  # pixels


def read_groundtruth(path: str | os.PathLike[str], *, origin: int = 0) -> list[Region]:
    """One 0-based region for each row. `origin` is the file's number for the first pixel, unless it says otherwise."""
    table = read_table(Path(path))
    regions = true_regions(table, origin if table.origin is None else table.origin)
    return [regions[row.line] if row else UNLABELLED for row in table.in_turn()]


def true_regions(table: Table, origin: int) -> dict[int, Region]:
    """Each row's region from 0, under the number of its line. Where a tracker had lost the target, it is absent."""
    path, regions = table.sheet.path, {}
    if not table.rows:
        raise InputError(f"{path} holds no boxes")
    for row in table.rows:
        with at(path, row.line):
            regions[row.line] = None if row.is_lost else shifted(_region(row, table), -origin)
    present = [bounds(region) for region in regions.values() if region]
    if present and all(box.w <= 1 and box.h <= 1 and box.x < 1 and box.y < 1 for box in present):
        raise InputError(f"{path}, line {min(regions)}: the boxes look like shares of the frame; give them in pixels")
    return regions


def write_groundtruth(path: Path, regions: Iterable[Region]) -> None:
    """The clean form, which is the toolkit's: NaN where the target is absent, and 0 where it is not labelled."""
    rows = ([math.nan] * 4 if region is None else region or [0] for region in regions)
    path.write_text("".join(",".join(f"{value:.10g}" for value in row) + "\n" for row in rows))


def bounds(region: tuple[float, ...]) -> Box:
    """The upright box around a region."""
    if len(region) == 4:
        return Box(*region)
    xs, ys = region[::2], region[1::2]
    return Box(min(xs), min(ys), max(xs) - min(xs), max(ys) - min(ys))


def visible_in(regions: Iterable[Region], frame: Box) -> list[Region]:
    """A box wholly outside the frame counts as an absent target: no tracker can be restarted on one."""
    return [None if region and not bounds(region).overlap(frame) else region for region in regions]


def shifted(region: Region, pixels: int) -> Region:
    return region and tuple(value + pixels * (len(region) == 8 or index < 2) for index, value in enumerate(region))


def checked(values: Sequence[float], region: tuple[float, ...]) -> Region:
    """The region that was made from a row's values, or None if they mark an absent target."""
    if all(map(math.isnan, values)) or set(values) in ({0}, {-1}):
        return None
    if not all(abs(value) <= _LARGEST for value in values):
        raise InputError("a value is missing, NaN or too large; for an absent target, make them all NaN")
    if len(region) == 8:
        if not is_convex(region):
            raise InputError("the 8 values are not a box's corners in turn; if commas mark decimals, use points")
    elif 0 in region[2:] or list(values[2:]) == [-1, -1]:
        return None
    elif min(region[2:]) < 0:
        raise InputError(f"the box is {region[2]:g} wide and {region[3]:g} high; both must be above 0")
    return region


def _region(row: Row, table: Table) -> Region:
    if row.values in ((), (0,)):  # 0 and 1 are the toolkit's codes for unknown and invisible.
        return UNLABELLED
    if row.values == (1,) or all(map(math.isnan, row.values)):
        return None
    if len(row.values) == 1:
        raise wrong_count(1)
    return checked(row.values, table.columns.convert(row.values))
