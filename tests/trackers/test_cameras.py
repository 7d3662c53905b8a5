"""What real cameras and real boxes bring, for every id."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vot_trackers
from tests.support.scenes import film, follow
from vot_trackers import Box

pytestmark = pytest.mark.parametrize("name", vot_trackers.names())
FRAMES, BOXES = film(14)


def boxes_of(name, frames):
    return np.array([estimate.box for estimate in follow(name, frames, BOXES[0])])


def assert_alike(boxes, expected):
    """A near tie between two scales may fall the other way, so sizes agree less closely than centres."""
    assert boxes[:, :2] + boxes[:, 2:] / 2 == pytest.approx(expected[:, :2] + expected[:, 2:] / 2, abs=1.1)
    assert boxes[:, 2:] == pytest.approx(expected[:, 2:], rel=0.1)


def counts(frame):
    return frame.astype(np.uint16) * 2 + 30_000


def assert_sane(estimates, start, shape):
    for (x, y, w, h), confidence in estimates:
        assert 0 < w <= max(shape[1], start.w) + 1e-6 and 0 < h <= max(shape[0], start.h) + 1e-6
        assert -w - 4 <= x <= shape[1] + 4 and -h - 4 <= y <= shape[0] + 4
        assert 0 <= confidence <= 1


def test_the_way_that_grey_is_stored_does_not_matter(name):
    expected = boxes_of(name, FRAMES[:5])
    for store in (
        np.asfortranarray,
        lambda f: f[..., None],
        lambda f: np.dstack([f, f, f]),
        lambda f: np.dstack([f, f, f, np.full_like(f, 255)]),
        lambda f: np.repeat(f[::-1], 2, axis=1)[::-1, ::2],
        lambda f: np.broadcast_to(f, f.shape),  # read-only
        lambda f: f.astype(">u2"),
        lambda f: f.astype(np.int32),
        lambda f: f.astype(np.float16),
    ):
        assert np.array_equal(boxes_of(name, [store(frame) for frame in FRAMES[:5]]), expected)


def test_units_and_offset_do_not_matter(name):
    expected = boxes_of(name, FRAMES)
    for convert in (counts, lambda f: f.astype(np.float32) / 50 - 20, lambda f: f * 1e-9 + 1e-6):
        assert_alike(boxes_of(name, [convert(frame) for frame in FRAMES]), expected)


def stuck_pixels(index, frame):
    frame[5::23, 7::19], frame[15::23, 16::19] = 65535, 0
    return frame


def shutter_jump(index, frame):
    return frame + 3000 * (index > 5)


def hot_object(index, frame):
    frame[:30, 160 - 3 * index :] = 60_000
    return frame


def nan_pixels(index, frame):
    frame = frame.astype(np.float32)
    frame[index::11, ::7], frame[3, 3] = np.nan, np.inf
    return frame


@pytest.mark.parametrize("fault", [stuck_pixels, shutter_jump, hot_object, nan_pixels])
def test_a_sensor_fault_leaves_the_track_alone(name, fault):
    frames = [fault(index, counts(frame)) for index, frame in enumerate(FRAMES)]
    assert_alike(boxes_of(name, frames), boxes_of(name, FRAMES))


@pytest.mark.parametrize("value", [0, 128, np.nan])
def test_blank_frames_are_waited_out(name, value):
    blank = np.full(FRAMES[0].shape, value)
    estimates = follow(name, [*FRAMES[:4], blank, blank, *FRAMES[4:]], BOXES[0])
    assert estimates[3] == estimates[4] == (estimates[2].box, 0)
    assert estimates[:3] + estimates[5:] == follow(name, FRAMES, BOXES[0])


def test_a_black_first_frame_puts_off_the_start(name):
    assert follow(name, [0 * FRAMES[0], *FRAMES], BOXES[0])[1:] == follow(name, FRAMES, BOXES[0])


def test_the_box_stays_on_a_frozen_frame(name):
    estimates = follow(name, [*FRAMES[:6], *[FRAMES[5]] * 40], BOXES[0])
    assert estimates[-1].box.overlap(BOXES[5]) > 0.75


@pytest.mark.parametrize(
    "box",
    [(50.3, 50.7, 0.4, 0.2), (50, 50, 2, 2), (0, 60, 160, 1), (80, 0, 1, 120), (-20, -25, 24, 30), (0, 0, 160, 120)],
)
def test_an_odd_box_keeps_about_its_size(name, box):
    estimates = follow(name, FRAMES[:4], box)
    assert_sane(estimates, Box(*box), FRAMES[0].shape)
    assert estimates[0].box.size == pytest.approx(box[2:], rel=0.4)


@settings(max_examples=15)
@given(
    shape=st.tuples(st.integers(1, 60), st.integers(1, 60)),
    place=st.tuples(st.floats(0.01, 0.99), st.floats(0.01, 0.99)),
    size=st.tuples(st.floats(1e-3, 3.9), st.floats(1e-3, 3.9)),
    kind=st.sampled_from([np.uint8, np.uint16, np.float32]),
    levels=st.sampled_from([2, 256]),
)
def test_noise_gives_a_sane_box(name, shape, place, size, kind, levels):
    frames = np.random.default_rng(0).integers(0, levels, (6, *shape)).astype(kind)
    box = Box.around(place[0] * shape[1], place[1] * shape[0], size[0] * shape[1], size[1] * shape[0])
    assert_sane(follow(name, frames, box), box, shape)


def test_a_huge_target_in_4k_frames(name):
    frames = [np.repeat(np.repeat(frame, 18, axis=0), 24, axis=1) for frame in FRAMES[:4]]
    start, end = (Box(*np.multiply(BOXES[index], (24, 18, 24, 18))) for index in (0, 3))
    assert follow(name, frames, start)[-1].box.overlap(end) > 0.8
    assert_sane(follow(name, frames[:2], (0, 0, 3840, 2160)), Box(0, 0, 3840, 2160), (2160, 3840))
