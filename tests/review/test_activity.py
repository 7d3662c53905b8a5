import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import render
from vot_trackers import Box
from vot_trackers.review.activity import Activity


def measured(frames):
    activity = Activity()
    return np.array([activity.measure(frame) for frame in frames])


@pytest.mark.parametrize("size", [4, 30])
@pytest.mark.parametrize("units", [lambda frames: frames, lambda frames: frames * 0.01 - 20.0])
def test_movement_shows_and_noise_does_not(size, units):
    boxes = [None] * 10 + [Box(20 + 2 * step, 40, size, size) for step in range(10)]
    activity = measured(units(np.array(render(boxes))))
    assert activity[:10].max() < 0.1 and activity[10:].min() > 0.2


def test_level_jumps_telemetry_and_missing_pixels_are_no_movement():
    frames = np.array(render([None] * 20), np.float32)
    frames[8:] += 300
    frames[:, :2] = np.random.default_rng(0).integers(0, 65535, (20, 2, 160))
    frames[:5, 50:60, 50:60] = np.nan
    assert measured(frames).max() < 0.1


@given(st.integers(1, 40), st.integers(1, 700), st.sampled_from([(), (1,), (3,), (4,)]))
def test_any_frames_get_a_share(rows, cols, channels):
    activity = measured(np.random.default_rng(rows).integers(0, 255, (3, rows, cols, *channels), np.uint8))
    assert ((activity >= 0) & (activity <= 1)).all()
