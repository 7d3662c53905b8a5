"""Running a generator in a thread of its own: to decode ahead of the tracker, or to keep up with a camera."""

import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Generator
from contextlib import closing
from typing import TypeVar

Item = TypeVar("Item")
_GRACE = 0.5  # seconds to wait for a thread that may be stuck on a dead connection


def has_spare_core() -> bool:
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1) > 1


def relay(
    items: Generator[Item, None, None],
    room: int | Callable[[Item], int],
    stale: Callable[[Item, float], bool] | None = None,
    timeout: float | None = None,
    late: Callable[[], Exception] = TimeoutError,
) -> Generator[Item, None, None]:
    """The items in order, then any error that ended them.

    At most `room` items wait to be taken, and those that are `stale`, after so many seconds of waiting, give
    way to a newer one. After `timeout` seconds without an item, the error that `late` makes is raised.
    """
    waiting: deque[tuple[Item, float]] = deque()
    errors: list[Exception] = []
    changed, ended, abandoned = threading.Condition(), threading.Event(), threading.Event()

    def limit(item: Item) -> int:
        return room(item) if callable(room) else room

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    with changed:
                        if stale and waiting:
                            now = time.monotonic()
                            fresh = [(older, since) for older, since in waiting if not stale(older, now - since)]
                            waiting.clear()
                            waiting.extend(fresh)
                        while len(waiting) >= limit(item) and not abandoned.is_set():
                            changed.wait()
                        if abandoned.is_set():
                            return
                        waiting.append((item, time.monotonic()))
                        changed.notify()
        except Exception as error:
            errors.append(error)
        finally:
            with changed:
                ended.set()
                changed.notify()

    thread = threading.Thread(target=produce, name="frames", daemon=True)
    thread.start()
    try:
        while True:
            with changed:
                if not changed.wait_for(lambda: waiting or ended.is_set(), timeout):
                    raise late()
                if not waiting:
                    break
                item, _ = waiting.popleft()
                if len(waiting) <= limit(item) // 2:  # To wake the thread each time costs more than a small frame.
                    changed.notify()
            yield item
        if errors:
            raise errors[0]
    finally:
        if not sys.is_finalizing():
            with changed:
                abandoned.set()
                changed.notify()
            thread.join(_GRACE)
