"""TIRCF holds its target through what a camera and its operator do, and paints out their graphics."""

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.cameras import HOME, PATH, SIZE, WORLD, about, filmed, seen
from tests.support.scenes import follow, render
from vot_trackers import Box, InputError, create
from vot_trackers.core.camera import Warp
from vot_trackers.trackers.tircf.painting import Painter
from vot_trackers.trackers.tircf.parameters import TircfOptions
from vot_trackers.trackers.tircf.scene import Scene


def worst(tracker, frames, boxes, start=1):
    estimates = follow(tracker, frames, boxes[0])
    return min(e.box.overlap(box) for e, box in zip(estimates[start - 1 :], boxes[start:], strict=True))


def scene_after(frames):
    scene = Scene(frames[0][:, :, None], None, TircfOptions(), 1)
    for frame in frames[1:]:
        scene.advance(frame[:, :, None], [])
    return scene


def with_cross(frames, place=(118, 70), outline=True):
    frames = [frame.copy() for frame in frames]
    for frame in frames:
        for level, width in [(0, 3), (255, 1)][not outline :]:
            cv2.drawMarker(frame, place, level, cv2.MARKER_CROSS, 26, width)
    return frames


def test_a_shaking_camera_does_not_swap_the_target_for_its_twins():
    world = render([[box.moved(dx, 0) for dx in (-36, -18, 18, 36, 0)] for box in PATH], shape=(360, 480), clutter=14)
    film = filmed([HOME.then(Warp(1, 17 * (time // 5 % 2))) for time in range(40)], world)
    assert worst("TIRCF", *film) > 0.7
    assert worst(create("TIRCF", camera=0), *film) < 0.1


@pytest.mark.parametrize("zoom", [0.55, 2.0])
def test_the_box_steps_with_the_zoom(zoom):
    film = filmed([HOME.then(about(100 + 80j, zoom if time >= 20 else 1)) for time in range(40)])
    assert worst("TIRCF", *film) > 0.7
    assert worst(create("TIRCF", camera=0), *film) < 0.5  # By itself, the network takes only part of the step at once.


def zooming():
    return filmed([HOME.then(about(100 + 80j, 1.05 ** np.clip(time - 10, 0, 14))) for time in range(40)])


def test_the_box_follows_a_gradual_zoom():
    film = zooming()
    assert worst("TIRCF", *film) > 0.75
    assert worst("TIRCF", *film, start=20) > worst(create("TIRCF", zoom_rate=0), *film, start=20)


def test_a_fixed_size_stays_fixed_through_a_gradual_zoom():
    frames, boxes = zooming()
    sizes = [estimate.box.size for estimate in follow(create("TIRCF", size_gain=0, interval=2), frames, boxes[0])]
    assert np.allclose(sizes, boxes[0].size)


def test_the_box_keeps_its_size_when_the_camera_travels_with_the_target():
    ground, box = render([None], shape=(360, 480), clutter=14)[0], Box(90, 70, 20, 20)
    frames = [seen(ground, HOME.then(about(100 + 60j, 1.02**time))) for time in range(50)]
    for frame, target in zip(frames, render([box] * 50, shape=SIZE[::-1]), strict=True):
        frame[box.slices()] = target[box.slices()]
    assert worst("TIRCF", frames, [box] * 50) > 0.75


def test_the_target_is_held_while_the_camera_rolls():
    frames, boxes = filmed([HOME.then(about(100 + 80j, np.exp(0.03j * min(time, 40 - time)))) for time in range(40)])
    assert worst("TIRCF", frames, boxes) > 0.55


def test_the_target_is_held_when_hot_turns_black():
    frames, boxes = filmed([HOME] * 40)
    frames[20:] = [255 - frame for frame in frames[20:]]
    estimates = follow("TIRCF", frames, boxes[0])
    assert all(e.found and e.box.overlap(box) > 0.8 for e, box in zip(estimates, boxes[1:], strict=True))
    assert follow(create("TIRCF", camera=0), frames, boxes[0])[21].confidence < estimates[21].confidence


def test_a_target_that_the_camera_turns_from_is_lost_and_then_found():
    turns = np.interp(range(40), [10, 15, 25, 30], [0, 110, 110, 25])
    frames, boxes = filmed([HOME.then(Warp(1, turn)) for turn in turns])
    estimates = follow("TIRCF", frames, boxes[0])
    assert not any(estimate.found for estimate in estimates[14:25])
    assert all(e.found and e.box.overlap(box) > 0.7 for e, box in zip(estimates[30:], boxes[31:], strict=True))


@pytest.mark.parametrize("outline", [True, False])
def test_graphics_are_found_once_the_scene_moves_under_them(outline):
    frames = filmed([HOME.then(Warp(1, complex(time, time // 2))) for time in range(40)])[0]
    drawn = with_cross(frames, (60, 50), outline)
    scene = scene_after(drawn)
    assert scene.graphics.mask[with_cross([frames[0] * 0], (60, 50), False)[0] > 0].mean() > 0.9
    assert (
        scene.graphics.mask.sum() < 400 and np.abs(scene.shots[-1].pixels[:, :, 0].astype(int) - frames[-1]).max() < 40
    )


def test_the_scene_itself_is_not_taken_for_graphics():
    for views in [HOME] * 40, [Warp(1, -120 - time / 2 - 110j) for time in range(40)]:
        assert scene_after(filmed(views)[0]).graphics.mask is None


def test_a_faint_target_is_followed_from_under_a_reticle():
    frames, boxes = filmed([HOME.then(Warp(1, (0.4 + 0.5j) * time)) for time in range(40)])
    frames = with_cross([frame // 5 + 90 for frame in frames])
    assert worst("TIRCF", frames, boxes, 30) > 0.6
    assert worst(create("TIRCF", graphics=0), frames, boxes, 30) < 0.2


def test_a_mask_hides_graphics_that_cannot_be_found():
    frames, boxes = filmed([HOME.then(Warp(1, time / 2)) for time in range(40)])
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
