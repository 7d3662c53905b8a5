"""Search TIRCF's parameters: python -m benchmarks.quality.tune DATA [NAME ...] [--trials N]

The score is the unattended overlap on the validation scenes, as the mean over the four rows and over any conditions
on the thermal one. Needs the extra `tune`.
"""

import argparse
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import optuna

from benchmarks import contestants
from benchmarks.quality import recordings, unattended
from benchmarks.quality.conditions import CONDITIONS
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.tracker import Tircf


def main() -> None:
    entries = {entry.name: entry for entry in fields(Parameters)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(entries)}")
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--condition", action="append", choices=CONDITIONS, default=[], help="may be repeated")
    parser.add_argument("--length", type=int, default=200, help="frames of each run")
    args = parser.parse_args()
    if unknown := set(args.names) - set(entries):
        parser.error(f"there is no parameter {unknown.pop()!r}")
    chosen = [entries[name] for name in args.names or entries]
    rows = {row: list(map(recordings.track_of, recordings.validation(args.data, row))) for row in recordings.ROWS}
    sets = [*rows.values(), *(list(unattended.filmed(rows["thermal"], condition)) for condition in args.condition)]

    def overlap(trial: optuna.Trial) -> float:
        suggest: dict[Any, Any] = {int: trial.suggest_int, float: trial.suggest_float}
        values = {entry.name: suggest[entry.type](entry.name, *entry.metadata["range"]) for entry in chosen}
        tracker = contestants.Ours(Tircf(TircfOptions(), Parameters(**values)))
        runs = ([unattended.run(tracker, film, args.length) for film in films] for films in sets)
        return float(np.mean([unattended.score(each).overlap for each in runs]))

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=0))
    study.enqueue_trial({entry.name: entry.default for entry in chosen})
    study.optimize(overlap, args.trials)
    print(f"overlap {study.trials[0].value:.3f} at present, and {study.best_value:.3f} with")
    for name, value in study.best_params.items():
        print(f"  {name} = {value:.3g}")


if __name__ == "__main__":
    contestants.use_one_core()
    main()
