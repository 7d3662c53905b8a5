"""The page as `track` opens it, to choose the start boxes on one frame."""

import sys
from collections.abc import Callable

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure
from vot_trackers.review.browser import has_browser, open_browser
from vot_trackers.review.editor import Editor, Json
from vot_trackers.review.history import History
from vot_trackers.review.server import serving
from vot_trackers.tracking.prompts import Prompt, Target


class Choice(Editor):
    def __init__(self, frame: Pixels, newest: Callable[[], Pixels] | None = None) -> None:
        super().__init__(History(), Exposure(0, frame), range(1))
        self.boxes: list[Box] = []
        self._shown, self._newest = self.first, newest

    def exposure(self, number: int) -> Exposure:
        return self._shown

    def source(self) -> Json:
        return {**super().source(), "name": "Choose the targets", "choosing": True, "live": bool(self._newest)}

    def command(self, name: str, request: Json) -> Json:
        with self.lock:
            if name == "advance":
                if self._newest and not self.history.prompts and not self.finished.is_set():
                    self._shown = Exposure(0, self._newest())
            elif name == "accept":
                if not self.history.prompts:
                    raise InputError("choose a target first: click it, or drag a box round it")
                self.boxes = [Box(*prompt.box or ()) for prompt in sorted(self.history.prompts, key=_by_target)]
                self.finished.set()
            elif name == "cancel":
                self.finished.set()
            else:
                raise InputError(f"there is no command {name!r}")
        return {}

    def _tracked(self, prompts: list[Prompt], targets: dict[Target, Json], first: int, last: int) -> Json:
        for prompt in prompts:
            targets[prompt.target]["boxes"] = [[0, *(prompt.box or ()), 1, "prompted"]]
        return {}


def _by_target(prompt: Prompt) -> tuple[bool, Target]:
    return isinstance(prompt.target, str), prompt.target


def choose_boxes(frame: Pixels, newest: Callable[[], Pixels] | None = None) -> list[Box]:
    """Show the frame in the browser, and wait for the boxes that the user chooses on it.

    With `newest`, which gives a camera's next frame, the page shows the camera until the user picks a frame. The
    boxes then belong to the last frame that it gave.
    """
    if not (sys.stderr.isatty() or has_browser()):
        raise InputError("give --box X,Y,W,H or --point X,Y: there is no browser to choose the target in")
    choice = Choice(frame, newest)
    with serving(choice) as address:
        print(f"Choose the targets at {address}", file=sys.stderr, flush=True)
        open_browser(address)
        choice.wait()
    if not choice.boxes:
        raise InputError("no target was chosen")
    return choice.boxes
