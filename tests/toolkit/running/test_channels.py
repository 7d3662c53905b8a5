"""Each tracker gets the channels that it asks for."""

import sys

import cv2
import numpy as np
import pytest

from tests.support.workspaces import add_class, clip, configure, regions, workspace_of
from vot_trackers.errors import InputError
from vot_trackers.toolkit.report.summary import summary_table
from vot_trackers.toolkit.workspace.creating import make_workspace
from vot_trackers.toolkit.workspace.loading import load_workspace

FRAMES, BOXES = clip(4)
RED = 200
# Both answer with a box that tells what they saw: the visible frame's red, and the thermal frame's peak.
TRAX = """\
import os, cv2, trax

server = trax.Server(["rectangle"], ["path"], os.environ["ASKED"].split())
while (request := server.wait()).type != "quit":
    seen = {name: cv2.imread(image.path()) for name, image in request.image.items()}
    red, peak = seen["color"][0, 0, 2] if "color" in seen else 1, seen["ir"].max() if "ir" in seen else 1
    server.status([(trax.Rectangle.create(0, 0, red, peak), {})])
"""
FUSION = """\
class Mine:
    vot_channels = "color", "ir"

    def init(self, frame, box):
        assert frame["color"].ndim == 3 and frame["ir"].ndim == 2

    def update(self, frame):
        return 0, 0, frame["color"][0, 0, 2], frame["ir"].max()
"""


@pytest.fixture
def folder(tmp_path):
    """A workspace of a sequence in RGBT234's layout. The target shows in the thermal frames alone."""
    sequence, red = tmp_path / "data/a", np.full((*FRAMES[0].shape, 3), (0, 0, RED), np.uint8)
    for name, frames in (("infrared", FRAMES), ("visible", [red] * len(FRAMES))):
        (sequence / name).mkdir(parents=True)
        for number, frame in enumerate(frames):
            cv2.imwrite(str(sequence / name / f"{number:05d}{name[0]}.png"), frame)
        np.savetxt(sequence / f"{name}.txt", BOXES, "%d", ",")
    make_workspace(tmp_path / "space", "rgbt234", tmp_path / "data")
    return tmp_path / "space"


def add_trax(folder, asked):
    (folder / "theirs.py").write_text(TRAX)
    configure(folder, "THEIRS", protocol="traxpython", command="theirs", env_asked=asked)


def outcome(folder, name):
    """The last box, and whether the table marks the tracker as thermal only."""
    workspace = load_workspace(folder)
    workspace.stack["baseline"].execute(tracker := workspace.registry[name], workspace.dataset["a"])
    return regions(folder, name, "a")[-1], f"{name} (thermal only)" in summary_table(workspace, [tracker])


@pytest.mark.parametrize("asked", ["color ir", "ir", "color"])
def test_a_trax_tracker_gets_what_it_asks_for(folder, asked):
    add_trax(folder, asked)
    seen = RED if "color" in asked else 1, FRAMES[0].max() if "ir" in asked else 1
    assert outcome(folder, "THEIRS") == ((0, 0, *seen), asked == "ir")


@pytest.mark.parametrize("keys", [{}, {"python": sys.executable}, {"env_vot_trackers_channel": "ir, color"}])
def test_a_class_can_ask_for_both(folder, keys):
    by_section = "env_vot_trackers_channel" in keys
    add_class(folder, "MINE", FUSION.replace("vot_channels", "_") if by_section else FUSION, **keys)
    assert outcome(folder, "MINE") == ((0, 0, RED, FRAMES[0].max()), False)


def test_ours_stay_thermal(folder):
    assert outcome(folder, "MOSSE") == (pytest.approx(BOXES[-1], abs=1), True)


def test_a_lone_channel_serves_as_ir_but_not_as_both(tmp_path):
    add_trax(folder := workspace_of(tmp_path, template="otb", count=4), "ir")
    assert outcome(folder, "THEIRS") == ((0, 0, 1, FRAMES[0].max()), False)
    add_class(folder, "MINE", FUSION)
    with pytest.raises(InputError, match="asks for color and ir, but a has only color"):
        outcome(folder, "MINE")
