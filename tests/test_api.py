"""The public interface, for every id."""

import numpy as np
import pytest

import vot_trackers
from tests.support.scenes import film, follow
from vot_trackers import InputError, catalog
from vot_trackers.cli import main

every_id = pytest.mark.parametrize("name", vot_trackers.names())
FRAMES, BOXES = film(12)


def test_the_ids_and_the_default():
    features = "RAW", "HOG", "GIST", "IRS"
    papers = [f"{tracker}_{feature}" for tracker in ("DSST", "SRDCF") for feature in features]
    assert vot_trackers.names() == [*papers, "MOSSE", "TBOOST", "OTCS", "OTBMR", "TIRCF"]
    assert type(vot_trackers.create()) is type(vot_trackers.create("TIRCF"))


@every_id
def test_follows_a_moving_target(name):
    estimates = follow(name, FRAMES, BOXES[0])
    assert estimates[-1].box.overlap(BOXES[-1]) > 0.7 > BOXES[0].overlap(BOXES[-1])
    assert all(type(value) is float for value in (*estimates[-1].box, estimates[-1].confidence))
    assert all(0 < estimate.confidence <= 1 for estimate in estimates)


@every_id
def test_init_forgets_everything(name):
    tracker = vot_trackers.create(name)
    other, boxes = film(8, seed=1, shape=(90, 70), start=(20, 30, 12, 30))
    follow(tracker, other, boxes[0])
    assert follow(tracker, FRAMES, BOXES[0]) == follow(name, FRAMES, BOXES[0])


@every_id
def test_a_reused_buffer_and_a_view_change_nothing(name):
    tracker, buffer, estimates = vot_trackers.create(name), FRAMES[0].copy(), []
    tracker.init(buffer, BOXES[0])
    for frame in FRAMES[1:]:
        buffer[:] = frame
        view = tracker.view(buffer)
        estimates.append(tracker.update(buffer))
        assert np.array_equal(buffer, frame)
    assert estimates == follow(name, FRAMES, BOXES[0])
    assert view.channels.shape[:2] == view.response.shape


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("dsst_hog", {}, "did you mean DSST_HOG"),
        ("DSST_HOG", {"lerning_rate": 0.1}, "did you mean learning_rate"),
        ("DSST_HOG", {"learning_rate": 2}, "from 0 to 1"),
        ("TIRCF", {"learning_rate": float("nan")}, "from 0 to 1"),
        ("DSST_HOG", {"scales": 3.5}, "whole number"),
        ("DSST_HOG", {"scales": 4}, "must be odd"),
    ],
)
def test_a_wrong_id_or_option_is_an_error(name, options, message):
    with pytest.raises(InputError, match=message):
        vot_trackers.create(name, **options)


def test_typed_options_are_parsed():
    assert catalog.parse_options("DSST_HOG", {"scales": "5", "padding": "2"}) == {"scales": 5, "padding": 2.0}
    with pytest.raises(InputError, match="scales must be a whole number, not 'many'"):
        catalog.parse_options("DSST_HOG", {"scales": "many"})


@every_id
@pytest.mark.parametrize(
    ("box", "message"),
    [
        ((5, 5, 0, 9), "is empty"),
        ((5, 5, 9, -1), "is empty"),
        ((5, float("nan"), 9, 9), "NaN"),
        ((500, 5, 9, 9), "wholly outside the 160x120 frame"),
        ((-9, 5, 9, 9), "wholly outside"),
        ((0, 0, 1e9, 9), "times as large"),
        ((1, 2, 3), "four numbers"),
        (None, "four numbers"),
    ],
)
def test_a_bad_box_is_named(name, box, message):
    with pytest.raises(InputError, match=message):
        vot_trackers.create(name).init(FRAMES[0], box)


@every_id
def test_a_bad_frame_is_named_and_costs_nothing(name):
    tracker = vot_trackers.create(name)
    with pytest.raises(InputError, match="call init"):
        tracker.update(FRAMES[0])
    with pytest.raises(InputError, match="only NaN"):
        tracker.init(np.full((50, 50), np.nan), (5, 5, 9, 9))
    tracker.init(FRAMES[0], BOXES[0])
    for frame, message in [
        (FRAMES[1][:100], "changed from 160x120 to 160x100"),
        (None, "was the file readable"),
        (FRAMES[1] > 0, "integers or floats"),
        (np.zeros((3, 120, 160)), "channels last"),
        (np.broadcast_to(np.uint8(0), (9000, 9000)), "the limit is"),
    ]:
        with pytest.raises(InputError, match=message):
            tracker.update(frame)
    assert tracker.update(FRAMES[1]) == follow(name, FRAMES[:2], BOXES[0])[0]


def test_list_shows_ids_and_options(capsys):
    assert main(["list"]) == 0
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()] == vot_trackers.names()
    assert main(["list", "DSST_HOG"]) == 0
    assert "learning_rate=0.025" in capsys.readouterr().out
    assert main(["list", "nope"]) == 1
    assert "there is no tracker 'nope'" in capsys.readouterr().err
