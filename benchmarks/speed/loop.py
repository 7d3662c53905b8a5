"""What a control loop needs of the default tracker, on synthetic frames (Linux). Run it on an idle machine.

first    seconds from `vot-trackers track` to its first row, with an empty kernel cache
stalls   the slowest update after `init`, with an empty cache, on 640x512 frames in which the target is lost and found
many     the CPU time of ten targets together over that of ten apart, and the peak memory of 100 targets in 4K
"""

import argparse
import multiprocessing
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import cv2
import numpy as np

from benchmarks.contestants import use_one_core
from vot_trackers import Box, MultiTracker, create
from vot_trackers.footage.synthetic import generate


def first() -> str:
    shots = list(generate("synthetic_crossing", 10, zoom=2))
    with tempfile.TemporaryDirectory() as folder:
        np.array([shot.frame for shot in shots]).tofile(path := Path(folder, "frames.raw"))
        layout, box = f"640x512:{shots[0].frame.dtype}", ",".join(map(str, shots[0].box))
        command, start = (
            [sys.executable, "-m", "vot_trackers", "track", path, "--raw", layout, "--box", box],
            time.time(),
        )
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:  # type: ignore[arg-type]
            seconds = [time.time() - start for line in process.stdout or () if line[0].isdigit()]
    return f"{seconds[0]:.1f} s to the first row, and {seconds[1]:.1f} s to the second"


def stalls() -> str:
    shots, slowest = list(generate("synthetic_crossing", 60, zoom=2)), {}
    frames = [shot.frame for shot in shots]
    frames[20:35] = [frame[::-1, ::-1].copy() for frame in frames[20:35]]
    frames[45:] = [255 - cv2.resize(frame[128:384, 160:480], (640, 512)) for frame in frames[45:]]
    for kind in "uint8", "uint16", "float32":
        tracker, seconds = create(), []
        tracker.init(frames[0].astype(kind), shots[0].box)
        for frame in (frame.astype(kind) for frame in frames[1:]):
            start = time.perf_counter()
            tracker.update(frame)
            seconds.append(time.perf_counter() - start)
        slowest[kind] = 1e3 * max(seconds)
    return ", ".join(f"{kind} {value:.1f} ms" for kind, value in slowest.items())


def many() -> str:
    def seconds(frames: list[np.ndarray], boxes: list[Box]) -> float:
        targets = MultiTracker()
        for box in boxes:
            targets.add(frames[0], box)
        start = time.process_time()
        for frame in frames[1:]:
            targets.update(frame)
        return time.process_time() - start

    def grid(shots: list, across: int, down: int) -> tuple[list[np.ndarray], list[Box]]:
        rows, cols = shots[0].frame.shape
        boxes = [shots[0].box.moved(x * cols, y * rows) for y in range(down) for x in range(across)]
        return [np.tile(shot.frame, (down, across)) for shot in shots], boxes

    frames, boxes = grid(list(generate("synthetic_crossing", 60, zoom=0.5)), 4, 4)
    seconds(frames[:3], boxes[:2])
    ratio = np.median(
        [seconds(frames, boxes[:10]) / sum(seconds(frames, [box]) for box in boxes[:10]) for _ in range(3)]
    )
    frames, boxes = grid(list(generate("synthetic_crossing", 12)), 12, 9)
    seconds([frame[:2160] for frame in frames], boxes[:96] + [box.moved(40, 40) for box in boxes[:4]])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return f"ten together cost {ratio:.2f} of ten apart; 100 targets in 4K take {peak:.0f} MB"


def main() -> None:
    parts = {part.__name__: part for part in (first, stalls, many)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--only", action="append", choices=parts)
    for name in parser.parse_args().only or parts:
        with tempfile.TemporaryDirectory() as cache:
            os.environ["NUMBA_CACHE_DIR"] = cache
            with multiprocessing.get_context("spawn").Pool(1, use_one_core) as pool:
                print(f"{name:7}", pool.apply(parts[name]), flush=True)


if __name__ == "__main__":
    main()
