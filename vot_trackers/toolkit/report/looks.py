"""How each tracker is drawn, and which trackers a figure shows."""

import zlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import count
from typing import Any

from matplotlib.colors import to_hex, to_rgba

from vot_trackers.toolkit.analyses.methods import THERMAL_MARK, Entry
from vot_trackers.toolkit.report.settings import Settings

# All show on white paper and on grey footage. With 11 markers, a pair of the two repeats only after 132 trackers.
COLOURS = (
    *("#b8b400", "#1f6fe0", "#23a02c", "#ff8a00", "#9440d8", "#10bcd0"),
    *("#f03cc0", "#96582c", "#e0202c", "#00786a", "#ff9aa8", "#8494b4"),
)
MARKERS = "os^Dv*PX<>p"
DASHES = (1, 0), (4, 1.5), (1, 1.2), (5, 1.5, 1, 1.5)  # for each round of the colours: lengths of ink and gap
CROWD = 10  # trackers in the figures of attributes and sequences, unless `top` is set


@dataclass(frozen=True)
class Look:
    label: str
    number: int
    colour: str
    bold: bool = False

    def line(self) -> dict[str, Any]:
        dashes = DASHES[self.number // len(COLOURS) % len(DASHES)]
        style = (0, dashes) if all(dashes) and not self.bold else "-"
        return {"color": self.colour, "ls": style, "lw": 1.9 if self.bold else 0.9, "zorder": 3 + self.bold}

    def marker(self, size: float) -> dict[str, Any]:
        """The face is translucent, so that trackers on the same spot all show."""
        marker = MARKERS[self.number % len(MARKERS)]
        size *= (1.4 if marker == "*" else 1) * (1.3 if self.bold else 1)
        face = to_rgba(self.colour, 1 if self.bold else 0.6)
        return {**self.line(), "marker": marker, "ms": size, "mfc": face, "mew": 0.7, "clip_on": False}


class Palette:
    """A tracker's look follows from its name, so that it is the same in separate reports too.

    Of two trackers whose names give the same colour, one takes the next free look. `references` are all the trackers
    that take part in that, shown or not.
    """

    def __init__(self, references: Iterable[str], settings: Settings) -> None:
        self.settings = settings
        size, holders = len(COLOURS), dict[int, str]()
        wishes = {name: zlib.crc32(name.encode(errors="replace")) % size for name in sorted(set(references))}
        for name, wish in wishes.items():
            holders.setdefault(wish, name)
        for name in [name for name, wish in wishes.items() if holders[wish] != name]:
            numbers = (step // size * size + (wishes[name] + step) % size for step in count())
            holders[next(number for number in numbers if number not in holders)] = name
        self._numbers = {name: number for number, name in holders.items()}

    def look(self, reference: str, label: str) -> Look:
        names, number = (reference, label.removesuffix(THERMAL_MARK)), self._numbers[reference]
        chosen = (colour for name, colour in self.settings.colours.items() if name in names)
        colour = to_hex(next(chosen, COLOURS[number % len(COLOURS)]))
        return Look(label, number, colour, self.settings.highlight in names)

    def best(self, entries: list[Entry], score: Callable[[Entry], float], crowded: bool = False) -> dict[Look, Entry]:
        """The trackers of a figure, best first: the top ones by this score, and the highlighted one in any case."""
        ranked = {self.look(e.reference, e.label): e for e in sorted(entries, key=lambda entry: -score(entry))}
        most = self.settings.top or (CROWD if crowded else len(entries))
        return {look: entry for place, (look, entry) in enumerate(ranked.items()) if place < most or look.bold}
