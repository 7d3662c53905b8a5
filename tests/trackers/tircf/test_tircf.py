"""TIRCF's parts against plain twins, and its behaviour on scenes made for each part."""

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

from tests.support.scenes import follow, render, texture
from vot_trackers import Box, create
from vot_trackers.features import thermal
from vot_trackers.numerics import fft
from vot_trackers.trackers.tircf.alignment import align
from vot_trackers.trackers.tircf.salience import salience
from vot_trackers.trackers.tircf.search import match

START = Box(30, 45, 16, 22)


def plain_cues(patch, earlier, cell, level, contrast):
    def gradient(image):
        down, across = np.gradient(np.pad(image.astype(float), 1, "edge"))
        return (across + 1j * down)[1:-1, 1:-1]

    def pool(size):
        places = np.arange(-cell, size + cell)
        tent = np.maximum(1 - np.abs((places + 0.5) / cell - 0.5 - np.arange(size // cell)[:, None]), 0) / cell
        return tent @ np.eye(size)[places.clip(0, size - 1)]

    def harmonics(strength, orders):
        return [strength, *(strength * wave(order * angle) for order in orders for wave in (np.cos, np.sin))]

    edge, angle = np.abs(gradient(patch)), np.angle(gradient(patch))
    moving, change = np.minimum(edge, np.abs(gradient(patch - earlier))), np.abs(patch - earlier)
    offset = (patch - level) / contrast
    tones = [offset.clip(-2, 2), 1 / (1 + 3 * offset**2), np.abs(offset).clip(0, 2)]
    maps = [*harmonics(edge, (1, 2, 4)), *harmonics(moving, (1, 2)), change / (change + 0.2 * contrast + 1), *tones]
    cells = np.einsum("ry,nyx,cx->rcn", pool(patch.shape[0]), maps, pool(patch.shape[1]))
    energy = scipy.ndimage.correlate(cells[..., 0] ** 2, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="nearest")
    cells[..., :12] /= np.sqrt(energy + 1)[..., None]
    return cells * thermal._GAINS


@given(rows=st.integers(2, 9), cols=st.integers(2, 14), cell=st.integers(1, 4), seed=st.integers(0, 99))
def test_the_channels_match_their_plain_twin(rows, cols, cell, seed):
    patch, earlier = np.random.default_rng(seed).uniform(0, 255, (2, rows * cell, cols * cell)).astype(np.float32)
    cells = thermal.ThermalCues(1, 1)(patch, earlier, cell, 140.0, 30.0)
    assert np.allclose(cells, plain_cues(patch, earlier, cell, 140, 30), atol=1e-3)


def test_only_what_moves_has_moving_edges():
    now, before = (f.astype(np.float32) for f in render([START.moved(60, 0), START], clutter=30))
    shares = (cues := thermal.ThermalCues(1, 1)).moving_shares(cues(now, before, 4, 170.0, 60.0))
    assert shares[11:17, 22:27].mean() > 0.6 and shares[22:].mean() < 0.25


@given(dx=st.integers(-5, 5), dy=st.integers(-5, 5))
def test_centring_a_spectrum_rolls_its_maps(dx, dy):
    maps = np.random.default_rng(0).standard_normal((12, 10, 16), np.float32)
    spectrum = fft.forward(maps, np.ones((12, 10), np.float32))
    assert np.allclose(fft.inverse(fft.centred_on(spectrum, dx, dy)), np.roll(maps, (-dy, -dx), (0, 1)), atol=1e-4)


@given(shift=st.tuples(*2 * [st.floats(-0.4, 0.4)]), stretch=st.tuples(*2 * [st.floats(-0.05, 0.05)]))
def test_alignment_recovers_a_small_warp(shift, stretch):
    waves = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 16))

    def cells(dx, dy, across, down):
        y, x = np.mgrid[-11.5:12, -9.5:10][..., None]
        return np.sin((x - dx) / np.exp(across) * waves[0] + (y - dy) / np.exp(down) * waves[1] + 9 * waves[2])

    moved, template = cells(*shift, *stretch).astype(np.float32), cells(0, 0, 0, 0).astype(np.float32)
    found = align(moved, template, np.ones((24, 20), np.float32), 1.0)
    assert found[:2] == pytest.approx(shift, abs=0.05)
    assert found[2:] == pytest.approx(stretch, abs=0.008)
    tied = align(moved, template, np.ones((24, 20), np.float32), 0.0)
    assert tied[2] == tied[3]


@given(rows=st.sampled_from([3, 5, 9]), cols=st.sampled_from([3, 7]), contrast=st.floats(0.1, 3))
def test_matching_is_a_normalised_correlation(rows, cols, contrast):
    random = np.random.default_rng(0)
    image, template = (
        (contrast * texture(random, (20, 24), 1)).astype("f"),
        texture(random, (rows, cols), 1).astype("f"),
    )
    template -= template.mean()
    energy = np.square(template).sum()
    spread = scipy.ndimage.generic_filter(image, np.var, template.shape, mode="nearest") * template.size
    expected = scipy.ndimage.correlate(image, template, mode="nearest") / np.sqrt(energy * spread.clip(energy / 4))
    assert np.allclose(match(image, template), expected, atol=5e-3)


@given(seed=st.integers(0, 99), cols=st.sampled_from([3, 5, 9]), rows=st.sampled_from([3, 7]))
def test_salience_matches_its_plain_twin(seed, cols, rows):
    patch = np.random.default_rng(seed).uniform(0, 255, (48, 48)).astype("f")
    cells = patch.reshape(16, 3, 16, 3).mean((1, 3), dtype=float)
    fine = scipy.ndimage.correlate(cells, np.outer([1, 2, 1], [1, 2, 1]) / 16, mode="mirror")
    detail = (fine - scipy.ndimage.uniform_filter(cells, (rows, cols), mode="mirror")) ** 2
    expected = scipy.ndimage.correlate(detail, np.ones((rows, cols)), mode="constant") / (detail + 0.05).sum()
    assert np.allclose(salience(patch, 3, (cols, rows)), expected, atol=1e-4)


def test_follows_strong_shrinking_over_still_clutter():
    boxes = [Box.around(80, 60, 44 * 0.99**time, 80 * 0.99**time) for time in range(100)]
    assert follow("TIRCF", render(boxes, clutter=15), boxes[0])[-1].box.overlap(boxes[-1]) > 0.7


def test_width_and_height_change_apart():
    boxes = [Box.around(50 + time / 2, 60, 20 * 1.006**time, 30 / 1.002**time) for time in range(100)]
    box = follow("TIRCF", render(boxes), boxes[0])[-1].box
    assert box.size == pytest.approx(boxes[-1].size, rel=0.15)


def test_coasts_through_an_occlusion_with_low_confidence():
    boxes = [START.moved(time, 0) for time in range(80)]
    estimates = follow("TIRCF", render([None if 40 <= t < 60 else box for t, box in enumerate(boxes)]), START)
    assert max(e.confidence for e in estimates[39:59]) < 0.2 < 0.6 < min(e.confidence for e in estimates[65:])
    assert min(e.box.overlap(box) for e, box in zip(estimates, boxes[1:], strict=True)) > 0.5


@pytest.mark.parametrize("moving", [5, 60])
@pytest.mark.parametrize("speed", [0.5, 1.5])
def test_keeps_a_target_that_stops_dead_and_sets_off_again(moving, speed):
    times = [*range(moving), *[moving] * 60, *range(moving, moving - 15, -1)]
    boxes = [START.moved(speed * time, 0) for time in times]
    estimates = follow("TIRCF", render(boxes), START)
    assert min(e.box.overlap(box) for e, box in zip(estimates, boxes[1:], strict=True)) > 0.7
    assert estimates[moving + 55].confidence > 0.6


def test_repeated_frames_change_nothing():
    frames = render([START.moved(2 * time, 0) for time in range(20)])
    plain, frozen = (follow("TIRCF", clip, START) for clip in (frames, frames[:10] + [frames[9]] * 15 + frames[10:]))
    assert frozen == plain[:9] + [plain[8]] * 15 + plain[9:]


def test_confidence_stays_low_once_the_target_is_gone():
    estimates = follow("TIRCF", render([START.moved(time / 4, 0) for time in range(30)] + [None] * 400), START)
    assert max(estimate.confidence for estimate in estimates[29:]) < 0.3


def test_recovers_from_a_slew_within_the_frame():
    boxes = [START.moved(time / 2 + 75 * (time >= 15), 0) for time in range(20)]
    frames = render(boxes)
    assert follow("TIRCF", frames, START)[14].box.overlap(boxes[15]) > 0.7
    assert follow(create("TIRCF", search_reach=0), frames, START)[14].box.overlap(boxes[15]) == 0


def test_finds_a_target_that_returns_elsewhere_and_ignores_its_twin():
    twin, back = START.moved(0, -40), START.moved(80, 25)
    seen = [[START.moved(time / 2, 0), twin] for time in range(20)] + [[twin]] * 30
    estimates = follow("TIRCF", render(seen + [[back.moved(time / 2, 0), twin] for time in range(10)]), START)
    assert not any(estimate.box.overlap(twin) for estimate in estimates)
    assert estimates[-1].box.overlap(back.moved(4.5, 0)) > 0.7
