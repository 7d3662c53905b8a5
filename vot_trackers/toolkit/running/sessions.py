"""Tracker processes that serve one sequence after another.

Starting one of ours costs more than tracking a few hundred frames, and `init` resets it fully.
"""

import os
import sys
import threading
from typing import Any

from tqdm import tqdm
from vot.tracker import TrackerRuntime

from vot_trackers.entry import NOTICE
from vot_trackers.toolkit import compat

_IDLE_SECONDS = 0.5  # A process that gets no new sequence in this time ends.
_idle: dict[tuple[int, str], tuple[TrackerRuntime, "_Log", threading.Event]] = {}


class Session(compat.OnlineRuntime):
    """A single-object runtime. Sessions with the same `key` hand their process on, unless it has failed."""

    def __init__(self, runtime: TrackerRuntime, key: str | None) -> None:
        """`runtime` has not started its process yet, and never does if an idle one is found."""
        super().__init__(runtime.tracker)
        self._key = (os.getpid(), key) if key else None  # A forked worker must not take its parent's process.
        self._sound = False
        if self._key and (idle := _idle.pop(self._key, None)):
            self._runtime, self._log, taken = idle
            taken.set()
            self._log.clear()
        else:
            self._log = _Log()
            compat.log_to(runtime, self._log)
            self._runtime = compat.SingleTarget(runtime)

    def initialize(self, *args: Any, **kwargs: Any) -> Any:
        return self._watched(self._runtime.initialize, *args, **kwargs)

    def update(self, *args: Any, **kwargs: Any) -> Any:
        return self._watched(self._runtime.update, *args, **kwargs)

    def restart(self) -> None:
        self._runtime.restart()

    def stop(self) -> None:
        if self._key and self._sound:
            idle = self._runtime, self._log, threading.Event()
            if _idle.setdefault(self._key, idle) is idle:
                threading.Thread(target=_end, args=(self._key, idle[2])).start()
                return
        self._runtime.stop()

    def _watched(self, call: Any, *args: Any, **kwargs: Any) -> Any:
        self._sound = False
        answer = call(*args, **kwargs)
        self._sound = True
        return answer


def _end(key: tuple[int, str], taken: threading.Event) -> None:
    threading.main_thread().join(_IDLE_SECONDS)  # This returns at once as Python exits.
    if not taken.is_set() and (idle := _idle.pop(key, None)):
        idle[0].stop()


class _Log(list[str]):
    """All that passes between the toolkit and a process. Its notices reach the user at once."""

    _line = 0  # where the open line starts; a process's output comes a character at a time

    def __call__(self, text: str) -> None:
        self.append(text)
        if text == "\n":
            line, self._line = "".join(self[self._line :]), len(self)
            if line.startswith(NOTICE):
                tqdm.write(line.removeprefix(NOTICE).strip(), sys.stderr, nolock=True)

    def __str__(self) -> str:
        return "".join(self)
