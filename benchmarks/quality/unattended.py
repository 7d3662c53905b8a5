"""Scores of trackers that are started once and never reset, also under simulated camera conditions.

Each sequence is run forwards from its start and backwards from its end, and sequences weigh alike. Those of
more than 8 bits are left out.

overlap   the mean, over the frames that show the target
held      the share of those frames with an overlap above 0.1
honest    the balanced accuracy of `found` as the answer to "is the box on the target?", over all frames
"""

import argparse
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from tqdm import tqdm

from benchmarks import contestants
from benchmarks.quality import recordings
from benchmarks.quality.conditions import CONDITIONS, Numbers, Take
from benchmarks.quality.recordings import Track
from vot_trackers import Box, InputError

ON_TARGET = 0.1  # overlap


class Scores(NamedTuple):
    overlap: float
    held: float
    honest: float
    fps: float


def filmed(tracks: Iterable[Track], condition: str, seed: int = 0) -> Iterator[Track]:
    for number, track in enumerate(tracks):
        rng, take = np.random.default_rng([seed, number]), Take.of(track.frames, track.boxes)
        CONDITIONS[condition](take, rng)
        yield Track(track.scene, *take.film(rng))


def run(tracker: contestants.Contestant, track: Track, length: int | None = None) -> Numbers:
    """A row for each update of both runs: the overlap, or NaN without a target; `found`; and the CPU seconds."""
    seen, rows = np.flatnonzero(np.isfinite(track.boxes[:, 0])), []
    frames = [cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in track.frames] if tracker.colour else track.frames
    for order in range(seen[0], len(frames)), range(seen[-1], -1, -1):
        tracker.init(frames[order[0]], Box(*track.boxes[order[0]].tolist()))
        for index in order[1:length]:
            before = time.process_time()
            box = tracker.update(frames[index])
            seconds, truth = time.process_time() - before, Box(*track.boxes[index].tolist())
            rows.append((np.nan if np.isnan(truth.x) else box.overlap(truth), tracker.found, seconds))
    return np.array(rows, float)


def score(runs: Sequence[Numbers]) -> Scores:
    present = [rows[~np.isnan(rows[:, 0]), 0] for rows in runs]
    overlaps, found, seconds = np.concatenate(runs).T
    on = overlaps > ON_TARGET
    return Scores(
        float(np.mean([values.mean() for values in present])),
        float(np.mean([(values > ON_TARGET).mean() for values in present])),
        float(found[on].mean() + 1 - found[~on].mean()) / 2 if 0 < on.sum() < len(on) else np.nan,
        float(1 / seconds.mean()),
    )


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("trackers", nargs="*", default=["TIRCF"], help="as for `compare` (default: TIRCF)")
    parser.add_argument("--data", type=Path, action="append", help="may be repeated (default: the synthetic scenes)")
    parser.add_argument("--condition", action="append", choices=CONDITIONS, help="may be repeated (default: all)")
    parser.add_argument("--seed", type=int, default=0, help="of the conditions")
    args = parser.parse_args(argv)
    try:
        trackers = {spec: contestants.create(spec) for spec in args.trackers}
        tracks = list(map(recordings.track_of, recordings.load(args.data or [None])))
        tracks = [track for track in tracks if track.frames[0].dtype == np.uint8]  # Conditions are simulated on these.
    except (InputError, OSError) as error:
        parser.exit(1, f"error: {error}\n")
    if not tracks:
        print("There is no sequence of 8-bit frames to run unattended.")
        return

    width = max(map(len, ["tracker", *trackers]))
    print(f"condition  {'tracker':{width}}  overlap   held  honest    fps   ({len(tracks)} sequences)")
    for tracker in trackers.values():
        run(tracker, tracks[0], 12)  # Kernels compile or load here, off the clock.
    for condition in args.condition or CONDITIONS:
        films = tqdm(filmed(tracks, condition, args.seed), condition, len(tracks), leave=False, disable=None)
        runs = zip(*([run(tracker, film) for tracker in trackers.values()] for film in films), strict=True)
        for spec, s in zip(trackers, map(score, runs), strict=True):
            print(
                f"{condition:9}  {spec:{width}}  {s.overlap:7.3f}  {s.held:.3f}  {s.honest:6.3f}  {s.fps:5.0f}",
                flush=True,
            )


if __name__ == "__main__":
    contestants.use_one_core()
    main()
