import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.plain import lanes_of, texture
from vot_trackers.features.gist import Gist
from vot_trackers.numerics.fft import fast_size

BANKS = [(12, 12), (16, 8, 7)]
sides = st.integers(8, 70)


def plain_gist(patch, orientations):
    """Eq. 6 and the toolbox's Gabor bank, on the patch with its mirrored margin."""
    border = [(8, fast_size(side + 16) - side - 8) for side in patch.shape]
    image = np.log1p(np.pad(patch.astype(float), border, "symmetric"))
    fy, fx = np.meshgrid(*map(np.fft.fftfreq, image.shape), indexing="ij")
    radius = np.hypot(fx, fy)

    def filtered(values, gain):
        return np.fft.ifft2(np.fft.fft2(values) * gain)

    low_pass = 2 ** (-((radius * max(image.shape)) ** 2) / 16)
    detail = image - filtered(image, low_pass).real
    whitened = detail / (0.2 + np.sqrt(np.abs(filtered(detail**2, low_pass))))
    maps = []
    for scale, count in enumerate(orientations):
        for turn in range(count):
            angle = np.angle(np.exp(1j * (np.arctan2(fy, fx) + np.pi * turn / count)))
            gain = np.exp(-3.5 * (radius / (0.3 / 1.85**scale) - 1) ** 2 - np.pi * count**2 / 32 * angle**2)
            maps.append(np.abs(filtered(whitened, gain)))
    return np.dstack(maps)[8 : 8 + patch.shape[0], 8 : 8 + patch.shape[1]]


@given(st.sampled_from(BANKS), st.booleans(), st.sampled_from([0.3, 2]), sides, sides, st.integers(0, 999))
@settings(max_examples=20)
def test_gist_is_its_plain_twin(orientations, intensity, blur, rows, cols, seed):
    patch, feature = texture((rows, cols), seed, blur), Gist(orientations, intensity)
    expected = np.dstack([plain_gist(patch, orientations), *[patch / 255 - 0.5] * intensity])
    assert feature.channels == expected.shape[2]
    np.testing.assert_allclose(feature.maps(patch), lanes_of(expected), atol=2e-5)


@pytest.mark.parametrize("orientations", BANKS)
def test_each_channel_answers_its_own_grating_with_a_steady_magnitude(orientations):
    down, across = np.mgrid[:48, :64]
    filters = [(0.3 / 1.85**scale, np.pi * n / count) for scale, count in enumerate(orientations) for n in range(count)]
    for channel, (frequency, angle) in enumerate(filters):
        grating = 128 + 20 * np.cos(2 * np.pi * frequency * (across * np.cos(angle) - down * np.sin(angle)))
        middle = Gist(orientations).maps(grating.astype(np.float32))[18:30, 26:38]
        assert (middle.argmax(2) == channel).all()
        assert middle[..., channel].std() < 0.05 * middle[..., channel].mean()


@pytest.mark.parametrize("level", [-255, 0, 200])
def test_a_flat_patch_gives_nothing(level):
    assert np.abs(Gist((12, 12)).maps(np.full((20, 30), level, np.float32))).max() < 1e-5
