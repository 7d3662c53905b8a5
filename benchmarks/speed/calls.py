"""Prints the CPU seconds of one piece of work, in a process of its own, for `benchmarks.speed.commands`."""

import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import cv2

import vot_trackers
from vot_trackers.datasets.labels.groundtruth import bounds, read_groundtruth
from vot_trackers.footage.files.images import read_image
from vot_trackers.rehearsal import rehearse


def prepared(call: str, video: str, box: tuple[float, ...]) -> Callable[[], Any]:
    """Frames are decoded and kernels loaded beforehand, unless that is the call's own work."""
    capture, frames = cv2.VideoCapture(video), []
    while capture.grab():
        frames.append(capture.retrieve()[1][:, :, 0].copy())
    tracker = vot_trackers.create()
    tracker.init(frames[0], box)
    tracker.update(frames[1])
    tracker.view(frames[1])

    def follow(targets: Any) -> None:
        for frame in frames[1:]:
            targets.update(frame)

    def follow_three() -> None:
        targets = vot_trackers.MultiTracker()
        for shift in range(3):
            targets.add(frames[0], (box[0] + 1.5 * box[2] * shift, *box[1:]))
        follow(targets)

    return {
        "create, init": lambda: vot_trackers.create().init(frames[0], box),
        "update": lambda: follow(tracker),
        "view": lambda: tracker.view(frames[1]),
        "open_frames": lambda: sum(1 for _ in vot_trackers.open_frames(video)),
        "track": lambda: sum(1 for _ in vot_trackers.track(video, box)),
        "MultiTracker": follow_three,
    }[call]


def over_sequences(sequences: Path, names: list[str]) -> Callable[[], None]:
    """One pass of each tracker over a workspace's sequences of one channel."""
    clips = []
    for truth in sequences.glob("*/groundtruth.txt"):
        files = sorted(file for file in truth.parent.iterdir() if file.suffix in (".png", ".jpg"))
        clips.append((files, bounds(read_groundtruth(truth)[0] or ())))
    for name in names:
        rehearse(name)

    def follow() -> None:
        for tracker in map(vot_trackers.create, names):
            for (first, *later), box in clips:
                tracker.init(read_image(first), box)
                for file in later:
                    tracker.update(read_image(file))

    return follow


if __name__ == "__main__":
    call, source, *more = sys.argv[1:]
    if call == "sequences":
        work = over_sequences(Path(source), more)
    else:
        work = prepared(call, source, tuple(map(float, more[0].split(","))))
    start = time.process_time()
    work()
    print(time.process_time() - start)
