"""MOTChallenge's rows of frame, track, x, y, w, h and more. Frames count from 1, and pixels too unless it says not."""

import math
import re
from pathlib import Path
from typing import TYPE_CHECKING

from vot_trackers.datasets.labels.columns import Columns, stated_bases
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, checked, shifted
from vot_trackers.datasets.labels.marks import MAX_FRAME, Mark, report_missing, rescaled
from vot_trackers.datasets.labels.numbering import Numbering
from vot_trackers.datasets.labels.rows import COMMENT, Sheet, at, number, read_lines, read_text, trimmed
from vot_trackers.datasets.labels.table import text_of
from vot_trackers.errors import InputError

if TYPE_CHECKING:  # Labels can be scored without the readers of footage, which are slow to import.
    from vot_trackers.footage.stream import Footage

_FRAME_AND_TRACK = re.compile(r"frame\w*\W+(id|track)", re.IGNORECASE)


def has_mot_rows(sheet: Sheet, columns: Columns) -> bool:
    """Fewer than seven columns could be a table's, so those need the file's usual name."""
    usual, above = sheet.path.name == "gt.txt", sheet.above.values()
    if sheet.width < (6 if usual else 7):
        return False
    if own := next((text for text in above if _FRAME_AND_TRACK.search(text)), None):
        return usual or "bb_left" in own or bool(COMMENT.match(own))
    return not columns.names and all(COMMENT.match(text) or text.count(sheet.separator) < 5 for text in above)


def first_pixel(sheet: Sheet) -> int:
    """CVAT's export, which has `labels.txt` beside it, counts from 0."""
    stated = stated_bases(sheet)[1]
    return int(not _class_list(sheet.path)) if stated is None else stated


def read_mot(sheet: Sheet, footage: "Footage | None") -> list[Mark]:
    """A mark for each row whose frame the footage has."""
    path, first_frame = sheet.path, 0 if stated_bases(sheet)[0] == 0 else 1
    rows = {}
    for line, fields in sheet.rows.items():
        with at(path, line):
            rows[line] = values = [number(field) for field in trimmed(fields)[:8]]
            if len(values) < 6 or values[0] % 1 or values[1] % 1 or min(values[0] - first_frame, values[1]) < 0:
                raise InputError("a row must start with the frame from 1, the track's number, x, y, w and h")
            if values[0] > MAX_FRAME:
                raise InputError(f"the frame is past the limit of {MAX_FRAME:,}")
            values += [math.nan] * (8 - len(values))
    # In labels, a 0 in the seventh column marks a box to be ignored. In results, that column is the confidence.
    flagged = all(values[6] in (0, 1) or math.isnan(values[6]) for values in rows.values())
    tracked = all(re.fullmatch(r"[01]\.[0-9]{3},[^,]+,-1,-1", ",".join(fields[6:])) for fields in sheet.rows.values())
    origin, first_id = first_pixel(sheet), int(all(values[1] for values in rows.values()))
    classes = dict(enumerate((text_of(text) for _, text in read_lines(file)), 1)) if (file := _class_list(path)) else {}
    marks: dict[tuple[int, int], Mark] = {}
    for line, (frame, track, *box, confidence, kind) in rows.items():
        with at(path, line):
            if (key := (int(frame) + 1 - first_frame, int(track))) in marks:
                raise InputError(f"track {track:g} has a row for frame {frame:g} already")
            region = shifted(checked(box, tuple(box)), -origin)
            marks[key] = Mark(
                key[0],
                key[1] - first_id,
                UNLABELLED if flagged and confidence == 0 else region,
                category=classes.get(int(kind), f"{kind:g}") if kind >= 1 and kind.is_integer() else "",
                confidence=math.nan if flagged and not tracked else confidence,
                track=str(key[1]),
                tracked=tracked,
                line=line,
            )
    return rescaled(_placed(list(marks.values()), path, footage, tracked), path, _drawn_size(path), footage)


def _placed(marks: list[Mark], path: Path, footage: "Footage | None", tracked: bool) -> list[Mark]:
    places = Numbering(footage).of_mot({mark.frame for mark in marks}, tracked)
    if places is None:
        return [mark._replace(frame=mark.frame - 1) for mark in marks]
    kept = [mark._replace(frame=places[mark.frame]) for mark in marks if mark.frame in places]
    if footage and (last := max((mark.frame for mark in marks), default=0)) > max(places) and min(places) == 1:
        raise InputError(f"{path} ends at frame {last}, counted from 1, but {footage.path} ends at {max(places)}")
    report_missing(path, footage, len(marks) - len(kept), len(marks))
    return kept


def _class_list(path: Path) -> Path | None:
    file = path.with_name("labels.txt")
    return file if path.name == "gt.txt" and file.is_file() else None


def _drawn_size(path: Path) -> tuple[int, int] | None:
    """What the sequence's `seqinfo.ini` says."""
    folder = path.absolute().parent
    file = (folder.parent if folder.name == "gt" else folder) / "seqinfo.ini"
    text = read_text(file) if path.name == "gt.txt" and file.is_file() else ""
    width, height = (re.search(rf"^\s*im{side}\s*=\s*([0-9]{{1,9}})", text, re.M) for side in ("Width", "Height"))
    return (int(width[1]), int(height[1])) if width and height else None
