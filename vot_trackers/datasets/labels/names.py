"""The names that a header may give its columns, and the sets of them that make a box."""

import re
from collections.abc import Callable, Sequence

from vot_trackers.core.box import Box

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
        "class": "category classname classid",
        "confidence": "conf",
    }.items()
    for alias in aliases.split()
}
FORMS: dict[str, Callable[..., tuple[float, ...]]] = {
    "x1 y1 x2 y2 x3 y3 x4 y4": lambda *corners: corners,
    "x0 y0 x1 y1 x2 y2 x3 y3": lambda *corners: corners,
    **dict.fromkeys(("x y w h", "x1 y1 w h", "x0 y0 w h"), lambda *box: box),
    **dict.fromkeys(("x y x2 y2", "x1 y1 x2 y2", "x0 y0 x1 y1"), lambda *v: (v[0], v[1], v[2] - v[0], v[3] - v[1])),
    "cx cy w h": lambda *box: tuple(Box.around(*box)),
}
BASE = r"\b(?:(0|1|zero|one)[- ]?(?:based|indexed)|from ([01])\b)"
_UNITS = rf"[(\[]\s*(?:(?:in )?(?:px|pixels?)|{BASE})\s*[)\]]|[ _]px$"


def column_name(field: str) -> str:
    name = re.sub(_UNITS, "", field.lower().replace("center", "centre"))
    name = re.sub(r"^(bbox|box|bb|gt)[ _]|[\W_]", "", name)
    return _SYNONYMS.get(name, name)


def box_form(names: Sequence[str]) -> list[str]:
    """The names among these that make a box, in its order; empty if none do."""
    return next((form for form in map(str.split, FORMS) if all(names.count(name) == 1 for name in form)), [])
