"""Tracking a live camera: the delay of each row, the cost of ten targets, and memory over a long run (Linux).

A synthetic scene of 640x512 16-bit frames, played forwards and backwards, stands in for the camera.
"""

import argparse
import itertools
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from typing import IO

import numpy as np

from vot_trackers import Box, MultiTracker, catalog
from vot_trackers.core.types import Pixels
from vot_trackers.footage.synthetic import generate

_FPS = 60
_TARGETS = 10
Send = Callable[[Callable[[bytes], object]], None]  # writes all frames with the function that it is given


class Camera:
    def __init__(self) -> None:
        shots = list(generate("synthetic_deer_16bit", 61, zoom=2))
        self.box = shots[0].box
        self.frames = [shot.frame for shot in shots + shots[-2:0:-1]]
        self._bytes = [frame.tobytes() for frame in self.frames]

    def play(self, count: int, fps: float) -> Iterator[bytes]:
        began = time.perf_counter()
        for number, data in enumerate(itertools.islice(itertools.cycle(self._bytes), count)):
            time.sleep(max(began + number / fps - time.perf_counter(), 0))
            yield data


@contextmanager
def _tracking(name: str, box: Box, kind: str, send: Send) -> Iterator[tuple[int, Iterator[int]]]:
    """`vot-trackers track` on a pipe or a live HTTP stream: its process id, and each row's frame as it comes."""

    class Handler(BaseHTTPRequestHandler):
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            self.wfile.write(b"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n")
            send(self.chunk)
            self.chunk(b"")

        def chunk(self, data: bytes) -> None:
            for part in (b"%x\r\n" % len(data), data, b"\r\n"):
                self.wfile.write(part)

    def pour(pipe: IO[bytes]) -> None:
        with suppress(BrokenPipeError), pipe:
            send(pipe.write)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        source = "-" if kind == "pipe" else f"http://127.0.0.1:{server.server_port}/"
        words = source, "--raw", "640x512:uint16", "--box", ",".join(map(str, box)), "--tracker", name
        command = [sys.executable, "-m", "vot_trackers", "track", *words]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdin and process.stdout
            sender = partial(pour, process.stdin) if kind == "pipe" else server.handle_request
            threading.Thread(target=sender, daemon=True).start()
            yield process.pid, (int(row.partition(b",")[0]) for row in itertools.islice(process.stdout, 1, None))
        if process.returncode:
            sys.exit(process.returncode)


def delay(name: str, camera: Camera, kind: str, count: int) -> str:
    """From just before a frame's first byte is sent until its row is read. The clock starts after the first row."""
    sent, started = [], threading.Event()

    def send(write: Callable[[bytes], object]) -> None:
        frames = camera.play(count + 1, _FPS)
        write(next(frames))
        sent.append(np.nan)
        started.wait()
        for data in itertools.islice(camera.play(count + 1, _FPS), 1, None):
            sent.append(time.perf_counter())
            write(data)

    delays = []
    with _tracking(name, camera.box, kind, send) as (_, rows):
        for number in rows:
            if number:
                delays.append(1e3 * (time.perf_counter() - sent[number]))
            started.set()
    median, most = np.percentile(delays, [50, 99])
    return f"{kind}: median {median:.2f} ms, 99% within {most:.2f} ms, {count - len(delays)} of {count} frames dropped"


def many(name: str, camera: Camera) -> str:
    """Ten targets in one MultiTracker, against the mean of the same ten, each in its own. They take turns."""
    w, h = camera.box.size
    spots = itertools.product(np.linspace(10, 630 - w, 5), (60, 400 - h / 2))
    boxes = [camera.box, *(Box(x, y, w, h) for x, y in spots)][:_TARGETS]
    groups, seconds = [boxes, *([box] for box in boxes)], np.zeros(1 + _TARGETS)
    trackers = [_started(name, camera.frames[0], group) for group in groups]
    for lap, frame in itertools.product(range(4), [*camera.frames[1:], camera.frames[0]]):
        for index, tracker in enumerate(trackers):
            before = time.process_time()
            tracker.update(frame)
            seconds[index] += (time.process_time() - before) * (lap > 0)
    ten, one = 1e3 * np.array([seconds[0], seconds[1:].mean()]) / (3 * len(camera.frames))
    return f"one {one:.2f} ms a frame, ten {ten:.2f} ms: {ten / one:.1f} times"


def _started(name: str, frame: Pixels, boxes: list[Box]) -> MultiTracker:
    tracker = MultiTracker(name)
    for box in boxes:
        tracker.add(frame, box)
    return tracker


def memory(name: str, camera: Camera, count: int, fps: float) -> str:
    """Resident memory after each tenth of a live stream. A few more frames follow, so that the process still runs."""

    def send(write: Callable[[bytes], object]) -> None:
        # Two laps at a camera's rate come first, or the stream would pass for a download.
        for data in itertools.chain(camera.play(2 * len(camera.frames), _FPS), camera.play(count + round(fps), fps)):
            write(data)

    sizes: list[str] = []
    with _tracking(name, camera.box, "http", send) as (process, rows):
        tracked = 0
        for number in rows:
            tracked += number < count
            if len(sizes) < 10 and number >= (len(sizes) + 1) * count / 10:
                resident = Path(f"/proc/{process}/status").read_text().partition("VmRSS:")[2].split()[0]
                sizes.append(f"{int(resident) / 1024:.0f}")
    return f"{' '.join(sizes)} MiB after each tenth of {count} frames, of which {tracked} were tracked"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help="delay, many or memory (default: all)")
    parser.add_argument("--tracker", default=catalog.DEFAULT, metavar="ID")
    parser.add_argument("--seconds", type=int, default=30, help="of each stream whose delay is timed (default: 30)")
    parser.add_argument("--frames", type=int, default=100_000, help="for memory (default: 100000)")
    parser.add_argument("--fps", type=float, default=500, help="of the stream for memory (default: 500)")
    args = parser.parse_args()
    name, camera = args.tracker, Camera()
    parts: dict[str, Callable[[], str]] = {
        "many": lambda: many(name, camera),  # First, since it compiles the kernels.
        "delay": lambda: "; ".join(delay(name, camera, kind, args.seconds * _FPS) for kind in ("pipe", "http")),
        "memory": lambda: memory(name, camera, args.frames, args.fps),
    }
    if unknown := set(args.parts) - set(parts):
        parser.error(f"there is no part {unknown.pop()!r}")
    for part, measure in parts.items():
        if part in (args.parts or parts):
            print(f"{name}, {part}: {measure()}", flush=True)


if __name__ == "__main__":
    main()
