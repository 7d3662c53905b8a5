"""What `toolkit/compat.py` needs of the toolkit's insides. A failure here names what a new toolkit has changed."""

import re

import numpy as np
import pytest
from vot.dataset import BasedSequence, SequenceData
from vot.experiment import Experiment
from vot.experiment.multirun import SupervisedExperiment, UnsupervisedExperiment
from vot.region import Mask, Polygon, Special
from vot.tracker import TrackerException, Trajectory
from vot.workspace import Workspace

from tests.support.workspaces import ROOT, add_other, configure, python, regions, workspace_of
from vot_trackers.toolkit import compat, releases

HELLO = "@@TRAX:hello trax.version=4 trax.channels=color trax.image=path trax.region=rectangle"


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


def test_the_known_good_release_is_pinned_and_the_newest_is_tested():
    assert f"vot-toolkit=={releases.SUPPORTED[0]}" in (ROOT / "setup.cfg").read_text()
    assert f"NEWEST_RELEASE := {releases.SUPPORTED[-1]}" in (ROOT / "Makefile").read_text()


def test_a_polygon_and_a_mask_have_a_bounding_box():
    shapes = Polygon([(2, 3), (8, 1), (6, 9)]), Mask(np.ones((5, 4), np.uint8), (10, 20))
    found = [(box.x, box.y, box.width, box.height) for box in map(compat.bounding_box, shapes)]
    assert found == [(2, 1, 6, 8), (10, 20, 3, 4)]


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


def test_an_experiment_can_be_dropped(stock):
    stack = Workspace.load(str(stock)).stack
    compat.drop_experiment(stack, "baseline")
    assert list(stack) == [] and len(stack) == 0


def test_a_stock_experiment_takes_its_runtime_from_the_hook_and_its_traffic_goes_to_the_log(stock, monkeypatch):
    experiment, tracker, sequence = parts(stock)
    heard, launched = [], []

    def launch(*given):
        launched.append(given)
        compat.log_to(runtime := tracker.runtime(), heard.append)
        return runtime

    monkeypatch.setattr(Experiment, "_get_runtime", Experiment._get_runtime)  # puts it back afterwards
    compat.launch_through(launch)
    experiment.execute(tracker, sequence)
    assert launched == [(experiment, tracker, sequence)]
    assert heard[: heard.index("\n")][:12] == list("@@TRAX:hello")


def test_any_answer_passes_where_the_truth_is_anywhere(stock):
    experiment, tracker, sequence = parts(stock)
    sequence.groundtruth()[1:] = [compat.ANYWHERE] * 12 + [Special(0)]
    compat.pass_anywhere()
    experiment.execute(tracker, sequence)
    assert regions(stock, "OTHER", "a") == [1, *[(20, 12, 20, 16)] * 12, 2]


def test_the_disk_cache_of_analyses_can_be_turned_off():
    script = "import vot; from vot_trackers.toolkit import compat as c; print(vot.config.persistent_cache); "
    assert python("-c", f"{script}c.cache_no_analyses(); print(vot.config.persistent_cache)") == (0, "True\nFalse\n")


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("sleep 500; true", "did not greet in 1 seconds"),
        (f"echo {HELLO}; sleep 500; true", "not reply in 1 s"),
        ("exit 7", "ended with code 7"),
    ],
)
def test_the_watchdog_ends_a_hung_tracker_with_its_children(stock, script, cause):
    configure(stock, "SHELL", protocol="trax", command=f"sh -c '{script}'", timeout="1")
    experiment, *pair = parts(stock, "SHELL")
    compat.repair_watchdog()
    with pytest.raises(TrackerException, match=cause):  # A child that lived on would hold the pipe open.
        experiment.execute(*pair)


def test_sequences_are_read_through_the_route(stock):
    script = (
        "import sys, vot.dataset; from vot_trackers.toolkit import compat\n"
        "compat.reroute_sequences(lambda folder: folder + '/../a')\n"
        "print(vot.dataset.load_sequence(sys.argv[1]).frame(0).filename())"
    )
    assert re.search(r"/a/\.\./a/.*1\.png$", python("-c", script, stock / "sequences/a")[1])


def test_more_than_a_hundred_sequences_stay_loaded():
    loads = []
    compat.keep_sequences_loaded()
    sequences = [
        BasedSequence(str(n), lambda _: loads.append(1) or SequenceData({}, {}, {}, {}, 3)) for n in range(101)
    ]
    assert sum(map(len, sequences * 2)) == 606 and len(loads) == 101


def test_the_toolkit_calls_a_wrapped_document_writer(stock):
    script = (
        "import asyncio, vot.report, vot.workspace; from vot_trackers.toolkit import compat\n"
        "class Empty(vot.report.Report):\n"
        "    async def generate(self, *_): return {}\n"
        "asyncio.set_event_loop(asyncio.new_event_loop())\n"
        "space = vot.workspace.Workspace.load('.')\n"
        "compat.set_report_index(space, [Empty()])\n"
        "for kind in ('html', 'latex', 'html'):\n"
        "    compat.wrap_document_writer(kind, lambda _, kind=kind: lambda *given, metadata: print(kind, len(given)))\n"
        "    vot.report.generate_document(space, [space.registry['OTHER']], kind, 'out')"
    )
    assert re.findall(r"(\w+) 4$", python("-c", script, cwd=stock)[1], re.M) == ["html", "latex", "html"]
