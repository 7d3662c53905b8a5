"""`track` and `MultiTracker`."""

import re
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest

from tests.support.footage import box, encode, film, write_folder
from vot_trackers import InputError, MultiTracker, Tracker, create, open_frames, track
from vot_trackers.tracking import sources

FRAMES = film(12, np.uint16)


def alone(first, target):
    tracker = create("MOSSE")
    tracker.init(FRAMES[first], box(first, target))
    return [(box(first, target), 1.0), *map(tracker.update, FRAMES[first + 1 :])]


@pytest.mark.parametrize("spare_core", [False, True])
def test_track_takes_a_file_footage_or_arrays(tmp_path, monkeypatch, spare_core):
    monkeypatch.setattr(sources, "has_spare_core", lambda: spare_core)
    path, threads = encode(tmp_path / "a.mkv", FRAMES), set(threading.enumerate())
    for source in (path, str(path), open_frames(path), FRAMES, iter(FRAMES)):
        assert [estimates[0] for estimates in track(source, box(0), "MOSSE")] == alone(0, 0)
    steps = list(track(path, np.array([box(2), box(2, 1)]), "MOSSE", start=2, end=4))
    assert [(step.number, list(step)) for step in steps] == [(2, [0, 1]), (3, [0, 1]), (4, [0, 1])]
    assert steps[1].time == pytest.approx(0.12) and np.array_equal(steps[1].frame, FRAMES[3])
    assert set(threading.enumerate()) <= threads


def test_a_far_start_is_sought(tmp_path):
    frames = list(open_frames(path := encode(tmp_path / "a.mp4", film(320), "mpeg4", "yuv420p")))
    steps = list(track(path, box(310), "MOSSE", start=310))
    assert [step.number for step in steps] == list(range(310, 320)) and np.array_equal(steps[0].frame, frames[310])


def test_an_error_in_decoding_ahead_comes_after_the_frames_before_it(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "has_spare_core", lambda: True)
    (tmp_path / "a.raw").write_bytes(FRAMES.tobytes()[:-9])
    steps = []
    with pytest.raises(InputError, match="into frame 11"):
        steps.extend(track(tmp_path / "a.raw", box(0), "MOSSE", raw="96x72:uint16"))
    assert len(steps) == 11
    assert len(list(track(tmp_path / "a.raw", box(0), "MOSSE", raw="96x72:uint16", end=10))) == 11


def test_prompts_start_targets_late_and_correct_them():
    prompts = [(7, box(7, 1), "a"), (2, box(2), "a"), (4, box(4), 3)]
    steps = list(track(FRAMES, prompts=prompts, tracker="MOSSE"))
    assert [list(step) for step in steps] == [[]] * 2 + [["a"]] * 2 + [["a", 3]] * 8
    assert [step["a"] for step in steps[2:]] == alone(2, 0)[:5] + alone(7, 1)
    assert [step[3] for step in steps[4:]] == alone(4, 0)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"prompts": [(12, box(0))]}, "frame 12, but the last frame is 11"),
        ({"prompts": [(1, box(0))], "start": 2}, "before the start"),
        ({"prompts": [(3, (500, 0, 9, 9), "far")]}, "frame 3, target far: .* outside"),
        ({"boxes": box(0), "learnin_rate": 1}, "did you mean learning_rate"),
        ({"boxes": box(0), "start": 12}, "no frame 12"),
        ({}, "no target"),
    ],
)
def test_a_mistake_is_named(settings, cause):
    with pytest.raises(InputError, match=cause):
        list(track(FRAMES, tracker="MOSSE", **settings))


def test_targets_are_added_corrected_and_removed():
    targets = MultiTracker("MOSSE")
    assert targets.update(FRAMES[0]) == {}
    assert [targets.add(FRAMES[0], box(0, target)) for target in (0, 1)] == [0, 1]
    with pytest.raises(InputError, match="empty"):
        targets.add(FRAMES[0], (1, 1, 0, 0), 1)
    assert targets.update(FRAMES[1]) == {0: alone(0, 0)[1], 1: alone(0, 1)[1]}
    targets.remove(0)
    assert (targets.add(FRAMES[1], box(1), 1), targets.add(FRAMES[1], box(1, 1))) == (1, 2)
    assert targets.update(FRAMES[2]) == {1: alone(1, 0)[1], 2: alone(1, 1)[1]}
    with pytest.raises(InputError, match="no target 0"):
        targets.remove(0)


def test_the_mask_reaches_every_tracker(monkeypatch):
    masks, mask, init = [], np.zeros((72, 96), np.uint8), Tracker.init
    monkeypatch.setattr(
        Tracker, "init", lambda *given, mask, **rest: masks.append(mask) or init(*given, mask=mask, **rest)
    )
    list(track(FRAMES[:3], box(0), "MOSSE", prompts=[(1, box(1, 1), 1)], mask=mask))
    assert len(masks) == 2 and all(np.array_equal(given, mask) for given in masks)


def test_tracking_loads_no_toolkit_and_opencv_before_pyav(tmp_path):
    code = "import sys, vot_trackers as v; list(v.track(sys.argv[1], (9, 9, 9, 9), 'MOSSE')); print(*sys.modules)"
    loaded = subprocess.check_output(
        [sys.executable, "-c", code, encode(tmp_path / "a.mkv", FRAMES)], text=True
    ).split()
    assert not {"vot", "trax", "matplotlib", "requests", "tqdm"} & set(loaded)
    assert loaded.index("cv2") < loaded.index("av._core")


def test_the_trackers_are_told_each_frames_time(tmp_path, monkeypatch):
    times, update = [], MultiTracker.update
    monkeypatch.setattr(
        MultiTracker, "update", lambda self, frame, time: times.append(time) or update(self, frame, time)
    )
    list(track(encode(tmp_path / "a.mkv", FRAMES[:4], times=[0, 1, 2, 7]), box(0), "MOSSE"))
    (write_folder(tmp_path / "f", FRAMES[:5]) / "00000004.png").unlink()
    list(track(tmp_path / "f", box(0), "MOSSE"))
    assert times == pytest.approx([0, 0.04, 0.08, 0.28, 0, 0.04, 0.08, 0.16])


def test_the_manuals_examples_run(tmp_path, monkeypatch, capsys):
    examples = re.findall(r"```python\n(.*?)```", (Path(__file__).parents[2] / "docs/api.md").read_text(), re.DOTALL)
    encode(tmp_path / "night.mp4", np.tile(film(7), (1, 4, 4)), "libx264", "yuv420p")
    monkeypatch.chdir(tmp_path)
    for example in examples:
        exec(example, {})
    assert "5 0.2 fox Box(x=100.0, y=80.0, w=20.0, h=20.0)" in capsys.readouterr().out
