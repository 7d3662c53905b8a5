"""The papers' trackers can be pickled, copied and run side by side in threads."""

import copy
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import vot_trackers
from benchmarks.papers.regression import NAMES
from tests.support.plain import texture


@pytest.mark.parametrize("name", NAMES)
def test_copies_in_threads_give_the_boxes_of_the_original(name):
    scene, tracker = texture((120, 160), 0, blur=2), vot_trackers.create(name)
    tracker.init(scene, (60, 40, 24, 30))

    def boxes(each):
        return [each.update(np.roll(scene, (step, 2 * step), (0, 1))).box for step in range(1, 7)]

    copies = copy.deepcopy(tracker), pickle.loads(pickle.dumps(tracker))
    with ThreadPoolExecutor(2) as pool:
        assert list(pool.map(boxes, copies)) == [boxes(tracker)] * 2
