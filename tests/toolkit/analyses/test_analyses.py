"""The plugins inside the real toolkit: stored files in, `vot analysis` out."""

import json
import zipfile

import numpy as np
import pytest
import yaml
from vot.stack import Stack, resolve_stack
from vot.utilities.cli import do_analysis, do_evaluate, do_pack
from vot.workspace import Workspace

from tests.support.results import command, make_workspace, store, wander
from vot_trackers.errors import InputError
from vot_trackers.resources import TEMPLATES
from vot_trackers.toolkit.plugins import VotMeasures
from vot_trackers.toolkit.report.summary import summary_table
from vot_trackers.toolkit.running import efo

STILL = """
import trax
with trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH]) as server:
    while (request := server.wait()).type != trax.TraxStatus.QUIT:
        server.status([(trax.Rectangle.create(10, 10, 60, 10), {})])
"""


def analyse(folder, *trackers):
    """The rows of each analysis of the stack."""
    do_analysis(command(folder, format="json", trackers=trackers))
    text = (folder / "analysis/out.json").read_text()
    assert "NaN" not in text
    return json.loads(text)["results"]["baseline"]["results"]


def summary(folder):
    workspace = Workspace.load(str(folder))
    return summary_table(workspace, workspace.list_results(workspace.registry))


@pytest.fixture
def folder(tmp_path):
    folder = make_workspace(tmp_path / "w", {"a": 40, "b": 40}, {"X": "X", "Y": "Y"})
    for sequence in "ab":
        store(folder, "X", sequence, ["S", *[0.8] * 39])
        store(folder, "Y", sequence, ["S", *[0.5] * 39], seconds=0.02)
    return folder


@pytest.mark.parametrize(
    ("template", "official"),
    [("ltir", "vot2015/tir"), ("vot-tir2016", "vot2016/tir"), ("vot-rgbt2020", "vot2020/rgbtir")],
)
def test_tir_templates_keep_the_official_protocol(template, official):
    ours, stock = Stack.read(str(TEMPLATES / template / "stack.yaml")), Stack.read(resolve_stack(official))
    assert list(ours.experiments) == ["baseline"]
    assert isinstance(ours["baseline"], type(stock["baseline"]))
    assert ours["baseline"].dump(ignore=["analyses"]) == stock["baseline"].dump(ignore=["analyses"])


def test_row_holds_the_columns_then_a_named_record(folder):
    (rows,) = analyse(folder, "Y", "X")
    assert rows[0][:7] == pytest.approx([2, 1, 0.5, 0, 0.5, 10, 50])
    assert rows[1][:7] == pytest.approx([1, 1, 0.8, 0, 0.8, 20, 100])
    assert {"format": 1, "tracker": "Y", "eao_lengths": [40, 40]}.items() <= rows[0][7].items()
    do_analysis(command(folder, format="yaml", trackers=["Y", "X"]))
    assert yaml.safe_load((folder / "analysis/out.yaml").read_text())["results"]["baseline"]["results"] == [rows]


def test_changed_results_give_new_numbers(folder):
    assert analyse(folder, "X")[0][0][2] == pytest.approx(0.8)
    store(folder, "X", "a", ["S", *[0.4] * 39])
    assert analyse(folder, "X")[0][0][2] == pytest.approx(0.6)


def test_agreement_with_the_stock_analyses(tmp_path):
    lengths = {"a": 90, "b": 150, "c": 200}
    folder = make_workspace(tmp_path / "w", lengths, {"X": "X"})
    rng = np.random.default_rng(3)
    for (name, length), risk in zip(lengths.items(), (0.03, 0.02, 0), strict=True):
        store(folder, "X", name, wander(rng, length, 0.6, risk))
    stack = yaml.safe_load((folder / "stack.yaml").read_text())
    stack["experiments"]["baseline"]["analyses"] = [
        {"type": "vot_measures", "low": 21, "high": 121},  # the toolkit counts lengths from 0
        {"type": "supervised_average_ar"},
        {"type": "vot.analysis.supervised.EAOScore", "low": 20, "high": 120},
    ]
    (folder / "stack.yaml").write_text(yaml.dump(stack))
    ((*_, ours),), ((accuracy, failures, *_),), ((eao,),) = analyse(folder)
    assert ours["total_failures"] >= 3
    assert (ours["accuracy"], ours["eao"]) == pytest.approx((accuracy, eao), abs=1e-6)
    counts = [part["failures"] for part in ours["sequences"].values()]
    assert np.average(counts, weights=list(lengths.values())) == pytest.approx(failures)


def test_annotation_noise_is_read_from_the_sequence(folder):
    (folder / "sequences/a/practical.value").write_text("0.4\n" * 40)
    assert analyse(folder, "X", "Y")[0][1][0] == 1.5


@pytest.mark.parametrize(
    ("file", "keep", "cause"),
    [
        ("b_001.bin", None, "no results for b"),
        ("b_001.bin", 0, "damaged result files for b"),
        ("b_001.bin", 100, "damaged result files for b"),
        ("b_001_time.value", 20, "damaged result files for b"),
    ],
)
def test_incomplete_tracker_is_left_out_with_the_cause(folder, file, keep, cause):
    path = folder / "results/X/baseline/b" / file
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    ((broken, whole),) = analyse(folder, "X", "Y")
    assert broken == [*[None] * 7, {"format": 1, "tracker": "X", "left_out": cause}]
    assert whole[:3] == [1, 1, 0.5]
    assert f"X is left out: {cause}." in summary(folder)


def test_results_for_other_frames_are_left_out(folder):
    store(folder, "X", "a", ["S", 0.5])
    assert "X is left out: results of 2 frames in place of 40 for a." in summary(folder)


def test_summary_lists_the_best_first_and_names_kept_versions(folder):
    for sequence in "ab":
        store(folder, "Y@v2", sequence, ["S", *[0.9] * 39], filter_seconds=None)
    (folder / "results/X").rename(folder / "results/X@v7")
    rows = [" ".join(line.split()) for line in summary(folder).splitlines()[3:6]]
    assert rows == [
        "Y (v2) 1.00 1.00 0.900 0.00 0.900 - 100",
        "X (v7) 2.00 1.00 0.800 0.00 0.800 20.0 100",
        "Y 3.00 1.00 0.500 0.00 0.500 10.0 50",
    ]


@pytest.mark.parametrize("bounds", [{"low": 50}, {"high": 50}, {"low": 0, "high": 5}, {"low": 9, "high": 5}])
def test_bad_interval_is_refused(bounds):
    with pytest.raises(InputError, match="low and high"):
        VotMeasures(**bounds)


@pytest.mark.parametrize(("template", "runs"), [("ltir", 3), ("otb", 1)])
def test_any_tracker_gets_the_reference_time_of_the_machine_that_ran_it(tmp_path, monkeypatch, template, runs):
    folder = make_workspace(tmp_path / "w", {"a": 14}, {}, template)
    (folder / "still.py").write_text(STILL)
    (folder / "trackers.ini").write_text(f"[Still]\nprotocol = traxpython\ncommand = still\npaths = {folder}\n")
    timings = [0.25]
    monkeypatch.setattr(efo, "time_reference", timings.pop)  # a second timing would fail
    for _ in range(2):
        do_evaluate(command(folder, trackers=["Still"], force=False, persist=False))
    *_, record = analyse(folder)[0][0]
    assert record["accuracy"] == pytest.approx(0.6 if template == "ltir" else 1)
    assert record["efo"] == pytest.approx(0.25 * record["fps"])
    do_pack(command(folder, tracker="Still"))
    with zipfile.ZipFile(next(folder.glob("Still_*.zip"))) as archive:
        assert archive.read(f"baseline/a/a_{runs:03d}_efo_reference_v1.value") == b"\n" + b"0.25\n" * 13
