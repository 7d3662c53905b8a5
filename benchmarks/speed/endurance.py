"""Memory and time per frame over a long synthetic sequence, with each tracker in a process of its own (Linux)."""

import argparse
import itertools
import multiprocessing
import resource
import time
from pathlib import Path

import numpy as np

from benchmarks.contestants import use_one_core
from vot_trackers import create, names
from vot_trackers.footage.synthetic import generate

_PARTS = 10


def measure(name: str, length: int) -> str:
    """One scene is played forwards and backwards without a restart, so that every tenth does like work."""
    shots = list(generate("synthetic_crossing", 101))
    frames = itertools.cycle([shot.frame for shot in shots[1:] + shots[-2::-1]])
    tracker, seconds, memory = create(name), np.empty((_PARTS, length // _PARTS)), []
    tracker.init(shots[0].frame, shots[0].box)
    for frame in itertools.islice(frames, 200):
        tracker.update(frame)
    for part in seconds:
        for index in range(len(part)):
            before = time.process_time()
            tracker.update(next(frames))
            part[index] = time.process_time() - before
        memory.append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
    first, last = 1e3 * seconds[[0, -1]].mean(axis=1)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    return f"{name:11} {memory[0]:9.0f} {memory[-1]:8.0f} {peak:8.0f} {first:9.2f} {last:8.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trackers", nargs="*", metavar="ID", help="default: all")
    parser.add_argument("--frames", type=int, default=10_000, help="default: 10000")
    args = parser.parse_args()
    use_one_core()
    print("Resident memory after, and mean time in, the first and the last tenth of the frames")
    print("tracker      first MB  last MB  peak MB  first ms  last ms")
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for name in args.trackers or names():
            print(pool.apply(measure, (name, max(args.frames, _PARTS))), flush=True)


if __name__ == "__main__":
    main()
