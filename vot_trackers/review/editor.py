"""What the page needs of whatever it is showing: frames to look at, and prompts to edit."""

import math
import threading
from abc import ABC, abstractmethod
from bisect import bisect_left
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from vot_trackers.core.box import Box
from vot_trackers.core.tracker import checked_box
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure
from vot_trackers.review.edits import Edit
from vot_trackers.review.history import History
from vot_trackers.segmentation import select
from vot_trackers.tracking.prompts import Prompt, Target, categories

Json = dict[str, Any]


class Editor(ABC):
    """Requests arrive on many threads. `lock` guards the history."""

    def __init__(self, history: History, first: Exposure, numbers: Sequence[int]) -> None:
        self.history, self.first, self.numbers = history, first, numbers
        self.lock, self.finished = threading.RLock(), threading.Event()

    @abstractmethod
    def exposure(self, number: int) -> Exposure: ...

    @abstractmethod
    def command(self, name: str, request: Json) -> Json:
        """Do anything that is not an edit."""

    def download(self, key: str) -> Path:
        """A file that a command has made."""
        raise InputError("there is no such download")

    def wait(self) -> None:
        """Until the page is done with, or Ctrl-C, which on Windows does not interrupt an endless wait."""
        while not self.finished.wait(0.5):
            pass

    def source(self) -> Json:
        """What never changes."""
        (rows, cols), numbers = self.first.pixels.shape[:2], self.numbers
        frames = {"first": numbers[0], "last": numbers[-1]}
        gaps = {"numbers": list(numbers)} if numbers[-1] - numbers[0] >= len(numbers) else {}
        return {"width": cols, "height": rows, "aspect": self.first.aspect, **frames, **gaps}

    def state(self, first: int, last: int) -> Json:
        """The targets, with their boxes on the frames from `first` to `last`."""
        with self.lock:
            prompts, steps = self.history.prompts, {"undo": bool(self.history.past), "redo": bool(self.history.future)}
        targets: dict[Target, Json] = {
            name: {"name": name, "class": kind, "prompts": []} for name, kind in categories(prompts).items()
        }
        for prompt in (prompt for prompt in prompts if prompt.target in targets):  # An end alone makes no target.
            targets[prompt.target]["prompts"].append([prompt.frame, prompt.box is not None])
        return {"targets": list(targets.values()), **steps, **self._tracked(prompts, targets, first, last)}

    @abstractmethod
    def _tracked(self, prompts: list[Prompt], targets: dict[Target, Json], first: int, last: int) -> Json:
        """Add each target's `boxes`, and return the rest of the state."""

    def edit(self, request: Json) -> Json:
        """Change the prompts, and return the name that the changed target now has."""
        action = field(request, "action", str)
        with self.lock:
            self.history.refresh()
            if action in ("undo", "redo"):
                getattr(self.history, action)()
                return {}
            edit = Edit.of(self.history.prompts, None if action == "add" else field(request, "target", int, str))
            self._apply(action, edit, request)
            self.history.change(edit.prompts())
        return {"target": edit.target}

    def _apply(self, action: str, edit: Edit, request: Json) -> None:
        if action in ("rename", "classify"):
            getattr(edit, action)(field(request, "text", str))
            return
        if action == "delete":
            edit.marks.clear()
            return
        before, frame, after = self._around(field(request, "frame", int))
        if action in ("add", "place", "tighten"):
            where = self._place(request)
            given = isinstance(where, Box) and action != "tighten"
            edit.place(frame, Box(*where) if given else select(self.exposure(frame).pixels, where))
        elif action == "start":
            edit.start(frame, before, Box(*self._place(request, (4,))))
        elif action == "end":
            edit.end(frame, after)
        elif action == "remove":
            edit.remove(frame)
        else:
            raise InputError(f"there is no action {action!r}")

    def _around(self, frame: int) -> tuple[int | None, int, int | None]:
        numbers = self.numbers
        index = bisect_left(numbers, frame)
        if frame not in numbers[index : index + 1]:
            raise InputError(f"there is no frame {frame}")
        return numbers[index - 1] if index else None, frame, numbers[index + 1] if frame < numbers[-1] else None

    def _place(self, request: Json, lengths: tuple[int, ...] = (2, 4)) -> tuple[float, ...]:
        """A click, or a box that a tracker can start from."""
        values = field(request, "at", list)
        if len(values) not in lengths or not all(type(v) in (int, float) and abs(v) < math.inf for v in values):
            raise InputError("a place must be a click's two numbers or a box's four")
        return tuple(values) if len(values) == 2 else checked_box(values, *self.first.pixels.shape[1::-1])


def field(request: Json, name: str, *kinds: type) -> Any:
    if type(value := request.get(name)) not in kinds:
        raise InputError(f"the request needs `{name}`, as {' or '.join(kind.__name__ for kind in kinds)}")
    return value
