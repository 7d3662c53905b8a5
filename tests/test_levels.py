"""The mapping of a camera's numbers to grey levels."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made_scenes import film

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
