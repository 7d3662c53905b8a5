"""TIRCF on scenes that are made for each of its parts, and its options."""

import tarfile

import numpy as np
import pytest

from tests.support.scenes import film, follow, render
from vot_trackers import Box, MultiTracker, create, open_frames
from vot_trackers.trackers.tircf import network
from vot_trackers.trackers.tircf.tracker import State

START = Box(30, 45, 16, 22)


def overlaps(tracker, frames, boxes):
    return [e.box.overlap(box) for e, box in zip(follow(tracker, frames, boxes[0]), boxes[1:], strict=True)]


def test_follows_strong_shrinking_over_still_clutter():
    boxes = [Box.around(80, 60, 44 * 0.99**time, 80 * 0.99**time) for time in range(100)]
    assert overlaps("TIRCF", render(boxes, clutter=15), boxes)[-1] > 0.7


def test_width_and_height_change_apart():
    boxes = [Box.around(50 + time / 2, 60, 20 * 1.006**time, 30 / 1.002**time) for time in range(100)]
    assert follow("TIRCF", render(boxes), boxes[0])[-1].box.size == pytest.approx(boxes[-1].size, rel=0.15)


def test_coasts_through_an_occlusion_with_low_confidence():
    boxes = [START.moved(time, 0) for time in range(80)]
    frames, tracker = render([None if 40 <= time < 60 else box for time, box in enumerate(boxes)]), create()
    tracker.init(frames[0], START)
    estimates, states = zip(*((tracker.update(frame), tracker.state) for frame in frames[1:]), strict=True)
    assert [states[time] for time in (38, 40, 58, 65)] == [State.TRACKED, State.HIDDEN, State.LOST, State.TRACKED]
    assert not any(e.found for e in estimates[41:59]) and all(e.found for e in estimates[65:])
    assert min(e.box.overlap(box) for e, box in zip(estimates, boxes[1:], strict=True)) > 0.5


@pytest.mark.parametrize("moving", [5, 60])
@pytest.mark.parametrize("speed", [0.5, 1.5])
def test_keeps_a_target_that_stops_dead_and_sets_off_again(moving, speed):
    times = [*range(moving), *[moving] * 60, *range(moving, moving - 15, -1)]
    boxes = [START.moved(speed * time, 0) for time in times]
    estimates = follow("TIRCF", render(boxes), START)
    assert min(e.box.overlap(box) for e, box in zip(estimates, boxes[1:], strict=True)) > 0.7
    assert estimates[moving + 55].confidence > 0.6


@pytest.mark.parametrize("missed", [15, 0])
def test_the_box_waits_while_the_picture_is_frozen_and_then_catches_up(missed):
    boxes = [START.moved(2 * time, 0) for time in range(14 + missed)]
    frames = render(boxes)
    estimates = follow("TIRCF", frames[:10] + [frames[9]] * 15 + frames[10 + missed :], START)
    assert estimates[9:24] == [estimates[8]] * 15
    assert min(e.box.overlap(box) for e, box in zip(estimates[24:], boxes[10 + missed :], strict=True)) > 0.8


def test_confidence_stays_low_once_the_target_is_gone():
    estimates = follow("TIRCF", render([START.moved(time / 4, 0) for time in range(30)] + [None] * 200), START)
    assert max(estimate.confidence for estimate in estimates[32:]) < 0.3


def test_recovers_from_a_slew_within_the_frame():
    boxes = [START.moved(time / 2 + 75 * (time >= 15), 0) for time in range(20)]
    assert overlaps("TIRCF", render(boxes), boxes)[14] > 0.7
    assert overlaps(create("TIRCF", search_reach=0), render(boxes), boxes)[14] == 0


def test_finds_a_target_that_returns_elsewhere_and_ignores_its_twin():
    twin, back = START.moved(0, -40), START.moved(80, 25)
    seen = [[START.moved(time / 2, 0), twin] for time in range(20)] + [[twin]] * 30
    estimates = follow("TIRCF", render(seen + [[back.moved(time / 2, 0), twin] for time in range(10)]), START)
    assert not any(estimate.box.overlap(twin) for estimate in estimates)
    assert estimates[-1].box.overlap(back.moved(4.5, 0)) > 0.7


@pytest.mark.parametrize("factor", [1, 1.5])
def test_a_target_is_found_again_anywhere_in_the_frame_and_at_another_size(factor):
    back = Box(400, 290, 16 * factor, 22 * factor)
    boxes = [START.moved(t / 2, 0) for t in range(20)] + [None] * 10 + [back.moved(-t / 2, 0) for t in range(60)]
    last = follow("TIRCF", render(boxes, shape=(360, 480)), START)[-1]
    assert last.found and last.box.overlap(boxes[-1]) > 0.65


def test_twins_that_cross_keep_their_courses():
    ours = [START.moved(1.5 * time, 0) for time in range(70)]
    frames = render([[box, START.moved(100 - 1.5 * time, 2)] for time, box in enumerate(ours)])
    assert overlaps("TIRCF", frames, ours)[-1] > 0.6


def test_dropped_frames_count_as_time_gone_by():
    """After the gap, a twin that follows the target stands where one step would lead."""
    times = [*range(20), *range(28, 34)]
    boxes = [Box(40 + 4 * time, 45, 16, 22) for time in times]
    frames = render([[box, box.moved(-32, 0)] for box in boxes], shape=(120, 220))
    for timed in True, False:
        tracker = create()
        tracker.init(frames[0], boxes[0])
        last = [tracker.update(f, t / 25 if timed else None) for f, t in zip(frames[1:], times[1:], strict=True)][-1]
        assert (last.box.overlap(boxes[-1]) > 0.7) == timed


def test_two_targets_do_not_end_up_on_one_object():
    gone = [START.moved(60 - time, 3) for time in range(26)]
    stays = [START.moved(time, 0) for time in range(30)] + [START.moved(30, time / 2) for time in range(40)]
    frames = render([[box, *gone[time : time + 1]] for time, box in enumerate(stays)])
    targets = MultiTracker("TIRCF")
    for box in stays[0], gone[0]:
        targets.add(frames[0], box)
    last = [targets.update(frame) for frame in frames[1:]][-1]
    assert sum(estimate.box.overlap(stays[-1]) > 0.3 for estimate in last.values()) == 1


def test_a_lost_target_does_not_leap_onto_a_distant_one_that_is_being_followed():
    gone = [START.moved(time, 0) for time in range(20)]
    stays = [Box(270 - 1.5 * time, 150, 16, 22) for time in range(85)]
    frames = render([[box, *gone[time : time + 1]] for time, box in enumerate(stays)], shape=(200, 300))
    targets = MultiTracker("TIRCF")
    first, second = targets.add(frames[0], START), targets.add(frames[0], stays[0])
    last = [targets.update(frame) for frame in frames[1:]][-1]
    assert last[second].box.overlap(stays[-1]) > 0.7 and not last[first].box.overlap(stays[-1])
    assert follow("TIRCF", frames, START)[-1].box.overlap(stays[-1]) > 0.7


@pytest.fixture
def calls(monkeypatch):
    """The number of crops in each call of the network."""
    counts, ask = [], network.ask
    monkeypatch.setattr(network, "ask", lambda queries: (queries and counts.append(len(queries))) or ask(queries))
    return counts


def test_targets_share_a_call_of_the_network_and_get_the_boxes_that_they_get_alone(calls):
    starts = [Box(20, 20, 16, 22), Box(220, 150, 20, 14), Box(20, 20, 16, 22)]
    frames = render([[box.moved(time, 0) for box in starts] for time in range(20)], shape=(200, 280))
    alone, targets = [[e.box for e in follow("TIRCF", frames, box)] for box in starts], MultiTracker("TIRCF")
    for box in starts:
        targets.add(frames[0], box)
    calls.clear()
    together = [[e.box for e in targets.update(frame).values()] for frame in frames[1:]]
    assert np.allclose(together, np.swapaxes(alone, 0, 1), atol=0.05) and calls == [3] * 19


def test_a_large_frame_gives_the_track_of_a_small_one():
    frames, boxes = film(20)
    large = [np.pad(frame, ((900, 300), (1100, 500)), "edge") for frame in frames]
    assert min(overlaps("TIRCF", large[:10] + large[9:], [b.moved(1100, 900) for b in boxes[:10] + boxes[9:]])) > 0.85


def test_a_learning_rate_of_0_keeps_what_the_first_frame_gave(monkeypatch):
    (frames, boxes), queries, ask = film(12), [], network.ask
    monkeypatch.setattr(network, "ask", lambda new: queries.extend(new) or ask(new))
    for rate, changes in (0, False), (0.03, True):
        assert overlaps(create("TIRCF", learning_rate=rate), frames, boxes)[-1] > 0.8
        early, late = queries[-11], queries[-1]
        assert (early.filter != late.filter).any() == (early.recent != late.recent).any() == changes


def test_the_gains_of_0_fix_the_size_and_the_aspect():
    boxes = [Box.around(60 + time / 2, 60, 20 * 1.01**time, 30) for time in range(40)]
    fixed, tied = (
        follow(create("TIRCF", **{name: 0}), render(boxes), boxes[0])[-1].box for name in ("size_gain", "aspect_gain")
    )
    assert fixed.size == pytest.approx((20, 30)) and tied.w > 21 and tied.w / tied.h == pytest.approx(2 / 3)


@pytest.mark.parametrize("option", ["filter", "motion_weight", "velocity_rate"])
def test_the_tracker_still_follows_without_a_part(option):
    frames, boxes = film(25)
    without = overlaps(create("TIRCF", **{option: 0}), frames, boxes)
    assert without != overlaps("TIRCF", frames, boxes) and min(without) > 0.7


def test_an_interval_runs_the_network_on_few_frames(calls):
    boxes = [START.moved(time, 0) for time in range(100)]
    assert min(overlaps(create("TIRCF", interval=4), render(boxes), boxes)) > 0.8
    assert 25 <= len(calls) <= 32


@pytest.mark.parametrize("frame", [29, 30, 31])
def test_an_interval_never_passes_over_a_jump_or_a_loss(frame):
    boxes, fast = [START.moved(time / 2, 0) for time in range(frame)], create("TIRCF", interval=4)
    jumped = boxes[-1].moved(7, -5)
    assert follow(fast, render([*boxes, jumped, jumped]), START)[-1].box.overlap(jumped) > 0.7
    assert not follow(fast, render([*boxes, None, None]), START)[-1].found


@pytest.mark.parametrize("interval", [1, 4])
def test_the_clips_with_a_crosshair_and_a_return_are_followed_to_their_ends(real_data, tmp_path, interval):
    with tarfile.open(real_data / "files/faults.tar.xz") as archive:
        wanted = [entry for entry in archive if any(word in entry.name for word in ("crosshair", "return_"))]
        archive.extractall(tmp_path, wanted, filter="data")
    labels = list(tmp_path.rglob("*.truth.txt"))
    assert len(labels) == 3
    for path in labels:
        truth, frames = np.loadtxt(path, delimiter=","), list(open_frames(str(path).replace("truth.txt", "mp4")))
        last = follow(create("TIRCF", interval=interval), frames, truth[0])[-1]
        assert last.box.overlap(Box(*truth[len(frames) - 1])) > 0.3, path.name
