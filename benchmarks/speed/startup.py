"""How soon a warm TraX process answers its first frame, and its peak memory over a sequence (Linux)."""

import argparse
import time
from pathlib import Path

import psutil
from vot.dataset import load_sequence
from vot.tracker import Registry

from vot_trackers.toolkit.workspace.registry import fitted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sequence", type=Path, help="a sequence's folder in a workspace")
    sequence = load_sequence(str(parser.parse_args().sequence.absolute()))
    print("tracker      first answer (s)  peak MB")
    for tracker in Registry([str(Path(__file__).resolve().parents[2] / "trackers.ini")]):
        for frames in (2, len(sequence)):  # The first launch fills Numba's cache.
            start = time.perf_counter()
            with fitted(tracker, sequence).runtime() as runtime:
                runtime.initialize(sequence.frame(0), sequence.groundtruth(0))
                seconds, (child,) = time.perf_counter() - start, psutil.Process().children()
                for frame in range(1, frames):
                    runtime.update(sequence.frame(frame))
                status = Path(f"/proc/{child.pid}/status").read_text()
        peak = int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6
        print(f"{tracker.identifier:11} {seconds:17.2f} {peak:8.0f}", flush=True)


if __name__ == "__main__":
    main()
