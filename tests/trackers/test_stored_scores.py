"""Every tracker keeps its stored score on each sequence.

After a change that is meant to move scores, record them again with
`python -m benchmarks.quality.regression DATA ID ...`.
"""

import pytest

from benchmarks import clips
from benchmarks.quality import regression
from benchmarks.quality.regression import Score
from vot_trackers import catalog


@pytest.fixture(scope="module")
def scenes():
    return list(clips.load(None))


@pytest.fixture(scope="module")
def openings(real_data):
    return regression.openings(real_data)


def assert_holds(name, kind, footage):
    before, scores = regression.stored(name, kind), list(regression.measure(name, footage))
    assert [score.sequence for score in scores] == list(before)
    assert regression.changes(name, before, scores) == []


@pytest.mark.parametrize("name", catalog.names())
def test_on_the_synthetic_scenes(scenes, name):
    assert_holds(name, "synthetic", scenes)


@pytest.mark.parametrize("name", [name for name in catalog.names() if name != catalog.DEFAULT])
def test_the_papers_trackers_on_real_footage(openings, name):
    assert_holds(name, "real", openings)


def test_the_default_tracker_on_real_footage(real_data):
    assert_holds(catalog.DEFAULT, "real", regression.whole_sequences(real_data))


@pytest.mark.parametrize("option", ["learning_rate", "search_reach"])
def test_the_margins_notice_a_part_that_is_turned_off(real_data, option):
    scores = regression.measure(f"TIRCF:{option}=0", regression.whole_sequences(real_data))
    assert regression.changes("TIRCF", regression.stored("TIRCF", "real"), scores)


def test_the_margins_allow_a_few_runs_that_go_another_way():
    before = {name: Score(name, 0.7, 1) for name in "abcdefghijklmnopqrst"}

    def changed(count, accuracy, failures):
        scores = [Score(name, accuracy, failures) for name in list(before)[:count]]
        return bool(regression.changes("TIRCF", before, scores))

    assert not changed(20, 0.702, 1) and not changed(4, 0.3, 3)
    assert changed(5, 0.69, 1) and changed(5, 0.7, 2) and changed(1, 0.7, 5)
