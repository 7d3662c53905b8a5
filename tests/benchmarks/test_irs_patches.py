"""The patches that the shipped deep-IRS filters learn from."""

import numpy as np
import pytest

from benchmarks.papers import irs_patches
from tests.benchmarks.test_claims import write_video
from vot_trackers import Box
from vot_trackers.training.patches import read_patches


@pytest.fixture
def data(tmp_path):
    frames = np.zeros((120, 64, 96), np.uint8)
    frames[:, 20:36, 16:32] = np.arange(100, 220)[:, None, None]
    rows = [(n + 1, 1, 17, 21, 16, 16, 1, 1, 1) for n in range(120)]
    rows += [(n + 1, 2, 61, 21, 16, 8, 1, 3, 1) for n in range(5)]
    rows += [(1, 3, 2, 21, 16, 16, 1, 1, 1), (1, 4, 79, 21, 16, 16, 1, 1, 1)]  # at the frame's edges
    rows += [(1, 5, 41, 21, 7, 16, 1, 1, 1), (1, 6, 41, 21, 16, 16, 1, 2, 1)]  # too thin, and of another class
    for scene in *irs_patches.CROWDS, "camel_03":
        write_video(tmp_path / "crowds" / scene, frames)
        (tmp_path / "crowds" / scene / "gt").mkdir()
        np.savetxt(tmp_path / "crowds" / scene / "gt/gt.txt", rows, delimiter=",")
    np.savez(
        tmp_path / "ir_patches.npz",
        images=np.full((3, 64, 64), 77, np.uint8),
        labels=[0, 1, 2],
        classes=["drone", "vehicle", "pedestrian"],
        groups=[0, 1, 1],
    )
    return tmp_path


@pytest.mark.parametrize("side", [16, 64])
def test_a_box_fills_the_middle_two_thirds_of_its_patch(side):
    frame = np.zeros((200, 200), np.uint8)
    frame[40 : 40 + side, 70 : 70 + side // 2] = 200
    rows, cols = np.nonzero(irs_patches.cut(frame, Box(70, 40, side // 2, side)) > 100)
    assert (rows.min(), rows.max(), cols.min(), cols.max()) == (11, 52, 21, 42)


def test_the_usable_tracks_of_the_chosen_scenes_join_the_other_patches(data):
    irs_patches.main([str(data), str(data / "all.npz")])
    patches = read_patches(data / "all.npz")
    assert dict(zip(patches.classes, patches.counts(), strict=True)) == {"drone": 1, "vehicle": 16, "pedestrian": 301}
    assert sorted(np.bincount(patches.groups)) == [1, 2, 5, 5, 5, 100, 100, 100]
    centres, labels = patches.images[3:, 32, 32], patches.labels[3:]
    assert (patches.images[:3] == 77).all() and centres[labels == 1].max() < 20
    assert 90 < centres[labels == 2].min() < 110 and centres.max() > 210  # from the whole of each track


def test_the_same_data_gives_the_same_patches(data):
    for name in "a.npz", "b.npz":
        irs_patches.write(data, data / name)
    np.testing.assert_array_equal(read_patches(data / "a.npz").images, read_patches(data / "b.npz").images)


def test_missing_data_is_named(data, capsys):
    (data / "ir_patches.npz").unlink()
    with pytest.raises(SystemExit):
        irs_patches.main([str(data), str(data / "all.npz")])
    assert "ir_patches.npz" in capsys.readouterr().err and not (data / "all.npz").exists()
