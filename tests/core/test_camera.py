"""Each thing that a camera and its operator do is measured."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cameras import HOME, WORLD, about, seen
from tests.support.scenes import texture
from vot_trackers import Box
from vot_trackers.core.camera import CameraMotion, Warp, jumps
from vot_trackers.core.camera.blocks import agree

warps = st.builds(Warp, st.complex_numbers(min_magnitude=0.3, max_magnitude=3), st.complex_numbers(max_magnitude=50))


@given(warps, warps)
def test_warps_compose_and_invert(first, second):
    box = Box(3, 4, 10, 20)
    assert first.then(second).box(box) == pytest.approx(second.box(first.box(box)), abs=1e-9)
    assert first.inverse().point(first.point(3 + 4j)) == pytest.approx(3 + 4j)


@given(
    zoom=st.floats(0.992, 1.008),
    roll=st.floats(-0.006, 0.006),
    shift=st.complex_numbers(max_magnitude=1),
    gain=st.floats(0.6, 1.5),
)
def test_blocks_recover_a_small_warp_under_any_gain_and_despite_a_large_mover(zoom, roll, shift, gain):
    scene, warp = (
        (30 * texture(np.random.default_rng(0), (200, 240), 2)).astype("f"),
        about(80 + 64j, complex(zoom, roll), shift),
    )
    before, after = (seen(scene, Warp(1, -30 - 30j).then(w), (160, 128)) for w in (Warp(), warp))
    after[20:80, 20:70] = before[20:80, 18:68]
    found = agree(before, after * np.float32(gain) + 9, Warp())
    assert found.blocks > 30
    for corner in 0j, 160 + 128j:
        assert abs(found.warp.point(corner) - warp.point(corner)) < 0.12


def test_only_a_picture_with_new_details_is_searched_for_a_step_of_the_zoom():
    before, same, zoomed = (
        seen(WORLD[n], HOME.then(about(100 + 80j, zoom))).astype("f") for n, zoom in enumerate([1, 1, 1.4])
    )
    assert jumps.is_new(before, zoomed) and not jumps.is_new(before, 0.7 * same + 40)


@given(seed=st.integers(0, 99))
def test_blocks_of_noise_agree_on_nothing(seed):
    before, after = np.random.default_rng(seed).normal(100, 9, (2, 128, 160)).astype("f")
    assert agree(before, after, Warp()).blocks < 3


@pytest.mark.parametrize(
    "change", [Warp(1, 37 - 21j), *(about(100 + 80j, f, 4 - 3j) for f in (0.5, 0.6, 1.3, 2.03, 2.4, np.exp(0.03j)))]
)
def test_a_slew_a_roll_or_a_step_of_the_zoom_is_measured(change):
    camera = CameraMotion(seen(WORLD[0], HOME))
    assert [camera.update(seen(frame, HOME)) for frame in WORLD[1:4]] == [Warp()] * 3 and camera.textured
    warp, box = camera.update(seen(WORLD[4], HOME.then(change))), Box(80, 60, 40, 40)
    assert warp.box(box) == pytest.approx(change.box(box), abs=0.8)
    assert np.angle(warp.factor) == pytest.approx(np.angle(change.factor), abs=0.005)


@pytest.mark.parametrize(("gain", "offset"), [(-1, 255), (0.6, 70), (1.25, -20)])
def test_a_swap_of_polarity_or_a_jump_of_gain_is_measured(gain, offset):
    first, *calm, last = (seen(frame, HOME) for frame in WORLD[:4])
    camera = CameraMotion(first)
    for frame in calm:
        camera.update(frame)
        assert not camera.tone
    camera.update(cv2.convertScaleAbs(last, alpha=gain, beta=offset))
    assert camera.tone[0] == pytest.approx(gain, rel=0.03) and camera.tone[1] == pytest.approx(offset, abs=3)
