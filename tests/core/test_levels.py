"""The mapping of a camera's numbers to grey levels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import film
from vot_trackers import Box, create
from vot_trackers.core.levels import Levels

(FIRST, SECOND), (BOX, _) = film(2)


def grey(first, *later):
    levels = Levels(first, BOX)
    for frame in later:
        levels.follow(frame[..., None], BOX)
    return levels.grey([first, *later][-1][..., None])


def test_the_first_frame_fills_the_range():
    assert np.percentile(grey(FIRST), [0.25, 99.75]) == pytest.approx([0, 255], abs=8)


@given(gain=st.floats(1e-6, 1e6), offset=st.floats(-1e4, 1e4))
def test_any_gain_and_offset_give_the_same_levels(gain, offset):
    assert np.allclose(grey((FIRST + offset) * gain, (SECOND + offset) * gain), grey(FIRST, SECOND), atol=1e-2)


@given(jump=st.integers(20, 9000), sign=st.sampled_from([-1, 1]))
def test_a_jump_of_the_whole_frame_is_taken_out(jump, sign):
    assert np.allclose(grey(FIRST, SECOND + float(sign * jump)), grey(FIRST, SECOND), atol=2)


def test_a_hot_object_does_not_change_the_rest():
    hot = SECOND.astype(np.uint16)
    hot[:, 110:] = 60_000
    assert np.array_equal(grey(FIRST, hot)[:, :109], grey(FIRST, SECOND)[:, :109])


def test_a_hot_object_in_the_first_frame_leaves_the_target_its_contrast():
    hot = FIRST.astype(np.uint16)
    hot[:, 110:] = 60_000
    assert grey(hot)[45:65, 45:60].mean() - grey(hot)[80:, :30].mean() > 30


@pytest.mark.parametrize("value", [0, 65535, np.nan, -np.inf])
def test_a_stuck_pixel_takes_its_neighbours_mean(value):
    frame = FIRST + 3000.0
    frame[50, 50] = value
    around = grey(frame)[49:52, 49:52].ravel()
    assert around[4] == pytest.approx(np.delete(around, 4).mean(), abs=1e-3)


def test_slow_drift_is_followed():
    random = np.random.default_rng(0)
    frames = [FIRST + 0.5 * time + 3 * random.standard_normal(FIRST.shape) for time in range(1200)]
    end = grey(*frames)
    assert end[45:65, 45:60].mean() - end[80:, :30].mean() > 120


def with_telemetry(frame, rows):
    """The frame as 14-bit counts with status words in these rows, and with its own edge repeated there."""
    clean, words = frame.astype(np.uint16) + 3000, np.zeros((len(rows), frame.shape[1]), np.uint16)
    clean[rows] = clean[len(rows) if rows[0] == 0 else rows[0] - 1]
    words[0, :40] = np.random.default_rng(0).integers(0, 65536, 40)
    sent = clean.copy()
    sent[rows] = words
    return sent, clean


@pytest.mark.parametrize("rows", [[-1], [-2, -1], [-3, -2, -1], [0, 1], [0, 1, 2, 3]])
def test_rows_of_telemetry_change_no_level(rows):
    sent, clean = with_telemetry(FIRST, rows)
    assert np.array_equal(Levels(sent, BOX).show(sent), Levels(clean, BOX).show(clean))
    assert np.array_equal(Levels(sent, BOX).picture(sent), clean)


def test_what_only_reaches_the_edge_is_no_telemetry():
    frame = FIRST + 3000.0
    frame[-9:, 20:50] = frame[0, ::60] = 60_000  # a fire, and stuck pixels
    assert Levels(frame, BOX).picture(frame) is frame
    frame[:3, 80:110] = 60_000
    assert Levels(frame, Box(80, 0, 30, 3)).picture(frame) is frame


@pytest.mark.parametrize("rows", [[-2, -1], [0, 1, 2]])
def test_rows_of_telemetry_change_no_track_even_beside_the_target(rows):
    frames, boxes = film(8)
    edge = slice(None, 70) if rows[0] else slice(40, None)
    tracks = []
    for clip in zip(*(with_telemetry(frame[edge], rows) for frame in frames), strict=True):
        tracker = create("MOSSE")
        tracker.init(clip[0], Box(*boxes[0]).moved(0, -(edge.start or 0)))
        tracks.append([tracker.update(frame) for frame in clip[1:]])
    assert tracks[0] == tracks[1]
