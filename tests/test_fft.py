import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from plain import cell_averages, spectrum_of

from vot_trackers.core import fft

FAST = sorted(2**a * 3**b * 5**c for a in range(1, 11) for b in range(7) for c in range(5))[1:]
sizes = st.sampled_from([size for size in FAST if size <= 100])
seeds = st.integers(0, 999)


def test_fast_size_is_the_next_even_size_of_small_primes():
    for least in np.arange(0, 700, 0.5):
        assert fft.fast_size(least) == next(size for size in FAST if size >= least)


def test_other_sizes_are_refused():
    with pytest.raises(ValueError, match="14 is not a fast"):
        fft.forward(np.zeros((14, 8, 16), np.float32), np.ones((14, 8), np.float32))


@given(sizes, sizes, st.sampled_from([16, 32, 48]), seeds)
def test_forward_is_numpys_transform_of_the_windowed_maps(rows, cols, lanes, seed):
    random = np.random.default_rng(seed)
    maps, window = random.standard_normal((rows, cols, lanes), np.float32), random.random((rows, cols), np.float32)
    expected = spectrum_of(maps.astype(float) * window[:, :, None])
    np.testing.assert_allclose(fft.forward(maps, window), expected, atol=3e-6 * np.sqrt(rows * cols))


@given(sizes, sizes, st.sampled_from([16, 32, 48]), seeds)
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


@given(sizes, sizes, st.integers(1, 2), st.integers(0, 8), st.integers(1, 4), seeds)
def test_band_magnitudes_are_the_pooled_magnitudes_of_each_band(rows, cols, blocks, margin, cell, seed):
    rows, cols = (fft.fast_size(side + margin) for side in (rows, cols))
    random = np.random.default_rng(seed)
    spectrum = np.fft.fft2(random.normal(size=(rows, cols))).astype(np.complex64)
    bands = random.random((rows, cols, 16 * blocks), np.float32)
    magnitudes = np.abs(np.fft.ifft2(spectrum[:, :, None] * bands.astype(float), axes=(0, 1)))
    expected = cell_averages(magnitudes[margin:, margin:], cell)
    cells = np.full(expected.shape, np.nan, np.float32)
    bank = np.ascontiguousarray(bands.reshape(rows, cols, blocks, 16).transpose(2, 1, 0, 3))
    fft.band_magnitudes(spectrum, bank, margin, cell, cells)
    np.testing.assert_allclose(cells, expected, atol=1e-5)
