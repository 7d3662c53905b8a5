"""What is particular to each of the papers' trackers."""

import math

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

import vot_trackers
from benchmarks import clips
from tests.support.plain import cell_averages, history_weights, lanes_of, least_squares, shifts_of, texture
from tests.support.scenes import follow, render
from vot_trackers.core.box import Box
from vot_trackers.core.feature import pooled
from vot_trackers.datasets.labels.groundtruth import bounds
from vot_trackers.numerics.response import gaussian
from vot_trackers.trackers.dsst import Dsst, DsstOptions
from vot_trackers.trackers.mosse import MosseFilter, MosseOptions, preprocess
from vot_trackers.trackers.otbmr import BooleanAttention, OtbmrOptions
from vot_trackers.trackers.otcs import ShiftFilter
from vot_trackers.trackers.shared.attentive import AttentiveOptions, local_reach
from vot_trackers.trackers.shared.window import Window
from vot_trackers.trackers.srdcf import Srdcf, SrdcfOptions, _search_window, spatial_penalty

SCALING = [f"{family}_{feature}" for family in ("DSST", "SRDCF") for feature in ("RAW", "HOG", "GIST", "IRS")]
rates, seeds = st.floats(0.01, 0.9), st.integers(0, 999)
SCENE, START = texture((160, 200), 0, blur=2), Box(84, 60, 32, 40)


@pytest.mark.parametrize("name", [*SCALING, "MOSSE", "TBOOST", "OTCS", "OTBMR"])
def test_a_steady_drift_is_followed(name):
    # SRDCF keeps the best 4-pixel cell when Newton's method fails, as it can on a sharp peak midway between cells.
    tolerance = 2.5 if name.startswith("SRDCF") else 1
    tracker = vot_trackers.create(name)
    tracker.init(SCENE, START)
    for step in range(1, 9):
        box = tracker.update(np.roll(SCENE, (-2 * step, 3 * step), (0, 1))).box
        assert list(box) == pytest.approx(list(START.moved(3 * step, -2 * step)), abs=tolerance)


@pytest.mark.parametrize("name", ["DSST_HOG", "SRDCF_HOG"])
@pytest.mark.parametrize("zoom", [0.985, 1.015])
def test_a_steady_zoom_is_followed(name, zoom):
    tracker = vot_trackers.create(name)
    tracker.init(SCENE, START)
    for shrink in zoom ** -np.arange(1, 13):
        frame = scipy.ndimage.affine_transform(
            SCENE, [shrink, shrink], np.array([79.5, 99.5]) * (1 - shrink), mode="wrap"
        )
        box = tracker.update(frame).box
    assert box.size == pytest.approx(START.scaled(zoom**12, zoom**12).size, rel=0.03)
    assert box.centre == pytest.approx(START.centre, abs=1)


@pytest.mark.parametrize("name", [*SCALING, "MOSSE", "TBOOST", "OTCS", "OTBMR"])
def test_a_followed_target_counts_as_found_and_confidence_falls_when_it_vanishes(name):
    boxes = [Box(40 + 1.5 * time, 40, 24, 30) for time in range(8)]
    *followed, lost = follow(name, render([*boxes, None]), boxes[0])
    assert all(estimate.found and estimate.confidence > lost.confidence + 0.1 for estimate in followed)


class Gradients:
    """A user's own feature, as the manual shows it."""

    channels = 2

    def __call__(self, patches, cell):
        return pooled(np.stack(np.gradient(patches / 255, axis=(1, 2)), axis=1), cell)


@pytest.mark.parametrize(("kind", "options"), [(Dsst, DsstOptions), (Srdcf, SrdcfOptions)])
def test_a_users_feature_is_an_argument(kind, options):
    (estimate,) = follow(kind(options(), Gradients()), [SCENE, np.roll(SCENE, 4, 1)], START)
    assert estimate.box.overlap(START.moved(4, 0)) > 0.9


def test_srdcf_reaches_further_than_dssts_window():
    found, random = {}, np.random.default_rng(0)
    for name in "DSST_HOG", "SRDCF_HOG":
        frames = random.normal(60, 2, (2, 160, 200))
        frames[0, 60:100, 84:116] = frames[1, 60:100, 120:152] = SCENE[:40, :32]
        tracker = vot_trackers.create(name)
        tracker.init(frames[0], START)
        found[name] = tracker.update(frames[1]).box.overlap(START.moved(36, 0))
    assert found["SRDCF_HOG"] > 0.85 > found["DSST_HOG"]


@pytest.mark.parametrize(("side", "cell", "cells"), [(9, 1, 36), (15, 2, 30), (24, 3, 32), (40, 4, 40), (300, 4, 50)])
def test_srdcfs_grid_is_the_published_one(side, cell, cells):
    window = _search_window(Box(0, 0, side, side), SrdcfOptions())
    assert (window.cell, window.shape) == (cell, (cells, cells))
    assert window.target == pytest.approx((cells / 4, cells / 4))


@pytest.mark.parametrize("sequence", ["ltir_horse", "ptb_airplane"])
def test_srdcf_on_gist_leaves_a_cold_edge_for_the_target(real_data, sequence):
    (clip,) = clips.load(real_data / "thermal" / sequence, length=60)
    last = follow("SRDCF_GIST", clip.frames, bounds(clip.truth[0]))[-1]
    assert last.box.overlap(Box(*bounds(clip.truth[-1]))) > 0.6


def test_srdcf_on_gist_keeps_its_filter_off_a_cold_line_beside_the_target():
    def frame(step):
        pixels = texture((160, 200), 1, blur=1) / 40 + 70
        pixels[106:108, 60:140] = pixels[40:106, 122:124] = 0
        pixels[60:100, 84 - step : 116 - step] = SCENE[:40, :32] / 8 + 190
        return pixels

    def moved(**options):
        return START.x - follow(vot_trackers.create("SRDCF_GIST", **options), [*map(frame, range(13))], START)[-1].box.x

    assert moved() == pytest.approx(12, abs=2)
    assert moved(start_steps=0) < 6


def test_srdcfs_penalty_is_the_published_one():
    penalty = spatial_penalty(Window((50, 50), 4, (12.5, 12.5)), SrdcfOptions())
    assert (np.abs(np.fft.fft2(penalty)) > 1).sum() == 9
    assert penalty[25, 25] == penalty.min()
    assert [penalty[25, 25], penalty[25, 31], penalty.max()] == pytest.approx([0.1, 0.824, 75.1], rel=1e-3)


def test_srdcfs_whole_penalty_is_a_bowl_that_fits_the_target():
    penalty = spatial_penalty(Window((21, 21), 4, (4, 10)), SrdcfOptions(sparsity=0))
    assert [penalty[10, 10], penalty[10, 12], penalty[15, 10], penalty[15, 12]] == pytest.approx([0.1, 3, 3, 5.9])


@given(rates, seeds)
@settings(max_examples=10)
def test_mosse_is_the_dense_ridge_solution_over_its_history(rate, seed):
    window = Window((8, 10), 1, (5, 4))
    patches = [texture(window.shape, seed + n, blur=0.5) for n in range(4)]
    logarithms = [np.log1p(patch) - np.log1p(patch).mean() for patch in patches]
    *samples, probe = (values / np.linalg.norm(values) * window.taper for values in logarithms)
    model = MosseFilter(patches[0], window, MosseOptions(warps=0, learning_rate=rate))
    for patch in patches[1:3]:
        model.learn(np.fft.rfft2(preprocess(patch, window)))
    labels = [gaussian(window.shape, 2.0)] * 3
    weights = least_squares(list(map(shifts_of, samples)), labels, history_weights(3, rate), 0.01)
    response = np.fft.irfft2(model.transfer * np.fft.rfft2(preprocess(patches[3], window)))
    np.testing.assert_allclose(response.ravel(), shifts_of(probe) @ weights, atol=1e-3)


@pytest.mark.parametrize("name", ["MOSSE", "TBOOST"])
def test_below_the_least_sharpness_the_filter_neither_moves_nor_learns(name):
    tracker = vot_trackers.create(name, min_psr=8)
    tracker.init(SCENE, START)
    before = tracker.view(SCENE).response
    estimate = tracker.update(texture(SCENE.shape, 1, blur=2))
    assert estimate.box == START and estimate.confidence < 0.4
    np.testing.assert_allclose(tracker.view(SCENE).response, before, atol=1e-6)


def test_tboosts_dictionary_grows_only_for_new_looks_and_stays_bounded():
    tracker = vot_trackers.create("TBOOST", templates=4, min_psr=0)
    tracker.init(SCENE, START)
    first, sizes = tracker._templates[0].copy(), []
    for seed in 0, 0, *range(1, 9):
        before = tracker._templates.copy()
        tracker.update(texture(SCENE.shape, seed, blur=2))
        sizes.append(len(tracker._filters))
        assert (tracker._templates != before).any(axis=1).sum() == (seed > 0)
    assert sizes == [1, 1, 2, 3, 4, 4, 4, 4, 4, 4]
    np.testing.assert_array_equal(tracker._templates[0], first)
    np.testing.assert_allclose(np.linalg.norm(tracker._templates, axis=1), 1, atol=1e-4)


def test_tboost_blends_by_the_codes_and_evicts_the_least_used():
    tracker = vot_trackers.create("TBOOST", templates=3, sparsity=0.01)
    tracker.init(SCENE, START)
    looks = [100 + texture(tracker._window.shape, seed, blur=1) / 10 for seed in range(3)]

    def show(patch):
        tracker._learn(patch, np.fft.rfft2(preprocess(patch, tracker._window)))

    for patch in looks[0], looks[1], 0.7 * looks[0] + 0.3 * looks[1]:
        show(patch)
    transfers = np.array([member.transfer.ravel() for member in tracker._filters])
    shares = np.linalg.lstsq(transfers.T, tracker._transfer.ravel(), rcond=None)[0]
    np.testing.assert_allclose(shares, [0, 0.7, 0.3], atol=0.05)
    for _ in range(30):
        show(looks[1])
    show(looks[2])
    np.testing.assert_array_equal(tracker._templates[1:], [tracker._template(looks[2]), tracker._template(looks[1])])


def attentive_window(w, h):
    return Window.around(Box(0, 0, w, h), 2.0, 36 * 12**2, 4, enlarge=True)


@given(st.floats(10, 60), st.floats(10, 60), rates, seeds)
@settings(max_examples=15)
def test_otcss_local_filter_is_the_dense_solution_over_real_shifts(w, h, rate, seed):
    window, options = attentive_window(w, h), AttentiveOptions()
    (rows, cols), (down, across) = window.shape, local_reach(window, options)
    width, height = map(round, window.target)
    top, left = (rows - height) // 2 - down, (cols - width) // 2 - across
    shifts = [(dy, dx) for dy in range(-down, down + 1) for dx in range(-across, across + 1)]
    assert top >= 0 and left >= 0

    def crops(patch):
        area = cell_averages(patch.astype(float), 4)[top : top + height + 2 * down, left : left + width + 2 * across]
        area = (area - area.mean()) / np.linalg.norm(area - area.mean())
        return np.array([area[down + dy :, across + dx :][:height, :width].ravel() for dy, dx in shifts])

    probe, *patches = (texture(window.pixels, seed + n, blur=3) for n in range(4))
    model = ShiftFilter(window, options)
    for patch, share in zip(patches, (1.0, rate, rate), strict=True):
        model.learn(patch, share)
    label = np.exp(-0.5 * np.square(shifts).sum(1) / (0.1 * window.target_side) ** 2)
    weights = least_squares(list(map(crops, patches)), [label] * 3, history_weights(3, rate), 0.025)
    np.testing.assert_allclose(model.weights, weights, atol=1e-3)
    np.testing.assert_allclose(model.respond(probe).ravel(), crops(probe) @ weights, atol=1e-3)


@given(st.integers(2, 24), rates, seeds)
@settings(max_examples=15)
def test_otbmrs_attention_is_the_dense_regression_on_boolean_maps(count, rate, seed):
    window, options = Window((18, 12), 4, (4, 6)), OtbmrOptions(maps=count)
    target = np.zeros(window.pixels)
    target[24:48, 16:32] = 1
    domain = np.s_[18:54, 12:36]

    def maps(patch):
        return (patch[..., None] >= 256 * np.arange(count) / count).astype(float)

    probe, *patches = (texture(window.pixels, seed + n) * 0.7 + 70 * target + 0.1 for n in range(4))
    model = BooleanAttention(window, options)
    for patch, share in zip(patches, (1.0, rate, rate), strict=True):
        model.learn(patch.astype(np.float32), share)
    matrices = [maps(patch[domain]).reshape(-1, count) for patch in patches]
    weights = least_squares(matrices, [target[domain]] * 3, np.divide(history_weights(3, rate), 36 * 24), 0.025)
    np.testing.assert_allclose(model.weights, weights, atol=1e-4)

    (down, across), expected = local_reach(window, options), []
    for dy in range(-down, down + 1):
        for dx in range(-across, across + 1):
            expected.append(np.average(maps(probe) @ weights, weights=np.roll(target, (4 * dy, 4 * dx), (0, 1))))
    np.testing.assert_allclose(model.respond(probe.astype(np.float32)).ravel(), expected, atol=1e-4)


@pytest.mark.parametrize("name", ["OTCS", "OTBMR"])
def test_the_two_domains_responses_are_mixed_at_one_scale(name):
    def response(share):
        tracker = vot_trackers.create(name, local_weight=share)
        tracker.init(SCENE, START)
        return tracker.view(np.roll(SCENE, 4, 1)).response

    for alone in response(0), response(1):
        assert (alone.min(), alone.max()) == pytest.approx((0, 1), abs=1e-3)
    assert np.abs(response(0) - response(1)).max() > 0.1
    np.testing.assert_allclose(response(0.3), 0.7 * response(0) + 0.3 * response(1), atol=1e-5)


def test_otcss_local_filter_does_no_harm_on_its_papers_videos(real_data):
    def precision(clip, **options):
        estimates = follow(vot_trackers.create("OTCS", **options), clip.frames, clip.truth[0])
        pairs = zip(estimates, clip.truth[1:], strict=True)
        return np.mean([math.dist(estimate.box.centre, Box(*truth).centre) <= 20 for estimate, truth in pairs])

    mixed, alone = np.mean([(precision(c), precision(c, local_weight=0)) for c in clips.load(real_data / "otb")], 0)
    assert mixed > alone - 0.05


def test_distractor_patches_weaken_the_response_to_the_neighbours():
    def beside(weight):
        tracker = vot_trackers.create("OTCS", distractor_weight=weight)
        tracker.init(SCENE, START)
        frames = (np.roll(SCENE, shift, (0, 1)) for shift in ((0, 0), (0, 32), (0, -32), (40, 0), (-40, 0)))
        spectra = (tracker._spectrum(lanes_of(tracker.view(frame).channels)) for frame in frames)
        own, *others = (np.linalg.norm(tracker._semi_local.respond(spectrum)) for spectrum in spectra)
        return np.array(others) / own

    assert (beside(0.5) < beside(0)).all()


@pytest.mark.parametrize("name", ["DSST", "SRDCF"])
@pytest.mark.parametrize("sequence", ["ptb_airplane", "rgbt234_aftertree", "rgbt234_elecbike3"])
def test_the_first_boxes_are_those_of_the_authors_code(real_data, name, sequence):
    (clip,) = clips.load(real_data / "thermal" / sequence, length=15)
    theirs = np.loadtxt(real_data / "authors" / f"{sequence}_{name}.txt", delimiter=",")[1:15]
    ours = [estimate.box for estimate in follow(f"{name}_HOG", clip.frames, clip.truth[0])]
    # Their code reports its sizes rounded down to whole pixels.
    floored = [Box.around(*box.centre, *np.floor(box.size)) for box in ours]
    assert np.mean([box.overlap(Box(*row)) for box, row in zip(floored, theirs, strict=True)]) > 0.85
