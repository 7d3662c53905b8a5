"""What a program that sits in a loop relies on: velocity, time, copies, threads and no late compiling."""

import copy
import os
import pickle
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import film, follow, render
from vot_trackers import Box, InputError, MultiTracker, create, names
from vot_trackers.core.clock import Clock

FRAMES, BOXES = film(24)


@pytest.mark.parametrize("name", ["TIRCF", "DSST_HOG"])
def test_an_estimate_has_a_velocity_and_unpacks_to_two_values(name):
    box, confidence = last = follow(name, FRAMES, BOXES[0])[-1]
    assert last.velocity == pytest.approx((1.5, 0.75), abs=0.2) and last == (box, confidence)
    assert pickle.loads(pickle.dumps(last)).velocity == last.velocity


@given(rate=st.floats(1, 200), start=st.floats(0, 2e9), dropped=st.integers(1, 50))
def test_a_gap_counts_as_the_frames_that_were_dropped(rate, start, dropped):
    clock = Clock()
    steps = [clock.tick(start + number / rate) for number in (0, 1, 2, 3, 4 + dropped, 5 + dropped, 0)]
    assert steps == [1, 1, 1, 1, pytest.approx(1 + dropped, rel=1e-3), 1, 1]


def test_even_times_change_nothing_and_a_bad_one_is_named():
    tracker = create()
    tracker.init(FRAMES[0], BOXES[0], time=0)
    with pytest.raises(InputError, match="finite number of seconds"):
        tracker.update(FRAMES[1], time=float("nan"))
    timed = [tracker.update(frame, time=number / 30) for number, frame in enumerate(FRAMES[1:], 1)]
    assert timed == follow("TIRCF", FRAMES, BOXES[0])


@pytest.mark.parametrize("name", names())
def test_copies_go_on_alike_in_separate_threads(name):
    tracker = create(name)
    follow(tracker, FRAMES[:4], BOXES[0])
    copies = [tracker, copy.deepcopy(tracker), pickle.loads(pickle.dumps(tracker))]
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda each: [each.update(frame) for frame in FRAMES[4:10]], copies))
    assert runs == [follow(name, FRAMES[:10], BOXES[0])[3:]] * 3


def test_many_targets_are_pickled_together():
    targets = MultiTracker()
    for box in BOXES[0], Box(100, 20, 20, 20):
        targets.add(FRAMES[0], box)
    targets.update(FRAMES[1])
    assert pickle.loads(pickle.dumps(targets)).update(FRAMES[2]) == targets.update(FRAMES[2])


@pytest.mark.parametrize("name", ["TIRCF", "MOSSE", "DSST_HOG"])
def test_a_box_of_one_pixel_stays_in_touch_with_the_frame(name):
    frames = render([Box(4 - time, 50, 4, 4) for time in range(14)])
    assert all(Box(0, 0, 160, 120).share_of(box) > 0 for box, _ in follow(name, frames, (5.5, 51.5, 1, 1)))


LATE_KERNELS = """
import gc, sys, numba, numpy as np, vot_trackers
kernels = lambda: sum(len(o.overloads) for o in gc.get_objects() if type(o) is numba.core.registry.CPUDispatcher)
frames, tracker = np.load(sys.argv[1]).astype(sys.argv[2]), vot_trackers.create(sys.argv[3])
tracker.init(frames[0], (40, 40, 24, 30))
before = kernels(), set(sys.modules)
for frame in frames[1:]:
    tracker.update(frame)
print(kernels() - before[0], *set(sys.modules) - before[1])
"""


@pytest.mark.parametrize(("name", "kind"), [("TIRCF", "uint8"), ("TIRCF", "float32"), ("DSST_HOG", "uint16")])
def test_nothing_compiles_or_loads_after_init(tmp_path, name, kind):
    np.save(tmp_path / "a.npy", [*FRAMES[:6], *render([None] * 4), *(255 - frame for frame in FRAMES[6:12])])
    command = [sys.executable, "-c", LATE_KERNELS, tmp_path / "a.npy", kind, name]
    assert subprocess.check_output(command, text=True, env=os.environ).split() == ["0"]
