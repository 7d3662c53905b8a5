"""Boxes, windows, the resampler and pooling."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.plain import cell_averages, frame_of, lanes_of, texture
from vot_trackers.core.box import Box
from vot_trackers.core.feature import cell_means, pooled
from vot_trackers.features.intensity import Intensity
from vot_trackers.numerics import fft
from vot_trackers.numerics.simd import NATIVE
from vot_trackers.trackers.shared.window import Window

IMAGE = np.random.default_rng(0).uniform(0, 255, (48, 64)).astype(np.float32)
places, sides, counts = st.floats(-60, 90), st.floats(0.5, 60), st.integers(8, 40)
whole_boxes = st.builds(Box, st.integers(0, 20), st.integers(0, 20), st.integers(1, 20), st.integers(1, 20))


def shares(start, length, count, limit):
    """For each output pixel, how much of it lies over each source pixel; the outer two reach to infinity."""
    width, centres = max(length / count, 1), start + (np.arange(count)[:, None] + 0.5) * length / count
    edges = np.array([-np.inf, *range(1, limit), np.inf])
    return np.diff(np.clip(edges, centres - width / 2, centres + width / 2)) / width


def plain_patch(image, box, shape):
    return shares(box.y, box.h, shape[0], len(image)) @ image @ shares(box.x, box.w, shape[1], image.shape[1]).T


def test_box_geometry():
    box = Box(10, 20, 4, 8)
    assert box.centre == (12, 24) and box.size == (4, 8)
    assert Box.around(12, 24, 4, 8) == box
    assert box.moved(1.5, -2) == (11.5, 18, 4, 8)
    assert box.scaled(2, 0.5) == (8, 22, 8, 4)


@given(whole_boxes, whole_boxes)
def test_overlap_is_a_count_of_pixels(one, other):
    masks = np.zeros((2, 40, 40), bool)
    for mask, (x, y, w, h) in zip(masks, (one, other), strict=True):
        mask[y : y + h, x : x + w] = True
    assert one.overlap(other) == pytest.approx(masks.all(0).sum() / masks.any(0).sum())


def test_a_whole_pixel_region_is_a_crop_with_the_border_repeated():
    patch = frame_of(IMAGE).patch(Box(-3, 40, 12, 10), (10, 12))
    np.testing.assert_array_equal(patch, np.pad(IMAGE[40:, :9], ((0, 2), (3, 0)), "edge"))


@pytest.mark.parametrize(("shape", "method"), [((20, 18), cv2.INTER_AREA), ((70, 150), cv2.INTER_LINEAR)])
def test_the_whole_frame_is_resized_as_opencv_does(shape, method):
    expected = cv2.resize(IMAGE, shape[::-1], interpolation=method)
    np.testing.assert_allclose(frame_of(IMAGE).patch(Box(0, 0, 64, 48), shape), expected, atol=0.01)


@given(places, places, sides, sides, counts, counts)
def test_a_patch_is_the_mean_under_each_of_its_pixels(x, y, w, h, rows, cols):
    box = Box(x, y, w, h)
    expected = plain_patch(IMAGE, box, (rows, cols))
    np.testing.assert_allclose(frame_of(IMAGE).patch(box, (rows, cols)), expected, atol=1e-3)


@given(st.floats(0, 40), st.floats(0, 30), sides, sides, st.integers(0, 999))
def test_patches_are_the_region_at_each_factor(x, y, w, h, seed):
    box, factors = Box(x, y, w, h), np.random.default_rng(seed).uniform(0.6, 1.5, (5, 2))
    expected = [plain_patch(IMAGE, box.scaled(*factor), (12, 9)) for factor in factors]
    np.testing.assert_allclose(frame_of(IMAGE).patches(box, (12, 9), factors), expected, atol=1e-3)


@given(st.floats(100, 300), st.floats(100, 300), st.floats(130, 600), st.floats(130, 600))
def test_skipping_pixels_of_a_huge_region_does_not_shift_it(x, y, w, h):
    down, across = np.mgrid[:1000, :1000].astype(np.float32)
    for ramp in down, across:
        patch = frame_of(ramp).patch(Box(x, y, w, h), (16, 16))
        assert abs((patch - plain_patch(ramp, Box(x, y, w, h), (16, 16))).mean()) < 0.2


@given(places, places, sides, sides)
def test_a_flat_frame_gives_an_exactly_flat_patch(x, y, w, h):
    """HOG would raise any rounding noise to full strength."""
    assert (frame_of(np.full((48, 64), 93.7)).patch(Box(x, y, w, h), (9, 11)) == np.float32(93.7)).all()


@given(st.integers(1, 35), st.integers(2, 24), st.integers(1, 8), st.integers(1, 8), st.integers(0, 3))
def test_cell_means_are_the_area_averages_over_centred_grids(channels, quarters, rows, cols, spare):
    """In maps enlarged eight times, a cell whose side is a number of quarter pixels covers whole pixels."""
    shape = [-(-count * quarters // 4) + spare for count in (rows, cols)]
    maps = lanes_of(np.random.default_rng(channels).normal(size=(*shape, channels)))
    fine, sides = maps.repeat(8, 0).repeat(8, 1), np.array([quarters, quarters - 1])
    slabs = [part.copy() for part in np.split(maps, [NATIVE], 2) if part.size]
    for side, cells in zip(sides, cell_means(slabs, channels, (rows, cols), sides / 4), strict=True):
        top, left = 4 * shape[0] - rows * side, 4 * shape[1] - cols * side
        np.testing.assert_allclose(cells, cell_averages(fine[top:, left:], 2 * side)[:rows, :cols], atol=1e-5)


@given(st.integers(1, 35), st.integers(1, 6), st.integers(6, 25), st.integers(6, 25))
def test_pooling_averages_the_maps_over_whole_cells(channels, cell, rows, cols):
    maps = np.random.default_rng(channels).standard_normal((2, channels, rows, cols), np.float32)
    expected = [lanes_of(cell_averages(one.transpose(1, 2, 0), cell)) for one in maps]
    np.testing.assert_allclose(pooled(maps, cell), expected, atol=1e-6)


@pytest.mark.parametrize("cell", [1, 4])
def test_intensity_is_the_centred_cell_mean(cell):
    patch = texture((18, 24), 0)
    grey = cell_averages(patch, cell) / 255 - 0.5
    np.testing.assert_allclose(Intensity()(patch[None], cell)[0], lanes_of(grey[..., None]), atol=1e-6)


def test_a_window_under_the_cap_has_the_frames_own_pixels():
    box = Box(10, 20, 21, 30)
    window = Window.around(box, 1.0, 256 * 256)
    assert window.shape == (60, 48) and window.target == (21, 30)
    assert list(window.region(box)) == pytest.approx([-3.5, 5, 48, 60])
    assert window.shift(box.scaled(2, 2), 3, -1) == (6, -2)


@given(st.floats(4, 4000), st.floats(4, 4000), st.sampled_from([1, 4]), st.sampled_from([64 * 64, 256 * 256]))
def test_any_window_is_fast_bounded_and_covers_the_padding(w, h, cell, area):
    box = Box(0, 0, w, h)
    window = Window.around(box, 1.0, area, cell)
    assert window.shape == tuple(map(fft.fast_size, window.shape))
    assert window.pixels[0] * window.pixels[1] <= 1.4 * area
    assert window.shape[1] > 2 * window.target[0] - 1 and window.shape[0] > 2 * window.target[1] - 1
