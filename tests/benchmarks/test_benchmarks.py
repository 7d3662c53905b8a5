"""The benchmarks' protocol and commands."""

import cv2
import numpy as np
import pytest

from benchmarks import clips, contestants, supervised
from benchmarks.quality import compare, unattended, validation
from benchmarks.quality.conditions import CONDITIONS
from benchmarks.quality.recordings import Track
from vot_trackers import Box


class Still(contestants.Ours):
    def __init__(self):
        pass

    def init(self, frame, box):
        self.box = box

    def update(self, frame):
        return self.box


def test_the_protocol_on_a_worked_example():
    truth = [Box(0, 0, 10, 10)] * 21 + [Box(20, 0, 10, 10)] * 6 + [Box(20, 0, 10, 5)] * 13
    run = supervised.run(Still(), clips.Clip("", [np.zeros((40, 40), np.uint8)] * 40, truth))
    scores = supervised.score([run])
    assert np.flatnonzero(run.states == supervised.START).tolist() == [0, 26]
    assert scores.failures == 1
    assert scores.accuracy == pytest.approx((11 * 1 + 4 * 0.5) / 15)
    assert scores.eao == pytest.approx(np.mean(20 / np.arange(50, 301)))


def test_compare_prints_a_row_for_each_tracker(capsys):
    compare.main(["MOSSE", "TIRCF:size_gain=0", "--only", "*approach", "--reverse", "--band"])
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [row[0] for row in rows] == ["tracker", "MOSSE", "TIRCF:size_gain=0"]
    assert all(0 < float(row[2]) < 1 for row in rows[1:])


def test_unattended_scores_on_a_worked_example():
    rows = np.array([[0.8, 1, 0.01], [0.4, 0, 0.01], [0.0, 1, 0.01], [np.nan, 0, 0.01]])
    assert unattended.score([rows, rows[:1]]) == pytest.approx(
        ((0.4 + 0.8) / 2, (2 / 3 + 1) / 2, (2 / 3 + 1 / 2) / 2, 100)
    )


@pytest.mark.parametrize("condition", CONDITIONS)
def test_a_conditions_boxes_stay_on_the_target(condition):
    truth = np.array([[60 + time / 4, 50, 20, 24] for time in range(160)]).round()
    frames = [cv2.rectangle(np.full((120, 160), 60, np.uint8), box, 200, -1) for box in truth.astype(int).tolist()]
    (film,) = unattended.filmed([Track("", frames, truth)], condition)
    seen = [(frame, Box(*box)) for frame, box in zip(film.frames, film.boxes, strict=True) if np.isfinite(box[0])]
    assert len(seen) >= 30
    assert all(abs(np.median(frame[box.slices()]) - np.median(frame)) > 30 for frame, box in seen)


def test_unattended_prints_a_row_for_each_condition(capsys):
    unattended.main(["MOSSE", "--condition", "slow"])
    row = capsys.readouterr().out.splitlines()[1].split()
    assert row[:2] == ["slow", "MOSSE"] and 0 < float(row[2]) <= float(row[3]) <= 1


def test_an_interval_draws_whole_scenes():
    values = [0.2] * 20 + [0.8] * 20
    assert validation.interval(values, ["a"] * 20 + ["b"] * 20) == pytest.approx((0.2, 0.8))
    assert validation.interval(values, list(map(str, range(40)))) == pytest.approx((0.42, 0.58), abs=0.01)
