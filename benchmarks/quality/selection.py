"""How well `select` finds an object from a click in the middle of its true box, and from a box 1.5 times too large.

python -m benchmarks.quality.selection DATA/tight
"""

import argparse
import time
from pathlib import Path

import numpy as np

from benchmarks.clips import Clip, load
from vot_trackers.core.box import Box
from vot_trackers.segmentation import select
from vot_trackers.training.tircf.recordings import is_validation


def measure(clip: Clip, every: int) -> list[float]:
    """The mean overlaps from a click and from a loose box, and the CPU milliseconds that each takes."""
    rows = []
    for frame, region in zip(clip.frames[::every], clip.truth[::every], strict=True):
        if region and len(region) == 4:
            true = Box(*region)
            start = time.process_time()
            clicked = select(frame, true.centre)
            middle = time.process_time()
            tightened = select(frame, true.scaled(1.5, 1.5))
            times = 1000 * (middle - start), 1000 * (time.process_time() - middle)
            rows.append((clicked.overlap(true), tightened.overlap(true), *times))
    return list(np.mean(rows, axis=0))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?", help="annotated sequences (default: the synthetic scenes)")
    parser.add_argument("--every", type=int, default=10, metavar="N", help="use every Nth frame (%(default)s)")
    parser.add_argument("--only", choices=("validation", "others"), help="leave out the other sequences")
    args = parser.parse_args()

    def group(name: str) -> str:
        return "validation" if is_validation(name) else "others"

    def show(name: str, row: list[float]) -> None:
        print("{:28} {:6.3f} {:10.3f} {:9.1f} {:7.1f}".format(name, *row), flush=True)

    print(f"{'sequence':28}  click  loose box  click ms  box ms")
    groups: dict[str, list[list[float]]] = {}
    for clip in load(args.data, lambda name: args.only in (None, group(name))):
        show(clip.name, row := measure(clip, args.every))
        groups.setdefault(group(clip.name), []).append(row)
    for name, rows in groups.items():
        show(f"mean of {name}", list(np.mean(rows, axis=0)))


if __name__ == "__main__":
    main()
