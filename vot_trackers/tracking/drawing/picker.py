"""Drawing start boxes with the mouse.

The window lives in a process of its own, because Qt aborts the process when it cannot reach the display.
"""

import json
import os
import subprocess
import sys

import cv2
import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.tracking.drawing.annotate import Screen, draw_box, draw_text

TITLE = "vot-trackers"
HELP = "Drag a box around each target. Enter: start. Backspace: undo. Esc: cancel."
_ROOM = 1200, 720  # The frame is scaled to fit this many pixels.
_ENTER, _UNDO, _ESCAPE = (10, 13, 32), (8, 127), 27


def pick_boxes(frame: Pixels) -> list[Box]:
    """Show the frame, and return the boxes that the user draws on it."""
    if sys.platform == "linux" and not (os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY")):
        raise InputError("give --box X,Y,W,H: there is no display to draw the box on")
    rows, cols = frame.shape[:2]
    whole, zoom = Box(0, 0, cols, rows), min(_ROOM[0] / cols, _ROOM[1] / rows)
    size = max(1, round(cols * zoom)), max(1, round(rows * zoom))
    picture = cv2.resize(Screen(frame, whole).show(frame, whole), size, interpolation=cv2.INTER_AREA)
    image = cv2.imencode(".bmp", picture)[1].tobytes()
    window = subprocess.run([sys.executable, "-P", "-m", __name__], input=image, capture_output=True)
    if window.returncode:
        cause = window.stderr.decode(errors="replace").strip().partition("\n")[0]
        raise InputError(f"give --box X,Y,W,H: the window to draw the box in did not open ({cause})")
    to_frame = np.tile([cols / size[0], rows / size[1]], 2)
    boxes = [Box(*(to_frame * drawn).round(1).tolist()) for drawn in json.loads(window.stdout)]
    if not boxes:
        raise InputError("no box was drawn")
    return boxes


class _Window:
    def __init__(self, picture: Pixels) -> None:
        self._picture = picture
        self._boxes: list[Box] = []
        self._anchor: tuple[int, int] | None = None

    def run(self) -> list[Box]:
        cv2.namedWindow(TITLE, cv2.WINDOW_AUTOSIZE | cv2.WINDOW_GUI_NORMAL)
        cv2.setMouseCallback(TITLE, self._mouse)
        while True:
            picture = self._picture.copy()
            for target, box in enumerate(self._boxes):
                draw_box(picture, box, target, str(target))
            draw_text(picture, HELP, 8, 0, (255, 255, 255))
            cv2.imshow(TITLE, picture)
            key = cv2.waitKey(30)
            if key == _ESCAPE or self._closed():
                return []
            if self._boxes and self._anchor is None:
                if key in _ENTER:
                    return self._boxes
                if key in _UNDO:
                    self._boxes.pop()

    def _closed(self) -> bool:
        try:
            return cv2.getWindowProperty(TITLE, cv2.WND_PROP_VISIBLE) < 1
        except cv2.error:
            return True

    def _mouse(self, event: int, x: int, y: int, *_: object) -> None:
        rows, cols = self._picture.shape[:2]
        x, y = min(max(x, 0), cols), min(max(y, 0), rows)
        if event == cv2.EVENT_LBUTTONDOWN and self._anchor is None:
            self._anchor = x, y
            self._boxes.append(Box(x, y, 0, 0))
        elif self._anchor is not None:
            left, top = self._anchor
            self._boxes[-1] = Box(min(left, x), min(top, y), abs(x - left), abs(y - top))
            if event == cv2.EVENT_LBUTTONUP:
                self._anchor = None
                if min(self._boxes[-1].size) < 3:  # a click
                    self._boxes.pop()


if __name__ == "__main__":
    shown = cv2.imdecode(np.frombuffer(sys.stdin.buffer.read(), np.uint8), cv2.IMREAD_COLOR)
    print(json.dumps(_Window(np.asarray(shown)).run()))
