"""Speeds, distances and temperatures, on boxes that are given exactly."""

import cv2
import numpy as np
import pytest

from vot_trackers import Box, Estimate
from vot_trackers.footage.stream import Exposure
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import Meter

GROUND = cv2.GaussianBlur(np.random.default_rng(0).normal(3000, 400, (240, 520)).astype(np.float32), (0, 0), 2)


def step(number, x, pan=0, confidence=1.0, aspect=1.0, **marks):
    """A target at `x` on the ground, seen by a camera that has moved `pan` pixels. Ten frames make a second."""
    exposure = Exposure(number, GROUND[:, pan : pan + 320].copy(), number / 10, aspect=aspect)
    estimates = Estimates(exposure, {0: Estimate(Box(x - pan, 100, 16, 16), confidence)})
    vars(estimates).update(marks)
    return estimates


def measured(steps, names=("speed",), **settings):
    meter = Meter(names, steps[0].exposure, **settings)
    return [meter.measure(each).get(0) for each in steps]


@pytest.mark.parametrize(("walk", "pan"), [(3, 0), (3, 3), (0, 4), (-2, 2)])
def test_speed_is_over_the_ground(walk, pan):
    rows = measured([step(n, 200 + walk * n, pan * n) for n in range(25)], scale=0.05)
    assert rows[0].speed is None
    assert [row.speed for row in rows[5:]] == pytest.approx([abs(walk) * 10 * 0.05] * 20, abs=0.08)
    assert rows[-1].distance == pytest.approx(abs(walk) * 24 * 0.05, abs=0.15)


def test_dropped_frames_and_wide_pixels_count():
    rows = measured([step(n, 100 + 2 * n, aspect=1.5) for n in (0, 1, 2, 9, 10, 20)])
    assert [row.speed for row in rows[1:]] == pytest.approx([30] * 5)


def test_a_shivering_box_goes_nowhere():
    rows = measured([step(n, 100 + 0.8 * (n % 2)) for n in range(41)])
    assert rows[-1].distance == pytest.approx(0, abs=1e-6)


def test_a_correction_is_no_movement():
    rows = measured([step(n, 100 + n + 80 * (n >= 10), prompted={0} if n == 10 else set()) for n in range(20)])
    assert max(row.speed or 0 for row in rows) == pytest.approx(10) and rows[-1].distance == pytest.approx(18)


def test_body_is_the_mean_of_the_objects_own_pixels():
    frame = np.random.default_rng(0).normal(3000, 3, (120, 160)).astype(np.float32)
    cv2.ellipse(frame, (80, 60), (18, 9), 35, 0, 360, 3700, -1)
    estimates = Estimates(Exposure(0, frame, 0.0, lambda counts: counts / 100), {0: Estimate(Box(64, 47, 33, 27), 1)})
    (row,) = measured([estimates], ("body", "mean"))
    assert row.body == pytest.approx(37, abs=0.5) and row.mean < 35


def test_a_lost_target_has_no_measurements_and_a_hidden_one_no_temperature():
    seen, lost, hidden = measured(
        [step(0, 50), step(1, 52, confidence=0.4), step(2, 54, occluded={0})], ("speed", "max")
    )
    assert seen.max == GROUND[100:116, 50:66].max() and lost is None
    assert (hidden.cx, hidden.max) == (62, None) and hidden.speed == pytest.approx(20)
