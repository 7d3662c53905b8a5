"""The measures on examples worked by hand, and against the toolkit's own functions where those are right."""

import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage
from vot.analysis.supervised import compute_eao_curve
from vot.region import Rectangle, calculate_overlap

from tests.support.results import CODES, wander
from vot_trackers.toolkit.analyses import accuracy, bootstrap, eao, onepass, ranking, speed
from vot_trackers.toolkit.analyses.overlap import pixel_overlaps
from vot_trackers.toolkit.analyses.runs import TRACKED, Run, Truth
from vot_trackers.toolkit.analyses.supervised import score_supervised
from vot_trackers.toolkit.running import efo

nan = np.nan


def run(frames, seconds=0.01, reference=0.2, boxes=None):
    """A frame is an overlap, one of `CODES`, NaN for an absent target, or "?" for an unlabelled one."""
    states = np.array([CODES.get(frame, TRACKED) for frame in frames])
    overlaps = np.array([nan if frame in (*CODES, "?") else frame for frame in frames])
    times = (np.ones(len(frames)) * value for value in (seconds, reference))
    return Run(states, overlaps, np.array(boxes, float), *times, unlabelled=np.array([f == "?" for f in frames]))


def truth(length, name="clip", **tags):
    return Truth(name, np.tile([0.0, 0, 10, 10], (length, 1)), {k: np.array(v, bool) for k, v in tags.items()})


def phi(sequences, longest):
    return eao.curve(sum(eao.curve_terms(runs, longest) for runs in sequences))


def test_accuracy_leaves_out_burn_in_failures_and_skips():
    runs = [run(["S", 0.9, 0.6, 0.4, "F", ".", "S", 0.9, 0.2])]
    overlaps = accuracy.frame_accuracy(runs, burn_in=2)
    np.testing.assert_array_equal(overlaps, [nan, nan, 0.6, 0.4, nan, nan, nan, nan, 0.2])
    assert accuracy.summarise(overlaps, accuracy.frame_failures(runs)) == accuracy.Part(9, pytest.approx(0.4), 1)


def test_each_frame_is_averaged_over_repetitions_first():
    runs = [run(["S", 0.8, 0.2]), run(["S", 0.4, "F"])]
    part = accuracy.summarise(accuracy.frame_accuracy(runs, 1), accuracy.frame_failures(runs))
    assert (part.accuracy, part.failures) == pytest.approx(((0.6 + 0.2) / 2, 0.5))


def test_identical_repetitions_equal_one_exactly():
    once = run(wander(np.random.default_rng(0), 200, 0.6, 0.01))
    np.testing.assert_array_equal(accuracy.frame_accuracy([once] * 3, 10), accuracy.frame_accuracy([once], 10))


def test_tags_pool_frames_and_skip_unlabelled_sequences():
    truths = [truth(4, occlusion=[0, 1, 1, 0], never=[0] * 4), truth(2, occlusion=[0, 1]), truth(2)]
    runs = [[run(["S", 0.2, "F", "."])], [run(["S", 0.6])], [run(["S", 1.0])]]
    parts = accuracy.by_tag(
        truths, [accuracy.frame_accuracy(r, 1) for r in runs], [accuracy.frame_failures(r) for r in runs]
    )
    assert parts == {"occlusion": accuracy.Part(3, 0.4, 1), "(no tag)": accuracy.Part(3, None, 0)}


def test_eao_worked_example():
    # The pieces are (0.8, 0.4, then zeros) and (0.6, 0.6), and from the second sequence (1, 1, 1, 1).
    curve = phi([[run(["S", 0.8, 0.4, "F", "S", 0.6, 0.6])], [run(["S", 1, 1, 1, 1])]], 7)
    expected = [1, 2.4 / 3, 2.2 / 3, (0.4 + 1) / 2, (0.3 + 1) / 2, 1.2 / 5, 1.2 / 6]
    np.testing.assert_allclose(curve, expected)
    assert eao.score(curve, 4, 6) == pytest.approx((0.7 + 0.65 + 0.24) / 3)


@pytest.mark.parametrize("gap", [nan, "?"])
def test_a_frame_without_a_true_box_is_no_miss(gap):
    np.testing.assert_allclose(phi([[run(["S", gap, gap, 0.8, gap, 0.8, gap])]], 7), [1] + [0.8] * 6)


def test_an_absent_target_takes_no_time_and_an_unlabelled_one_does():
    absent, unlabelled = (phi([[run(["S", 0.6, gap, gap, 0.6, "F"])]], 7)[-1] for gap in (nan, "?"))
    assert (absent, unlabelled) == pytest.approx((1.2 / 4, 2.4 / 6))


def test_sparse_labels_give_about_the_eao_of_dense_ones_when_the_tracker_fails():
    dense = ["S", *[0.8] * 96, *[0.6, 0.4, 0.2], "F"]
    sparse = [frame if index % 5 == 0 else "?" for index, frame in enumerate(dense)]
    assert eao.score(phi([[run(sparse)]], 300), 50, 300) == pytest.approx(
        eao.score(phi([[run(dense)]], 300), 50, 300), abs=0.005
    )


def test_a_sequence_with_no_true_box_after_the_burn_in_does_not_lower_accuracy():
    field = [[[run(["S", *[0.7] * 19])], [run(["S", 0.7, *[nan] * 18])]]]
    assert score_supervised([truth(20, "a"), truth(20, "b")], field, (5, 20), 10, 30)[0].accuracy == pytest.approx(0.7)


def test_resampled_eao_is_the_eao_of_each_resample():
    rng = np.random.default_rng(2)
    terms = np.array(
        [eao.curve_terms([run(wander(rng, n, 0.6, risk))], 90) for n, risk in ((9, 0), (40, 0), (70, 0.05))]
    )
    draws = bootstrap.resample(3)[:60]
    each = [eao.score(eao.curve(np.tensordot(draw, terms, 1)), 20, 60) for draw in draws]
    np.testing.assert_allclose(eao.resampled(terms, draws, 20, 60), each)


places, sides = st.integers(-40, 130).map(lambda n: n / 4), st.integers(1, 80).map(lambda n: n / 4)


@given(st.lists(st.tuples(*[st.tuples(places, places, sides, sides)] * 2), min_size=20, max_size=40))
def test_pixel_overlap_is_the_toolkits(pairs):
    first, second = np.moveaxis(np.array(pairs), 1, 0)
    stock = [calculate_overlap(Rectangle(*a), Rectangle(*b), (24, 20)) for a, b in pairs]
    assert pixel_overlaps(first, second, (24, 20)).tolist() == stock


def test_measures_load_neither_the_toolkit_nor_matplotlib():
    code = """import importlib, pkgutil, sys, vot_trackers.toolkit.analyses as package
import vot_trackers.toolkit.exchange.scoring
for module in pkgutil.iter_modules(package.__path__, package.__name__ + "."): importlib.import_module(module.name)
print(*{"vot", "matplotlib", "numba"} & set(sys.modules))"""
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"


def test_eao_weighs_a_sequence_once_however_often_it_ran():
    np.testing.assert_allclose(phi([[run(["S", 0.2])] * 15, [run(["S", 0.8])] * 3], 2), [1, 0.5])


@pytest.mark.parametrize("frames", [["S", 0.9, "F", "S", 0.9, "F"], ["S", 0.9, "F", "."]])
def test_eao_is_low_not_nan_when_no_run_reaches_the_interval(frames):
    assert eao.score(phi([[run(frames)]], 11), 10, 11) == pytest.approx((0.9 / 9 + 0.9 / 10) / 2)


def test_eao_of_a_clip_shorter_than_the_interval_is_its_mean_overlap():
    assert eao.score(phi([[run(["S", 0.5, 0.7])]], 300), 50, 300) == pytest.approx(0.6)


@given(st.integers(0, 1000), st.lists(st.integers(2, 120), min_size=1, max_size=5), st.floats(0, 0.2))
def test_eao_curve_matches_the_toolkit_as_far_as_that_goes(seed, lengths, risk):
    rng = np.random.default_rng(seed)
    runs = [run(wander(rng, length, 0.6, risk)) for length in lengths]
    pieces = [piece for each in runs for piece in eao.pieces(each)]
    stock = compute_eao_curve([[1, *o] for o, _ in pieces], [1] * len(pieces), [not failed for _, failed in pieces])
    ours = phi([[each] for each in runs], 200)
    np.testing.assert_allclose(ours[: len(stock)], stock, atol=1e-5)
    assert 0 <= eao.score(ours, 150, 200) <= 1


def test_interval_for_lengths_like_those_of_ltir():
    lengths = [71, 172, 178, 218, 235, 270, 270, 301, 348, 358, 618, 619, 665, 676, 763, 775, 851, 1010, 1420, 1451]
    assert eao.estimate_interval(lengths) == (82, 546)


@given(st.lists(st.integers(1, 2000), min_size=1, max_size=30))
def test_interval_lies_within_the_data(lengths):
    low, high = eao.estimate_interval(lengths)
    assert 1 <= low <= high <= max(lengths)
    assert eao.estimate_interval([lengths[0]] * 3) == (lengths[0], lengths[0])


def test_accuracy_test_needs_a_consistent_difference():
    base = np.full(60, 0.5)
    assert ranking.accuracies_differ(base + 0.01, base)
    assert not ranking.accuracies_differ(base + np.tile([0.11, -0.1, 0.1, -0.11], 15), base)
    assert not ranking.accuracies_differ(base, base)
    assert not ranking.accuracies_differ(base + 0.3 * (np.arange(60) < 3), base)


def test_under_25_shared_frames_count_as_different():
    first = np.full(60, 0.5)
    assert ranking.accuracies_differ(first, np.where(np.arange(60) < 24, 0.5, nan))
    assert not ranking.accuracies_differ(first, np.where(np.arange(60) < 25, 0.5, nan))


def test_a_difference_within_the_annotation_noise_is_none():
    base, noise = np.full(60, 0.5), np.full(60, 0.05)
    assert not ranking.accuracies_differ(base + 0.04, base, noise)
    assert ranking.accuracies_differ(base + 0.06, base, noise)


def test_robustness_ranks():
    assert ranking.robustness_ranks([np.array(c, float) for c in ([2], [0], [0, 0, 0], [1])]) == [4, 1, 1, 3]
    spread = np.tile([0.0, 1, 2], 5)
    slightly_worse = spread + (np.arange(15) == 0)
    assert ranking.robustness_ranks([slightly_worse, spread, spread + 3]) == [1, 1, 3]


def test_equivalence_is_not_transitive():
    assert ranking.corrected_ranks([0, 1, 2, 3], lambda i, j: abs(i - j) > 1) == [1, 1, 2, 3]


def test_a_tracker_without_counted_frames_ranks_last():
    assert ranking.accuracy_ranks([np.full(30, nan), np.full(30, 0.1), np.full(30, 0.9)]) == [3, 2, 1]


@given(st.lists(st.integers(0, 5), min_size=1, max_size=8), st.sets(st.frozensets(st.integers(0, 7), max_size=2)))
def test_corrected_rank_is_the_minimum_over_equivalents(costs, alike):
    raw = [sorted(costs).index(cost) + 1 for cost in costs]
    expected = [min(r for j, r in enumerate(raw) if i == j or {i, j} in alike) for i in range(len(costs))]
    assert ranking.corrected_ranks(costs, lambda i, j: {i, j} not in alike) == expected


def test_field_of_two_by_hand():
    truths = [truth(40, "short"), truth(120, "long")]
    steady = [[run(["S", *[0.5] * 39])], [run(["S", *[0.7] * 119])]]
    shaky = [[run(["S", *[0.9] * 39])], [run(["S", *[0.6] * 58, "F", "S", *[0.6] * 58, "F"])]]
    first, second = score_supervised(truths, [steady, shaky], (20, 40), 10, 30)
    assert (first.accuracy_rank, first.robustness_rank) == (1.5, 1)
    assert (second.accuracy_rank, second.robustness_rank) == (1.5, 1.5)
    assert (first.accuracy, second.accuracy) == pytest.approx((0.65, 0.675))
    assert (second.failures, second.total_failures) == (1, 2)
    assert second.reliability == pytest.approx(np.exp(-30 * 2 / 160))
    assert (first.eao, second.eao) == pytest.approx((0.6, 0.7))
    # A quarter of the resamples hold one sequence twice, and a quarter the other, so they are the ends.
    assert first.eao_interval == pytest.approx((0.5, 0.7))
    assert first.eao_gap_interval == pytest.approx((-0.4, 0.1))
    assert first.accuracy_interval == pytest.approx((0.5, 0.7))
    assert second.failures_interval == (0, 2)


def test_pairing_shows_a_small_steady_gap_that_the_intervals_hide():
    levels = np.linspace(0.2, 0.9, 12)
    field = [[[run(["S", *[level - gap] * 30])] for level in levels] for gap in (0, 0.02)]
    best, behind = score_supervised([truth(31, str(n)) for n in levels], field, (10, 30), 10, 30)
    assert behind.eao_interval[1] > best.eao
    assert behind.eao_gap_interval == pytest.approx((-0.02, -0.02))
    assert np.diff(best.eao_interval)[0] == pytest.approx(2 * 1.96 * levels.std() / np.sqrt(12), rel=0.08)


def test_one_sequence_has_no_intervals():
    (scores,) = score_supervised([truth(3)], [[[run(["S", 0.5, 0.5])]]], (3, 3), 10, 30)
    assert (scores.eao, scores.accuracy, scores.eao_interval) == (0.5, 0, None)


def test_speed_uses_each_machines_own_reference_and_no_start_frame():
    fast = [run(["S", 1, 1], seconds=np.array([9, 0.01, 0.03]), reference=0.2)] * 3
    slow = [run(["S", 1, "F", "."], seconds=np.array([9, 0.08, 0.08, nan]), reference=0.4)]
    assert speed.efo([fast, slow]) == pytest.approx((10 + 5) / 2)
    assert speed.fps([fast, slow]) == pytest.approx(4 / 0.2)
    assert speed.efo([fast, [run(["S", 1], reference=nan)]]) is None
    assert speed.fps([[run(["S", 1], seconds=nan)]]) is None


def test_reference_filter_is_a_21_by_21_maximum():
    image = np.random.default_rng(0).random((50, 37))
    np.testing.assert_array_equal(efo.maximum_filter(image, efo.RADIUS), ndimage.maximum_filter(image, 21))


def test_one_pass_worked_example():
    target = truth(6)
    target.boxes[5] = nan  # absent
    boxes = [[nan] * 4, [2, 0, 10, 10], [0, 0, 5, 10], [30, 40, 10, 10], [nan] * 4, [0, 0, 10, 10]]
    once = run(["S", 0, 0, 0, ".", 0], seconds=0.5, boxes=boxes)
    overlap, distance = onepass.compare(once, target)
    np.testing.assert_allclose(overlap, [1, 80 / 120, 0.5, 0, 0, nan])
    np.testing.assert_allclose(distance, [0, 2, 2.5, 50, np.inf, nan])
    scores = onepass.score_one_pass([target], [[once]])
    assert (scores.accuracy, scores.error, scores.precision, scores.seconds) == pytest.approx((0.6, 0.4, 0.6, 3))
    assert scores.auc == pytest.approx((20 + 14 + 10) / 21 / 5)  # the thresholds that each frame passes
    assert scores.precision_curve[49:] == [0.6, 0.8]
