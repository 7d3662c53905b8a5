"""What TIRCF makes of the camera and its operator: each event is measured, and the target is held through it."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.quality.ablation import without
from tests.support.scenes import follow, render, texture
from vot_trackers import Box, InputError, create
from vot_trackers.trackers.tircf.camera import Camera, jumps
from vot_trackers.trackers.tircf.camera.blocks import agree, middle_shift
from vot_trackers.trackers.tircf.camera.painting import Painter
from vot_trackers.trackers.tircf.camera.warp import Warp

SIZE = 200, 160
PATH = [Box(230 + time / 2, 170, 14, 20) for time in range(40)]
WORLD = render(PATH, shape=(360, 480), clutter=14)
HOME = Warp(1.0, -120.0, -110.0)


def seen(frame, view, size=SIZE):
    zoom, dx, dy = view
    return cv2.warpAffine(frame, np.array([[zoom, 0, dx + (zoom - 1) / 2], [0, zoom, dy + (zoom - 1) / 2]]), size)


def filmed(views, world=WORLD):
    return [seen(*pair) for pair in zip(world, views, strict=True)], list(map(Warp.box, views, PATH))


def worst(tracker, frames, boxes, start=1):
    estimates = follow(tracker, frames, boxes[0])
    return min(e.box.overlap(box) for e, box in zip(estimates[start - 1 :], boxes[start:], strict=True))


def shots(frames):
    camera = Camera(frames[0][:, :, None], None)
    for frame in frames[1:]:
        camera.shoot(frame[:, :, None], [])
        yield camera.shot


def with_cross(frames, place=(118, 70), outline=True):
    frames = [frame.copy() for frame in frames]
    for frame in frames:
        for level, width in [(0, 3), (255, 1)][not outline :]:
            cv2.drawMarker(frame, place, level, cv2.MARKER_CROSS, 26, width)
    return frames


warps = st.builds(Warp, st.floats(0.3, 3), st.floats(-50, 50), st.floats(-50, 50))


@given(warps, warps)
def test_warps_compose_and_invert(first, second):
    box = Box(3, 4, 10, 20)
    assert first.then(second).box(box) == pytest.approx(second.box(first.box(box)), abs=1e-9)
    assert first.inverse().point(first.point(3 + 4j)) == pytest.approx(3 + 4j)


@given(zoom=st.floats(0.992, 1.008), dx=st.floats(-1, 1), dy=st.floats(-1, 1), gain=st.floats(0.6, 1.5))
def test_blocks_recover_a_small_warp_under_any_gain_and_despite_a_large_mover(zoom, dx, dy, gain):
    scene, warp = (30 * texture(np.random.default_rng(0), (200, 240), 2)).astype("f"), Warp.about(80, 64, zoom, dx, dy)
    before, after = (seen(scene, Warp(1, -30, -30).then(w), (160, 128)) for w in (Warp(), warp))
    after[20:80, 20:70] = before[20:80, 18:68]
    found = agree(before, after * np.float32(gain) + 9, Warp())
    assert found.blocks > 30
    for corner in 0j, 160 + 128j:
        assert abs(found.warp.point(corner) - warp.point(corner)) < 0.12


@given(seed=st.integers(0, 99), dx=st.floats(-1.5, 1.5), dy=st.floats(-1.5, 1.5))
def test_the_middle_block_gives_a_small_shift_and_refuses_another_picture(seed, dx, dy):
    scene = (30 * texture(np.random.default_rng(seed), (90, 90), 2)).astype("f")
    before, after, other = (seen(scene, Warp(1, x - 10, y - 10), (24, 24)) for x, y in ((0, 0), (dx, dy), (-40, -40)))
    assert abs(middle_shift(before, after, 1.0) - complex(dx, dy)) < 0.15
    assert middle_shift(before, other, 1.0) is None


def test_only_a_picture_with_new_details_is_searched_for_a_step_of_the_zoom():
    before, same, zoomed = (
        seen(WORLD[n], HOME.then(Warp.about(100, 80, zoom))).astype("f") for n, zoom in enumerate([1, 1, 1.4])
    )
    assert jumps.is_new(before, zoomed) and not jumps.is_new(before, 0.7 * same + 40)


@given(seed=st.integers(0, 99))
def test_blocks_of_noise_agree_on_nothing(seed):
    before, after = np.random.default_rng(seed).normal(100, 9, (2, 128, 160)).astype("f")
    assert agree(before, after, Warp()).blocks < 3


@pytest.mark.parametrize(
    "change", [Warp(1, 37, -21), *(Warp.about(100, 80, zoom, 4, -3) for zoom in (0.5, 0.6, 1.3, 2.03, 2.4))]
)
def test_a_slew_or_a_step_of_the_zoom_is_measured(change):
    *calm, last = shots([seen(frame, HOME) for frame in WORLD[:4]] + [seen(WORLD[4], HOME.then(change))])
    assert all(shot.warp == Warp() and shot.firm for shot in calm)
    assert last.warp.box(Box(80, 60, 40, 40)) == pytest.approx(change.box(Box(80, 60, 40, 40)), abs=0.8)


@pytest.mark.parametrize(("gain", "offset"), [(-1, 255), (0.6, 70), (1.25, -20)])
def test_a_swap_of_polarity_or_a_jump_of_gain_is_measured(gain, offset):
    frames = [seen(frame, HOME) for frame in WORLD[:4]]
    *calm, last = shots([*frames[:3], cv2.convertScaleAbs(frames[3], alpha=gain, beta=offset)])
    assert not any(shot.tone for shot in calm)
    assert last.tone[0] == pytest.approx(gain, rel=0.03) and last.tone[1] == pytest.approx(offset, abs=3)


def test_a_shaking_camera_does_not_swap_the_target_for_its_twins():
    world = render([[box.moved(dx, 0) for dx in (-36, -18, 18, 36, 0)] for box in PATH], shape=(360, 480), clutter=14)
    film = filmed([HOME.then(Warp(1, 17 * (time // 5 % 2), 0)) for time in range(40)], world)
    assert worst("TIRCF", *film) > 0.7
    with without("camera motion") as tracker:
        assert worst(tracker, *film) < 0.1


@pytest.mark.parametrize("zoom", [0.55, 2.0])
def test_the_box_steps_with_the_zoom(zoom):
    film = filmed([HOME.then(Warp.about(100, 80, zoom if time >= 20 else 1)) for time in range(40)])
    assert worst("TIRCF", *film) > 0.7
    with without("zoom steps") as tracker:
        assert worst(tracker, *film) < 0.4


def test_the_target_is_held_when_hot_turns_black():
    frames, boxes = filmed([HOME] * 40)
    frames[20:] = [255 - frame for frame in frames[20:]]
    estimates = follow("TIRCF", frames, boxes[0])
    assert all(e.found and e.box.overlap(box) > 0.8 for e, box in zip(estimates, boxes[1:], strict=True))
    with without("polarity") as tracker:
        assert not all(estimate.found for estimate in follow(tracker, frames, boxes[0]))


def test_a_target_that_the_camera_turns_from_is_lost_and_then_found():
    turns = np.interp(range(40), [10, 15, 25, 30], [0, 110, 110, 25])
    frames, boxes = filmed([HOME.then(Warp(1, turn, 0)) for turn in turns])
    estimates = follow("TIRCF", frames, boxes[0])
    assert not any(estimate.found for estimate in estimates[14:25])
    assert all(e.found and e.box.overlap(box) > 0.7 for e, box in zip(estimates[30:], boxes[31:], strict=True))


@pytest.mark.parametrize("outline", [True, False])
def test_graphics_are_found_once_the_scene_moves_under_them(outline):
    frames = filmed([HOME.then(Warp(1, time, time // 2)) for time in range(40)])[0]
    drawn = with_cross(frames, (60, 50), outline)
    *_, last = shots(drawn)
    assert last.graphics[with_cross([frames[0] * 0], (60, 50), False)[0] > 0].mean() > 0.9
    assert last.graphics.sum() < 400 and np.abs(last.pixels[:, :, 0].astype(int) - frames[-1]).max() < 40


def test_the_scene_itself_is_not_taken_for_graphics():
    for views in [HOME] * 40, [Warp(1, -120 - time / 2, -110) for time in range(40)]:
        assert not any(shot.graphics is not None for shot in shots(filmed(views)[0]))


def test_a_faint_target_is_followed_from_under_a_reticle():
    frames, boxes = filmed([HOME.then(Warp(1, 0.4 * time, 0.5 * time)) for time in range(40)])
    frames = with_cross([frame // 5 + 90 for frame in frames])
    assert worst("TIRCF", frames, boxes, 30) > 0.6
    with without("graphics") as tracker:
        assert worst(tracker, frames, boxes, 30) < 0.2


def test_a_mask_hides_graphics_that_cannot_be_found():
    frames, boxes = filmed([HOME.then(Warp(1, time / 2, 0)) for time in range(40)])
    mask = np.zeros(SIZE[::-1], bool)
    mask[62:80:6, 108:126] = mask[62:80, 110:126:6] = True
    frames = [np.where(mask, 9000, 3000 + frame.astype(np.uint16)).astype(np.uint16) for frame in frames]
    for given_mask, held in (mask, True), (None, False):
        tracker = create("TIRCF")
        tracker.init(frames[0], boxes[0], given_mask)
        assert ([tracker.update(frame) for frame in frames[1:]][-1].box.overlap(boxes[-1]) > 0.6) == held


@pytest.mark.parametrize(
    ("mask", "cause"), [(np.zeros((5, 5)), "160 rows of 200"), (np.ones((160, 200)), "hides 100%")]
)
def test_a_bad_mask_is_refused(mask, cause):
    with pytest.raises(InputError, match=cause):
        create("TIRCF").init(seen(WORLD[0], HOME), (5, 5, 20, 20), mask)


@given(seed=st.integers(0, 99), depth=st.sampled_from([1, 3]))
def test_painting_stays_within_the_clear_pixels_and_changes_no_other(seed, depth):
    random = np.random.default_rng(seed)
    mask, clean = random.random((12, 15)) < 0.2, random.integers(50, 90, (12, 15, depth), np.uint8)
    painted = Painter(mask).paint(np.where(mask[:, :, None], np.uint8(255), clean))
    assert np.array_equal(painted[~mask], clean[~mask]) and painted.min() >= 50 and painted.max() < 90


@given(row=st.integers(1, 9), col=st.integers(1, 9), across=st.floats(-4, 4), down=st.floats(-4, 4))
def test_painting_restores_a_slope_under_a_line(row, col, across, down):
    rows, cols = np.mgrid[:11, :14]
    slope, mask = (across * cols + down * rows).astype("f"), (rows == row) & (cols >= col) & (cols < col + 3)
    errors = np.abs(Painter(mask).paint(np.where(mask, 99, slope)) - slope)[mask]
    # The pixels above and below cancel. An end also takes the one beside it and, at half weight, a diagonal one.
    assert errors.max() <= (1.5 * abs(across) + 0.5 * abs(down)) / 3.5 + 1e-4
