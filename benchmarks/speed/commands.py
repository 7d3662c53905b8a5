"""CPU seconds of every command and API call, on a small and a large input, beside an earlier release (POSIX).

A command's figure covers all its processes. The two releases take turns on each row.
"""

import argparse
import itertools
import os
import resource
import subprocess
import sys
import tempfile
from fnmatch import fnmatch
from pathlib import Path
from typing import NamedTuple

import numpy as np

from vot_trackers.datasets.labels.groundtruth import write_groundtruth
from vot_trackers.footage import synthetic
from vot_trackers.footage.files.images import write_image
from vot_trackers.tracking.drawing.recorder import Recorder


class Job(NamedTuple):
    name: str
    words: str  # after `vot-trackers`, with the inputs' names in braces; empty for an API call
    after: str | None = None  # the job whose files it needs
    released: bool = True  # whether release 0.1.0 has it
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
        Job("show", "show space {sequence} TIRCF --video shown.mp4", "run TIRCF", released=False),
        Job("results export", "results export space TIRCF exported", "run TIRCF", released=False),
        Job("results import", "results import space COPY exported", "results export", released=False),
        Job("score", "score custom space/sequences exported", "results export", released=False),
        Job("train", "train {patches} --epochs 1"),
        *(Job(call, "") for call in ("create, init", "update", "view")),
        *(Job(call, "", released=False) for call in ("open_frames", "track", "MultiTracker")),
    ]
}
_WARM_UP = "from vot_trackers.entry.loop import rehearse; [rehearse(n) for n in ('TIRCF', 'DSST_HOG', 'MOSSE')]"
_SCENE, _ZOOM, _FILMED = synthetic.NAMES[0], 2, 125


class Bench:
    """One release at work on one size of input, in a folder of its own."""

    def __init__(self, python: str, folder: Path, inputs: dict[str, str]) -> None:
        self._python, self._folder, self._inputs = os.path.abspath(python), folder, inputs
        self._done: set[str | None] = {None}
        folder.mkdir()
        self._seconds("-c", _WARM_UP)

    def time(self, job: Job) -> float:
        if job.after and job.after not in self._done:
            self.time(JOBS[job.after])
        self._done.add(job.name)
        if not job.words:
            script = str(Path(__file__).resolve().with_name("calls.py"))
            return float(self._seconds(script, job.name, self._inputs["video"], self._inputs["box"])[1])
        listed = self._folder / "space/sequences/list.txt"
        inputs = self._inputs | {"sequence": listed.read_text().splitlines()[0] if listed.exists() else ""}
        cold = {"NUMBA_CACHE_DIR": str(self._folder / "kernels")} if job.name == "first use" else {}
        return self._seconds("-m", "vot_trackers", *(word.format(**inputs) for word in job.words.split()), **cold)[0]

    def _seconds(self, *words: str, **variables: str) -> tuple[float, str]:
        environment = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"} | variables
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        done = subprocess.run([self._python, *words], cwd=self._folder, env=environment, capture_output=True, text=True)
        if done.returncode:
            raise SystemExit(f"{self._python} {' '.join(words)} failed:\n{done.stderr}")
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before, done.stdout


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
    parser.add_argument("--release", metavar="PYTHON", help="the interpreter of a venv with release 0.1.0")
    parser.add_argument("--data", type=Path, help="the large data set (default: the synthetic scenes)")
    parser.add_argument("--only", action="append", metavar="GLOB", help="take only these rows; may be repeated")
    parser.add_argument("--size", choices=("small", "large"), help="take only this input")
    args = parser.parse_args(argv)
    jobs = [job for job in JOBS.values() if any(fnmatch(job.name, glob) for glob in args.only or ["*"])]
    trains = [python for python in (sys.executable, args.release) if python and _has_torch(python)]
    print(f"{'job':20} {'input':6} {'now':>8} {'0.1.0':>8} {'ratio':>6}")
    for size in [args.size] if args.size else ["small", "large"]:
        with tempfile.TemporaryDirectory() as scratch:
            inputs = make_inputs(Path(scratch, "inputs"), size == "large", args.data)
            now = Bench(sys.executable, Path(scratch, "now"), inputs)
            then = Bench(args.release, Path(scratch, "then"), inputs) if args.release else None
            for job in jobs:
                if (size == "large" and not job.sized) or (job.name == "train" and sys.executable not in trains):
                    continue
                line = f"{job.name:20} {size if job.sized else '':6} {(new := now.time(job)):8.4f}"
                if then and job.released and (job.name != "train" or args.release in trains):
                    line += f" {(old := then.time(job)):8.4f} {old / new:6.1f}"
                print(line, flush=True)


def _has_torch(python: str) -> bool:
    script = "import importlib.util, sys; sys.exit(not importlib.util.find_spec('torch'))"
    return subprocess.run([python, "-c", script]).returncode == 0


if __name__ == "__main__":
    main()
