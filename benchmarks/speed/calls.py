"""Prints the CPU seconds of one API call on a video. `benchmarks.speed.commands` runs this file under each release."""

import sys
import time
from collections.abc import Callable
from typing import Any

import cv2

import vot_trackers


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


if __name__ == "__main__":
    work = prepared(sys.argv[1], sys.argv[2], tuple(map(float, sys.argv[3].split(","))))
    start = time.process_time()
    work()
    print(time.process_time() - start)
