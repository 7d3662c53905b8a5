"""How quickly the review page answers on a synthetic H.264 video of 10,000 frames of 640x512, in wall time.

python -m benchmarks.speed.review
"""

import argparse
import tempfile
import time
from fractions import Fraction
from pathlib import Path

import av
import numpy as np

from benchmarks.browser import Driver, chromium, review
from vot_trackers import catalog
from vot_trackers.footage import synthetic
from vot_trackers.rehearsal import rehearse
from vot_trackers.tracking.prompts import Prompt, prompts_beside, write_prompts

FRAMES, FPS = 10_000, 30
_LOOP = 500  # frames: the scene forwards and then backwards, which is encoded once and repeated
_STRETCH = 5000, 5150, 5300  # the frames of the two prompts, and of the correction between them

# Each resolves after the paint that shows the result.
_SEEK = """async (number) => {
  const [film, start] = [await import('./film.js'), performance.now()];
  await film.go(number);
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""
_PLAY = """async (milliseconds) => {
  const [film, stage, shown] = [await import('./film.js'), document.getElementById('stage'), new Set()];
  new MutationObserver(() => shown.add(stage.dataset.frame)).observe(stage, {attributes: true});
  film.play();
  await new Promise((resolve) => setTimeout(resolve, milliseconds));
  film.pause();
  return 1000 * shown.size / milliseconds;
}"""
_CORRECT = """async (at) => {
  const [{edit, model}, start] = [await import('./model.js'), performance.now()];
  await edit('place', {target: 0, at});
  while (model.state.progress) await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


def write_video(path: Path, frames: list[np.ndarray]) -> None:
    """With x264's usual 250 frames between keyframes, which is what makes a jump slow."""
    with av.open(str(path), "w") as file:
        stream = file.add_stream("libx264", FPS, {"preset": "veryfast", "sc_threshold": "0"})
        assert isinstance(stream, av.VideoStream)
        stream.height, stream.width = frames[0].shape
        stream.time_base = stream.codec_context.time_base = Fraction(1, FPS)
        file.start_encoding()
        packets = []
        for number, pixels in enumerate(frames):
            frame = av.VideoFrame.from_ndarray(pixels, "gray")
            frame.pts = number
            packets += stream.encode(frame)
        packets += stream.encode()
        for offset in range(0, FRAMES, len(frames)):
            for packet in packets:
                assert packet.pts is not None and packet.dts is not None
                copy = av.Packet(bytes(packet))
                copy.pts, copy.dts, copy.duration = packet.pts + offset, packet.dts + offset, 1
                copy.stream, copy.time_base, copy.is_keyframe = stream, Fraction(1, FPS), packet.is_keyframe
                file.mux(copy)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tracker", default=catalog.DEFAULT, metavar="ID")
    tracker = parser.parse_args().tracker
    rehearse(tracker)  # Only the first run after installing compiles.
    shots = list(synthetic.generate("synthetic_crossing", _LOOP // 2, zoom=2))
    shots += shots[::-1]
    first, middle, last = _STRETCH
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        write_video(video := Path(folder, "long.mp4"), [shot.frame for shot in shots])
        given = [Prompt(number, shots[number % _LOOP].box) for number in (first, last)]
        write_prompts(prompts_beside(video), [Prompt(first - 1, None), *given, Prompt(last + 1, None)])
        page, start = browser.new_page(), time.perf_counter()
        with review(video, "--tracker", tracker) as (_, address):
            driver = Driver(page, address)
            print(f"from the command to the first frame: {time.perf_counter() - start:.2f} s (at most 2)")
            driver.tracked()
            numbers = np.random.default_rng(0).integers(FRAMES, size=30).tolist()
            seeks = [page.evaluate(_SEEK, number) for number in numbers]
            print(f"a jump to any frame: median {np.median(seeks):.0f} ms, longest {max(seeks):.0f} ms (at most 150)")
            driver.go(middle)
            took = page.evaluate(_CORRECT, list(shots[middle % _LOOP].box))
            print(f"a correction in a stretch of {last - first} frames: {took / 1000:.2f} s (at most 1)")
            driver.go(first)
            print(f"playing: {page.evaluate(_PLAY, 5000):.1f} frames shown a second (of {FPS})")


if __name__ == "__main__":
    main()
