import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.plain import lanes_of, texture
from vot_trackers.features.hog import Hog, PixelHog

sides, seeds = st.integers(0, 20), st.integers(0, 999)


def plain_hog(image, cell):
    """Dollar's fHOG, step by step."""
    gy, gx = np.gradient(image.astype(float))
    bins = np.floor(18 * (np.arctan2(gy, gx) % (2 * np.pi)) / (2 * np.pi) + 0.5).astype(int) % 18
    votes = np.eye(18)[bins] * np.hypot(gx, gy)[..., None] / cell**2

    def shares(length):
        cells, pixels = np.arange(length // cell)[:, None], np.arange(length)
        weights = np.maximum(1 - np.abs((pixels + 0.5) / cell - 0.5 - cells), 0) * (pixels < len(cells) * cell)
        weights[[0, -1]] *= 8 / 7
        return weights

    signed = np.einsum("ry,cx,yxo->rco", *map(shares, image.shape), votes, optimize=True)
    unsigned = signed[..., :9] + signed[..., 9:]
    energy = (unsigned**2).sum(2)
    blocks = energy[:-1, :-1] + energy[1:, :-1] + energy[:-1, 1:] + energy[1:, 1:]
    norms = np.pad((blocks + 1e-4 / (4 * cell**4)) ** -0.5, 1, "edge")
    factors = np.stack([norms[1:, 1:], norms[:-1, 1:], norms[1:, :-1], norms[:-1, :-1]], axis=2)
    clipped = np.minimum(np.dstack([signed, unsigned])[..., None] * factors[:, :, None], 0.2)
    return np.dstack([0.5 * clipped.sum(3), 0.2357 * clipped[:, :, :18].sum(2)])


def hog(image, cell):
    return Hog()(np.ascontiguousarray(image, np.float32)[None], cell)[0]


def patches(rows, cols, seed):
    """Noise, faint noise that meets epsilon, and whole grey levels with flat parts and exactly vertical gradients."""
    noise = np.random.default_rng(seed).random((3, rows, cols))
    return np.array([255 * noise[0], 0.01 * noise[1], np.round(1.5 * noise[2])], np.float32)


@pytest.mark.parametrize("cell", [1, 4])
def test_a_flat_image_has_no_gradients(cell):
    assert not hog(np.full((16, 20), 93.7), cell).any()


@pytest.mark.parametrize("cell", [1, 4])
@pytest.mark.parametrize("direction", range(18))
@pytest.mark.parametrize("off", [-9, 0, 9])
def test_a_ramp_fills_the_nearest_orientation_alone(cell, direction, off):
    """Each of four blocks gives 1/2, clipped to 0.2: 0.5 * 4 * 0.2 for the orientation, 0.2357 * 0.2 for texture."""
    down, across = np.mgrid[:16, :20]
    angle, expected = np.radians(20 * direction + off), np.zeros(32)
    expected[[direction, 18 + direction % 9]], expected[27:31] = 0.4, 0.04714
    cells = hog(100 + 3 * (across * np.cos(angle) + down * np.sin(angle)), cell)
    np.testing.assert_allclose(cells, np.broadcast_to(expected, cells.shape), atol=1e-6)


def test_a_weak_gradient_beside_a_strong_one_is_not_clipped():
    """Gradients 1, 1, 1, 10, 19, 19: the third pixel's left blocks have norm 2, its right ones sqrt(2 + 200)."""
    cells = hog(np.tile([0, 1, 2, 3, 22, 41], (6, 1)), 1)
    weak = 1 / np.sqrt(202)
    assert cells[2, 2, [0, 18]] == pytest.approx([0.2 + weak] * 2, abs=1e-5)
    assert cells[2, 2, 27:31] == pytest.approx(0.2357 * np.array([weak, weak, 0.2, 0.2]), abs=1e-5)


def test_negating_the_image_swaps_only_the_signs():
    image = texture((24, 28), 0)
    order = [*range(9, 18), *range(9), *range(18, 32)]
    np.testing.assert_allclose(hog(-image, 4), hog(image, 4)[..., order], atol=1e-6)


@given(st.integers(1, 6), sides, sides, seeds)
def test_hog_is_its_plain_twin(cell, rows, cols, seed):
    images = patches(2 * cell + rows, 2 * cell + cols, seed)
    np.testing.assert_allclose(Hog()(images, cell), [lanes_of(plain_hog(one, cell)) for one in images], atol=1e-5)


@given(sides, sides, seeds)
def test_dssts_channels_are_the_orientations_and_the_intensity(rows, cols, seed):
    images = patches(2 + rows, 2 + cols, seed)
    expected = [lanes_of(np.dstack([plain_hog(one, 1)[..., :27], one / 255 - 0.5])) for one in images]
    np.testing.assert_allclose(PixelHog()(images, 1), expected, atol=1e-5)
