"""The TraX script for anyone's Python class, which may live in another venv."""

import atexit
import os
import shlex
import subprocess
from contextlib import suppress
from importlib.util import find_spec
from typing import Any

from vot_trackers.entry import CLASS_VARIABLE, PYTHON_VARIABLE, channels, host
from vot_trackers.entry.loop import Prepared, converse
from vot_trackers.errors import InputError


class Remote:
    """A `Hosted` class in another interpreter. Frames are read here, so that it needs neither TraX nor OpenCV."""

    def __init__(self, spec: str, python: str) -> None:
        module, _, name = spec.rpartition(":")
        if module.startswith("vot_trackers.") and (found := find_spec(module)):
            spec = f"{found.origin}:{name}"
        self._process: Any = subprocess.Popen(
            [*shlex.split(python), host.__file__, spec], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        atexit.register(self._process.communicate)
        self.channels = self._call()

    def build(self, texts: dict[str, str]) -> None:
        self._call("build", texts)

    def init(self, frame: Any, box: tuple[float, ...]) -> None:
        self._call("init", frame, tuple(box))

    def update(self, frame: Any) -> Any:
        return self._call("update", frame)

    def _call(self, *message: Any) -> Any:
        with suppress(BrokenPipeError, EOFError):
            if message:
                host.send(self._process.stdin, *message)
            error, result = host.receive(self._process.stdout)
            if error:
                raise InputError(error)
            return result
        raise InputError(f"{self._process.args[0]} ended with code {self._process.wait()}")


def _prepare() -> Prepared:
    spec, python = os.environ.get(CLASS_VARIABLE, ""), os.environ.get(PYTHON_VARIABLE)
    if not all(spec.rpartition(":")):
        raise InputError(f"env_{CLASS_VARIABLE.lower()} must be module:Class or file.py:Class, not {spec!r}")
    tracker = Remote(spec, python) if python else host.Hosted(spec)

    def built(texts: dict[str, str]) -> Any:
        tracker.build(texts)
        return tracker

    return built, channels.chosen(tracker.channels, most=2)


if __name__ == "__main__":
    converse("custom", _prepare)
