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
from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.appearance import Appearance, still_crops
from vot_trackers.trackers.tircf.association import Candidate, associate, is_taken
from vot_trackers.trackers.tircf.matching import grey_template, match_near
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Reading
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.search import Search, correlation

BOX = Box(30, 45, 16, 22)
P = Parameters()
offsets = st.floats(-0.6, 0.6)


@given(x=offsets, y=offsets, w=st.floats(0.5, 1.3), h=st.floats(0.5, 1.3))
def test_a_template_samples_the_maps_across_its_box(x, y, w, h):
    across, down = np.meshgrid(geometry.PLACES, geometry.PLACES)
    steps = np.linspace(-0.5, 0.5, geometry.TEMPLATE_CELLS)
    sampled = geometry.template_weights(x, y, w, h) @ (across + 1j * down).ravel()
    assert np.abs(sampled - (x + w * steps + 1j * (y + h * steps[:, None])).ravel()).max() < 0.023  # 1/64 on each axis


@given(x=offsets, y=offsets, w=st.floats(0.5, 1.3), h=st.floats(0.5, 1.3))
def test_a_cells_labels_say_whether_and_where_it_lies_in_the_box(x, y, w, h):
    _, inside, _, _, right, _, below, _ = geometry.cell_labels(x, y, w, h)
    across, down = np.meshgrid((geometry.PLACES - x) / w, (geometry.PLACES - y) / h)
    reach = np.maximum(np.abs(across), np.abs(down))
    assert (inside[reach < 0.3] > 0.5).all() and (inside[reach > 0.55] < 0.5).all()
    assert np.allclose([right, below], 2 * inside * np.array([across, down]), atol=0.06)


@given(x=offsets, y=offsets)
def test_the_desired_peak_is_a_gaussians_spectrum(x, y):
    places = (np.arange(geometry.FINE_CELLS) / geometry.FINE_CELLS - 0.5) * geometry.CONTEXT
    wanted = np.exp(-((places - x) ** 2 + (places[:, None] - y) ** 2) / (2 * geometry.PEAK**2))
    peak = np.fft.irfft2(geometry.desired_peak(x, y).conj(), axes=(1, 0))
    assert np.abs(peak - wanted).max() < 0.05


@given(seed=st.integers(0, 99), clear=st.floats(0, 1), x=offsets)
def test_the_filter_is_solved_from_the_weighted_mean_of_its_samples(seed, clear, x):
    random, appearance = np.random.default_rng(seed), Appearance(BOX, filtered=True)
    spectra = random.standard_normal((2, *geometry.FILTER_SHAPE), np.float32)
    features, moved = np.ones((geometry.WIDTH, geometry.CELLS, geometry.CELLS), np.float32), BOX.moved(16 * x, 0)
    for spectrum, box in zip(spectra, (BOX, moved), strict=True):
        appearance.learn(reading()._replace(clear=clear, features=features, spectrum=spectrum), BOX, box, 0.04)
    samples, weights = spectra.view(np.complex64), np.array([1, clear]) / (1 + clear)
    peaks = np.array([geometry.desired_peak((box.centre[0] - BOX.centre[0]) / 16, 0) for box in (BOX, moved)])
    sums = (np.tensordot(weights, part, 1) for part in (samples * peaks[:, None], (np.abs(samples) ** 2).sum(1)))
    learned = appearance.query(Motion(BOX), None).filter.view(np.complex64)
    assert np.allclose(learned, geometry.solve_filter(*sums), atol=1e-5)


def reading(odds=5, measured=(0, 0, 0, 0), change=(0, 0, 0, 0, 0, 0)):
    return Reading(odds, odds, 1, measured, change, *4 * [None])


@given(measured=st.tuples(*4 * [offsets]), gain=st.floats(0, 1), elapsed=st.floats(1, 5))
def test_a_correction_is_in_the_boxs_own_sides_and_per_frame(measured, gain, elapsed):
    x, y, across, down = change = np.multiply(measured, gain)
    prior = Motion(BOX, 1 + 2j).predict(Warp(), elapsed)
    assert prior.box == pytest.approx(BOX.moved(elapsed, 2 * elapsed)) and prior.unseen == elapsed
    motion = prior.correct(reading(9, measured, [*change, 0.01, -0.02]))
    assert motion.box == pytest.approx(prior.box.moved(16 * x, 22 * y).scaled(np.exp(across), np.exp(down)))
    assert motion.velocity == pytest.approx(1 + 2j + (0.16 - 0.44j) / elapsed) and motion.unseen < 0.001


@given(measured=st.tuples(*4 * [offsets]))
def test_the_gains_reach_from_no_change_to_the_whole_measured_one(measured):
    seen = reading(9, measured, [0, 0, 0.02, -0.05, 0.01, 0.01])
    none, whole = (
        Motion(BOX).correct(seen, TircfOptions(size_gain=gain, aspect_gain=gain, velocity_rate=gain)) for gain in (0, 1)
    )
    assert none.box == pytest.approx(BOX) and none.velocity == 0
    assert whole.box.size == pytest.approx(Candidate(Motion(BOX), seen).box.size)
    assert whole.velocity == pytest.approx(complex(16 * measured[0], 22 * measured[1]))


def test_a_scene_that_expands_and_rolls_moves_the_box_but_keeps_its_size():
    warp = Warp(1.05 * 1j**0.1, 3 - 2j)
    box = Motion(BOX).predict(warp, 1).box
    assert box.size == BOX.size and box.centre == pytest.approx(warp.box(BOX).centre)


@pytest.mark.parametrize("zoom", [0.96, 1.04])
def test_the_size_follows_an_expanding_scene_only_while_the_target_is_seen_to(zoom):
    def next_growth(measured, odds=9):
        motion = Motion(BOX).predict(Warp(zoom), 1).correct(reading(odds, (0, 0, measured, measured)))
        return motion.predict(Warp(zoom), 1).box.w / BOX.w

    alike = 3 * np.log(zoom)
    assert next_growth(alike) == pytest.approx(zoom)
    assert [next_growth(0), next_growth(-alike), next_growth(alike, odds=-9)] == pytest.approx([1, 1, 1], abs=1e-4)


def test_a_step_of_the_zoom_scales_the_box_and_is_no_growth_of_the_target():
    warp = Warp(1.6, -30 - 20j)
    motion = Motion(BOX).predict(warp, 1)
    assert motion.box == pytest.approx(warp.box(BOX)) and np.allclose(motion.cues(BOX), 0)


def candidate(dx, odds):
    return Candidate(Motion(BOX.moved(dx, 0)), reading(odds), far=bool(dx))


def test_association_weighs_looks_and_distance():
    near, close, distant = candidate(0, 0), candidate(40, 6), candidate(200, 7)
    assert associate(near, [distant, close], Motion(BOX), 0, 6, P).prior is close.prior
    assert not associate(candidate(0, 5), [distant, close], Motion(BOX), 0, 6, P).far


def test_a_faint_find_is_taken_after_a_sudden_loss_but_not_after_a_gradual_one():
    faint = candidate(60, P.found + P.jump)
    sudden, gradual = (associate(candidate(0, -5), [faint], Motion(BOX), odds, 6, P) for odds in (6, -4))
    assert sudden.far and not gradual.far


def test_a_find_is_refused_while_the_target_is_thought_to_be_hidden_on_its_course():
    gone = candidate(0, -5)
    hidden = gone._replace(reading=gone.reading._replace(on_target=3))
    assert [associate(near, [candidate(60, 4)], Motion(BOX), -4, 6, P).far for near in (gone, hidden)] == [True, False]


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


@pytest.mark.parametrize("spoilt", ["start", "last"])
def test_the_search_proposes_the_target_if_either_view_of_it_is_good(spoilt):
    far = BOX.moved(70, 30)
    pictures = render([BOX, None, far])
    good, bare, later = (Frame(picture[:, :, None], Levels(pictures[0], BOX)) for picture in pictures)
    start, last = (bare, good) if spoilt == "start" else (good, bare)
    search = Search(last, Warp(), BOX, still_crops(start, BOX)[0])
    turns = [search.propose(later, BOX, 1, 6, lost=True)[0].overlap(far) > 0.6 for _ in range(2)]
    assert turns == [spoilt == "start", spoilt == "last"]


@given(dx=st.floats(-2, 2), dy=st.floats(-2, 2))
def test_grey_levels_are_matched_to_a_fraction_of_a_pixel(dx, dy):
    pictures = render([BOX, BOX.moved(dx, dy), None])
    first, moved, gone = (Frame(picture[:, :, None], Levels(pictures[0], BOX)) for picture in pictures)
    place, likeness = match_near(moved, grey_template(first, BOX), BOX)
    assert abs(place - complex(*BOX.moved(dx, dy).centre)) < 0.3
    assert likeness > P.likeness > match_near(gone, grey_template(first, BOX), BOX)[1]
