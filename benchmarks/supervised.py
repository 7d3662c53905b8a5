"""The VOT supervised protocol on decoded frames, so that the clock sees the tracker alone."""

import time
from typing import NamedTuple

import cv2
import numpy as np
from vot.region import Polygon, Rectangle, calculate_overlap

from benchmarks.clips import Clip
from benchmarks.contestants import Contestant, Ours
from vot_trackers import Box
from vot_trackers.core.levels import Levels
from vot_trackers.datasets.labels.groundtruth import bounds
from vot_trackers.toolkit.analyses.runs import FAILURE, SKIPPED, START, TRACKED, Run
from vot_trackers.toolkit.analyses.supervised import totals

_SKIP, _BURN_IN = 5, 10
LENGTHS = 51, 301  # 50 to 300 updates after the start frame


class Scores(NamedTuple):
    eao: float
    accuracy: float
    failures: int
    fps: float
    slowest: float  # the 99th-percentile update over the mean one


def run(tracker: Contestant, clip: Clip) -> Run:
    count, size, frames = len(clip.frames), clip.frames[0].shape[::-1], clip.frames
    if not isinstance(tracker, Ours) and frames[0].dtype != np.uint8:  # The peers take 8 bits only.
        frames = list(map(Levels(frames[0], Box(0, 0, *size)).show, frames))
    if tracker.colour:
        frames = [cv2.cvtColor(frame, cv2.COLOR_GRAY2BGR) for frame in frames]
    states, boxes = np.full(count, SKIPPED), np.full((count, 4), np.nan)
    overlaps, seconds, reference = np.full((3, count), np.nan)
    restart: int | None = 0
    for index, (frame, truth) in enumerate(zip(frames, clip.truth, strict=True)):
        if restart is not None:
            if index >= restart and truth:
                # As TraX would hand the box over.
                tracker.init(frame, Box(*(float(np.float32(round(value, 4))) for value in bounds(truth))))
                states[index], restart = START, None
            continue
        before = time.process_time()
        box = tracker.update(frame)
        seconds[index], states[index], boxes[index] = time.process_time() - before, TRACKED, box
        if truth:
            region = Rectangle(*truth) if len(truth) == 4 else Polygon(list(zip(truth[::2], truth[1::2], strict=True)))
            if overlap := calculate_overlap(Rectangle(*box), region, size):
                overlaps[index] = overlap
            else:
                states[index], restart = FAILURE, index + _SKIP
    return Run(states, overlaps, boxes, seconds, reference)


def score(runs: list[Run]) -> Scores:
    """Totals over one run for each sequence."""
    result = totals([[each] for each in runs], LENGTHS, _BURN_IN)
    seconds = np.concatenate([r.seconds for r in runs])
    return Scores(
        result.eao,
        result.accuracy,
        round(result.failures),
        float(1 / np.nanmean(seconds)),
        float(np.nanpercentile(seconds, 99) / np.nanmean(seconds)),
    )
