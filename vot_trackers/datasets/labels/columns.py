"""Which fields of a row hold the box, by what a header or a comment above the rows says."""

import re
from collections.abc import Sequence

from vot_trackers.datasets.labels.names import BASE, FORMS, box_form, column_name
from vot_trackers.datasets.labels.rows import COMMENT, Sheet, at, separator_of, split, trimmed
from vot_trackers.errors import InputError

_SHORTHAND = {
    **dict.fromkeys(("xywh", "ltwh", "tlwh"), "x y w h"),
    **dict.fromkeys(("xyxy", "ltrb", "tlbr", "x1y1x2y2"), "x y x2 y2"),
    "cxcywh": "cx cy w h",
}
_KNOWN = {"frame", "target", *" ".join(FORMS).split()}
_NOT_SIZES = r"\b(cent(er|re)s?|centroids?|corners|bottom|x2|xmax)\b"


class Columns:
    """The columns that a header names; without one, a row's four or eight fields are its box."""

    def __init__(self, sheet: Sheet) -> None:
        self.names: list[str] = []
        self.form: list[str] = []  # the names of the box's columns
        width = sheet.width
        for line, text in reversed(sheet.above.items()):
            with at(sheet.path, line):
                header = re.sub(r"^\s*[#%]+(.*:(?=.*\bx))?\s*", "", text)  # without a comment's `# format:`
                fields = split(header, separator_of(header))
                fits = not COMMENT.match(text) and len(fields) == len(next(iter(sheet.rows.values()), fields))
                if (fits and self._take(fields)) or self._take_words(text, width) or self._take(fields):
                    break
        for line, text in sheet.above.items():
            with at(sheet.path, line):
                fills = line == max(sheet.above) and len(trimmed(split(text, sheet.separator))) == width
                if width == 4 and not self.names and fills and not COMMENT.match(text):
                    raise InputError(f"cannot tell what the columns {text.strip()!r} are; name them x,y,w,h")
                self._check_remark(text, width)
        self.first_frame, self.first_pixel = stated_bases(sheet)

    def field(self, fields: list[str], name: str) -> str | None:
        return fields[self.names.index(name)] if name in self.names[: len(fields)] else None

    def box_fields(self, fields: list[str]) -> list[str]:
        if not self.names:
            return trimmed(fields)
        places = [self.names.index(name) for name in self.form]
        if len(trimmed(fields)) > len(self.names) or len(fields) <= max(places):
            raise InputError(f"found {len(trimmed(fields))} values under a header of {len(self.names)} columns")
        return [fields[place] for place in places]

    def convert(self, values: Sequence[float]) -> tuple[float, ...]:
        """To x, y, w, h, or to four corners."""
        return FORMS[" ".join(self.form)](*values) if self.form else tuple(values)

    def _take(self, fields: list[str]) -> bool:
        names = [column_name(field) for field in fields]
        if form := box_form(names):
            self.names, self.form = names, form
        return bool(form)

    def _take_words(self, text: str, width: int) -> bool:
        """A comment that names the columns in passing, such as `# format: [x1, y1, x2, y2]`."""
        text = re.sub(r"\w+", lambda word: _SHORTHAND.get(word[0], word[0]), text.lower().replace("center", "centre"))
        words = re.findall(r"centre [xy]\b|[xy] ?\((?:centre|right|bottom)\)|[xy] centre\b|\w+", text)
        words = [word for word in words if word not in ("and", "px")]
        runs = (words[start : start + width] for start in range(len(words) - width + 1))
        return any(all(column_name(word) in _KNOWN for word in run) and self._take(run) for run in runs)

    def _check_remark(self, text: str, width: int) -> None:
        """Rows that are about to be read as a corner and a size must not be described as something else."""
        sizes = self.form[2:] == ["w", "h"] and self.form[0] != "cx" if self.form else width == 4
        about_boxes = re.search(r"\b(x|w|width|size|box(es)?|format|columns|coordinates)\b|x2|xmax", text.lower())
        extra_column = len(self.names) > 4 and not COMMENT.match(text)
        if sizes and about_boxes and not extra_column and (word := re.search(_NOT_SIZES, text.lower())):
            raise InputError(
                f"cannot tell what {word[0]!r} says about the columns; name them x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h"
            )


def stated_bases(sheet: Sheet) -> tuple[int | None, int | None]:
    """The numbers of the first frame and of the first pixel, where the lines above the rows say so."""
    parts = [part.lower() for text in sheet.above.values() for part in re.split("[,;\t]", text)]
    of_pixels = [part for part in parts if "frame" not in part or re.search("pixel|coord|box", part)]
    return _base([part for part in parts if "frame" in part]), _base(of_pixels)


def _base(texts: list[str]) -> int | None:
    found = re.search(BASE, " ".join(texts))
    return None if found is None else int((found[1] or found[2]) in ("1", "one"))
