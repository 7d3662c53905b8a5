"""The benchmarks' protocol, and stored scores that catch a tracker getting worse."""

import numpy as np
import pytest

import vot_trackers
from benchmarks import clips, compare, contestants, supervised
from vot_trackers import Box

# Accuracy and failures over the synthetic scenes, from `python -m benchmarks.compare`.
STORED = {
    "DSST_RAW": (0.783, 1),
    "DSST_HOG": (0.778, 1),
    "DSST_GIST": (0.789, 0),
    "DSST_IRS": (0.776, 1),
    "SRDCF_RAW": (0.744, 3),
    "SRDCF_HOG": (0.751, 1),
    "SRDCF_GIST": (0.751, 7),
    "SRDCF_IRS": (0.696, 2),
    "MOSSE": (0.649, 4),
    "TBOOST": (0.645, 3),
    "OTCS": (0.675, 1),
    "OTBMR": (0.654, 1),
    "TIRCF": (0.818, 0),
}


@pytest.fixture(scope="module")
def scenes():
    return list(clips.load(None, lambda name: True))


@pytest.mark.parametrize("name", vot_trackers.names())
def test_scores_hold(scenes, name):
    scores = supervised.score([supervised.run(contestants.create(name), clip) for clip in scenes])
    accuracy, failures = STORED[name]
    assert scores.accuracy > accuracy - 0.05
    assert scores.failures <= failures + 2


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
