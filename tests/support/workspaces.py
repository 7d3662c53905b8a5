"""Tiny clips, workspaces and commands, for the tests that go through the real toolkit."""

import configparser
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
from vot.region.io import read_trajectory

from tests.support.footage import write_folder
from vot_trackers.toolkit.workspace.creating import make_workspace

ROOT = Path(__file__).parents[2]
# The real `vot` command, but for its update check, which would ask a server.
VOT = "import vot; vot.check_updates = lambda: (False, None); from vot.utilities.cli import main; main()"
OTHER = """\
import os, time, trax

server = trax.Server(["rectangle"], ["path"])
while (request := server.wait()).type != "quit":
    if request.type == "initialize":
        box = request.objects[0][0]
        with open(os.environ["STARTS_PATH"], "a") as starts:
            print(os.getppid(), file=starts)
    elif os.environ.get("CRASH"):
        print("out of luck")
        os._exit(1)
    while os.path.exists(os.environ["STARTS_PATH"] + ".hold"):
        time.sleep(0.05)
    server.status([(box, {})])
"""


def clip(count=14, jump=None):
    """Frames and boxes of a textured target that moves right, and leaps far down at frame `jump`."""
    rng = np.random.default_rng(1)
    ground, target = rng.integers(30, 50, (120, 100)), np.kron(rng.integers(140, 250, (4, 5)), np.ones((4, 4), int))
    frames, boxes = [], []
    for n in range(count):
        x, y = 20 + n, 90 if jump and n >= jump else 12
        frames.append(frame := ground.astype(np.uint8))
        frame[y : y + 16, x : x + 20] = target
        boxes.append((x, y, 20, 16))
    return frames, boxes


def write_clip(folder, frames, rows):
    write_folder(folder, frames)
    (folder / "groundtruth.txt").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    return folder


def workspace_of(tmp_path, names=("a",), template="custom", count=14):
    for name in names:
        write_clip(tmp_path / "data" / name, *clip(count))
    make_workspace(tmp_path / "space", template, tmp_path / "data")
    return tmp_path / "space"


def configure(folder, section, **keys):
    config = configparser.ConfigParser(interpolation=None)
    config.read(folder / "trackers.ini")
    config.read_dict({section: keys})
    with (folder / "trackers.ini").open("w") as file:
        config.write(file)


def add_class(folder, section, source, **keys):
    """A section for the class `Mine` of the source."""
    (folder / f"{section.lower()}.py").write_text(source)
    script = {"protocol": "traxpython", "command": "vot_trackers.entry.custom"}
    configure(folder, section, **script, env_vot_trackers_class=f"{section.lower()}:Mine", **keys)


def add_other(folder, section="OTHER", **keys):
    """Another's tracker, which never moves. It notes each start, and waits while the notes have a `.hold` file."""
    (folder / "other.py").write_text(OTHER)
    starts = folder / "starts"
    starts.touch()
    configure(folder, section, protocol="traxpython", command="other", env_starts_path=starts, **keys)
    return starts


def regions(folder, tracker, sequence, repetition=1):
    """A code or a box for each frame."""
    path = folder / "results" / tracker / "baseline" / sequence / f"{sequence}_{repetition:03d}.bin"
    return [r.code if hasattr(r, "code") else (r.x, r.y, r.width, r.height) for r in read_trajectory(str(path))]


def python(*words, interpreter=sys.executable, **keys):
    """The exit code and all the output."""
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True, "errors": "replace"}
    done = subprocess.run([interpreter, *map(str, words)], timeout=600, **streams, **keys)
    return done.returncode, done.stdout


def vot(folder, *words, **keys):
    return python("-c", VOT, *words, cwd=folder, **keys)


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)
