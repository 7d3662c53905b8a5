"""Anyone's Python class as a tracker, here and in another venv."""

import re
import sys
import types
import venv
from pathlib import Path

import cv2
import numpy as np
import pytest
from vot.tracker import TrackerException

from tests.support.workspaces import clip, configure, regions, workspace_of
from vot_trackers.cli import main
from vot_trackers.entry import peers
from vot_trackers.entry.host import Hosted
from vot_trackers.errors import InputError
from vot_trackers.toolkit.workspace.loading import load_workspace, resolve_trackers

MINE = """\
import sys
from helper import STEP

class Mine:
    def __init__(self, speed=0, careful=True, home=""):
        assert careful is False and sys.prefix.endswith(home), (careful, sys.prefix)
        self.speed = speed * STEP

    def init(self, frame, box):
        print("Linköping", end="")
        frame[0, 0] = 0
        self.box = list(box)

    def update(self, frame):
        self.box[0] += self.speed
        return self.box, frame.max() / 255
"""


def add_mine(folder, spec="mosse:Mine", **keys):
    (folder / "code").mkdir()
    (folder / "code/mosse.py").write_text(MINE, "utf-8")  # the name of one of our scripts
    (folder / "code/helper.py").write_text("STEP = 2\n")
    section = {"protocol": "traxpython", "command": "vot_trackers.entry.custom", "env_vot_trackers_class": spec}
    configure(folder, "MINE", **section, arg_speed="0.5", arg_careful="false", **keys)


def execute(folder, name="MINE"):
    workspace = load_workspace(folder)
    workspace.stack["baseline"].execute(workspace.registry[name], workspace.dataset["a"])


def bare_venv(home):
    """It has NumPy, and neither this package nor TraX."""
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    for part in Path(np.__file__).parents[1].glob("numpy*"):
        (packages / part.name).symlink_to(part)
    return packages


def test_a_class_is_ranked_and_an_edit_to_what_it_imports_outdates_it(tmp_path, capsys):
    folder = workspace_of(tmp_path)
    add_mine(folder, paths="code")
    assert main(["run", str(folder), "MINE"]) == 0
    assert re.search(r"^MINE .* 1\.000 +0\.00", capsys.readouterr().out, re.M)
    assert regions(folder, "MINE", "a")[1:] == clip()[1][1:]
    for text, fault in (("STEP = 2  # pixels\n", None), ("STEP = 3\n", "outdated results (changed: code)")):
        (folder / "code/helper.py").write_text(text)
        workspace = load_workspace(folder)
        assert workspace.stack["baseline"].fault(workspace.registry["MINE"], workspace.dataset["a"]) == fault
    (folder / "code/helper.py").write_text("STEP = 4\n")
    with pytest.raises(InputError, match="its code changed during this run"):
        workspace.stack["baseline"].execute(workspace.registry["MINE"], workspace.dataset["a"])


def test_a_class_runs_in_its_own_venv_which_needs_only_numpy(tmp_path):
    folder = workspace_of(tmp_path)
    bare_venv(tmp_path / "my venv")
    add_mine(folder, "code/mosse.py:Mine", python="../my venv/bin/python", arg_home="my venv")
    execute(folder)
    frames, boxes = clip()
    assert regions(folder, "MINE", "a")[1:] == boxes[1:]
    confidences = (folder / "results/MINE/baseline/a/a_001_confidence.value").read_text().split()
    assert float(confidences[-1]) == pytest.approx(frames[-1].max() / 255, abs=1e-5)

    (folder / "code/helper.py").write_text("STEP = None\n")
    with pytest.raises(TrackerException, match="TypeError: unsupported operand") as caught:
        execute(folder)
    assert "mosse.py" in caught.value.log
    configure(folder, "DLIB", python=tmp_path / "my venv/bin/python")
    with pytest.raises(TrackerException, match="No module named 'dlib'"):
        execute(folder, "DLIB")


def test_a_plain_run_takes_only_the_peers_that_are_installed(tmp_path, monkeypatch, caplog):
    workspace = load_workspace(workspace_of(tmp_path))
    monkeypatch.setitem(sys.modules, "dlib", None)
    monkeypatch.setattr(cv2, "TrackerKCF", object, raising=False)
    monkeypatch.delattr(cv2, "TrackerCSRT", raising=False)
    left_out = {*workspace.registry.identifiers()} - {t.identifier for t in resolve_trackers(workspace, [])}
    assert left_out == {"DLIB", "OPENCV_CSRT"} and "not installed: DLIB, OPENCV_CSRT" in caplog.text


@pytest.mark.parametrize(
    ("answer", "meaning"),
    [
        (np.array([1, 2, 3, 4]), ((1, 2, 3, 4), 1)),
        (([1, 2, 3, 4], np.float32(0.25)), ((1, 2, 3, 4), 0.25)),
        ((True, (1, 2, 3, 4)), ((1, 2, 3, 4), 1)),
        ((False, (0, 0, 0, 0)), ((5, 6, 7, 8), 0)),
        (None, ((5, 6, 7, 8), 0)),
        ([np.nan] * 4, ((5, 6, 7, 8), 0)),
        ({"box": (1, 2, 3, 4)}, None),
        ((1, 2), None),
    ],
)
def test_each_form_of_answer_is_understood_or_refused(monkeypatch, answer, meaning):
    tracker = types.SimpleNamespace(init=lambda *_: None, update=lambda _: answer)
    monkeypatch.setitem(sys.modules, "theirs", types.SimpleNamespace(Theirs=lambda: tracker))
    hosted = Hosted("theirs:Theirs")
    hosted.build({})
    hosted.init(None, (5, 6, 7, 8))
    if meaning:
        assert hosted.update(None) == meaning
    else:
        with pytest.raises(TypeError, match="update must return a box"):
            hosted.update(None)


@pytest.mark.parametrize("peer", [peers.Csrt, peers.Kcf, peers.Dlib])
def test_a_peer_follows_a_target_in_the_low_bits_of_deep_frames(peer):
    try:
        tracker = peer()
    except ImportError as error:
        pytest.skip(str(error))
    frames, boxes = clip()
    first, *later = (frame.astype(np.uint16) + 0x1E00 for frame in frames)
    tracker.init(first, boxes[0])
    np.testing.assert_allclose([tracker.update(frame) for frame in later], boxes[1:], atol=3)
