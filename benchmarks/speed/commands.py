"""CPU seconds of every command and API call, on a small and a large input (POSIX).

A command's figure covers all its processes. A run is also given as a multiple of reading its frames and tracking.
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vot_trackers import catalog
from vot_trackers.datasets.labels.groundtruth import write_groundtruth
from vot_trackers.footage import synthetic
from vot_trackers.footage.files.images import write_image
from vot_trackers.tracking.drawing.recorder import Recorder


class Job(NamedTuple):
    name: str
    words: str  # after `vot-trackers`, with the inputs' names in braces; empty for an API call
    after: str | None = None  # the job whose files it needs
    sized: bool = True


_TRACK = "track {video} --box {box} --out boxes.csv --tracker"
JOBS = {
    job.name: job
    for job in [
        Job("--help", "--help", sized=False),
        Job("list", "list", sized=False),
        Job("list ID", "list TIRCF", sized=False),
        Job("first use", "track {video} --box {box}", sized=False),
        Job("workspace", "workspace space --data {data}"),
        Job("run TIRCF", "run space TIRCF", "workspace"),
        Job("run again", "run space TIRCF", "run TIRCF"),
        Job("run DSST_HOG MOSSE", "run space DSST_HOG MOSSE", "workspace"),
        Job("track TIRCF", f"{_TRACK} TIRCF"),
        Job("track DSST_HOG", f"{_TRACK} DSST_HOG"),
        Job("track --video", f"{_TRACK} DSST_HOG --video boxes.mp4"),
        Job("track --both-ways", f"{_TRACK} TIRCF --both-ways"),
        Job("track --summary", f"{_TRACK} TIRCF --summary summary.csv --paths paths.png"),
        Job("track --format yolo", "track {video} --box {box} --format yolo --out yolo"),
        Job("show", "show space {sequence} TIRCF --video shown.mp4", "run TIRCF"),
        Job("results export", "results export space TIRCF exported", "run TIRCF"),
        Job("results import", "results import space COPY exported", "results export"),
        Job("score", "score custom space/sequences exported", "results export"),
        Job("train", "train {patches} --epochs 1"),
        *(Job(call, "") for call in ("create, init", "update", "view", "open_frames", "track", "MultiTracker")),
    ]
}
_WARM_UP = "import sys; from vot_trackers.rehearsal import rehearse; [*map(rehearse, sys.argv[1:])]"
_CALLS = str(Path(__file__).resolve().with_name("calls.py"))
_SCENE, _ZOOM, _FILMED = synthetic.NAMES[0], 2, 125


class Bench:
    """The jobs on one size of input, in a folder of their own."""

    def __init__(self, folder: Path, inputs: dict[str, str]) -> None:
        self._folder, self._inputs = folder, inputs
        self._done: set[str | None] = {None}
        folder.mkdir()
        self._warm: set[str] = set()

    def time(self, job: Job) -> float:
        if job.after and job.after not in self._done:
            self.time(JOBS[job.after])
        self._done.add(job.name)
        if cold_trackers := {*(_trackers(job) or ["TIRCF"])} - self._warm:
            self._seconds("-c", _WARM_UP, *cold_trackers)
            self._warm |= cold_trackers
        if not job.words:
            return float(self._seconds(_CALLS, job.name, self._inputs["video"], self._inputs["box"])[1])
        listed = self._folder / "space/sequences/list.txt"
        inputs = self._inputs | {"sequence": listed.read_text().splitlines()[0] if listed.exists() else ""}
        cold = {"NUMBA_CACHE_DIR": str(self._folder / "kernels")} if job.name == "first use" else {}
        return self._seconds("-m", "vot_trackers", *(word.format(**inputs) for word in job.words.split()), **cold)[0]

    def bare(self, job: Job) -> float:
        """The CPU seconds that a run's trackers need to read its frames and track, with nothing to load."""
        return float(self._seconds(_CALLS, "sequences", "space/sequences", *_trackers(job))[1])

    def _seconds(self, *words: str, **variables: str) -> tuple[float, str]:
        environment = os.environ | {"XDG_STATE_HOME": str(self._folder / "state")} | variables
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run(
            [sys.executable, *words], cwd=self._folder, env=environment, capture_output=True, text=True
        )
        if done.returncode:
            raise SystemExit(f"{' '.join(words)} failed:\n{done.stderr}")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


def _trackers(job: Job) -> list[str]:
    return [word for word in job.words.split() if word in catalog.names()]


def make_inputs(folder: Path, large: bool, data: Path | None) -> dict[str, str]:
    """Small: 30 frames and 200 patches. Large: the data set, a video of 1,000 frames and 2,000 patches."""
    folder.mkdir()
    shots = list(synthetic.generate(_SCENE, _FILMED if large else 30, seed=7, zoom=_ZOOM if large else 1))
    with Recorder(folder / "video.mp4", 30, shots[0].frame.shape[1::-1]) as video:
        for shot in itertools.islice(itertools.cycle(shots + shots[::-1]), 1000 if large else len(shots)):
            video.write(np.dstack([shot.frame] * 3))
    if not large:
        (folder / "data").mkdir()
        for number, shot in enumerate(shots, 1):
            write_image(folder / f"data/{number:08d}.png", shot.frame)
        write_groundtruth(folder / "data/groundtruth.txt", [shot.box for shot in shots])
    elif not data:
        synthetic.write_scenes(folder / "data")
    count = 2000 if large else 200
    images = np.random.default_rng(0).integers(0, 256, (count, 64, 64), np.uint8)
    np.savez(folder / "patches.npz", images=images, labels=np.arange(count) % 5)
    return {
        "data": str(data.resolve() if large and data else folder / "data"),
        "video": str(folder / "video.mp4"),
        "box": ",".join(map(str, shots[0].box)),
        "patches": str(folder / "patches.npz"),
    }


def main(argv: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="the large data set (default: the synthetic scenes)")
    parser.add_argument("--only", action="append", metavar="GLOB", help="take only these rows; may be repeated")
    parser.add_argument("--size", choices=("small", "large"), help="take only this input")
    args = parser.parse_args(argv)
    jobs = [job for job in JOBS.values() if any(fnmatch(job.name, glob) for glob in args.only or ["*"])]
    print(f"{'job':20} {'input':6} {'seconds':>8}")
    for size in [args.size] if args.size else ["small", "large"]:
        with tempfile.TemporaryDirectory() as scratch:
            bench = Bench(Path(scratch, "work"), make_inputs(Path(scratch, "inputs"), size == "large", args.data))
            for job in jobs:
                if (size == "large" and not job.sized) or (job.name == "train" and not find_spec("torch")):
                    continue
                line = f"{job.name:20} {size if job.sized else '':6} {(seconds := bench.time(job)):8.4f}"
                if job.after == "workspace" and size == "large":
                    line += (
                        f"  {seconds / (bare := bench.bare(job)):.1f} times the {bare:.1f} s of reading and tracking"
                    )
                print(line, flush=True)


if __name__ == "__main__":
    main()
