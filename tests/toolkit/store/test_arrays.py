"""The quick reader of trajectories, against the toolkit's own."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from vot.region import Polygon, Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.workspace import LocalStorage

from vot_trackers.toolkit.analyses.runs import TRACKED
from vot_trackers.toolkit.store.arrays import read_arrays
from vot_trackers.toolkit.store.trajectories import as_boxes

numbers = st.floats(-50, 500, width=32)
regions = st.builds(Special, st.integers(0, 2)) | st.builds(Rectangle, numbers, numbers, numbers, numbers)


def written(folder, rows):
    trajectory, results = Trajectory(len(rows)), Results(LocalStorage(str(folder)))
    for index, (region, time) in enumerate(rows):
        trajectory.set(index, region, {} if time is None else {"time": time})
    trajectory.write(results, "a_001")
    return Trajectory.read(results, "a_001")


@given(st.lists(st.tuples(regions, st.none() | numbers), min_size=1, max_size=30))
def test_it_reads_what_the_toolkit_reads(tmp_path_factory, rows):
    theirs = written(folder := tmp_path_factory.mktemp("results"), rows)
    states, boxes, (seconds, confidence) = read_arrays(folder, "a_001", ["time", "confidence"])
    assert states.tolist() == [getattr(region, "code", TRACKED) for region in theirs]
    np.testing.assert_array_equal(boxes, as_boxes(theirs.regions()))
    np.testing.assert_array_equal(seconds, [theirs.properties(row).get("time", np.nan) for row in range(len(rows))])
    assert np.isnan(confidence).all()


def test_polygons_and_cut_files_are_left_to_the_toolkit(tmp_path):
    box = Rectangle(1, 2, 3, 4), None
    written(tmp_path, [box, (Polygon([(0, 0), (4, 0), (2, 3)]), None)])
    assert read_arrays(tmp_path, "a_001", []) is None
    written(tmp_path, [box, box])
    (tmp_path / "a_001.bin").write_bytes((tmp_path / "a_001.bin").read_bytes()[:-1])
    assert read_arrays(tmp_path, "a_001", []) is None
