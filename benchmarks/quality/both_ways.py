"""How much labelling `--both-ways` saves, against linear interpolation between the same boxes.

    python -m benchmarks.quality.both_ways DATA/crowds [--every 4] [--only overlap]

`overlap` gives a true box on every 60th frame and on the last, and averages the overlap over each track's frames.
`labeller` starts with the first and last box, corrects the worst frame until all reach 0.7, and counts the boxes.
"""

import argparse
import time
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

import numpy as np

from benchmarks.clips import Clip, load
from vot_trackers import catalog, track
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.joining import overlaps
from vot_trackers.tracking.prompts import Prompt
from vot_trackers.tracking.sources import as_recording
from vot_trackers.tracking.tracks import Values

_SPACING, _GOOD = 60, 0.7
Method = Callable[[list[int]], Values]  # from the frames whose true boxes are given, to a box for every frame


class Filler:
    """The ways to fill in one clip."""

    def __init__(self, clip: Clip, tracker: str) -> None:
        self._frames, self._tracker, self.truth = clip.frames, tracker, np.array(clip.truth, float)
        self._engine = BothWays(as_recording(clip.frames), tracker)
        self.doubtful = np.zeros(len(self.truth), bool)

    def interpolation(self, given: list[int]) -> Values:
        return np.stack([np.interp(range(len(self.truth)), given, column[given]) for column in self.truth.T], 1)

    def forwards(self, given: list[int]) -> Values:
        return np.array([step[0].box for step in track(self._frames, (), self._tracker, prompts=self._prompts(given))])

    def both_ways(self, given: list[int]) -> Values:
        self._engine.compute(prompts := self._prompts(given))
        result = self._engine.tracks(prompts)[0]
        self.doubtful = result.doubtful
        return result.boxes

    def _prompts(self, given: list[int]) -> list[Prompt]:
        return [Prompt(frame, tuple(self.truth[frame])) for frame in given]


def boxes_needed(method: Method, truth: Values) -> int:
    given = [0, len(truth) - 1]
    while (scores := overlaps(method(given), truth)).min() < _GOOD:
        given = sorted([*given, int(scores.argmin())])
    return len(given)


def measure(clips: Iterable[Clip], tracker: str, parts: Iterable[str]) -> dict[str, float]:
    rows: dict[str, list[float]] = {}
    for clip in clips:
        if not all(region and len(region) == 4 for region in clip.truth):
            continue
        filler, length = Filler(clip, tracker), len(clip.truth)
        row: dict[str, float] = {"tracks": 1, "frames": length}
        if "overlap" in parts:
            given = sorted({*range(0, length, _SPACING), length - 1})
            for method in (filler.interpolation, filler.forwards, filler.both_ways):
                row[f"overlap, {method.__name__}"] = (scores := overlaps(method(given), filler.truth)).mean()
            row["frames under 0.5"], row["doubtful frames"] = (scores < 0.5).sum(), filler.doubtful.sum()
            row["doubtful frames under 0.5"] = (filler.doubtful & (scores < 0.5)).sum()
        if "labeller" in parts:
            for method in (filler.interpolation, filler.both_ways):
                row[f"boxes, {method.__name__}"] = boxes_needed(method, filler.truth)
        for name, value in row.items():
            rows.setdefault(name, []).append(value)
    return {
        name: float(np.mean(values) if name.startswith("overlap") else sum(values)) for name, values in rows.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "data", nargs="?", type=Path, help="a folder of sequences or crowds (default: synthetic scenes)"
    )
    parser.add_argument("--tracker", default=catalog.DEFAULT)
    parser.add_argument("--every", type=int, default=1, metavar="N", help="take only every Nth track")
    parser.add_argument("--only", choices=("overlap", "labeller"))
    args = parser.parse_args()
    clips = islice(load(args.data), 0, None, args.every)
    for name, value in measure(clips, args.tracker, [args.only] if args.only else ["overlap", "labeller"]).items():
        print(f"{name:28}{value:8.{3 if name.startswith('overlap') else 0}f}")
    print(f"{'seconds of CPU':28}{time.process_time():8.0f}")


if __name__ == "__main__":
    main()
