"""Record each tracker's score on each sequence, which tests/trackers/test_stored_scores.py then holds it to."""

import argparse
import csv
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from benchmarks import clips, contestants, supervised
from vot_trackers import catalog

STORE = Path(__file__).resolve().parents[2] / "tests" / "scores"
OPENING = 40  # frames; the papers' trackers are too slow to play whole sequences in a test

# Another CPU rounds differently, which now and then tips a near tie and sends one run another way.
# A sequence has moved if its failures differ, or its accuracy by more than the margin. SRDCF's scales tie most often.
_MARGIN, _SRDCF_MARGIN = 0.003, 0.03
_MOVED_SHARE = 0.2
_FAILURE_MARGIN = 3  # on any one sequence


class Score(NamedTuple):
    sequence: str
    accuracy: float
    failures: int


def whole_sequences(data: Path) -> Iterator[clips.Clip]:
    """What the default tracker is scored on."""
    for part in "thermal", "moving":
        yield from clips.load(data / part)


def openings(data: Path) -> list[clips.Clip]:
    """What the other trackers are scored on."""
    return list(clips.load(data / "thermal", length=OPENING))


def measure(spec: str, footage: Iterable[clips.Clip]) -> Iterator[Score]:
    tracker = contestants.create(spec)
    for clip in footage:
        scores = supervised.score([supervised.run(tracker, clip)])
        yield Score(clip.name, round(scores.accuracy, 3), scores.failures)


def stored(name: str, kind: str) -> dict[str, Score]:
    """A tracker's scores on the `real` or the `synthetic` sequences."""
    with (STORE / kind / f"{name}.csv").open(newline="") as file:
        rows = list(csv.reader(file))[1:]
    return {sequence: Score(sequence, float(accuracy), int(failures)) for sequence, accuracy, failures in rows}


def changes(name: str, before: dict[str, Score], scores: Iterable[Score]) -> list[tuple[Score, Score]]:
    """The old and new scores that moved, as soon as rounding cannot explain them; otherwise nothing."""
    moved, margin = [], _SRDCF_MARGIN if name.startswith("SRDCF") else _MARGIN
    for new in scores:
        old = before[new.sequence]
        if new.failures != old.failures or abs(new.accuracy - old.accuracy) > margin:
            moved.append((old, new))
        if len(moved) > max(2, _MOVED_SHARE * len(before)) or abs(new.failures - old.failures) > _FAILURE_MARGIN:
            return moved
    return []


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thermal/ and moving/")
    parser.add_argument("trackers", nargs="*", metavar="ID", help="default: all")
    args = parser.parse_args()
    scenes, short = list(clips.load(None)), openings(args.data)
    for name in args.trackers or catalog.names():
        real = whole_sequences(args.data) if name == catalog.DEFAULT else short
        for kind, footage in ("synthetic", scenes), ("real", real):
            scores, path = list(measure(name, footage)), STORE / kind / f"{name}.csv"
            with path.open("w", newline="") as file:
                csv.writer(file, lineterminator="\n").writerows([Score._fields, *scores])
            print("Wrote", path, flush=True)


if __name__ == "__main__":
    main()
