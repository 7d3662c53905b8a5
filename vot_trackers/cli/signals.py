"""Stopping cleanly on Ctrl-C, on `kill`, and when the terminal closes."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

_NAMES = ("SIGINT", "SIGTERM", "SIGHUP")


class Stops:
    """While this is entered, each of those signals raises an exception, so that outputs are closed."""

    def __init__(self) -> None:
        self._holding, self._received = False, 0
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
        """Let the block finish first, unless a second signal comes."""
        self._holding = True
        try:
            yield
        finally:
            self._holding = False
        self._stop()

    def _receive(self, number: int, _: object) -> None:
        insisting, self._received = bool(self._received), number
        if insisting or not self._holding:
            self._stop()

    def _stop(self) -> None:
        if self._received:
            raise KeyboardInterrupt if self._received == signal.SIGINT else SystemExit(128 + self._received)
