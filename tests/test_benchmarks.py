"""The benchmarks' protocol and commands."""

import numpy as np
import pytest

from benchmarks import clips, compare, contestants, supervised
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
