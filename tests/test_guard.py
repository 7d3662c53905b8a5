"""Outdated and damaged results, at the level where plain `vot` commands meet them."""

import json
import shutil
import zipfile

import pytest
import yaml
from made_footage import contents
from made_workspaces import add_other, clip, configure, regions, vot, workspace_of, write_clip
from vot.workspace import Workspace

import vot_trackers
from vot_trackers.errors import InputError
from vot_trackers.resources import MODELS
from vot_trackers.toolkit import provenance
from vot_trackers.toolkit.report.summary import summary_table
from vot_trackers.toolkit.workspaces import make_workspace


def pair(folder, reference):
    workspace = Workspace.load(str(folder))
    return workspace.stack["baseline"], workspace.registry[reference], workspace.dataset["a"]


def evaluate(folder, reference, force=False):
    experiment, *rest = pair(folder, reference)
    experiment.execute(*rest, force)
    return contents(folder / "results" / reference)


def fault(folder, reference):
    experiment, *rest = pair(folder, reference)
    found = experiment.fault(*rest)
    assert experiment.scan(*rest)[0] == (found is None)
    return found


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    folder = workspace_of(tmp_path_factory.mktemp("guard"))
    evaluate(folder, "MOSSE")
    return folder


@pytest.fixture
def folder(evaluated, tmp_path):
    return shutil.copytree(evaluated, tmp_path / "moved")


def test_what_does_not_change_the_boxes_keeps_the_results(folder):
    before = contents(folder / "results/MOSSE")
    configure(folder, "MOSSE", label="100%% Mösse", timeout="60", arg_learning_rate="0.1250")
    assert evaluate(folder, "MOSSE") == before


def test_changed_options_set_results_aside_and_changing_back_restores_them(folder):
    old = contents(folder / "results/MOSSE")
    (folder / "cache/analysis").mkdir()
    configure(folder, "MOSSE", arg_learning_rate="0.9")
    cause = "outdated results (changed: arg_learning_rate)"
    workspace = Workspace.load(str(folder))
    assert cause in summary_table(workspace, [workspace.registry["MOSSE"]])
    assert cause in vot(folder, "report")[1] and not (folder / "reports").exists()
    new = evaluate(folder, "MOSSE")
    assert json.loads(new["baseline/a/provenance.json"])["provenance"]["tracker"]["arg_learning_rate"] == 0.9
    assert new["baseline/a/a_001_time.value"] != old["baseline/a/a_001_time.value"]
    assert [contents(shelf) for shelf in folder.glob("superseded/MOSSE@*")] == [old]
    assert not (folder / "cache/analysis").exists()
    configure(folder, "MOSSE", arg_learning_rate="0.125")
    assert evaluate(folder, "MOSSE") == old
    assert [contents(shelf) for shelf in folder.glob("superseded/MOSSE@*")] == [new]


@pytest.mark.parametrize("what", ["package version", "code", "skip_initialize", "ground truth", "frames"])
def test_everything_that_results_depend_on_outdates_them(folder, monkeypatch, what):
    if what == "package version":
        monkeypatch.setattr(vot_trackers, "__version__", "99")
    elif what == "code":
        monkeypatch.setattr(provenance, "_TRACKING_CODE", ["catalog.py"])
    elif what == "frames":
        shutil.copy(folder / "sequences/a/00000002.png", folder / "sequences/a/00000001.png")
    else:
        path = folder / ("stack.yaml" if what == "skip_initialize" else "sequences/a/groundtruth.txt")
        path.write_text(path.read_text().replace("5", "6"))
    assert fault(folder, "MOSSE") == f"outdated results (changed: {what})"


def test_weights_count_by_their_content_and_are_found_beside_the_registry(folder):
    shutil.copy(MODELS / "deep_irs.onnx", folder / "modèle 5%.onnx")
    configure(folder, "DSST_IRS", arg_model="modèle 5%%.onnx")
    evaluate(folder, "DSST_IRS")
    configure(folder, "DSST_IRS", arg_model=MODELS / "deep_irs.onnx")
    assert fault(folder, "DSST_IRS") is None
    configure(folder, "DSST_IRS", arg_model="stack.yaml")
    assert fault(folder, "DSST_IRS") == "outdated results (changed: arg_model)"


def test_a_named_version_stays_readable_but_a_sections_version_is_guarded(folder):
    (folder / "results/MOSSE").rename(folder / "results/MOSSE@old")
    before = contents(folder / "results/MOSSE@old")
    configure(folder, "MOSSE", arg_learning_rate="0.9")
    assert evaluate(folder, "MOSSE@old") == before and fault(folder, "MOSSE@old") is None
    configure(folder, "MOSSE", version="old")
    assert "outdated" in fault(folder, "MOSSE")


@pytest.mark.parametrize("file", ["a_001.bin", "a_001_time.value", "a_001_confidence.value", "provenance.json"])
@pytest.mark.parametrize("keep", [0, -3, None])
def test_any_truncated_or_missing_file_is_noticed(folder, file, keep):
    path = folder / "results/MOSSE/baseline/a" / file
    path.unlink() if keep is None else path.write_bytes(path.read_bytes()[:keep])
    missing_record = (file, keep) == ("provenance.json", None)
    assert fault(folder, "MOSSE") == ("results of unknown settings" if missing_record else "damaged result files")


def test_a_record_of_a_later_release_is_left_alone(folder):
    (folder / "results/MOSSE/baseline/a/provenance.json").write_text('{"format": 2}')
    with pytest.raises(InputError, match="newer release"):
        evaluate(folder, "MOSSE")


def test_anothers_results_are_taken_without_a_record_unless_cut_short_or_forced(folder):
    starts = add_other(folder)
    shutil.copytree(folder / "results/MOSSE", folder / "results/OTHER", ignore=shutil.ignore_patterns("*.json"))
    assert fault(folder, "OTHER") is None
    (folder / "results/OTHER/baseline/a/a_001.bin").write_bytes(b"")
    for force, count in [(False, 1), (False, 1), (True, 2)]:
        evaluate(folder, "OTHER", force)
        assert len(starts.read_text().split()) == count
    assert regions(folder, "OTHER", "a") == [1] + [(20, 12, 20, 16)] * 13
    assert len(list(folder.glob("superseded/OTHER@*"))) == 2


def test_an_absent_target_is_no_failure_and_delays_a_restart(tmp_path):
    frames, boxes = clip(16, jump=5)
    boxes[2] = boxes[10] = boxes[11] = ["nan"] * 4
    make_workspace(tmp_path / "space", "custom", write_clip(tmp_path / "a", frames, boxes))
    add_other(tmp_path / "space")
    evaluate(tmp_path / "space", "OTHER")
    first, second = [(20, 12, 20, 16)], [(32, 90, 20, 16)]
    assert regions(tmp_path / "space", "OTHER", "a") == [1, *first * 4, 2, *[0] * 6, 1, *second * 3]
    workspace = Workspace.load(str(tmp_path / "space"))
    assert "nan" not in summary_table(workspace, [workspace.registry["OTHER"]])


def test_a_sequence_with_only_an_ir_channel_needs_no_setting(folder):
    settings = folder / "sequences/a/sequence"
    settings.write_text(settings.read_text().replace("channels.color", "channels.ir"))
    boxes = regions(folder, "MOSSE", "a")
    evaluate(folder, "MOSSE", force=True)
    assert regions(folder, "MOSSE", "a") == boxes


@pytest.mark.parametrize("template", ["ltir", "vot-tir2016"])
def test_vot_pack_gives_a_complete_archive_and_never_an_outdated_one(tmp_path, template):
    folder = workspace_of(tmp_path, template=template)
    stored = evaluate(folder, "MOSSE")
    vot(folder, "pack", "MOSSE")
    (path,) = folder.glob("MOSSE_*.zip")
    with zipfile.ZipFile(path) as archive:
        packed = {name: archive.read(name) for name in archive.namelist()}
    manifest = yaml.safe_load(packed.pop("manifest.yml"))
    assert (manifest["identifier"], manifest["configuration"]["command"]) == ("MOSSE", "vot_trackers.entry.mosse")
    endings = ".bin", "_time.value", "_confidence.value", "_efo_reference_v1.value"
    assert set(packed) == {f"baseline/a/a_00{n}{ending}" for n in (1, 2, 3) for ending in endings}
    assert json.loads(stored.pop("baseline/a/provenance.json"))["format"] == 1
    assert packed == stored
    configure(folder, "MOSSE", arg_learning_rate="0.9")
    assert "not complete" in vot(folder, "pack", "MOSSE")[1]
    assert list(folder.glob("*.zip")) == [path]
