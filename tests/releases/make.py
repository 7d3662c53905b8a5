"""Make the tiny workspaces that every later release must open. Run it under the release that is to make them:

python tests/releases/make.py
"""

import json
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import cv2
import numpy as np

import vot_trackers
from vot_trackers.cli import main

# The real `vot` command, but for its update check, which would ask a server.
VOT = "import vot; vot.check_updates = lambda: (False, None); from vot.utilities.cli import main; main()"
TRUTH = {"custom": ("groundtruth.txt", ""), "otb": ("groundtruth_rect.txt", "img"), "rgbt234": ("infrared.txt", "ir")}


def write_clips(top, template):
    """A synthetic target that moves right. In the second clip it leaps away, which no tracker follows."""
    name, inner = TRUTH[template]
    texture = np.kron(np.random.default_rng(1).integers(140, 250, (4, 5)), np.ones((4, 4), int))
    for clip, leap in (("steady", 99), ("leap", 15)):
        (top / clip / inner).mkdir(parents=True)
        rows = [(8 + n, 60 if n >= leap else 6, 20, 16) for n in range(24)]
        for n, (x, y, w, h) in enumerate(rows, 1):
            frame = np.full((84, 64), 40, np.uint8)
            frame[y : y + h, x : x + w] = texture
            cv2.imwrite(str(top / clip / inner / f"{n:08d}.png"), frame)
        for file in (name, "visible.txt")[: 1 + (template == "rgbt234")]:
            np.savetxt(top / clip / file, np.add(rows, [1, 1, 0, 0] if template == "otb" else 0), "%d", ",")
        (top / "results").mkdir(exist_ok=True)
        np.savetxt(top / "results" / f"{clip}.txt", np.add(rows, [2, 0, 1, 0]), "%d", ",")


def make(scratch, template):
    data, folder, trackers = scratch / "data" / template, scratch / "made" / template, ["MOSSE"]
    write_clips(data, template)
    results = (data / "results").rename(scratch / f"results-{template}")
    assert main(["workspace", str(folder), "--template", template, "--data", str(data)]) == 0
    if template == "rgbt234":
        assert main(["results", "import", str(folder), "OTHER", str(results)]) == 0
        trackers.append("OTHER")
    for words in (["evaluate", "MOSSE"], ["analysis", *trackers, "--format", "json", "--name", "then"]):
        subprocess.run([sys.executable, "-c", VOT, *words], cwd=folder, check=True)
    origin = json.loads((folder / "origin.json").read_text()) | {"source": f"/data/{template}"}
    (folder / "origin.json").write_text(json.dumps(origin, indent=1))
    return folder


def anonymous(member):
    member.uname = member.gname = ""
    return None if {"cache", "logs"} & {*Path(member.name).parts} else member


if __name__ == "__main__":
    archive = Path(__file__).with_name(f"{vot_trackers.__version__}.tar.xz")
    with tempfile.TemporaryDirectory() as scratch, tarfile.open(archive, "w:xz") as packed:
        for template in TRUTH:
            if (Path(vot_trackers.__file__).parents[1] / "workspace_templates" / template).is_dir():
                packed.add(make(Path(scratch), template), template, filter=anonymous)
