"""Joining a forward and a backward run, on runs whose errors are known."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vot_trackers import Box
from vot_trackers.tracking.joining import alone, joined, overlaps

SIZE, ALONG = (640, 480), np.linspace(0, 1, 61)
TRUTH = np.c_[100 + 120 * ALONG, 200 + 40 * np.sin(np.pi * ALONG), np.full((61, 2), (20.0, 40.0))]


def run(dx=0.0, confidence=0.9):
    rows = np.c_[TRUTH, np.ones(61) * confidence]
    rows[:, 0] += dx
    return rows


def test_the_drift_that_shows_at_the_far_prompt_is_taken_out():
    rows = joined(run(8 * ALONG), run(6 * ALONG[::-1]), SIZE)
    np.testing.assert_allclose(rows["box"], TRUTH, atol=0.1)
    assert not rows["doubtful"].any() and not rows["occluded"].any()


def test_jitter_is_averaged_and_a_shaking_camera_is_kept():
    noise = np.random.default_rng(0).normal(0, 0.4, (3, 61)) * (ALONG % 1 > 0)
    shake = 20 * noise[2]
    rows = joined(run(shake + noise[0]), run(shake + noise[1]), SIZE)
    assert np.std(rows["box"][:, 0] - TRUTH[:, 0] - shake) < 0.8 * noise[:2].std()


@pytest.mark.parametrize("direction", [0, 1])
def test_a_run_that_goes_off_with_another_object_is_dropped_however_sure_it_is(direction):
    astray = run(100 * (ALONG[:: 1 - 2 * direction] > 0.5), 1.0)
    rows = joined(*[astray, run(0, 0.8)][:: 1 - 2 * direction], SIZE)
    np.testing.assert_allclose(rows["box"], TRUTH, atol=0.1)
    assert rows["doubtful"][1:-1].tolist() == (astray[1:-1, 0] != TRUTH[1:-1, 0]).tolist()


def test_a_target_that_both_runs_lose_is_carried_across_and_marked():
    forwards, backwards = run(), run()
    forwards[25:], backwards[:36] = (*TRUTH[24], 0.1), (*TRUTH[36], 0.1)
    forwards[25:, 1], backwards[:36, 1] = 0, 400
    rows = joined(forwards, backwards, SIZE)
    assert np.flatnonzero(rows["occluded"]).tolist() == list(range(25, 36))
    assert overlaps(rows["box"], TRUTH).min() > 0.9 and rows["confidence"].min() == 0.5
    assert rows["doubtful"][25:36].all()


def test_one_run_bridges_a_hiding_but_not_an_absence_or_its_end():
    hidden = run()
    hidden[20:30], hidden[55:, 4] = (0, 0, 5, 5, 0.2), 0.3
    rows = alone(hidden, SIZE)
    assert np.flatnonzero(rows["occluded"]).tolist() == list(range(20, 30))
    assert overlaps(rows["box"], TRUTH).min() > 0.9 and rows["confidence"][55:].max() == 0.3
    away = np.c_[np.abs(4.0 * np.arange(-30, 31)) - 60, np.full((61, 4), (200, 20, 40, 0.9))]
    away[away[:, 0] < -10, 4] = 0.1
    assert not alone(away, SIZE)["occluded"].any()


ROWS = st.tuples(st.floats(-50, 700), st.floats(-50, 500), st.floats(0.5, 900), st.floats(0.5, 900), st.floats(0, 1))


@given(st.lists(st.tuples(ROWS, ROWS), min_size=3, max_size=40))
def test_any_two_runs_give_proper_boxes_through_both_prompts(pairs):
    forwards, backwards = np.array(pairs).transpose(1, 0, 2)
    forwards[0, 4] = backwards[-1, 4] = 1
    rows = joined(forwards, backwards, SIZE)
    assert np.isfinite(rows["box"]).all() and (rows["box"][:, 2:] > 0).all()
    assert rows["box"][[0, -1]].tolist() == [forwards[0, :4].tolist(), backwards[-1, :4].tolist()]
    assert rows["confidence"][[0, -1]].tolist() == [1, 1]
    expected = [Box(*one[:4]).overlap(Box(*other[:4])) for one, other in zip(forwards, backwards, strict=True)]
    np.testing.assert_allclose(overlaps(forwards, backwards), expected, atol=1e-9)
