"""Stopping cleanly on Ctrl-C, on `kill`, and when the terminal closes."""

import signal
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")
_ECHO = 1.0  # seconds within which a second signal is the same one: `timeout` and `make` send it twice


class Stops:
    """While this is entered, each of those signals raises an exception, so that outputs are closed."""

    def __init__(self) -> None:
        self._holding, self._received, self._since = False, 0, 0.0
        self._usual: dict[int, Any] = {}

    def __enter__(self) -> "Stops":
        for number in (getattr(signal, name) for name in _NAMES if hasattr(signal, name)):
            if signal.getsignal(number) != signal.SIG_IGN:  # as under `nohup`
                self._usual[number] = signal.signal(number, self._receive)
        return self

    def __exit__(self, *_: object) -> None:
        for number, usual in self._usual.items():
            signal.signal(number, usual)

    @contextmanager
    def held(self) -> Iterator[None]:
        """Let the block finish first, unless the user insists."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        self._stop()

    def _receive(self, number: int, _: object) -> None:
        if not self._received:
            self._received, self._since = number, time.monotonic()
            if not self._holding:
                self._stop()
        elif time.monotonic() - self._since > _ECHO:
            self._stop()

    def _stop(self) -> None:
        if self._received:
            raise KeyboardInterrupt if self._received == signal.SIGINT else SystemExit(128 + self._received)
