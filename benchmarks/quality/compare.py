"""Scores and speed of trackers in one run on one core; they take turns on each sequence."""

import argparse
from collections.abc import Iterable
from fnmatch import fnmatch
from pathlib import Path

from tqdm import tqdm

from benchmarks import clips, contestants, supervised
from vot_trackers import InputError, names
from vot_trackers.toolkit.analyses.runs import Run


def take_turns(specs: Iterable[str], footage: Iterable[clips.Clip]) -> tuple[list[str], dict[str, list[Run]]]:
    """The scene of each clip, and each tracker's run on it."""
    trackers = {spec: contestants.create(spec) for spec in specs}
    scenes: list[str] = []
    runs: dict[str, list[Run]] = {spec: [] for spec in trackers}
    for clip in tqdm(footage, unit=" sequences", disable=None, leave=False):
        for spec, tracker in trackers.items():
            if not scenes:  # Kernels compile or load here, off the clock; the mirrored frames cause a loss.
                warm = clip.frames[:8] + [frame[::-1, ::-1].copy() for frame in clip.frames[:1]]
                supervised.run(tracker, clips.Clip("", warm, clip.truth[:8] + clip.truth[:1]))
            runs[spec].append(supervised.run(tracker, clip))
        scenes.append(clip.scene)
    return scenes, runs


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trackers", nargs="*", help="dlib, csrt, kcf, ID or ID:option=value,... (default: all)")
    parser.add_argument("--data", type=Path, action="append", help="annotated sequences (default: synthetic ones)")
    parser.add_argument("--length", type=int, metavar="N", help="take only the first N frames of each sequence")
    parser.add_argument("--only", action="append", metavar="GLOB", help="take only these sequences; may be repeated")
    parser.add_argument("--skip", action="append", metavar="GLOB", help="leave these out; may be repeated")
    parser.add_argument("--reverse", action="store_true", help="play every sequence backwards")
    parser.add_argument("--band", action="store_true", help="turn 8-bit frames into counts in a narrow 16-bit band")
    args = parser.parse_args(argv)
    if args.length is not None and args.length < 2:
        parser.error("--length must be 2 or more")

    def wanted(name: str) -> bool:
        return any(fnmatch(name, g) for g in args.only or ["*"]) and not any(fnmatch(name, g) for g in args.skip or [])

    footage = (clip for data in args.data or [None] for clip in clips.load(data, wanted, args.length))
    footage = (clip.reversed() if args.reverse else clip for clip in footage)
    footage = (clip.in_narrow_band() if args.band else clip for clip in footage)
    try:
        scenes, runs = take_turns(args.trackers or [*names(), *contestants.PEERS], footage)
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    if not scenes:
        parser.exit(1, "error: --only and --skip leave no sequence\n")

    width = max(map(len, ["tracker", *runs]))
    print(f"{'tracker':{width}}    EAO  accuracy  failures     fps  p99/mean")
    for spec, results in runs.items():
        s = supervised.score(results)
        print(f"{spec:{width}}  {s.eao:.3f}  {s.accuracy:8.3f}  {s.failures:8}  {s.fps:6.0f}  {s.slowest:8.1f}")


if __name__ == "__main__":
    contestants.use_one_core()
    main()
