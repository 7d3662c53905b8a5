"""A workspace's frames are its own, or links that can be mended."""

import os
import shutil

import pytest

from tests.support.benchmarks import write_set
from tests.support.footage import contents
from vot_trackers import InputError
from vot_trackers.cli import main
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.digests import frames_state
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.datasets.links import repair_frames


def frames(folder):
    return sorted(folder.rglob("*.png"))


def scribble(folder):
    for frame in frames(folder):
        frame.write_bytes(b"edited in place")


@pytest.fixture
def linked(tmp_path):
    """A large benchmark, imported."""
    import_sequences(write_set(tmp_path / "set", "gtot"), tmp_path / "w/sequences", BENCHMARKS["gtot"], link_above=0)
    if not frames(tmp_path / "w")[0].is_symlink():
        pytest.skip("this file system clones files, or has no symbolic links")
    return tmp_path / "w/sequences"


@pytest.mark.parametrize(("benchmark", "limit"), [(None, {"link_above": 0}), (BENCHMARKS["gtot"], {})])
def test_editing_an_import_of_own_footage_or_a_small_benchmark_leaves_the_original(tmp_path, benchmark, limit):
    before = contents(write_set(tmp_path / "set", "gtot"))
    import_sequences(tmp_path / "set", tmp_path / "out", benchmark, **limit)
    scribble(tmp_path / "out")
    assert contents(tmp_path / "set") == before


@pytest.mark.parametrize("move", [os.rename, shutil.copytree])
def test_links_follow_a_benchmark_that_has_moved(tmp_path, linked, move):
    before, state = contents(linked), frames_state(frames(linked))
    move(tmp_path / "set", tmp_path / "elsewhere")
    repair_frames(linked, tmp_path / "elsewhere", is_benchmark=True)
    shutil.rmtree(tmp_path / "set", ignore_errors=True)
    assert (contents(linked), frames_state(frames(linked))) == (before, state)


def test_a_link_to_nothing_is_named(tmp_path, linked):
    (tmp_path / "set/data/car/i/00002.png").unlink()
    with pytest.raises(InputError, match=r"car/i/00002\.png, which is gone"):
        repair_frames(linked, tmp_path / "set", is_benchmark=True)


def test_repeating_the_command_turns_hard_links_into_copies_and_keeps_their_state(tmp_path):
    before, sequences = contents(write_set(tmp_path / "set", "gtot")), tmp_path / "w/sequences"
    words = ["workspace", str(tmp_path / "w"), "--template", "gtot", "--data", str(tmp_path / "set")]
    assert main(words) == 0
    for name in ("car", "blue_car"):  # Two sequences may share a frame.
        for frame in frames(sequences / name / "ir"):
            frame.unlink()
            os.link(tmp_path / "set/data/car/i" / frame.name[3:], frame)
    state = frames_state(frames(sequences))
    assert main(words) == 0
    assert frames_state(frames(sequences)) == state
    assert (sequences / "car/ir/00000001.png").samefile(sequences / "blue_car/ir/00000001.png")
    scribble(sequences)
    assert contents(tmp_path / "set") == before
