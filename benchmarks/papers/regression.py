"""Record the papers' trackers' total scores, which tests/trackers/test_paper_scores.py then holds them to.

Another CPU rounds differently, which now and then tips a near tie and sends one run another way. Moving the start boxes
by a fraction of a pixel does the same far more often, so the spread that it causes gives each score its margin.
"""

import argparse
import csv
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import clips, contestants, supervised
from vot_trackers import Box, catalog
from vot_trackers.core.types import Pixels

STORE = Path(__file__).resolve().parents[2] / "tests" / "scores" / "papers.csv"
NAMES = [name for name in catalog.names() if name != catalog.DEFAULT]
OPENING = 40  # frames of each real sequence
# In pixels. The stored score has the first: a box on whole pixels meets exact ties, in HOG's bins above all.
SHIFTS = (0.13, -0.07), (-0.11, 0.19), (0.06, 0.23)


class Totals(NamedTuple):
    accuracy: float  # the mean over the sequences
    failures: float


class Stored(NamedTuple):
    totals: Totals
    margins: Totals

    def allows(self, totals: Totals) -> bool:
        return bool((np.abs(np.subtract(totals, self.totals)) <= self.margins).all())


class _Shifted(contestants.Ours):
    shift = SHIFTS[0]

    def init(self, frame: Pixels, box: Box) -> None:
        super().init(frame, box.moved(*self.shift))


def footage(data: Path | None) -> list[clips.Clip]:
    """The openings of the thermal sequences or, without `data`, the synthetic scenes."""
    return list(clips.load(data / "thermal", length=OPENING) if data else clips.load(None))


def measure(name: str, each: Iterable[clips.Clip], shift: tuple[float, float] = SHIFTS[0], **options: float) -> Totals:
    tracker = _Shifted(catalog.create(name, **options))
    tracker.shift = shift
    scores = [supervised.score([supervised.run(tracker, clip)]) for clip in each]
    return Totals(float(np.mean([score.accuracy for score in scores])), sum(score.failures for score in scores))


def stored() -> dict[tuple[str, str], Stored]:
    """By tracker, and "real" or "synthetic"."""
    with STORE.open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return {(row[0], row[1]): Stored(Totals(*map(float, row[2:4])), Totals(*map(float, row[4:]))) for row in rows}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thermal/")
    parser.add_argument("trackers", nargs="*", metavar="ID", help="default: all")
    args = parser.parse_args()
    scores = stored() if args.trackers else {}
    for kind, each in ("real", footage(args.data)), ("synthetic", footage(None)):
        for name in args.trackers or NAMES:
            runs = [measure(name, each, shift) for shift in SHIFTS]
            accuracy, failures = np.ptp(runs, axis=0)
            scores[name, kind] = Stored(runs[0], Totals(max(2 * accuracy, 0.005), failures + 1))
            print(name, kind, *runs, flush=True)
    with STORE.open("w", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(["tracker", "footage", "accuracy", "failures", "accuracy_margin", "failures_margin"])
        writer.writerows([*key, *(f"{round(n, 4):g}" for n in (*s.totals, *s.margins))] for key, s in scores.items())


if __name__ == "__main__":
    main()
