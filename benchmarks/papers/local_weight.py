"""Choose `local_weight` for OT-CS and OT-BMR: the smallest one that is not measurably worse than the best.

The local response is the weaker of the two, so it gets no more weight than the data shows that it needs.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import contestants
from benchmarks.papers import claims

_TRACKERS, _WEIGHTS = ("OTCS", "OTBMR"), ("0", "0.2", "0.4", "0.6", "0.8")


def choose(runs: dict[str, claims.Runs], scenes: list[str]) -> str:
    """`runs` holds each weight's, in rising order. Each one's EAO and the best one's lead over it are printed."""
    scores = {weight: claims.expected_overlap(each, np.ones((1, len(scenes))))[0] for weight, each in runs.items()}
    best, enough = max(scores, key=scores.__getitem__), []
    for weight, score in scores.items():
        ahead, interval = claims.lead(claims.Claim(best, weight), runs, scenes)
        low, high = interval or (np.nan, np.nan)
        print(f"{weight:4} EAO {score:.3f}, behind by {ahead:+.3f} ({low:+.3f} to {high:+.3f})")
        if claims.verdict(interval) != "holds":
            enough.append(weight)
    return enough[0]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds thermal/, moving/ and crowds/")
    groups = {weight: [f"{name}:local_weight={weight}" for name in _TRACKERS] for weight in _WEIGHTS}
    runs, scenes, _ = claims.play(groups, parser.parse_args().data)
    print("local_weight:", choose(runs, scenes))


if __name__ == "__main__":
    contestants.use_one_core()
    main()
