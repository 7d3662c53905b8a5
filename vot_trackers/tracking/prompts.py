"""Prompts start, correct and end targets on given frames. This reads, checks and writes them."""

import csv
import io
import math
import os
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from vot_trackers.atomic import write_whole
from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError, prefixed

if TYPE_CHECKING:
    from vot_trackers.footage.stream import Footage

Target = int | str


class Prompt(NamedTuple):
    frame: int
    box: tuple[float, ...] | None  # x, y, w, h; or the x, y of a click; or None, which ends the target
    target: Target = 0
    category: str = ""  # the target's class

    @property
    def is_click(self) -> bool:
        return self.box is not None and len(self.box) == 2


def read_prompts(source: str | os.PathLike[str], footage: "Footage | None" = None) -> list[Prompt]:
    """The rows of a table or a MOT file, or the keyframes of a CVAT file, on the frames of `footage`."""
    from vot_trackers.datasets.labels.reader import is_mot, read_marks

    path = Path(source)
    if not path.is_file():
        raise InputError(f"the prompts {path} are not a file")
    marks = read_marks(path, footage)
    prompts = [Prompt(m.frame, m.box or m.point, m.target, m.category) for m in marks if m.keyframe]
    if is_mot(path):
        return [*prompts, *_implied_ends(prompts, footage)]
    if any(mark.line and not mark.keyframe for mark in marks):
        return [*prompts, *_bounds({(mark.frame, mark.target): mark.keyframe for mark in marks}, footage)]
    return prompts


def write_prompts(path: Path, prompts: Iterable[tuple[Any, ...]]) -> None:
    """Save prompts as a CSV that reads back the same. The file is whole at every moment."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["frame", *"xywh", "target", "class"])
    for frame, box, target, category in checked_prompts(prompts):
        numbers = [repr(value).removesuffix(".0") for value in box or ()]
        names = as_cell(as_target(str(target))), as_cell(as_category(category))
        writer.writerow([frame, *numbers, *[""] * (4 - len(numbers)), *names])
    write_whole(path, text.getvalue().encode(), durable=True)


def prompts_beside(source: str | os.PathLike[str]) -> Path:
    """Where a recording's own prompts are kept: those of `night.mp4` in `night.mp4.prompts.csv`."""
    path = Path(source)
    path = path.resolve() if path.name in ("", "..") else path
    return path.with_name(f"{path.name}.prompts.csv")


def checked_prompts(rows: Iterable[tuple[Any, ...]]) -> list[Prompt]:
    """Rows (frame, box, target, class) in the order of their frames. Of two for one target and frame, the last."""
    prompts = {}
    for row in rows:
        try:
            frame, box, target, category = Prompt(*row)
            whole = frame >= 0 and frame == int(frame)
        except (TypeError, OverflowError):
            raise InputError(f"a prompt must be (frame, box, target, class), not {row!r}") from None
        if not whole:
            raise InputError(f"a prompt's frame must be a whole number from 0, not {frame!r}")
        with about(frame, target):
            prompts[frame, target] = Prompt(int(frame), _shape(box), target, category or "")
    return sorted(prompts.values(), key=lambda prompt: prompt.frame)


def check_frames(prompts: Iterable[Prompt], numbers: Sequence[int]) -> None:
    """Refuse a box or click for a frame that is not among these. A target may end anywhere."""
    for frame in (prompt.frame for prompt in prompts if prompt.box):
        if (place := bisect_left(numbers, frame)) == len(numbers):
            raise InputError(f"there is a prompt for frame {frame}, but the last frame is {numbers[-1]}")
        if numbers[place] != frame:
            raise InputError(f"there is a prompt for frame {frame}, which is missing; the next is {numbers[place]}")


def check_ends(prompts: Sequence[Prompt]) -> None:
    """Refuse an end under a mistyped name, which would leave its target going. A number may be a start box's."""
    started = categories(prompts)
    for frame, _, target, _ in prompts:
        if isinstance(target, str) and target not in started:
            raise InputError(f"a prompt ends {target!r} on frame {frame}, but none gives that target a box or click")


def box_of(prompt: Prompt, frame: Pixels) -> Box:
    """The prompt's own box, or that of the object under its click."""
    assert prompt.box
    if not prompt.is_click:
        return Box(*prompt.box)
    from vot_trackers.segmentation import select

    with about(prompt.frame, prompt.target):
        return select(frame, prompt.box)


def categories(prompts: Iterable[Prompt]) -> dict[Target, str]:
    """Each target that has a box or click, with the last class that it is given."""
    rows = list(prompts)
    given = {prompt.target: prompt.category for prompt in rows if prompt.category}
    return {prompt.target: given.get(prompt.target, "") for prompt in rows if prompt.box}


def as_target(text: str) -> Target:
    """A typed number or name, as it will read back from a file."""
    from vot_trackers.datasets.labels.reader import target_of

    return target_of(text.strip())


def as_category(text: str) -> str:
    """A typed class, as it will read back from a file."""
    from vot_trackers.datasets.labels.table import text_of

    return text_of(text)


def as_cell(name: Target) -> Target:
    """A spreadsheet would run a name that begins like a formula."""
    return f"'{name}" if isinstance(name, str) and name.startswith(("=", "+", "-", "@")) else name


def about(frame: int, target: Target) -> AbstractContextManager[None]:
    return prefixed(f"frame {frame}, target {target}")


def _shape(box: Any) -> tuple[float, ...] | None:
    if box is None:
        return None
    try:
        values = () if isinstance(box, str) else tuple(map(float, box))
    except (TypeError, ValueError):
        values = ()
    if len(values) not in (2, 4):
        raise InputError(f"a box must be four numbers x, y, w, h, and a click two, not {box!r}")
    if not all(map(math.isfinite, values)):
        raise InputError(f"{values} holds NaN or infinity")
    if min(values[2:], default=1) <= 0:
        raise InputError(f"the box {values} is empty: its width and height must be above 0")
    return Box(*values) if len(values) == 4 else values


def _implied_ends(prompts: Sequence[Prompt], footage: "Footage | None") -> Iterator[Prompt]:
    """MOT has no row for an absent target. So one that is labelled frame by frame ends where its rows stop early."""
    last = max((prompt.frame for prompt in prompts), default=0)
    numbers = footage.numbers if footage and footage.numbers else range(last + 1)
    labelled = {(bisect_left(numbers, prompt.frame), prompt.target) for prompt in prompts}
    for frame, box, target, _ in prompts:
        place = bisect_left(numbers, frame)
        if box and frame < last and (place - 1, target) in labelled and (place + 1, target) not in labelled:
            yield Prompt(frame + 1, None, target)


def _bounds(rows: Mapping[tuple[int, Target], bool], footage: "Footage | None") -> list[Prompt]:
    """A table that says which rows are prompted holds whole tracks, so a target ends where its rows stop.

    If they begin with a prompt, it is not to be tracked backwards from there either.
    """
    length = footage.length if footage and footage.length else max(frame for frame, _ in rows) + 2
    numbers = footage.numbers if footage and footage.numbers else range(length)
    beside = (
        (bisect_left(numbers, frame) + step, target)
        for (frame, target), prompted in rows.items()
        for step in ((-1, 1) if prompted else (1,))
    )
    ends = ((numbers[place], target) for place, target in beside if 0 <= place < len(numbers))
    return [Prompt(frame, None, target) for frame, target in dict.fromkeys(ends) if (frame, target) not in rows]
