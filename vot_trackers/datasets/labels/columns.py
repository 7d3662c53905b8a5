"""Which fields of a row hold the box, by what a header or a comment above the rows says."""

import re
from collections.abc import Callable

from vot_trackers.core.box import Box
from vot_trackers.datasets.labels.rows import COMMENT, Sheet, at, separator_of, split, trimmed
from vot_trackers.errors import InputError

_SYNONYMS = {
    alias: name
    for name, aliases in {
        "x": "left xleft xmin minx xtl tlx topleftx xtopleft",
        "y": "top ytop ymin miny ytl tly toplefty ytopleft",
        "x2": "right xright xmax maxx xbr brx bottomrightx xbottomright",
        "y2": "bottom ybottom ymax maxy ybr bry bottomrighty ybottomright",
        "cx": "xc xcentre centrex xcentroid centroidx xmid midx",
        "cy": "yc ycentre centrey ycentroid centroidy ymid midy",
        "w": "width",
        "h": "height",
        "frame": "frameid frameno framenumber frameindex",
        "target": "targetid track trackid objectid",
    }.items()
    for alias in aliases.split()
}
_SHORTHAND = {
    **dict.fromkeys(("xywh", "ltwh", "tlwh"), "x y w h"),
    **dict.fromkeys(("xyxy", "ltrb", "tlbr", "x1y1x2y2"), "x y x2 y2"),
    "cxcywh": "cx cy w h",
}
_FORMS: dict[str, Callable[..., tuple[float, ...]]] = {
    "x1 y1 x2 y2 x3 y3 x4 y4": lambda *corners: corners,
    "x0 y0 x1 y1 x2 y2 x3 y3": lambda *corners: corners,
    **dict.fromkeys(("x y w h", "x1 y1 w h", "x0 y0 w h"), lambda *box: box),
    **dict.fromkeys(("x y x2 y2", "x1 y1 x2 y2", "x0 y0 x1 y1"), lambda *v: (v[0], v[1], v[2] - v[0], v[3] - v[1])),
    "cx cy w h": lambda *box: tuple(Box.around(*box)),
}
_KNOWN = {"frame", "target", *" ".join(_FORMS).split()}
_BASE = r"\b(?:(0|1|zero|one)[- ]?(?:based|indexed)|from ([01])\b)"
_UNITS = rf"[(\[]\s*(?:(?:in )?(?:px|pixels?)|{_BASE})\s*[)\]]|[ _]px$"
_NOT_SIZES = r"\b(cent(er|re)s?|centroids?|corners|bottom|x2|xmax)\b"


class Columns:
    """The columns that a header names; without one, a row's four or eight fields are its box."""

    def __init__(self, sheet: Sheet) -> None:
        self.names: list[str] = []
        self.form: list[str] = []  # the names of the box's columns
        width = max(len(trimmed(fields)) for fields in list(sheet.rows.values())[:100])
        for line, text in reversed(sheet.above.items()):
            with at(sheet.path, line):
                header = re.sub(r"^\s*[#%]+(.*:(?=.*\bx))?\s*", "", text)  # without a comment's `# format:`
                if self._take_words(text, width) or self._take(split(header, separator_of(header))):
                    break
        for line, text in sheet.above.items():
            with at(sheet.path, line):
                fills = line == max(sheet.above) and len(trimmed(split(text, sheet.separator))) == width
                if width == 4 and not self.names and fills and not COMMENT.match(text):
                    raise InputError(f"cannot tell what the columns {text.strip()!r} are; name them x,y,w,h")
                self._check_remark(text, width)
        parts = [part.lower() for text in sheet.above.values() for part in re.split("[,;\t]", text)]
        self.first_frame = _base([part for part in parts if "frame" in part])  # if the file says
        self.first_pixel = _base([part for part in parts if "frame" not in part or re.search("pixel|coord|box", part)])

    def field(self, fields: list[str], name: str) -> str | None:
        return fields[self.names.index(name)] if name in self.names[: len(fields)] else None

    def box_fields(self, fields: list[str]) -> list[str]:
        if not self.names:
            return trimmed(fields)
        places = [self.names.index(name) for name in self.form]
        if len(trimmed(fields)) > len(self.names) or len(fields) <= max(places):
            raise InputError(f"found {len(trimmed(fields))} values under a header of {len(self.names)} columns")
        return [fields[place] for place in places]

    def convert(self, values: list[float]) -> tuple[float, ...]:
        """To x, y, w, h, or to four corners."""
        return _FORMS[" ".join(self.form)](*values) if self.form else tuple(values)

    def _take(self, fields: list[str]) -> bool:
        names = [_name(field) for field in fields]
        for form in map(str.split, _FORMS):
            if all(names.count(name) == 1 for name in form):
                self.names, self.form = names, form
                return True
        return False

    def _take_words(self, text: str, width: int) -> bool:
        """A comment that names the columns in passing, such as `# format: [x1, y1, x2, y2]`."""
        text = re.sub(r"\w+", lambda word: _SHORTHAND.get(word[0], word[0]), text.lower().replace("center", "centre"))
        words = re.findall(r"centre [xy]\b|[xy] ?\((?:centre|right|bottom)\)|[xy] centre\b|\w+", text)
        words = [word for word in words if word not in ("and", "px")]
        runs = (words[start : start + width] for start in range(len(words) - width + 1))
        return any(all(_name(word) in _KNOWN for word in run) and self._take(run) for run in runs)

    def _check_remark(self, text: str, width: int) -> None:
        """Rows that are about to be read as a corner and a size must not be described as something else."""
        sizes = self.form[2:] == ["w", "h"] and self.form[0] != "cx" if self.form else width == 4
        about_boxes = re.search(r"\b(x|w|width|size|box(es)?|format|columns|coordinates)\b|x2|xmax", text.lower())
        extra_column = len(self.names) > 4 and not COMMENT.match(text)
        if sizes and about_boxes and not extra_column and (word := re.search(_NOT_SIZES, text.lower())):
            raise InputError(
                f"cannot tell what {word[0]!r} says about the columns; name them x,y,w,h or x1,y1,x2,y2 or cx,cy,w,h"
            )


def _name(field: str) -> str:
    name = re.sub(_UNITS, "", field.lower().replace("center", "centre"))
    name = re.sub(r"^(bbox|box|bb|gt)[ _]|[\W_]", "", name)
    return _SYNONYMS.get(name, name)


def _base(texts: list[str]) -> int | None:
    found = re.search(_BASE, " ".join(texts))
    return None if found is None else int((found[1] or found[2]) in ("1", "one"))
