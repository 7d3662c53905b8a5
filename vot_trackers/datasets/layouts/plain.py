"""The layouts of LTIR, VOT and OTB, and of most people's own footage: a `groundtruth.txt` beside the frames."""

import itertools
import logging
import re
from collections.abc import Iterator
from pathlib import Path, PureWindowsPath

import numpy as np

from vot_trackers.datasets.labels import tags
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, Region, true_regions
from vot_trackers.datasets.labels.numbering import Numbering
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.labels.rows import at, read_lines
from vot_trackers.datasets.labels.table import Row, Table, by_frame, read_table, text_of
from vot_trackers.datasets.targets import Target, beside_frames, folder_name, numbered, read_settings
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Footage

_TRUTH = re.compile(r"groundtruth(?P<otb>_rect)?(?:[._](?P<target>[^.]+))?\.(?:txt|csv)", re.IGNORECASE)
_log = logging.getLogger(__name__)


def claims(folder: Path) -> bool:
    return bool(truth_files(folder))


def truth_files(folder: Path) -> dict[Path, re.Match[str]]:
    """The one plain ground-truth file or, without one, a file for each target."""
    files = {path: match for path in beside_frames(folder) if (match := _TRUTH.fullmatch(path.name))}
    plain = {path: match for path, match in files.items() if not match["target"]}
    if len(plain) > 1:
        raise InputError(f"{folder} holds both {' and '.join(path.name for path in plain)}; keep one")
    # OTB leaves an empty file for a target that it does not use.
    return plain or {path: match for path, match in files.items() if read_lines(path)}


def read(folder: Path, footage: Footage | None, origin: int = 0, not_tags: tuple[str, ...] = ()) -> Iterator[Target]:
    files, stated, settings = truth_files(folder), _stated_span(folder / "frames.txt"), read_settings(folder)
    note_files = [p for p in beside_frames(folder) if p.suffix.lower() in tags.SUFFIXES and p.name not in not_tags]
    for path, match in files.items():
        table = read_table(path)
        own_origin = (1 if match["otb"] else origin) if table.origin is None else table.origin
        regions, tracks = true_regions(table, own_origin), _tracks(table)
        for target, rows in tracks.items():
            placed, span = _placed(table, rows, stated, footage, len(tracks) > 1)
            truth = [regions[row.line] if row else UNLABELLED for row in placed]
            hidden = [float(bool(row and row.flag("occluded"))) for row in placed]
            notes = {file.name: _notes(file, truth, span, footage) for file in note_files}
            if any(hidden) and not any(Path(name).stem == "occlusion" for name in notes):
                notes["occlusion.tag"] = hidden
            if not table.columns.names and not settings:
                _refuse_corners(path, truth, footage)
            parts = folder_name(folder), match["target"] if len(files) > 1 else "", target if len(tracks) > 1 else ""
            imported = "import_format" in settings  # Its boxes are from 0, and it remembers what they were.
            found = Target(
                "_".join(filter(None, parts)),
                path,
                truth,
                span,
                int(settings.get("origin") == "1") if imported else own_origin,
                notes,
                Labels.load(folder) if imported else None,
                one_of_many=len(tracks) > 1,
                skipped=int(settings.get("skipped_rows", 0)) if imported else 0,
                tracked=table.is_tracked or "labels" in settings,
            )
            yield found.without(found.notes.get("absence.label", ()))


def _tracks(table: Table) -> dict[str, list[Row]]:
    tracks: dict[str, list[Row]] = {}
    column = table.target_column()
    for row in table.rows:
        with at(table.sheet.path, row.line):
            tracks.setdefault(text_of(row.cells.get(column, "")) if column else "", []).append(row)
    return tracks


def _notes(path: Path, truth: list[Region], span: range | None, footage: Footage | None) -> list[float]:
    """A number for each region. The file may have a row for each of those, or for each frame of the footage."""
    if span and footage and footage.length and len(truth) < footage.length == tags.count_rows(path):
        return tags.read_notes(path, footage.length)[span.start : span.stop]
    return tags.read_notes(path, len(truth))


def _stated_span(path: Path) -> range | None:
    if not path.is_file():
        return None
    text = " ".join(line for _, line in read_lines(path))
    match = re.fullmatch(r"\s*([1-9][0-9]{0,8})[-\N{EN DASH},;\s]+([0-9]{1,9})\s*", text)
    if not match or int(match[2]) < int(match[1]):
        raise InputError(f"{path} must hold the first and last annotated frame, counted from 1, as 300-770")
    return range(int(match[1]) - 1, int(match[2]))


def _placed(
    table: Table, rows: list[Row], stated: range | None, footage: Footage | None, several: bool
) -> tuple[list[Row | None], range | None]:
    """A row for each frame in turn, or None where it has none; and the frames that they are for."""
    path, count = table.sheet.path, footage.length if footage else None
    span = stated
    if "frame" not in table.columns.names:
        placed = table.in_turn(len(stated) if stated else count)
    elif footage and (by_name := _by_name(rows, footage) or _by_number_in_name(table, rows, footage)):
        placed, span = numbered(path, by_name, footage)
    else:
        by_number = by_frame(path, rows)
        placed, numbers = list(by_number.values()), list(by_number)
        first = _first_number(table, rows, numbers, stated, count)
        if first is not None and (stated or len(placed) != count):
            placed, span = numbered(path, {n - first: row for n, row in by_number.items()}, footage)
            if count and span.stop < count and not stated and not several:
                _log.warning("%s ends at frame %d of %d, and so does its sequence", path, span.stop, count)
        elif len(placed) != count and (several or numbers[-1] - numbers[0] >= len(numbers)):
            raise InputError(
                f"{path} does not say how it counts frames; name the column `frame (from 0)` or `(from 1)`"
            )
    if stated and len(stated) != len(placed):
        raise InputError(
            f"{path.with_name('frames.txt')} names {len(stated)} frames, but {path.name} has {len(placed)}"
        )
    return placed, span


def _by_name(rows: list[Row], footage: Footage) -> dict[int, Row] | None:
    """By frame number, if each row names another of the footage's files."""
    numbers = dict(zip((file.name for file in footage.files), footage.numbers or itertools.count(), strict=False))
    found = {numbers.get(PureWindowsPath(row.cells.get("frame", "")).name, -1): row for row in rows}
    return found if len(found) == len(rows) and -1 not in found else None


def _by_number_in_name(table: Table, rows: list[Row], footage: Footage) -> dict[int, Row] | None:
    """By frame number, if the files' names do not simply count them and each row has the number in one of those."""
    numbering = Numbering(footage)
    if table.is_tracked or numbering.is_plain:
        return None
    named, found = numbering.by_name(), by_frame(table.sheet.path, rows)
    if table.columns.first_frame is None and found.keys() <= named.keys():
        return {named[number]: row for number, row in found.items()}
    return None


def _first_number(
    table: Table, rows: list[Row], numbers: list[int], stated: range | None, count: int | None
) -> int | None:
    """What the `frame` column calls the footage's first frame, if the file or frames.txt shows that."""
    first = table.columns.first_frame
    if first is None and "confidence" in table.columns.names and numbers[-1] != count:  # as `track` writes it
        first = 0
    if not stated:
        lowest = min(numbers[0], *by_frame(table.sheet.path, table.rows[:1]))
        return first if first is not None else lowest if lowest in (0, 1) else 1 if numbers[-1] == count else None
    implied = numbers[0] - stated.start
    names = not re.fullmatch(r"[0-9.,]+", rows[0].cells.get("frame", ""))
    sure = implied == 0 or numbers[0] in (0, 1) or numbers[-1] == count or names
    if implied == first or (first is None and sure):
        return implied
    raise InputError(
        f"{table.sheet.path} starts at frame {numbers[0]}, which counted from {first or 0} is not frame "
        f"{stated.start + 1} of frames.txt, counted from 1; delete frames.txt, and name the column `frame (from 0)` "
        "or `frame (from 1)`"
    )


def _refuse_corners(path: Path, truth: list[Region], footage: Footage | None) -> None:
    """Rows of x1,y1,x2,y2 give themselves away: their "sizes" move with the box, or reach far out of the frame."""
    rows = np.array([region for region in truth if region and len(region) == 4]).reshape(-1, 4)
    corner, last = rows[:, :2], rows[:, 2:]
    if not len(rows) or (last <= corner).any():
        return
    move_along = len(rows) > 2 and (last - corner).std(axis=0).sum() < 0.75 * last.std(axis=0).sum()
    if footage:
        size = np.array(next(footage.frames()).shape[1::-1])
        if (last > 1.1 * size).any():
            return
        move_along = move_along or (corner + last > 1.05 * size).any(axis=1).mean() > 0.5
    if move_along:
        raise InputError(
            f"{path}: the rows look like two corners, not a corner and a size; "
            "say which by a first line of x1,y1,x2,y2 or x,y,w,h"
        )
