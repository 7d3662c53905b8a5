"""The ridge, spatially regularised and scale filters, against dense solves of their costs."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plain import frame_of, history_weights, least_squares, shifts_of, spectrum_of, texture
from vot_trackers.core.box import Box
from vot_trackers.errors import InputError
from vot_trackers.features.hog import Hog
from vot_trackers.features.intensity import Intensity
from vot_trackers.numerics.response import gaussian, gaussian_spectrum
from vot_trackers.numerics.ridge import RidgeFilter
from vot_trackers.trackers.shared.scale import ScaleFilter, scale_factors

shapes = st.sampled_from([(4, 6), (6, 4), (8, 6), (4, 10)])
rates, ridges, seeds = st.floats(0.01, 0.9), st.floats(0.01, 10), st.integers(0, 999)


def assert_responds(model, sample, weights, tolerance=1e-4):
    response = np.fft.irfft2(model.respond(spectrum_of(sample)))
    np.testing.assert_allclose(response.ravel(), shifts_of(sample) @ weights, atol=tolerance)


@given(shapes, st.sampled_from([2, 5, 18]), ridges, seeds)
@settings(max_examples=15)
def test_one_sample_of_many_channels_gives_the_dense_ridge_solution(shape, channels, ridge, seed):
    sample, probe = np.random.default_rng(seed).normal(size=(2, *shape, channels))
    model = RidgeFilter(gaussian_spectrum(shape, 0.8), ridge)
    model.learn(spectrum_of(sample), 1.0)
    assert_responds(model, probe, least_squares([shifts_of(sample)], [gaussian(shape, 0.8)], [1], ridge))


@given(shapes, rates, ridges, st.floats(0, 25), seeds)
def test_one_channel_gives_the_dense_solution_over_a_history_with_distractors(shape, rate, ridge, weight, seed):
    probe, *samples = np.random.default_rng(seed).normal(size=(9, *shape, 1))
    model = RidgeFilter(gaussian_spectrum(shape, 0.8), ridge)
    for target, distractor, share in zip(samples[:4], samples[4:], (1.0, rate, rate, rate), strict=True):
        model.learn(spectrum_of(target), share)
        model.suppress(spectrum_of(distractor), share * weight)
    labels, ages = [gaussian(shape, 0.8)] * 4 + [np.zeros(shape)] * 4, np.array(history_weights(4, rate))
    assert_responds(model, probe, least_squares(list(map(shifts_of, samples)), labels, [*ages, *weight * ages], ridge))


@given(shapes, st.integers(2, 33), rates, seeds)
def test_many_channels_over_a_history_follow_eqs_3_and_4(shape, channels, rate, seed):
    probe, *samples = np.random.default_rng(seed).normal(size=(5, *shape, channels))
    model, label = RidgeFilter(gaussian_spectrum(shape, 0.8), 0.01), np.fft.fft2(gaussian(shape, 0.8))
    numerator = denominator = 0
    for sample, share in zip(samples, (1.0, rate, rate, rate), strict=True):
        model.learn(spectrum_of(sample), share)
        spectrum = np.fft.fft2(sample, axes=(0, 1))
        numerator = (1 - share) * numerator + share * label.conj()[..., None] * spectrum
        denominator = (1 - share) * denominator + share * (np.abs(spectrum) ** 2).sum(2)
    expected = np.fft.ifft2((numerator.conj() * np.fft.fft2(probe, axes=(0, 1))).sum(2) / (denominator + 0.01))
    np.testing.assert_allclose(np.fft.irfft2(model.respond(spectrum_of(probe))), expected.real, atol=1e-5)


def test_scale_factors_rise_about_one_and_must_be_odd_in_number():
    np.testing.assert_allclose(scale_factors(3, 1.25), [[0.8, 0.8], [1, 1], [1.25, 1.25]])
    with pytest.raises(InputError, match="must be odd"):
        scale_factors(4, 1.02)


@given(st.sampled_from([5, 9, 33]), ridges, seeds)
@settings(max_examples=10)
def test_the_scale_filter_is_the_dense_ridge_solution_along_the_scale_axis(count, ridge, seed):
    box, factors = Box(20, 24, 12, 8), scale_factors(count, 1.05)
    first, second = (frame_of(texture((60, 60), seed + n)) for n in range(2))
    model = ScaleFilter(first, box, Intensity(), factors, sigma=1.2, area=512, regularisation=ridge)

    def shifts(frame):
        cells = Intensity()(frame.patches(box, (8, 12), factors), 4)[..., 0].reshape(count, 1, -1)
        return shifts_of(cells * np.hanning(count)[:, None, None])

    weights = least_squares([shifts(first)], [gaussian((count, 1), 1.2)], [1], ridge)
    expected = np.fft.fftshift(shifts(second) @ weights)
    np.testing.assert_allclose(model.respond(model.sample(second, box)), expected, atol=1e-4)


@pytest.mark.parametrize("steps", [-4, -1, 0, 2, 5])
def test_the_scale_filter_measures_a_zoom(steps):
    image, box, shrink = texture((160, 160), 0, blur=3), Box(56, 60, 48, 40), 1.02**-steps
    zoomed = scipy.ndimage.affine_transform(image, [shrink, shrink], 79.5 * (1 - shrink))
    model = ScaleFilter(
        frame_of(image), box, Hog(), scale_factors(33, 1.02), sigma=1.436, area=512, regularisation=0.01
    )
    assert model.respond(model.sample(frame_of(zoomed), box)).argmax() - 16 == steps


@pytest.mark.parametrize(("row", "limit"), [(0, 1), (13, 1), (16, 1), (17, 1), (32, 1), (20, 0.99)])
def test_the_sample_of_a_scaled_box_is_the_same_with_or_without_the_old_one(row, limit):
    frame, box, factors = frame_of(texture((160, 160), 0, blur=3)), Box(56, 60, 48, 40), scale_factors(33, 1.02)
    model = ScaleFilter(frame, box, Intensity(), factors, sigma=1.436, area=512, regularisation=0.01)
    scaled = box.scaled(*factors[row] * limit)
    reused = model.resample(frame, scaled, model.sample(frame, box), row)
    np.testing.assert_allclose(reused.spectrum, model.sample(frame, scaled).spectrum, atol=1e-5)
