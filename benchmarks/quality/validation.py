"""TIRCF beside its peers on the validation scenes, which nothing was trained on. This is `make bench`.

Each overlap is unattended, and comes with its 90% interval over scenes. `conditions` is the mean over the simulated
conditions on the thermal row. EAO and speed are from runs with restarts on that row, and failures from those on crowds.
Data that lacks these sets, or none, is compared as a whole.
"""

import argparse
import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from benchmarks import contestants, supervised
from benchmarks.quality import compare, recordings, unattended
from benchmarks.quality.conditions import AVERAGED, Numbers
from benchmarks.quality.recordings import ROWS, Track

_RESAMPLES = 2000


def interval(values: Sequence[float], scenes: Sequence[str]) -> tuple[float, float]:
    """The 5th and 95th percentiles of the mean, when whole scenes are drawn with replacement."""
    owners = np.unique(scenes, return_inverse=True)[1]
    sums, counts = np.bincount(owners, values), np.bincount(owners)
    drawn = np.random.default_rng(0).integers(len(sums), size=(_RESAMPLES, len(sums)))
    low, high = np.percentile(sums[drawn].sum(axis=1) / counts[drawn].sum(axis=1), [5, 95])
    return float(low), float(high)


def _show(row: str, spec: str, runs: list[Numbers], tracks: list[Track]) -> list[float]:
    overlaps, scores = [unattended.score([run]).overlap for run in runs], unattended.score(runs)
    print(f"{row:10} {spec:20} {_cell(overlaps, tracks)}  honest {scores.honest:.2f}", flush=True)
    return overlaps


def _cell(overlaps: Sequence[float], tracks: list[Track]) -> str:
    return "{:.3f} ({:.2f} to {:.2f})".format(float(np.mean(overlaps)), *interval(overlaps, [t.scene for t in tracks]))


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trackers", nargs="*", help="as for benchmarks.quality.compare, and lightfc and nanotrack")
    parser.add_argument("--data", type=Path, help="the folder of sets; the peers' weights are in ../peers")
    parser.add_argument("--row", action="append", choices=[*ROWS, "conditions", "restarts"], help="default: all")
    args = parser.parse_args(argv)
    if not (args.data and (args.data / "thermal").is_dir()):
        data = ["--data", str(args.data)] if args.data else []
        compare.main([*args.trackers, *data])
        unattended.main([*args.trackers, *data])
        return
    os.environ.setdefault(contestants.WEIGHTS, str(args.data.resolve().parent / "peers"))
    specs = args.trackers or ["TIRCF", "TIRCF:interval=8", "lightfc", "nanotrack", "csrt"]
    trackers, rows = {spec: contestants.create(spec) for spec in specs}, args.row or [*ROWS, "conditions", "restarts"]
    for row in rows:
        footage = recordings.validation(args.data, row if row in ROWS else "thermal")
        tracks = list(map(recordings.track_of, footage))
        if row == "restarts":
            thermal, crowds = (
                compare.take_turns(specs, each)[1] for each in (footage, recordings.validation(args.data, "crowds"))
            )
            for spec in specs:
                own, failures = supervised.score(thermal[spec]), supervised.score(crowds[spec]).failures
                print(
                    f"{row:10} {spec:20} EAO (50 to 300) {own.eao:.3f}  fps {own.fps:.0f}  crowds' failures {failures}"
                )
            continue
        overlaps: dict[str, list[list[float]]] = {spec: [] for spec in specs}
        for condition in AVERAGED if row == "conditions" else ["plain"]:
            films = list(unattended.filmed(tracks, condition))
            for spec, tracker in trackers.items():
                runs = [unattended.run(tracker, film) for film in films]
                overlaps[spec].append(_show(row if row in ROWS else condition, spec, runs, tracks))
        for spec in specs if row == "conditions" else []:
            print(f"{row:10} {spec:20} {_cell(np.mean(overlaps[spec], axis=0), tracks)}", flush=True)


if __name__ == "__main__":
    contestants.use_one_core()
    main()
