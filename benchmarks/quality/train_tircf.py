"""Train TIRCF's two networks: python -m benchmarks.quality.train_tircf DATA refiner|judge --out FILE

DATA holds the folders thermal, moving and crowds. The judge learns from runs with the shipped refiner, so train that
one first, and put it in models/.
"""

import argparse
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import torch

from benchmarks.quality import recordings
from benchmarks.quality.conditions import CONDITIONS, Take
from benchmarks.quality.mishaps import MISHAPS
from vot_trackers import Box
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf import Tircf, TircfOptions
from vot_trackers.training import judge
from vot_trackers.training.refiner import network
from vot_trackers.training.refiner.examples import Examples
from vot_trackers.training.tracks import Track, shares

_MIX = {"plain": 0.38, "handheld": 0.06, "jolted": 0.1, "away": 0.2, "slow": 0.14, "reticle": 0.07, "operator": 0.05}
_LENGTHS = 50, 220  # frames of a run
_MEMBERS = 3  # networks whose mean is the judge
_HOPELESS = 60  # frames in a row off a visible target, after which a run has nothing more to teach


def collect(
    tracks: Sequence[Track], weights: Mapping[str, Floats] | None, frames: int, rng: np.random.Generator
) -> judge.Lessons:
    """Runs from random starts, in either direction, each under a random condition."""
    pupil, chances = judge.Pupil(weights), shares(tracks)
    overlaps: list[float] = []
    tracker = Tircf(TircfOptions(), judge=pupil)
    while len(overlaps) < frames:
        track, condition = tracks[rng.choice(len(tracks), p=chances)], rng.choice(list(_MIX), p=list(_MIX.values()))
        order = np.arange(len(track.boxes))[:: rng.choice([1, -1])]
        start = rng.integers(len(order) - _LENGTHS[0]) if rng.random() < 0.7 else 0
        order = order[start : start + rng.integers(*_LENGTHS) * (3 if condition == "slow" else 1)]
        if np.isnan(track.boxes[order[0], 0]):
            continue
        take = Take.of([track.frames[n] for n in order], track.boxes[order])
        for mishap, chance in MISHAPS.items():
            if rng.random() < chance:
                mishap(take, rng)
        CONDITIONS[condition](take, rng)
        pictures, boxes = take.film(rng)
        if np.isnan(boxes[0, 0]) or len(boxes) < 2:
            continue
        tracker.init(pictures[0], boxes[0] * (1 + np.r_[0, 0, rng.normal(0, 0.04, 2)]))
        off = 0
        for picture, row in zip(pictures[1:], boxes[1:].tolist(), strict=True):
            pupil.truth = truth = None if np.isnan(row[0]) else Box(*row)
            box = tracker.update(picture).box
            overlaps.append(box.overlap(truth) if truth else np.nan)
            if (off := 0 if overlaps[-1] else off + 1) > _HOPELESS:
                break
    print(f"overlap {np.nanmean(overlaps):.3f}", flush=True)
    return pupil.lessons()


def train_judge(tracks: Sequence[Track], rounds: Sequence[int], steps: int, seed: int) -> dict[str, Floats]:
    """Each round runs the last round's judge for so many frames, and trains a new one on all runs so far."""
    rng, weights, lessons = np.random.default_rng(seed), None, []
    for number, frames in enumerate(rounds, 1):
        lessons.append(collect(tracks, weights, frames, rng))
        gathered = judge.Lessons(*map(np.concatenate, zip(*lessons, strict=True)))
        weights = (
            judge.train(gathered, steps, seed, _MEMBERS)
            if number == len(rounds)
            else judge.train(gathered, steps // 4, seed)
        )
    assert weights
    return weights


def main(argv: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("network", choices=["refiner", "judge"])
    parser.add_argument("--out", type=Path, required=True, help="a new .onnx file for the refiner, .npz for the judge")
    parser.add_argument("--steps", type=int, help="of the optimiser (default: as for the shipped network)")
    parser.add_argument(
        "--rounds", type=int, nargs="+", default=[6_000, 20_000, 35_000, 60_000, 70_000, 80_000], help="frames in each"
    )
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args(argv)
    if args.out.exists() or not args.out.parent.is_dir():
        parser.error(f"{args.out} must be a new file in an existing folder")
    torch.set_num_threads(1)
    tracks = recordings.for_training(args.data)
    if args.network == "refiner":
        network.export(network.train(Examples(tracks, args.seed), args.steps or 24_000, args.seed), args.out)
    else:
        np.savez(args.out, **train_judge(tracks, args.rounds, args.steps or 7_000, args.seed))  # type: ignore[arg-type]


if __name__ == "__main__":
    main()
