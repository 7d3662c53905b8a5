"""Driving anyone's class with `init` and `update`.

This file also runs as a script in the class's own venv. So it needs only NumPy and Python 3.8, and imports nothing of
this package.
"""

from __future__ import annotations

import ast
import importlib
import math
import os
import pickle
import sys
import traceback
from typing import Any, BinaryIO

import numpy as np

_PICKLE = 4  # the newest protocol of Python 3.7


class Hosted:
    def __init__(self, spec: str) -> None:
        """`spec` is `module:Class` or `file.py:Class`, found through the module search path."""
        module, _, name = spec.rpartition(":")
        if module.endswith(".py"):
            places = (os.path.join(folder, os.path.expanduser(module)) for folder in sys.path)
            file = next(filter(os.path.isfile, places), None)
            if file is None:
                raise FileNotFoundError(f"the file {module} does not exist")
            folder, module = os.path.split(file[: -len(".py")])
            sys.path.insert(0, folder)
        self._class = getattr(importlib.import_module(module), name)
        asked = getattr(self._class, "vot_channels", ())
        self.channels = tuple(asked.replace(",", " ").split() if isinstance(asked, str) else asked)

    def build(self, texts: dict[str, str]) -> None:
        self._tracker = self._class(**{key: _value(text) for key, text in texts.items()})

    def init(self, frame: Any, box: tuple[float, ...]) -> None:
        self._box = box
        self._tracker.init(frame, box)

    def update(self, frame: Any) -> tuple[tuple[float, ...], float]:
        """The box and the confidence. After a loss, the last box stands."""
        answer = self._tracker.update(frame)
        try:
            box, confidence = _box_and_confidence(answer)
        except (TypeError, ValueError):
            forms = "a box (x, y, w, h), (box, confidence), (found, box) or None"
            raise TypeError(f"update must return {forms}, not {answer!r:.200}") from None
        self._box = box or self._box
        return self._box, confidence


def _box_and_confidence(answer: Any) -> tuple[tuple[float, ...] | None, float]:
    box, confidence = answer, 1.0
    if answer is not None and len(answer) == 2:
        first, second = answer
        box, confidence = (second if first else None, 1.0) if isinstance(first, (bool, np.bool_, int)) else answer
    if box is None:
        return None, 0.0
    x, y, w, h = map(float, box)
    return ((x, y, w, h), float(confidence)) if math.isfinite(x + y + w + h) else (None, 0.0)


def _value(text: str) -> Any:
    """A number, truth value, list or the like where the text reads as one."""
    try:
        return ast.literal_eval(text.capitalize() if text.lower() in ("true", "false", "none") else text)
    except (SyntaxError, ValueError):
        return text


def send(pipe: BinaryIO, *values: Any) -> None:
    pickle.dump([_packed(value) for value in values], pipe, _PICKLE)
    pipe.flush()


def receive(pipe: BinaryIO) -> list[Any]:
    return [_unpacked(value) for value in pickle.load(pipe)]


def _packed(value: Any) -> Any:
    """Frames go as lists with their bytes, since NumPy's own pickles differ between its releases."""
    if isinstance(value, dict):
        return {key: _packed(each) for key, each in value.items()}
    return [value.tobytes(), value.dtype.str, value.shape] if isinstance(value, np.ndarray) else value


def _unpacked(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _unpacked(each) for key, each in value.items()}
    return np.frombuffer(value[0], value[1]).reshape(value[2]).copy() if isinstance(value, list) else value


def main(spec: str) -> None:
    """Answer each call on stdin with its error, if any, and its result. What the class prints goes to stderr."""
    if os.path.realpath(sys.path[0]) == os.path.dirname(os.path.realpath(__file__)):
        del sys.path[0]  # Our scripts would hide the user's modules of the same names.
    calls, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    try:
        hosted = Hosted(spec)
        send(answers, None, hosted.channels)
        while calls.peek():
            method, *arguments = receive(calls)
            send(answers, None, getattr(hosted, method)(*arguments))
    except Exception as error:
        traceback.print_exc()
        send(answers, f"{type(error).__name__}: {error}", None)


if __name__ == "__main__":
    main(sys.argv[1])
