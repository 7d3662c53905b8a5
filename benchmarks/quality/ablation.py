"""TIRCF without each of its parts, unattended on the validation scenes: python -m benchmarks.quality.ablation DATA

Each part is scored where it is meant to help. The noise is the range of the whole tracker's overlap when the start
boxes move by a fraction of a pixel. The network is not trained again, so a loss overstates what the part adds to a
tracker that never had it.
"""

import argparse
from pathlib import Path

import numpy as np

from benchmarks import contestants
from benchmarks.quality import recordings, unattended

# The option that turns a part off, and the row and the condition that it is scored on.
PARTS = {
    "filter": ("thermal", "plain"),
    "learning_rate": ("thermal", "plain"),
    "motion_weight": ("thermal", "plain"),
    "velocity_rate": ("thermal", "plain"),
    "zoom_rate": ("thermal", "zooming"),
    "search_reach": ("thermal", "away"),
    "distractors": ("thermal", "away"),
    "camera": ("thermal", "operator"),
    "graphics": ("thermal", "reticle"),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("parts", nargs="*", metavar="OPTION", help=f"default: all of {', '.join(PARTS)}")
    parser.add_argument("--length", type=int, default=200, help="frames of each run")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(PARTS):
        parser.error(f"there is no part {unknown.pop()!r}")
    names = args.parts or PARTS
    for row, condition in dict.fromkeys(PARTS[name] for name in names):
        films = list(unattended.filmed(map(recordings.track_of, recordings.validation(args.data, row)), condition))

        def overlap(spec: str, shift: tuple[float, float], films: list[recordings.Track] = films) -> float:
            tracker = contestants.create(spec, shift)
            return unattended.score([unattended.run(tracker, film, args.length) for film in films]).overlap

        whole = [overlap("TIRCF", shift) for shift in contestants.SHIFTS]
        for name in (name for name in names if PARTS[name] == (row, condition)):
            loss = np.mean(whole) - overlap(f"TIRCF:{name}=0", contestants.SHIFTS[0])
            print(
                f"{name:14} {row} {condition:9} {np.mean(whole):.3f}  loss {loss:.3f}  noise {np.ptp(whole):.3f}",
                flush=True,
            )


if __name__ == "__main__":
    contestants.use_one_core()
    main()
