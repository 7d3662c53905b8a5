"""Test the papers' claims, each with a paired bootstrap interval over scenes."""

import argparse
import tempfile
from collections.abc import Callable
from itertools import chain, compress
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import clips, contestants, supervised
from benchmarks.papers import irs_patches
from benchmarks.papers.random_filters import write_control
from benchmarks.quality import compare
from vot_trackers import InputError, catalog
from vot_trackers.toolkit.analyses import bootstrap, eao
from vot_trackers.toolkit.analyses.runs import Run

SETS = "thermal", "moving", "crowds"
_CONTROLS = 3  # seeds of random filters; they count as repetitions of one tracker

Runs = list[list[Run]]  # each clip's repetitions
Measure = Callable[[Runs, np.ndarray], np.ndarray]  # a score for each row of how often each clip is drawn


def expected_overlap(runs: Runs, draws: np.ndarray) -> np.ndarray:
    return eao.resampled(
        np.array([eao.curve_terms(each, supervised.LENGTHS[1]) for each in runs]), draws, *supervised.LENGTHS
    )


def frame_rate(runs: Runs, draws: np.ndarray) -> np.ndarray:
    seconds = [np.concatenate([run.seconds for run in each]) for each in runs]
    return draws @ [np.isfinite(each).sum() for each in seconds] / (draws @ [np.nansum(each) for each in seconds])


class Claim(NamedTuple):
    better: str
    worse: str
    measure: Measure = expected_overlap


CLAIMS = (
    Claim("DSST_IRS", "DSST_HOG"),
    Claim("DSST_IRS", "DSST_GIST"),
    Claim("DSST_GIST", "DSST_HOG"),
    Claim("DSST_HOG", "SRDCF_HOG"),
    Claim("SRDCF_HOG", "SRDCF_GIST"),
    Claim("SRDCF_HOG", "SRDCF_IRS"),
    Claim("TBOOST", "MOSSE"),
    Claim("OTCS", "OTBMR"),
    Claim("DSST_IRS", "DSST_RANDOM"),
    Claim("DSST_IRS", "DSST_HOG", frame_rate),
    Claim("OTCS", "OTBMR", frame_rate),
)


def lead(claim: Claim, runs: dict[str, Runs], scenes: list[str]) -> tuple[float, bootstrap.Interval | None]:
    """How far the tracker that is said to be better is ahead. Both meet the same draws of whole scenes."""
    names, members = np.unique(scenes, return_inverse=True)
    draws = np.vstack([np.ones(len(names)), bootstrap.resample(len(names))])[:, members]
    leads = claim.measure(runs[claim.better], draws) - claim.measure(runs[claim.worse], draws)
    return float(leads[0]), bootstrap.interval(leads[1:], len(names))


def fair_part(claim: Claim, runs: dict[str, Runs], scenes: list[str]) -> tuple[dict[str, Runs], list[str]]:
    """The runs and scenes that may judge a claim. Deep-IRS is not judged on scenes that it may have learnt from."""
    pair = claim.better, claim.worse
    learnt = any(name.endswith("_IRS") for name in pair)
    kept = [not (learnt and irs_patches.seen(scene)) for scene in scenes]
    return {name: list(compress(runs[name], kept)) for name in pair}, list(compress(scenes, kept))


def verdict(interval: bootstrap.Interval | None) -> str:
    if interval is None or interval[0] <= 0 <= interval[1]:
        return "undecided"
    return "holds" if interval[0] > 0 else "reversed"


def specs(folder: Path) -> dict[str, list[str]]:
    """The repetitions of each tracker. The random filters are written to `folder`."""
    files = [write_control(folder / f"{seed}.onnx", seed) for seed in range(_CONTROLS)]
    ids = [name for name in catalog.names() if name != catalog.DEFAULT]
    return {name: [name] for name in ids} | {"DSST_RANDOM": [f"DSST_IRS:model={file}" for file in files]}


def play(groups: dict[str, list[str]], data: Path) -> tuple[dict[str, Runs], list[str], list[str]]:
    """Each group's runs on the clips of all sets, and each clip's scene and set. A group's members are repetitions."""
    runs: dict[str, Runs] = {name: [] for name in groups}
    scenes: list[str] = []
    sets: list[str] = []
    for part in SETS:
        try:
            more, results = compare.take_turns(chain(*groups.values()), clips.load(data / part))
        except (InputError, OSError) as error:
            raise SystemExit(f"error: {error}") from None
        scenes, sets = scenes + more, sets + [part] * len(more)
        for name, group in groups.items():
            runs[name] += map(list, zip(*(results[spec] for spec in group), strict=True))
    return runs, scenes, sets


def report(runs: dict[str, Runs], scenes: list[str], sets: list[str]) -> None:
    """Print each tracker's scores on each set, and then the claims over all sets."""
    print("EAO / accuracy / failures on", ", ".join(SETS))
    for name, each in runs.items():
        parts = ([clip[0] for clip, its in zip(each, sets, strict=True) if its == part] for part in SETS)
        cells = (f"{s.eao:.3f} / {s.accuracy:.3f} / {s.failures:<4}" for s in map(supervised.score, parts))
        print(f"{name:11}", *cells, sep="  ")
    print(f"\nLeads with 95% intervals, from {len(scenes)} clips of {len(set(scenes))} scenes")
    for claim in CLAIMS:
        fair_runs, fair_scenes = fair_part(claim, runs, scenes)
        ahead, interval = lead(claim, fair_runs, fair_scenes)
        low, high = interval or (np.nan, np.nan)
        words = f"{claim.better} over {claim.worse} in {claim.measure.__name__.replace('_', ' ')}"
        count = len(set(fair_scenes))
        print(f"{words:48} {count:3} scenes {ahead:+9.3f} {low:+9.3f} {high:+9.3f}  {verdict(interval)}")


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thermal/, moving/ and crowds/")
    args = parser.parse_args(argv)
    with tempfile.TemporaryDirectory() as folder:
        report(*play(specs(Path(folder)), args.data))


if __name__ == "__main__":
    contestants.use_one_core()
    main()
