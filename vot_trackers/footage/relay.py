"""Running a generator in a thread of its own: to decode ahead of the tracker, or to keep up with a camera."""

import os
import sys
import threading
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
    room: int,
    stale: Callable[[Item, Item], bool] = lambda waiting, newer: False,
    timeout: float | None = None,
    late: Exception | None = None,
) -> Generator[Item, None, None]:
    """The items in order, then any error that ended them.

    At most `room` items wait to be taken, and the last of them gives way to a newer one if `stale` says so.
    After `timeout` seconds without an item, `late` is raised.
    """
    waiting: deque[Item] = deque()
    errors: list[Exception] = []
    changed, ended, abandoned = threading.Condition(), threading.Event(), threading.Event()

    def produce() -> None:
        try:
            with closing(items):
                for item in items:
                    with changed:
                        if waiting and stale(waiting[-1], item):
                            waiting.pop()
                        changed.wait_for(lambda: len(waiting) < room or abandoned.is_set())
                        if abandoned.is_set():
                            return
                        waiting.append(item)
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
                    raise late or TimeoutError
                if not waiting:
                    break
                item = waiting.popleft()
                if len(waiting) <= room // 2:  # Waking the thread for each item would cost more than a small frame.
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
