"""TIRCF's numerics, against plain twins."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import render, texture
from vot_trackers import Box
from vot_trackers.core.camera import Warp
from vot_trackers.core.frames import Frame
from vot_trackers.core.levels import Levels
from vot_trackers.trackers.tircf import geometry, network
from vot_trackers.trackers.tircf.association import associate, is_taken
from vot_trackers.trackers.tircf.matching import grey_template, match_near
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Answer, Candidate, Query
from vot_trackers.trackers.tircf.parameters import Parameters
from vot_trackers.trackers.tircf.search import correlation

BOX = Box(30, 45, 16, 22)
P = Parameters()
offsets = st.floats(-0.6, 0.6)


@given(x=offsets, y=offsets, w=st.floats(0.5, 1.3), h=st.floats(0.5, 1.3))
def test_a_template_samples_the_maps_across_its_box(x, y, w, h):
    across, down = np.meshgrid(geometry.PLACES, geometry.PLACES)
    steps = np.linspace(-0.5, 0.5, geometry.TEMPLATE_CELLS)
    sampled = geometry.template_weights(x, y, w, h) @ (across + 1j * down).ravel()
    assert np.abs(sampled - (x + w * steps + 1j * (y + h * steps[:, None])).ravel()).max() < 0.023  # 1/64 on each axis


@given(x=offsets, y=offsets)
def test_the_desired_peak_is_a_gaussians_spectrum(x, y):
    places = (np.arange(geometry.FINE_CELLS) / geometry.FINE_CELLS - 0.5) * geometry.CONTEXT
    wanted = np.exp(-((places - x) ** 2 + (places[:, None] - y) ** 2) / (2 * geometry.PEAK**2))
    peak = np.fft.irfft2(geometry.desired_peak(x, y).conj(), axes=(1, 0))
    assert np.abs(peak - wanted).max() < 0.05


def test_the_maps_become_boxes_and_odds():
    maps = np.zeros((7, geometry.CELLS, geometry.CELLS), np.float32)
    maps[0] = -20
    maps[0, 6, 8:10], maps[0, 2, 2], maps[3] = np.log([3, 1]), -1, 2  # The right side is half a box further out.
    first, second = network.candidates(Answer(Query(BOX, *4 * [None]), maps, None, None))
    across = geometry.PLACES[8:10] @ [0.75, 0.25]
    assert first.box == pytest.approx((BOX.x + across * 16, BOX.y + geometry.PLACES[6] * 22, 24, 22), abs=1e-3)
    assert (first.odds, second.odds) == pytest.approx((np.log(4), -1), abs=1e-4)


@given(seed=st.integers(0, 99), elapsed=st.floats(1, 5))
def test_the_motion_model_is_a_kalman_filter(seed, elapsed):
    random, motion = np.random.default_rng(seed), Motion.at(BOX, P, 0.1)
    state, moved = np.array([motion.place, 0]), np.array([[1, elapsed], [0, 1]])
    spread = np.diag([0, P.first_miss**2])
    for _ in range(8):
        spread = moved @ spread @ moved.T + elapsed * motion.miss * np.diag([P.wander, 0.1**2])
        state, error = moved @ state, random.uniform(0.02, 0.2)
        place = state[0] + complex(*random.normal(0, 3, 2))
        gain = spread[0] / (spread[0, 0] + error**2)
        state, spread = state + gain * (place - state[0]), spread - np.outer(gain, spread[0])
        motion = motion.predict(Warp(), elapsed, P, 0.1).correct(place, error, P)
        assert (motion.place, motion.velocity) == pytest.approx(tuple(state))


def test_a_scene_that_expands_and_rolls_moves_the_box_but_keeps_its_size():
    warp = Warp(1.05 * 1j**0.1, 3 - 2j)
    box = Motion.at(BOX, P, 0.1).predict(warp, 1, P, 0.1).box
    assert box.size == BOX.size and box.centre == pytest.approx(warp.box(BOX).centre)


def candidate(dx, odds):
    return Candidate(BOX.moved(dx, 0), odds, 0.04, 0.08, Answer(Query(BOX, *4 * [None]), None, None, None))


def test_association_weighs_looks_and_distance():
    prior, near = Motion.at(BOX, P, 0.1), candidate(-4, 3)
    assert associate([candidate(9, 3), near], prior, 5, 6, P).candidate is near
    better = candidate(9, 5)
    assert associate([better, near], prior, 5, 6, P).candidate is better


def test_a_faint_find_is_taken_after_a_sudden_loss_but_not_after_a_gradual_one():
    prior, gone, faint = Motion.at(BOX, P, 0.1), candidate(0, -5), candidate(60, 1)
    faint = faint._replace(answer=Answer(Query(faint.box, *4 * [None]), None, None, None))
    assert associate([gone, faint], prior, 5, 6, P).far and not associate([gone, faint], prior, -4, 6, P).far


def test_a_place_goes_to_the_target_whose_prediction_fits_it_best():
    assert is_taken(BOX, BOX.moved(4, 0), [BOX.moved(2, 0)]) and not is_taken(BOX, BOX.moved(1, 0), [BOX.moved(2, 0)])
    assert is_taken(BOX, None, [BOX.moved(2, 0)]) and not is_taken(BOX, None, [BOX.moved(9, 0)])


@given(side=st.sampled_from([3, 5, 9]), contrast=st.floats(2, 60))
def test_the_searchs_match_is_a_normalised_correlation(side, contrast):
    random = np.random.default_rng(0)
    picture, template = (
        (100 + contrast * texture(random, (20, 24), 1)).astype("f"),
        20 * texture(random, (side, side), 1),
    )
    template = (template - template.mean()).astype("f")
    spread, variance = scipy.ndimage.generic_filter(picture, np.var, side, mode="mirror"), template.var() + 1
    product = scipy.ndimage.correlate(picture, template, mode="mirror") / side**2
    assert np.allclose(
        correlation(picture, template), product / np.sqrt(variance * spread.clip(variance / 4)), atol=5e-3
    )


@given(dx=st.floats(-2, 2), dy=st.floats(-2, 2))
def test_grey_levels_are_matched_to_a_fraction_of_a_pixel(dx, dy):
    pictures = render([BOX, BOX.moved(dx, dy), None])
    first, moved, gone = (Frame(picture[:, :, None], Levels(pictures[0], BOX)) for picture in pictures)
    place, likeness = match_near(moved, grey_template(first, BOX), BOX)
    assert abs(place - complex(*BOX.moved(dx, dy).centre)) < 0.3
    assert likeness > P.likeness > match_near(gone, grey_template(first, BOX), BOX)[1]
