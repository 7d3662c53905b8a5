"""Every tracker keeps its stored totals.

After a change that is meant to move scores, record them again with
`python -m benchmarks.quality.regression DATA ID ...`.
"""

import pytest

from benchmarks.quality import regression
from vot_trackers import names
from vot_trackers.trackers.tircf import network


@pytest.fixture(scope="module")
def scenes():
    return regression.footage(None)


@pytest.fixture(scope="module")
def openings(real_data):
    return regression.footage(real_data)


def assert_holds(name, kind, footage):
    stored, totals = regression.stored()[name, kind], regression.measure(name, footage)
    assert stored.allows(totals), (totals, stored)


@pytest.mark.parametrize("name", names())
def test_on_the_synthetic_scenes(scenes, name):
    assert_holds(name, "synthetic", scenes)


@pytest.mark.parametrize("name", names())
def test_on_real_footage(openings, name):
    assert_holds(name, "real", openings)


@pytest.mark.parametrize(("name", "option"), [("DSST_HOG", "padding"), ("OTCS", "learning_rate")])
def test_the_margins_notice_a_part_that_is_turned_off(openings, name, option):
    assert not regression.stored()[name, "real"].allows(regression.measure(name, openings, **{option: 0}))


@pytest.mark.parametrize("order", [[1, 0, 2], [0, 2, 1]])
def test_the_margins_notice_two_of_the_networks_inputs_swapped(scenes, monkeypatch, order):
    ask = network.ask
    monkeypatch.setattr(network, "ask", lambda queries: ask([q._replace(crops=q.crops[order]) for q in queries]))
    assert not regression.stored()["TIRCF", "synthetic"].allows(regression.measure("TIRCF", scenes))
