"""The CPU time of a report with all figures, for many trackers on a synthetic set of RGBT234's size and layout."""

import argparse
import os
import resource
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import cv2
import numpy as np

from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.resources import TEMPLATES
from vot_trackers.toolkit.exchange.transfer import import_results

SEQUENCES, FRAMES = 234, 116_700
_DISTINCT = 2  # sets of results; further trackers are copies under other names, and take as long to read
_BENCHMARK = BENCHMARKS["rgbt234"]
# What `vot report` does after its search for updates, which needs a network.
_VOT_REPORT = """
import argparse, sys
from vot.utilities.cli import do_report
unset = dict.fromkeys(["sequences", "experiments", "debug"])
do_report(argparse.Namespace(workspace="space", trackers=[], name="out", format=sys.argv[1], **unset))
"""


def write_data(top: Path) -> None:
    """The labels, their attributes, and results that wander about them."""
    random, names = np.random.default_rng(0), [f"clip{n:03d}" for n in range(SEQUENCES)]
    lengths = 40 + random.multinomial(FRAMES - 40 * SEQUENCES, random.dirichlet(np.full(SEQUENCES, 0.8)))
    for name, length in zip(names, lengths, strict=True):
        truth = np.add([300, 200, 40, 60], random.normal(0, [1, 1, 0.05, 0.05], (length, 4)).cumsum(0)).round()
        files = {f"labels/{name}/{channel}.txt": truth for channel in ("infrared", "visible")}
        for n in range(_DISTINCT):
            drift = random.normal(0, [0.6 + n / 4] * 2 + [0.05] * 2, (length, 4)).cumsum(0)
            files[f"results{n}/{name}.txt"] = truth + drift - drift[0]
        for file, rows in files.items():
            (top / file).parent.mkdir(parents=True, exist_ok=True)
            np.savetxt(top / file, rows, "%g", ",")
    (lists := top / "labels" / "attr_txt").mkdir()
    (lists / "SequencesName.txt").write_text("\n".join(names))
    for attribute in _BENCHMARK.attributes.names:
        np.savetxt(lists / f"{attribute}.txt", random.random(SEQUENCES) < random.uniform(0.1, 0.5), "%d")


def write_workspace(top: Path, trackers: int) -> None:
    """The sequences as an import stores them, with links to one blank frame."""
    space = shutil.copytree(TEMPLATES / "rgbt234", top / "space")
    files = _BENCHMARK.label_files(top / "labels")
    for name, file in files.items():
        labels, folder = _BENCHMARK.labels(name, file), space / "sequences" / name
        folder.mkdir(parents=True)
        cv2.imwrite(str(folder / "blank.png"), np.zeros((460, 630), np.uint8))
        for frame in range(len(labels.boxes)):
            os.link(folder / "blank.png", folder / f"{frame + 1:08d}.png")
        labels.save(folder)
        np.savetxt(folder / "groundtruth.txt", labels.boxes, "%g", ",")
        lines = "channels.color=%08d.png", "format=default", "import_format=2", f"length={len(labels.boxes)}", "fps=30"
        (folder / "sequence").write_text("\n".join([*lines, "width=630", "height=460\n"]))
    (space / "sequences" / "list.txt").write_text("\n".join(files))
    (space / "trackers.ini").touch()
    for n in range(trackers):
        if n < _DISTINCT:
            import_results(space, f"Tracker{n}", top / f"results{n}")
        else:
            shutil.copytree(
                space / f"results/Tracker{n % _DISTINCT}", space / f"results/Tracker{n}", copy_function=os.link
            )
            with (space / "trackers.ini").open("a") as sections:
                sections.write(f"\n[Tracker{n}]\ncommand =\n")


def timed(top: Path, title: str, *words: str) -> None:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    subprocess.run([sys.executable, *words], cwd=top, check=True, stdout=subprocess.DEVNULL)
    print(f"{title:28} {sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before:5.1f} CPU seconds", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trackers", type=int, default=30)
    parser.add_argument("--format", default="html", choices=("html", "latex", "plots"), help="of `vot report`")
    parser.add_argument(
        "--keep", type=Path, metavar="DIR", help="make the inputs there, or use those of an earlier run"
    )
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        top = (args.keep or Path(scratch)).resolve()
        if not (top / "space").exists():
            write_data(top)
            write_workspace(top, args.trackers)
        results = [f"Tracker{n}=results{n % _DISTINCT}" for n in range(args.trackers)]
        timed(top, "score --report", "-m", "vot_trackers", "score", "rgbt234", "labels", *results, "--report", "scored")
        timed(top, f"vot report --format {args.format}", "-c", _VOT_REPORT, args.format)


if __name__ == "__main__":
    main()
