"""TIRCF among clutter, look-alikes and other targets, and its options."""

import numpy as np
import pytest
import scipy.signal
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.quality.ablation import without
from tests.support.scenes import film, follow, render, texture
from vot_trackers import Box, MultiTracker, create
from vot_trackers.core.frames import Frame
from vot_trackers.core.levels import Levels
from vot_trackers.trackers.tircf import TircfOptions, flow, memory, rivals
from vot_trackers.trackers.tircf.camera import Camera
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.parameters import Parameters
from vot_trackers.trackers.tircf.pictures import Picture, Sight
from vot_trackers.trackers.tircf.refiner import Refiner

START = Box(30, 45, 16, 22)


def pictures(frames, box):
    levels = Levels(frames[0], box)
    return [Picture(Frame(frame[:, :, None], levels), Warp()) for frame in frames]


def overlaps(tracker, frames, boxes):
    return [e.box.overlap(box) for e, box in zip(follow(tracker, frames, boxes[0]), boxes[1:], strict=True)]


def behind_a_hedge(boxes):
    """A target of which only the top half shows over bright, still clutter."""
    hedge = (128 + 50 * texture(np.random.default_rng(1), (120, 160), 1.2)).clip(0, 255).astype(np.uint8)
    return [np.vstack([frame[:56], hedge[56:]]) for frame in render(boxes)]


@given(seed=st.integers(0, 99), dx=st.integers(-6, 6), dy=st.integers(1, 6))
def test_the_flow_matches_its_plain_twin(seed, dx, dy):
    random = np.random.default_rng(seed)
    still, layer = (40 * texture(random, (48, 48), 1.5) for _ in "ab")
    first, second, third = ((still + np.roll(layer, (n * dy, n * dx), (0, 1))).astype("f") for n in range(3))
    later, sooner = (third - second)[8:40, 8:40].astype(float), (second - first).astype(float)
    energies = scipy.signal.correlate2d(sooner**2, np.ones((32, 32)), "valid") * np.square(later).sum()
    scores = scipy.signal.correlate2d(sooner, later, "valid") / np.sqrt(energies + 1)
    found = flow._flow(third, second, first)
    row, col = np.unravel_index(scores.argmax(), scores.shape)
    curves = (
        np.polyfit([-1, 0, 1], line, 2) for line in (scores[row, col - 1 : col + 2], scores[row - 1 : row + 2, col])
    )
    assert (8 - col, 8 - row) == (dx, dy)
    x, y = (b / (2 * a) for a, b, _ in curves)
    assert found[:3] == pytest.approx((dx + x, dy + y, scores.max()), abs=1e-3)


@given(x=st.floats(-12, 12), y=st.floats(-12, 12))
def test_peaks_are_ranked_and_placed_between_cells(x, y):
    places = np.fft.fftfreq(32, 1 / 32)

    def bump(dx, dy):
        return np.exp(-(((places[:, None] - dy + 16) % 32 - 16) ** 2 + ((places - dx + 16) % 32 - 16) ** 2) / 4)

    first, second, *_ = memory._peaks((bump(x, y) + 0.5 * bump(x + 16, y)).astype("f"))
    assert first == pytest.approx((x, y, 1), abs=0.06) and second[1:] == pytest.approx((y, 0.5), abs=0.06)


def test_the_inverse_transform_by_matrices_is_numpys():
    maps = np.random.default_rng(0).standard_normal((32, 32))
    spectrum = np.fft.rfft2(maps).astype(np.complex64)
    assert np.allclose((memory._DOWN @ spectrum).view(np.float32) @ memory._ACROSS, maps, atol=1e-4)


def test_the_flow_carries_the_box_with_a_half_hidden_target():
    boxes = [Box(20 + 1.5 * time, 48, 34, 18) for time in range(60)]
    assert overlaps("TIRCF", behind_a_hedge(boxes), boxes)[-1] > 0.4
    with without("flow") as tracker:
        assert overlaps(tracker, behind_a_hedge(boxes), boxes)[-1] == 0


def test_the_gate_lowers_the_peak_of_a_still_twin():
    twin, boxes = START.moved(24, 0), [START.moved(0, 2 * time) for time in range(3)]
    first, second, third = pictures(render([[box, twin] for box in boxes]), START)
    heights = []
    for parameters in Parameters(), Parameters().changed({"filter.gate": 0}):
        model = memory.Memory(Sight(first, second), START, TircfOptions(), parameters.filter)
        response = model.respond(Sight(third, second), boxes[2])
        heights.append(response.at(complex(*twin.centre)).height / response.peaks(0)[0][1].height)
    assert heights[0] < 0.8 * heights[1]


def test_a_rival_is_followed_and_still_claims_its_course_when_it_merges_with_the_target():
    known = []
    for time in range(20):
        known = rivals.followed(rivals.predicted(known, Warp()), [0j, complex(40 - 2 * time, 0)], 0j, 20)
    known = rivals.predicted(known, Warp(1, 5, 0))
    assert len(known) == 1 and rivals.claim(known, 5 + 0j, 20)[1] > 0.9 > 0.01 > rivals.claim(known, 25 + 0j, 20)[1]


def test_the_quick_velocities_follow_a_turn():
    def miss():
        box = START
        motion = Motion(box, 0.1, Parameters().motion)
        for time in range(1, 60):
            prior, place = motion.predict(box, Warp(), 0), complex(*START.centre) + 30 * (1j ** (time / 12) - 1)
            motion.correct(prior, place, 0, 1.0)
            box = Box.around(place.real, place.imag, *START.size)
        return abs(place - prior.place)

    quick = miss()
    with without("quick velocities"):
        assert quick < 0.5 * miss()


def test_the_refiner_points_to_the_target_and_prefers_it_to_the_ground():
    later = START.moved(70, 20)
    first, before, now = pictures(render([START, later.moved(-4, 0), later], clutter=12), START)
    refiner, sight = Refiner(first, START), Sight(now, before)
    off = refiner.examine(sight, later.moved(-3, 3).scaled(1.3, 0.8))
    assert off.correction.dx > 0.05 and off.correction.dy < -0.05 and off.correction.across < 0 < off.correction.down
    assert off.logit > refiner.examine(sight, START).logit + 2


def test_the_refiner_shrinks_a_box_that_the_target_has_left_too_wide():
    boxes = [Box.around(40 + time, 60, 30 if time < 10 else 18, 30) for time in range(70)]
    with without("refiner") as tracker:
        assert overlaps("TIRCF", render(boxes), boxes)[-1] > overlaps(tracker, render(boxes), boxes)[-1] + 0.1


def test_the_outline_keeps_up_with_steady_growth():
    boxes = [Box.around(80, 60, 20 * 1.012**time, 26 * 1.012**time) for time in range(60)]
    with without("outline") as tracker:
        assert overlaps("TIRCF", render(boxes), boxes)[-1] > overlaps(tracker, render(boxes), boxes)[-1] + 0.05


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


def test_targets_share_the_cameras_work_and_get_the_boxes_that_they_get_alone(monkeypatch):
    starts = [Box(20, 20, 16, 22), Box(220, 150, 20, 14), Box(20, 20, 16, 22)]
    frames = render([[box.moved(time, 0) for box in starts] for time in range(20)], shape=(200, 280))
    alone, shots, shoot = [follow("TIRCF", frames, box) for box in starts], [], Camera.shoot
    monkeypatch.setattr(Camera, "shoot", lambda *args: shots.append(shoot(*args)))
    targets = MultiTracker("TIRCF")
    for box in starts:
        targets.add(frames[0], box)
    assert [tuple(targets.update(frame).values()) for frame in frames[1:]] == list(zip(*alone, strict=True))
    assert len(shots) == 19


def test_a_large_frame_gives_the_track_of_a_small_one():
    frames, boxes = film(20)
    large = [np.pad(frame, ((900, 300), (1100, 500)), "edge") for frame in frames]
    assert min(overlaps("TIRCF", large[:10] + large[9:], [b.moved(1100, 900) for b in boxes[:10] + boxes[9:]])) > 0.85


def test_a_learning_rate_of_0_keeps_the_first_filter():
    frames, boxes = film(30)
    for rate, changes in (0, False), (0.03, True):
        tracker = create("TIRCF", learning_rate=rate)
        follow(tracker, frames[:2], boxes[0])
        looks = tracker._proposer.looks
        before = looks.memory._filter.weights.copy(), looks.outline._running.copy()
        assert [tracker.update(frame) for frame in frames[2:]][-1].box.overlap(boxes[-1]) > 0.8
        assert (
            (before[0] != looks.memory._filter.weights).any() == (before[1] != looks.outline._running).any() == changes
        )


def test_the_gains_of_0_fix_the_size_and_the_aspect():
    boxes = [Box.around(60 + time / 2, 60, 20 * 1.01**time, 30) for time in range(40)]
    fixed, tied = (
        follow(create("TIRCF", **{name: 0}), render(boxes), boxes[0])[-1].box for name in ("size_gain", "aspect_gain")
    )
    assert fixed.size == pytest.approx((20, 30)) and tied.w > 21 and tied.w / tied.h == pytest.approx(2 / 3)


@pytest.mark.parametrize(("speed", "least", "most"), [(0.5, 0.3, 0.5), (2.5, 0.95, 1)])
def test_most_frames_of_a_slow_target_take_only_a_glance(monkeypatch, speed, least, most):
    boxes = [START.moved(speed * time, 0) for time in range(100)]
    frames, calls, respond = render(boxes, shape=(120, 320)), [], memory.Memory.respond
    monkeypatch.setattr(memory.Memory, "respond", lambda *args: calls.append(1) or respond(*args))
    assert min(overlaps("TIRCF", frames, boxes)) > 0.8
    assert least <= len(calls) / 99 <= most


@pytest.mark.parametrize("frame", [30, 31, 32])
def test_a_glance_never_passes_over_a_jump_or_a_loss(frame):
    boxes = [START.moved(time / 2, 0) for time in range(frame)]
    jumped = boxes[-1].moved(7, -5)
    assert follow("TIRCF", render([*boxes, jumped]), START)[-1].box.overlap(jumped) > 0.7
    assert not follow("TIRCF", render([*boxes, None]), START)[-1].found
