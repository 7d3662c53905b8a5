"""Executors for a run's jobs: processes on this machine, or the workers of a Dask cluster."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection

import psutil

from vot_trackers.errors import InputError

_CONNECT_SECONDS = 10


@contextmanager
def local(count: int) -> Iterator[Executor]:
    """Processes, not threads: the toolkit times each frame in Python, and would count its wait for the GIL."""
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    with lifeline, held, ProcessPoolExecutor(count, context, _follow, (lifeline,)) as pool:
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


def _follow(lifeline: Connection) -> None:
    """End this worker and its tracker as soon as the run is interrupted or killed."""

    def watch() -> None:
        lifeline.poll(None)
        for child in psutil.Process().children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the run, which then lets go of the lifeline.
    threading.Thread(target=watch, daemon=True).start()
