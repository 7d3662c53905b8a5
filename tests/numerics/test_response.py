import numpy as np
import pytest
import scipy.fft
from hypothesis import given
from hypothesis import strategies as st

from vot_trackers.numerics.response import gaussian, gaussian_spectrum, hann, peak, peak_to_sidelobe, refine_peak

sizes, seeds = st.integers(12, 25).map(lambda half: 2 * half), st.integers(0, 999)


def hill(rows, cols, x, y):
    """A slanted Gaussian of height 1 at the displacement (x, y), wrapped round."""
    dy = (np.arange(rows)[:, None] - y + rows / 2) % rows - rows / 2
    dx = (np.arange(cols) - x + cols / 2) % cols - cols / 2
    return np.exp(-(dx**2 + 0.6 * dx * dy + 0.7 * dy**2) / 8).astype(np.float32)


def test_the_label_peaks_at_the_origin_and_wraps():
    label = gaussian((8, 12), 2.0)
    assert label[0, 0] == 1
    assert [label[2, 0], label[-2, 0], label[0, -2], label[2, 2]] == pytest.approx(np.exp([-0.5, -0.5, -0.5, -1]))
    np.testing.assert_allclose(np.fft.irfft2(gaussian_spectrum((8, 12), 2.0)), label, atol=1e-6)


def test_the_hann_window_is_symmetric_with_zero_ends():
    np.testing.assert_allclose(hann((4, 5)), np.outer([0, 0.75, 0.75, 0], [0, 0.5, 1, 0.5, 0]), atol=1e-7)


@given(sizes, sizes, st.integers(-12, 11), st.integers(-12, 11))
def test_peak_reads_a_signed_displacement(rows, cols, dx, dy):
    assert peak(0.5 * hill(rows, cols, dx, dy)) == (dx, dy, 0.5)


@given(sizes, sizes, st.floats(-11, 11), st.floats(-11, 11))
def test_refinement_finds_the_peak_between_the_cells(rows, cols, x, y):
    response = hill(rows, cols, x, y)
    dx, dy, _ = peak(response)
    assert refine_peak(scipy.fft.rfft2(response), float(dx), float(dy), 5) == pytest.approx((x, y, 1), abs=2e-3)


@given(sizes, sizes, seeds, st.integers(0, 5))
def test_refinement_of_noise_stays_near_and_never_loses_height(rows, cols, seed, steps):
    response = np.random.default_rng(seed).standard_normal((rows, cols), np.float32)
    dx, dy, height = peak(response)
    x, y, value = refine_peak(scipy.fft.rfft2(response), float(dx), float(dy), steps)
    assert value >= height - 1e-4 and max(abs(x - dx), abs(y - dy)) <= (1 if steps else 0)
    # The terms at the Nyquist frequency have no one value between the cells, so the series is compared without them.
    spectrum = np.fft.fft2(response)
    spectrum[rows // 2] = spectrum[:, cols // 2] = 0
    x, y, value = refine_peak(spectrum[:, : cols // 2 + 1].astype(np.complex64), float(dx), float(dy), steps)
    waves = np.exp(2j * np.pi * (np.fft.fftfreq(rows)[:, None] * y + np.fft.fftfreq(cols) * x))
    assert value == pytest.approx((spectrum * waves).mean().real, abs=1e-4)


def test_refinement_climbs_a_sharp_peak_midway_between_cells():
    cells = np.fft.fftfreq(36, 1 / 36)
    response = np.exp(-((cells[:, None] - 0.5) ** 2 + (cells - 0.35) ** 2) / (2 * 0.56**2), dtype=np.float32)
    # So sharp a peak is aliased, and the Fourier series has its top a little nearer to the cell.
    assert refine_peak(scipy.fft.rfft2(response), 0.0, 0.0, 5)[:2] == pytest.approx((0.35, 0.5), abs=0.1)


def test_a_flat_response_has_no_peak():
    flat = np.full((8, 8), 0.25, np.float32)
    assert refine_peak(scipy.fft.rfft2(flat), 0.0, 0.0, 5) == (0, 0, 0.25)
    assert peak_to_sidelobe(flat, 0, 0) == 0


@given(st.integers(8, 40), st.integers(8, 40), seeds)
def test_the_sidelobe_leaves_out_the_square_around_the_peak(rows, cols, seed):
    response = np.random.default_rng(seed).normal(0.2, 0.05, (rows, cols)).astype(np.float32)
    dx, dy, height = peak(response)
    down, across = min(5, rows // 4), min(5, cols // 4)
    sidelobe = np.roll(response, (down - dy, across - dx), (0, 1))
    sidelobe[: 2 * down + 1, : 2 * across + 1] = np.nan
    expected = (height - np.nanmean(sidelobe)) / np.nanstd(sidelobe)
    assert peak_to_sidelobe(response, dx, dy) == pytest.approx(expected, rel=1e-3)
