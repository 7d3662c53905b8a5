"""The entry scripts, driven by the real toolkit over TraX."""

import shutil

import numpy as np
import pytest
from vot.dataset import load_sequence
from vot.region import Polygon, Rectangle
from vot.tracker import Registry, TrackerException

import vot_trackers
from tests.support.workspaces import ROOT, clip, configure, python, regions, vot, write_clip
from vot_trackers.entry import COMPILE_PROPERTY
from vot_trackers.toolkit import compat
from vot_trackers.toolkit.workspace import registry, sections

FRAMES, BOXES = clip(8)


def sequence_of(folder, frames=FRAMES, channel="color"):
    write_clip(folder, frames, BOXES)
    (folder / "sequence").write_text(f"channels.{channel}=%08d.png\n")
    return load_sequence(str(folder))


def runtime(tmp_path, name, **keys):
    shutil.copy(ROOT / "trackers.ini", tmp_path)
    configure(tmp_path, name, **{"python": registry.INTERPRETER, **keys})
    compat.repair_release()
    return compat.SingleTarget(Registry([str(tmp_path)])[name].runtime())


def answers(session, sequence, start=None):
    statuses = [session.initialize(sequence.frame(0), start or Rectangle(*BOXES[0]))]
    statuses += [session.update(sequence.frame(n)) for n in range(1, len(sequence))]
    assert not any(COMPILE_PROPERTY in status.properties for status, _ in statuses)
    return [(*_box(status.region), float(status.properties["confidence"])) for status, _ in statuses[1:]]


def _box(region):
    return region.x, region.y, region.width, region.height


def expected(name, frames=FRAMES, **options):
    tracker = vot_trackers.create(name, **options)
    tracker.init(frames[0], BOXES[0])
    return np.array([(*estimate.box, estimate.confidence) for estimate in map(tracker.update, frames[1:])])


def test_the_checkouts_registry_is_the_one_that_workspaces_get():
    assert (ROOT / "trackers.ini").read_text() == sections.text()


@pytest.mark.parametrize("name", vot_trackers.names())
def test_every_script_answers_as_the_api_does_and_restarts_afresh(tmp_path, name):
    sequence, wanted = sequence_of(tmp_path / "clip"), expected(name)
    x, y, w, h = BOXES[0]
    with runtime(tmp_path, name) as session:
        first = answers(session, sequence)
        again = answers(session, sequence, Polygon([(x, y), (x + w, y), (x + w, y + h), (x, y + h)]))
    assert first == again
    np.testing.assert_allclose(first, wanted, atol=1e-3)


def test_options_the_ir_channel_and_the_low_byte_arrive(tmp_path):
    frames = [frame.astype(np.uint16) + 0x1E00 for frame in FRAMES]  # the high byte is the same everywhere
    with runtime(tmp_path, "DSST_RAW", env_vot_trackers_channel="ir", arg_learning_rate="0.9") as session:
        got = answers(session, sequence_of(tmp_path / "clip", frames, "ir"))
    np.testing.assert_allclose(got, expected("DSST_RAW", frames, learning_rate=0.9), atol=1e-3)
    assert not np.allclose(got, expected("DSST_RAW", frames), atol=1e-3)
    assert got[-1][:2] == pytest.approx(BOXES[-1][:2], abs=1.5)


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ("option", "no option 'lerning_rate'; did you mean learning_rate"),
        ("channel", "must be color or ir, not 'w\\xe4rme'"),
        ("box", "00000001.png: the box 500,0,10,10 lies wholly outside"),
        ("size", "00000003.png: the frame size changed"),
        ("file", "00000003.png"),
    ],
)
def test_an_error_reaches_the_toolkit_with_its_cause(tmp_path, fault, cause):
    sequence = sequence_of(tmp_path / "clip", [*FRAMES[:2], FRAMES[2][:50], *FRAMES[3:]])
    if fault == "file":
        (tmp_path / "clip/00000003.png").write_bytes(b"\x89PNG")
    keys = {"option": {"arg_lerning_rate": "0.1"}, "channel": {"env_vot_trackers_channel": "wärme"}}.get(fault, {})
    with runtime(tmp_path, "MOSSE", **keys) as session, pytest.raises(TrackerException) as caught:
        answers(session, sequence, Rectangle(500, 0, 10, 10) if fault == "box" else None)
    assert cause in str(caught.value)
    assert "Traceback" not in caught.value.log


def test_options_arrive_through_the_environment_too(tmp_path):
    with runtime(tmp_path, "DSST_RAW", env_vot_trackers_arg_learning_rate="0.9") as session:
        got = answers(session, sequence_of(tmp_path / "clip"))
    np.testing.assert_allclose(got, expected("DSST_RAW", learning_rate=0.9), atol=1e-3)
    assert not np.allclose(got, expected("DSST_RAW"), atol=1e-3)


def test_a_toolkit_without_our_plugin_that_drops_options_is_refused(tmp_path):
    script = (
        "import os, sys, vot.dataset, vot.tracker as t\n"
        "tracker, clip = t.Registry(['.'])[sys.argv[1]], vot.dataset.load_sequence(os.path.abspath('clip'))\n"
        "tracker.describe()['arguments'].clear()\n"
        "with tracker.runtime() as runtime:\n"
        "    runtime.initialize(clip.frame(0), [t.ObjectStatus(clip.groundtruth(0), {})])"
    )
    sequence_of(tmp_path / "clip")
    keys = {"protocol": "traxpython", "command": "vot_trackers.entry.mosse", "python": registry.INTERPRETER}
    configure(tmp_path, "PLAIN", **keys)
    configure(tmp_path, "QUICK", **keys, arg_learning_rate="0.9")
    assert python("-c", script, "PLAIN", cwd=tmp_path)[0] == 0
    for name in ("QUICK", "PLAIN@learning_rate-0"):
        assert f"does not send the options of {name}" in python("-c", script, name, cwd=tmp_path)[1]


def two_channels(folder, lines="channels.color=color/%08d.png\nchannels.ir=ir/%08d.png\n"):
    """The target moves in the thermal frames alone."""
    write_clip(folder / "color", FRAMES[:1] * len(FRAMES), BOXES)
    (write_clip(folder / "ir", FRAMES, BOXES) / "groundtruth.txt").rename(folder / "groundtruth.txt")
    (folder / "sequence").write_text(lines)
    return load_sequence(str(folder))


@pytest.mark.parametrize(("keys", "last"), [({}, BOXES[-1]), ({"env_vot_trackers_channel": "color"}, BOXES[0])])
def test_a_toolkit_without_our_plugin_gets_the_thermal_track_unless_told_otherwise(tmp_path, keys, last):
    with runtime(tmp_path, "MOSSE", **keys) as session:
        assert answers(session, two_channels(tmp_path / "clip"))[-1][:4] == pytest.approx(last, abs=1)


def test_stray_output_stays_off_the_pipe_and_shows_after_a_crash(tmp_path):
    (tmp_path / "noisy.py").write_text(
        "import os\n"
        "from vot_trackers.entry import channels, loop\n"
        "def read(path, real=channels.read_image):\n"
        "    print('Linköping', end=''), os.write(2, b'\\xff')\n"
        "    return real(path) if path.name != '00000008.png' else 1 / 0\n"
        "channels.read_image = read\n"
        "loop.serve('MOSSE')\n",
        encoding="utf-8",
    )
    with runtime(tmp_path, "MOSSE", command="noisy") as session, pytest.raises(TrackerException) as caught:
        answers(session, sequence_of(tmp_path / "clip"))
    assert "ZeroDivisionError" in str(caught.value)
    assert "Traceback" in caught.value.log
    assert caught.value.log.count("Link\\xf6ping") == 8


def test_a_tracker_process_leaves_the_heavy_packages_alone():
    script = "import sys, vot_trackers.entry.loop as loop; loop.rehearse('MOSSE'); print(*sys.modules)"
    code, output = python("-c", script)
    assert code == 0
    assert not {"vot", "matplotlib", "torch", "onnxruntime", "skimage"} & set(output.split())


@pytest.mark.skipif(" " in registry.INTERPRETER, reason="the toolkit does not quote its interpreter's path")
def test_the_checkouts_registry_passes_vot_test_and_runs_under_the_stock_stack(tmp_path):
    assert "Test concluded successfuly" in vot(ROOT, "test", "DSST_HOG")[1]
    sequence_of(tmp_path / "sequences/a")
    two_channels(tmp_path / "sequences/both")
    two_channels(tmp_path / "sequences/ir", "channels.ir=ir/%08d.png\n")
    (tmp_path / "sequences/list.txt").write_text("a\nboth\nir\n")  # With this, the stock stack downloads nothing.
    (tmp_path / "config.yaml").write_text(f"stack: vot2015/tir\nregistry:\n  - {ROOT / 'trackers.ini'}\n")
    assert "Evaluation concluded successfuly" in vot(tmp_path, "evaluate", "DSST_HOG")[1]
    assert len(list(tmp_path.glob("results/DSST_HOG/baseline/a/*.bin"))) == 3  # deterministic, so 3 of 15
    for name in ("a", "both", "ir"):
        np.testing.assert_allclose(regions(tmp_path, "DSST_HOG", name, 3)[1:], expected("DSST_HOG")[:, :4], atol=1e-3)
