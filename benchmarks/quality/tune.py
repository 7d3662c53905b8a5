"""Search TIRCF's parameters: python -m benchmarks.quality.tune DATA fit outline.anchor ... [--trials N]

DATA holds the folders thermal, moving and crowds; the held-out scenes are left out. The score is the unattended
overlap. Needs the extra `tune`. After a large change, train the judge again.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import Field, fields
from pathlib import Path
from typing import Any

import optuna

from benchmarks import contestants
from benchmarks.quality import recordings, unattended
from benchmarks.quality.conditions import CONDITIONS
from vot_trackers.trackers.tircf import Tircf, TircfOptions
from vot_trackers.trackers.tircf.parameters import Parameters


def chosen(names: Sequence[str]) -> Iterator[tuple[str, Field[Any]]]:
    """The parameters that are named, or whose group is."""
    for group in fields(Parameters):
        for entry in fields(getattr(Parameters(), group.name)):
            if group.name in names or f"{group.name}.{entry.name}" in names:
                yield f"{group.name}.{entry.name}", entry


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("names", nargs="+", help="groups, or single parameters as group.name")
    parser.add_argument("--trials", type=int, default=30)
    parser.add_argument("--condition", action="append", choices=CONDITIONS, help="may be repeated (default: plain)")
    parser.add_argument("--length", type=int, default=200, help="frames of each run")
    parser.add_argument("--every", type=int, default=3, help="take only every so many tracks")
    args = parser.parse_args()
    if not (entries := dict(chosen(args.names))):
        parser.error(f"there is no such parameter; the groups are {', '.join(g.name for g in fields(Parameters))}")
    tracks = recordings.for_training(args.data)[:: args.every]
    films = [film for condition in args.condition or ["plain"] for film in unattended.filmed(tracks, condition)]

    def overlap(trial: optuna.Trial) -> float:
        suggest: dict[Any, Any] = {int: trial.suggest_int, float: trial.suggest_float}
        values = {name: suggest[entry.type](name, *entry.metadata["range"]) for name, entry in entries.items()}
        tracker = contestants.Ours(Tircf(TircfOptions(), Parameters().changed(values)))
        return unattended.score([unattended.run(tracker, film, args.length) for film in films]).overlap

    study = optuna.create_study(direction="maximize", sampler=optuna.samplers.TPESampler(n_startup_trials=6, seed=0))
    study.enqueue_trial({name: entry.default for name, entry in entries.items()})
    study.optimize(overlap, args.trials)
    print(f"overlap {study.trials[0].value:.3f} at present, and {study.best_value:.3f} with")
    for name, value in study.best_params.items():
        print(f"  {name} = {value:.3g}")


if __name__ == "__main__":
    contestants.use_one_core()
    main()
