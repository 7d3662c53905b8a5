"""Random access to a long H.264 video: the time to its first frame, to its count, and to any frame.

The video is 250 synthetic frames of 640x512, encoded with x264's defaults and repeated. Times are CPU time.
"""

import argparse
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

from vot_trackers import open_frames
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.synthetic import generate

_GROUP = 250  # frames from one key frame to the next


def _write(path: Path, count: int) -> None:
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", 25, {"sc_threshold": "0"})
        stream.width, stream.height = 640, 512
        shots = generate("synthetic_crossing", _GROUP, zoom=2)
        frames = (av.VideoFrame.from_ndarray(shot.frame, "gray") for shot in shots)
        packets = [packet for frame in (*frames, None) for packet in stream.encode(frame)]
        for first in range(0, count, _GROUP):
            for packet in packets:
                copy = av.Packet(bytes(packet))
                copy.stream, copy.time_base, copy.is_keyframe = stream, packet.time_base, packet.is_keyframe
                copy.pts, copy.dts = first + (packet.pts or 0), first + (packet.dts or 0)
                container.mux(copy)


def _milliseconds(work: Callable[[], object]) -> float:
    before = time.process_time()
    work()
    return 1e3 * (time.process_time() - before)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", type=Path, nargs="?", help="a recording to use instead; made there if it is missing")
    parser.add_argument("--frames", type=int, default=10_000, help="of the video that is made (default: 10000)")
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if not (path := args.video or Path(folder, "long.mp4")).exists():
            _write(path, args.frames)
        print(f"open and first frame: {_milliseconds(lambda: Seeker(open_frames(path)).at(0)):.0f} ms")
        footage = open_frames(path)
        print(f"index: {_milliseconds(partial(len, frames := Seeker(footage))):.0f} ms for {len(frames)} frames")
        numbers = np.random.default_rng(0).choice(frames.numbers, 40).tolist()
        times = [_milliseconds(partial(frames.at, number)) for number in numbers]
        print(f"any frame: median {np.median(times):.0f} ms, slowest of 40 {max(times):.0f} ms")
        for name, run in ("forwards", frames.forwards(0)), ("backwards", frames.backwards(frames.numbers[-1])):
            count = min(len(frames), 1000)
            print(f"{name}: {_milliseconds(partial(sum, (1 for _ in islice(run, count)))) / count:.2f} ms a frame")


if __name__ == "__main__":
    main()
