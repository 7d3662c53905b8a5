import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vot_trackers import Box, InputError
from vot_trackers.footage import synthetic
from vot_trackers.resources import MODELS
from vot_trackers.segmentation import select, silhouette


def scene(box, shape=(240, 320), contrast=100):
    """A warm ellipse on a noisy slope, and the ellipse's pixels."""
    rows, cols = np.indices(shape) + 0.5
    body = ((cols - box.centre[0]) / box.w) ** 2 + ((rows - box.centre[1]) / box.h) ** 2 <= 0.25
    heat = cv2.GaussianBlur(110 + 0.05 * rows + contrast * body, (0, 0), 0.6)
    return (heat + np.random.default_rng(0).normal(0, 1.5, shape)).round().astype(np.uint8), body


ANIMAL = Box(120, 90, 44, 26)


@pytest.mark.parametrize("box", [Box(50, 60, 8, 6), Box(200, 40, 14, 40), ANIMAL, Box(60, 30, 190, 150)])
@pytest.mark.parametrize("contrast", [100, -100])
def test_a_click_finds_warm_and_cold_objects_of_any_size(box, contrast):
    assert select(scene(box, contrast=contrast)[0], box.centre).overlap(box) > 0.7


def test_a_speck_gets_a_small_box_and_a_body():
    speck = Box(101, 77, 2, 2)
    frame, _ = scene(speck)
    found = select(frame, speck.centre)
    assert max(found.size) <= 5 and found.share_of(speck) > 0.7
    assert silhouette(frame, speck)[speck.slices()].any()


def test_a_click_off_centre_finds_the_whole_object():
    assert select(scene(ANIMAL)[0], (128, 104)).overlap(ANIMAL) > 0.8


def test_a_click_chooses_between_neighbours():
    left, right = Box(100, 80, 16, 44), Box(124, 82, 16, 44)
    frame = np.maximum(scene(left)[0], scene(right)[0])
    assert select(frame, left.centre).overlap(left) > 0.75 and select(frame, right.centre).overlap(right) > 0.75


def test_a_rough_box_is_tightened():
    assert select(scene(ANIMAL)[0], ANIMAL.scaled(1.5, 1.5).moved(3, -2)).overlap(ANIMAL) > 0.85


def test_a_synthetic_pedestrian_is_selected():
    shot = next(synthetic.generate("synthetic_crossing"))
    assert select(shot.frame, shot.box.centre).overlap(shot.box) > 0.7


@pytest.mark.parametrize("slack", [1, 1.5])
def test_the_silhouette_is_the_objects_own_pixels(slack):
    frame, body = scene(ANIMAL)
    found = silhouette(frame, ANIMAL.scaled(slack, slack))
    assert found.dtype == bool and (found & body).sum() / (found | body).sum() > 0.88


@pytest.mark.parametrize(
    "convert",
    [
        lambda frame: frame.astype(np.uint16) * 3 + 29_000,
        lambda frame: (frame.astype(np.uint16) + 7000).astype(">u2"),
        lambda frame: frame * 1e-6 - 40,
        lambda frame: frame.astype(np.float32) / 255,
        lambda frame: np.dstack([frame] * 3),
    ],
)
def test_units_and_pixel_types_do_not_matter(convert):
    frame, _ = scene(ANIMAL)
    assert select(convert(frame), ANIMAL.centre).overlap(select(frame, ANIMAL.centre)) > 0.93
    assert (silhouette(convert(frame), ANIMAL) != silhouette(frame, ANIMAL)).sum() < 10


def test_stuck_and_missing_pixels_and_telemetry_are_not_selected():
    box = Box(120, 8, 44, 26)
    frame = scene(box)[0] + 8000.0
    frame[20, 141], frame[22, 130], frame[30, 170] = 65535, np.nan, 0
    frame[:2] = np.random.default_rng(0).integers(0, 65535, (2, 320))
    assert select(frame, box.centre).overlap(box) > 0.8


@given(st.integers(1, 40), st.integers(1, 40), st.floats(0, 0.99), st.floats(0, 0.99), st.floats(0.1, 3))
def test_answers_stay_inside_the_frame_and_the_box(rows, cols, x, y, size):
    frame = np.random.default_rng(rows).random((rows + 3, cols + 3))
    rough, whole = Box.around(x * cols, y * rows, size * cols, size * rows), Box(0, 0, cols + 3.02, rows + 3.02)
    for where in rough.centre, rough:
        found = select(frame, np.maximum(where, 0) if len(where) == 2 else where)
        assert min(found.size) > 0 and whole.share_of(found) == 1
    body = silhouette(frame, rough)
    assert body.shape == frame.shape and body.sum() == body[rough.slices()].sum()


@pytest.mark.parametrize(
    ("where", "message"),
    [
        ((400, 10), "outside the 320x240 frame"),
        ((np.nan, 10), "outside"),
        ((1, 2, 3), "two numbers"),
        ("12", "two numbers"),
        (None, "two numbers"),
        ((10, 10, 0, 5), "empty"),
        ((400, 10, 5, 5), "outside"),
    ],
)
def test_a_bad_prompt_is_named(where, message):
    with pytest.raises(InputError, match=message):
        select(scene(ANIMAL)[0], where)


@pytest.mark.parametrize("value", [7.0, np.nan])
def test_a_flat_frame_has_nothing_to_select(value):
    frame = np.full((60, 80), value)
    with pytest.raises(InputError, match="flat"):
        select(frame, (30, 30))
    assert not silhouette(frame, (20, 20, 10, 10)).any()


def test_the_model_is_small():
    assert (MODELS / "segmenter.onnx").stat().st_size < 1_000_000
