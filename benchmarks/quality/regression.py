"""Record the trackers' total scores, which tests/trackers/test_stored_scores.py then holds them to.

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
from benchmarks.contestants import SHIFTS, Shift
from vot_trackers import catalog

STORE = Path(__file__).resolve().parents[2] / "tests" / "scores" / "totals.csv"
OPENING = 40  # frames of each real sequence


class Totals(NamedTuple):
    accuracy: float  # the mean over the sequences
    failures: float


class Stored(NamedTuple):
    totals: Totals
    margins: Totals

    def allows(self, totals: Totals) -> bool:
        return bool((np.abs(np.subtract(totals, self.totals)) <= self.margins).all())


def footage(data: Path | None) -> list[clips.Clip]:
    """The openings of the thermal sequences or, without `data`, the synthetic scenes."""
    return list(clips.load(data / "thermal", length=OPENING) if data else clips.load(None))


def measure(name: str, each: Iterable[clips.Clip], shift: Shift = SHIFTS[0], **options: float) -> Totals:
    tracker = contestants.Ours(catalog.create(name, **options), shift)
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
        for name in args.trackers or catalog.names():
            # The stored score has a shift too: a box on whole pixels meets exact ties, in HOG's bins above all.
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
