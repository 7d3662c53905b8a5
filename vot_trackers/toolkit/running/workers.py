"""Executors for a run's jobs: processes on this machine, or the workers of a Dask cluster."""

import math
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection
from pathlib import Path

import psutil

from vot_trackers.errors import InputError

_CONNECT_SECONDS = 10
_WORKER_BYTES = 500e6  # a worker with its tracker's process


def idle_cores() -> int:
    """How many trackers can run here now without slowing each other: the physical cores that nothing else uses."""
    loads = psutil.cpu_percent(interval=0.1, percpu=True)
    allowed = os.sched_getaffinity(0) if hasattr(os, "sched_getaffinity") else range(len(loads))
    busy = round(sum(loads[core] for core in allowed if core < len(loads)) / 100)
    idle = min(len(allowed), psutil.cpu_count(logical=False) or 1) - busy
    return max(1, int(min(idle, container_cores(), psutil.virtual_memory().available / _WORKER_BYTES)))


def container_cores() -> float:
    """The quota of a Linux control group, as `docker run --cpus` sets it."""
    try:
        quota, period = Path("/sys/fs/cgroup/cpu.max").read_text().split()
        return int(quota) / int(period)
    except (OSError, ValueError):
        return math.inf


@contextmanager
def local(count: int) -> Iterator[Executor]:
    """Processes, not threads: the toolkit times each frame in Python, and would count its wait for the GIL."""
    # A fork need not import the toolkit again.
    context = multiprocessing.get_context("fork" if sys.platform == "linux" else "spawn")
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, held, ProcessPoolExecutor(count, context, _follow, (lifeline, held)) as pool:
        try:
            yield pool
        except BaseException:
            held.close()
            raise


@contextmanager
def cluster(address: str) -> Iterator[Executor]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("--scheduler needs Dask: install vot-trackers with its extra [cluster]") from None
    try:
        client = Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {address}: {error}") from None
    with client:
        if not client.nthreads():
            print(f"Waiting for a worker to join {address}", file=sys.stderr)
        yield client.get_executor(pure=False)


def kill_children(pid: int) -> None:
    with suppress(psutil.Error):
        for child in psutil.Process(pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()


def _follow(lifeline: Connection, held: Connection) -> None:
    """End this worker and its tracker as soon as the run is interrupted or killed."""

    def watch() -> None:
        lifeline.poll(None)
        kill_children(os.getpid())
        os._exit(1)

    held.close()  # Only the run may hold that end.
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then lets go of the lifeline.
    threading.Thread(target=watch, daemon=True).start()
