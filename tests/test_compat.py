"""What `toolkit/compat.py` needs of the toolkit's insides. A failure here names what a new toolkit has changed."""

import re
from importlib.metadata import requires, version

import pytest
from made_workspaces import ROOT, add_other, python, workspace_of
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.tracker import Trajectory
from vot.workspace import Workspace

from vot_trackers.toolkit import compat


@pytest.fixture
def stock(tmp_path):
    """A workspace with the toolkit's own supervised experiment, and a tracker that is not ours."""
    folder = workspace_of(tmp_path)
    (folder / "stack.yaml").write_text("experiments:\n  baseline:\n    type: supervised\n")
    add_other(folder)
    return folder


def parts(folder, tracker="OTHER"):
    workspace = Workspace.load(str(folder))
    return workspace.stack["baseline"], workspace.registry[tracker], workspace.dataset["a"]


def test_the_toolkit_is_pinned_to_the_release_under_test():
    assert f"vot-toolkit=={version('vot-toolkit')}" in (ROOT / "setup.cfg").read_text()
    assert any(need.startswith("vot-trax") for need in requires("vot-toolkit"))


def test_the_results_folder_is_where_the_toolkit_writes(stock):
    experiment, *pair = parts(stock)
    Trajectory(3).write(experiment.results(*pair), "x")
    assert (compat.results_folder(experiment, *pair) / "x.bin").is_file()


def test_an_experiment_says_whether_it_has_many_targets():
    found = [compat.is_multiobject(UnsupervisedExperiment("a", None, multiobject=many)) for many in (False, True)]
    assert found == [False, True]


def test_an_experiment_can_be_retyped_and_altered(stock):
    class Mine(SupervisedExperiment):
        pass

    experiment = parts(stock)[0]
    before = experiment.dump()
    compat.retype(experiment, Mine)
    altered = compat.altered_experiment(experiment, skip_tags=["x"])
    assert isinstance(altered, Mine) and altered.skip_tags == ["x"] and experiment.dump() == before


def test_an_altered_tracker_shows_its_changes_and_leaves_the_original(stock):
    tracker = parts(stock)[1]
    changes = {"env": {"A": "1"}, "arguments": {"b": "2"}, "metadata": {"c": 3}, "launch": {"timeout": 4}}
    altered = compat.altered_tracker(tracker, label="L", **changes)
    told = altered.describe()
    assert (told["env"]["A"], told["arguments"], altered.metadata("c"), told["timeout"]) == ("1", {"b": "2"}, 3, 4)
    assert altered.label == "L" and tracker.describe() == parts(stock)[1].describe()


def test_sequences_are_read_through_the_route(stock):
    script = (
        "import sys, vot.dataset; from vot_trackers.toolkit import compat\n"
        "compat.reroute_sequences(lambda folder: folder + '/../a')\n"
        "print(vot.dataset.load_sequence(sys.argv[1]).frame(0).filename())"
    )
    assert re.search(r"/a/\.\./a/.*1\.png$", python("-c", script, stock / "sequences/a")[1])


def test_the_toolkit_calls_a_wrapped_document_writer(stock):
    script = (
        "import asyncio, vot.report, vot.workspace; from vot_trackers.toolkit import compat\n"
        "asyncio.set_event_loop(asyncio.new_event_loop())\n"
        "for kind in ('html', 'latex', 'html'):\n"
        "    compat.wrap_document_writer(kind, lambda _, kind=kind: lambda *given, metadata: print(kind, len(given)))\n"
        "    space = vot.workspace.Workspace.load('.')\n"
        "    vot.report.generate_document(space, [space.registry['OTHER']], kind, 'out')"
    )
    (stock / "config.yaml").write_text("stack: stack.yaml\nregistry: [trackers.ini]\n")
    assert re.findall(r"(\w+) 4$", python("-c", script, cwd=stock)[1], re.M) == ["html", "latex", "html"]
