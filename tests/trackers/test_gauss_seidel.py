"""SRDCF's solver, against dense forms of its equations."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plain import history_weights, least_squares, shifts_of, spectrum_of
from vot_trackers.numerics.response import gaussian, gaussian_spectrum
from vot_trackers.trackers.srdcf.gauss_seidel import SeidelFilter

shapes, seeds = st.sampled_from([(4, 6), (6, 4), (8, 6), (4, 10)]), st.integers(0, 999)


def problem(shape, channels, seed):
    """Four samples, a penalty, and a filter that has seen the first sample."""
    random = np.random.default_rng(seed)
    samples, penalty = random.normal(0, 0.3, (4, *shape, channels)), random.uniform(1, 5, shape).astype(np.float32)
    return samples, penalty, SeidelFilter(gaussian_spectrum(shape, 0.8), penalty, channels, spectrum_of(samples[0]))


@given(shapes, st.sampled_from([1, 3, 18]), st.floats(0.01, 0.9), seeds)
@settings(max_examples=15)
def test_many_sweeps_reach_the_dense_minimum_of_eq_5(shape, channels, rate, seed):
    samples, penalty, model = problem(shape, channels, seed)
    for sample in samples[1:]:
        model.solve(2)
        model.learn(spectrum_of(sample), rate)
    model.solve(500)
    matrices, squares = list(map(shifts_of, samples)), np.repeat(penalty.ravel().astype(float) ** 2, channels)
    expected = least_squares(matrices, [gaussian(shape, 0.8)] * 4, history_weights(4, rate), squares)
    np.testing.assert_allclose(model.weights[..., :channels].ravel(), expected, atol=1e-4)
    assert not model.weights[..., channels:].any()
    response = np.fft.irfft2(model.respond(spectrum_of(samples[0])))
    np.testing.assert_allclose(response.ravel(), matrices[0] @ expected, atol=1e-3)


@given(shapes, st.sampled_from([1, 3, 18]), seeds)
@settings(max_examples=15)
def test_the_first_guess_solves_each_channel_under_the_energy_of_all(shape, channels, seed):
    samples, penalty, model = problem(shape, channels, seed)
    shifts = [shifts_of(channel) for channel in samples[0].transpose(2, 0, 1)]
    system = sum(each.T @ each for each in shifts) + channels * np.diag(penalty.ravel() ** 2)
    expected = np.linalg.solve(system, np.transpose([each.T @ gaussian(shape, 0.8).ravel() for each in shifts]))
    np.testing.assert_allclose(
        model.weights[..., :channels].reshape(-1, channels), expected, atol=5e-3 * expected.max()
    )


@given(shapes, seeds)
@settings(max_examples=10)
def test_a_sweep_is_the_one_that_goes_channel_by_channel(shape, seed):
    samples, penalty, model = problem(shape, 3, seed)
    rows, cols = shape
    sample, weights = (np.fft.fft2(maps, axes=(0, 1)) for maps in (samples[0], model.weights[..., :3]))
    label = np.fft.fft2(gaussian(shape, 0.8))
    for channel, row, col in np.ndindex(3, rows, cols // 2 + 1):
        if col == -col % cols and row > rows // 2:
            continue
        x, pull = sample[row, col], np.fft.fft2(penalty**2 * np.fft.ifft2(weights[..., channel]))[row, col]
        residual = x[channel] * (label[row, col] - x.conj() @ weights[row, col]) - pull
        weights[row, col, channel] += residual / (abs(x[channel]) ** 2 + np.mean(penalty**2))
        weights[-row, -col, channel] = weights[row, col, channel].conj()
    model.solve(1)
    np.testing.assert_allclose(model.weights[..., :3], np.fft.ifft2(weights, axes=(0, 1)).real, atol=1e-5)


def test_an_empty_sample_gives_an_empty_filter():
    empty = spectrum_of(np.zeros((4, 6, 2)))
    model = SeidelFilter(gaussian_spectrum((4, 6), 0.8), np.ones((4, 6), np.float32), 2, empty)
    model.solve(4)
    assert not model.weights.any()
