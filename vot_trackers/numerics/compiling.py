"""The first use of a tracker, when Numba compiles its kernels: saying why it takes a while."""

import logging
from collections.abc import Callable
from functools import cache

from numba.core import event

MESSAGE = "Compiling the tracker for this CPU. That takes some seconds, once: later runs start at once."
log = logging.getLogger(__name__)


class FirstCompile(event.Listener):
    """Acts just before the first of this package's kernels is compiled. Loading one from the cache is no compiling."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action, self._done = action, False

    def on_start(self, started: event.Event) -> None:
        if not self._done and started.data["dispatcher"].__module__.startswith("vot_trackers."):
            self._done = True
            self._action()

    def on_end(self, ended: event.Event) -> None:
        pass


@cache
def announce_compiling() -> None:
    event.register("numba:compile", FirstCompile(lambda: log.warning(MESSAGE)))
