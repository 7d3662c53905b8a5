from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.plain import spectrum_of
from vot_trackers.features.gist.filter_bank import Bank
from vot_trackers.numerics import fft
from vot_trackers.numerics.band import Band
from vot_trackers.numerics.response import gaussian_spectrum
from vot_trackers.numerics.ridge import RidgeFilter
from vot_trackers.numerics.simd import NATIVE

FAST = sorted(2**a * 3**b * 5**c for a in range(1, 11) for b in range(7) for c in range(5))[1:]
sizes = st.sampled_from([size for size in FAST if size <= 100])
seeds, lane_counts = st.integers(0, 999), st.sampled_from([NATIVE, 2 * NATIVE, 3 * NATIVE])


def test_fast_size_is_the_next_even_size_of_small_primes():
    for least in np.arange(0, 700, 0.5):
        assert fft.fast_size(least) == next(size for size in FAST if size >= least)


def test_other_sizes_are_refused():
    with pytest.raises(ValueError, match="14 is not a fast"):
        fft.forward(np.zeros((14, 8, 16), np.float32), np.ones((14, 8), np.float32))


@given(sizes, sizes, lane_counts, seeds)
def test_forward_is_numpys_transform_of_the_windowed_maps(rows, cols, lanes, seed):
    random = np.random.default_rng(seed)
    maps, window = random.standard_normal((rows, cols, lanes), np.float32), random.random((rows, cols), np.float32)
    expected = spectrum_of(maps.astype(float) * window[:, :, None])
    np.testing.assert_allclose(fft.forward(maps, window), expected, atol=3e-6 * np.sqrt(rows * cols))


@given(sizes, sizes, st.integers(0, 5), st.integers(0, 5), seeds)
def test_a_smaller_window_covers_the_maps_from_its_corner(rows, cols, top, left, seed):
    random = np.random.default_rng(seed)
    maps, window = random.standard_normal((rows + 5, cols + 5, NATIVE), np.float32), random.random((rows, cols))
    part = maps[top : top + rows, left : left + cols].copy()
    np.testing.assert_array_equal(fft.forward(maps, window, (top, left)), fft.forward(part, window))


@given(sizes, sizes, st.floats(0.3, 6), seeds)
def test_a_bands_sample_is_the_lowest_frequencies_of_all_slabs(rows, cols, sigma, seed):
    random, channels = np.random.default_rng(seed), 3 * NATIVE + 1
    maps, window = random.standard_normal((rows, cols, channels), np.float32), random.random((rows, cols), np.float32)
    band, slabs = Band(gaussian_spectrum((rows, cols), sigma)), np.split(maps, [NATIVE, 3 * NATIVE], 2)
    kept, half = band.label.shape
    expected = spectrum_of(maps.astype(float) * window[:, :, None])[
        np.fft.fftfreq(kept, 1 / kept).round().astype(int), :half
    ]
    sample = band.sample([slab.copy() for slab in slabs], channels, window)
    np.testing.assert_allclose(sample, expected, atol=3e-6 * np.sqrt(rows * cols))


@given(sizes, sizes, seeds)
def test_the_whole_band_transforms_as_numpy_does(rows, cols, seed):
    image = np.random.default_rng(seed).standard_normal((rows, cols), np.float32)
    band = Band(np.ones((rows, cols // 2 + 1), np.float32))
    np.testing.assert_allclose(band.spectrum(image), np.fft.rfft2(image), atol=5e-6 * np.sqrt(rows * cols))
    np.testing.assert_allclose(band.response(band.spectrum(image)), image, atol=1e-5)


@given(sizes, sizes, lane_counts, seeds)
def test_inverse_is_numpys_and_leaves_the_spectrum_alone(rows, cols, lanes, seed):
    spectrum = np.random.default_rng(seed).standard_normal((rows, cols // 2 + 1, 2, lanes), np.float32)
    before = spectrum.copy()
    expected = np.fft.irfft2(spectrum[:, :, 0] + 1j * spectrum[:, :, 1].astype(float), axes=(0, 1))
    np.testing.assert_allclose(fft.inverse(spectrum), expected, atol=5e-6 / np.sqrt(rows * cols))
    np.testing.assert_array_equal(spectrum, before)


def test_every_size_in_use_goes_there_and_back_on_both_axes():
    random = np.random.default_rng(0)
    for size in (size for size in FAST if size <= 2000):
        for shape in (size, 4), (4, size):
            maps = random.standard_normal((*shape, 16), np.float32)
            spectrum = fft.forward(maps, np.ones(shape, np.float32))
            assert np.abs(spectrum - spectrum_of(maps)).max() < 1e-5 * np.sqrt(size)
            assert np.abs(fft.inverse(spectrum) - maps).max() < 1e-5


@given(sizes, sizes, st.floats(0.3, 6), seeds)
def test_a_filter_within_its_labels_band_responds_as_the_whole_one(rows, cols, sigma, seed):
    maps = np.random.default_rng(seed).standard_normal((rows, cols, NATIVE), np.float32)
    label, window = gaussian_spectrum((rows, cols), sigma), np.ones((rows, cols), np.float32)
    band, responses = Band(label), []
    for part, transform in (label, fft.forward), (band.label, lambda x, taper: band.sample([x], NATIVE, taper)):
        model = RidgeFilter(part, 0.01)
        model.learn(transform(maps, window), 1.0)
        moved = np.roll(maps, (1, -2), (0, 1))
        responses.append(model.respond(transform(moved, window)))
    np.testing.assert_allclose(band.response(responses[1]), np.fft.irfft2(responses[0]), atol=1e-3)


def test_dssts_band_does_not_grow_with_the_window():
    assert {Band(gaussian_spectrum((side, side), side / 32)).label.shape for side in (64, 256)} == {(43, 22)}


@given(sizes, sizes, st.sampled_from([0, 0.02, 0.3, 1]), st.integers(0, 8), seeds)
def test_a_bank_gives_the_magnitudes_under_each_filter(rows, cols, density, margin, seed):
    rows, cols = (fft.fast_size(side + margin) for side in (rows, cols))
    random = np.random.default_rng(seed)
    image = random.normal(size=(rows, cols))
    gains = random.random((rows, cols, NATIVE), np.float32) * (random.random((rows, cols, 1)) < density)
    expected = np.abs(np.fft.ifft2(np.fft.fft2(image)[:, :, None] * gains, axes=(0, 1)))[margin:, margin:]
    maps = Bank(gains).magnitudes(np.fft.rfft2(image).astype(np.complex64), margin, rows - margin, cols - margin)
    np.testing.assert_allclose(maps, expected, atol=1e-5)


def test_threads_and_earlier_results_share_no_working_memory():
    random = np.random.default_rng(0)
    inputs = [random.standard_normal((side, side, 16), np.float32) for side in (64, 8, 96, 30) * 10]

    def there_and_back(maps):
        return fft.inverse(fft.forward(maps, np.ones(maps.shape[:2], np.float32)))

    with ThreadPoolExecutor(4) as pool:
        for maps, result in zip(inputs, list(pool.map(there_and_back, inputs)), strict=True):
            np.testing.assert_allclose(result, maps, atol=1e-4)
