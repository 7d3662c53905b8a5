"""Outdated and damaged results, at the level where plain `vot` commands meet them."""

import hashlib
import json
import re
import shutil
import zipfile

import pytest
import yaml
from vot.tracker import TrackerException
from vot.workspace import Workspace

from tests.support.footage import contents
from tests.support.workspaces import OTHER, add_other, clip, configure, regions, vot, workspace_of, write_clip
from vot_trackers.cli import main
from vot_trackers.errors import InputError
from vot_trackers.resources import MODELS
from vot_trackers.toolkit.report.summary import summary_table
from vot_trackers.toolkit.running.experiments import vouch
from vot_trackers.toolkit.store import provenance
from vot_trackers.toolkit.workspace.creating import make_workspace


def pair(folder, reference):
    workspace = Workspace.load(str(folder))
    return workspace.stack["baseline"], workspace.registry[reference], workspace.dataset["a"]


def evaluate(folder, reference, force=False, sequences="a"):
    workspace = Workspace.load(str(folder))
    for name in sequences:
        workspace.stack["baseline"].execute(workspace.registry[reference], workspace.dataset[name], force)
    return contents(folder / "results" / reference)


def fault(folder, reference):
    experiment, *rest = pair(folder, reference)
    found = experiment.fault(*rest)
    assert experiment.is_done(*rest) == (found is None)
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


def change(folder, what):
    if what == "frames":  # one in the middle, and never through a link into the source
        (folder / "sequences/a/00000007.png").unlink()
        shutil.copy(folder / "sequences/a/00000002.png", folder / "sequences/a/00000007.png")
    else:
        path = folder / ("stack.yaml" if what == "skip_initialize" else "sequences/a/groundtruth.txt")
        path.write_text(path.read_text().replace("5", "6"))


@pytest.mark.parametrize("what", ["skip_initialize", "ground truth", "frames"])
def test_other_frames_truth_or_protocol_outdate_results_and_kept_versions(folder, capsys, what):
    kept = contents(shutil.copytree(folder / "results/MOSSE", folder / "results/MOSSE@before"))
    change(folder, what)
    assert fault(folder, "MOSSE") == fault(folder, "MOSSE@before") == f"outdated results (changed: {what})"
    assert main(["run", str(folder), "MOSSE@before", "--force"]) == 1
    assert f"(changed: {what}); they are kept as they were made" in capsys.readouterr().err
    assert contents(folder / "results/MOSSE@before") == kept


def test_other_code_outdates_results(folder, monkeypatch):
    monkeypatch.setattr(provenance, "digest_tracker", lambda name: "other")
    assert fault(folder, "MOSSE") == "outdated results (changed: code)"


def test_footage_repaired_in_its_middle_and_imported_again_outdates_results(tmp_path):
    folder = workspace_of(tmp_path)
    add_other(folder)
    evaluate(folder, "OTHER")
    frames = sorted((tmp_path / "data/a").glob("*.png"))
    frames[6].unlink()
    shutil.copy(frames[5], frames[6])
    make_workspace(folder, "custom", tmp_path / "data")
    assert fault(folder, "OTHER") == "outdated results (changed: frames)"


def test_a_kept_version_of_mixed_settings_is_refused_and_never_completed(tmp_path):
    folder = workspace_of(tmp_path, "abc")
    starts = add_other(folder)
    evaluate(folder, "OTHER", sequences="bc")
    configure(folder, "OTHER", arg_rate="1")
    evaluate(folder, "OTHER")
    (folder / "results/OTHER").rename(folder / "results/OTHER@before")
    assert fault(folder, "OTHER@before") == "outdated results (changed: arg_rate)"
    shutil.rmtree(folder / "results/OTHER@before/baseline/a")
    with pytest.raises(InputError, match="missing results; they are kept"):
        evaluate(folder, "OTHER@before")
    evaluate(folder, "OTHER@new")  # A version that is made here can be completed later.
    evaluate(folder, "OTHER@new", sequences="bc")
    assert len(starts.read_text().split()) == 6


@pytest.mark.parametrize("then", ["option and back", "crash", "removal"])
def test_results_that_were_thrown_out_never_come_back(tmp_path, then):
    folder = workspace_of(tmp_path)
    add_other(folder, arg_rate="1")
    evaluate(folder, "OTHER")
    configure(folder, "OTHER", arg_rate="2")
    evaluate(folder, "OTHER")
    newer = OTHER.replace("[(box, {})]", "[(trax.Rectangle.create(21, 12, 20, 16), {})]")
    if then == "crash":
        (folder / "other.py").write_text("raise SystemExit(3)")
        with pytest.raises(TrackerException, match="code 3"):
            evaluate(folder, "OTHER", force=True)
    (folder / "other.py").write_text(newer)
    if then != "crash":
        evaluate(folder, "OTHER", force=True)
    if then == "removal":
        shutil.rmtree(folder / "results/OTHER")
    for rate in "212":
        configure(folder, "OTHER", arg_rate=rate)
        evaluate(folder, "OTHER")
        assert regions(folder, "OTHER", "a")[1] == (21, 12, 20, 16)


def test_a_forced_evaluation_that_stops_halfway_leaves_no_old_results(tmp_path):
    folder = workspace_of(tmp_path, "ab")
    add_other(folder)
    old = evaluate(folder, "OTHER", sequences="ab")
    evaluate(folder, "OTHER", force=True, sequences="a")
    assert [path.name for path in (folder / "results/OTHER/baseline").iterdir()] == ["a"]
    assert [contents(shelf) for shelf in folder.glob("superseded/OTHER@*")] == [old]
    assert len(evaluate(folder, "OTHER", force=True, sequences="ab")) == len(old)


def as_of_first_release(folder, reference):
    """Rewrite a sequence and a record as release 0.1.0 wrote them."""
    sequence, path = folder / "sequences/a", folder / "results" / reference / "baseline/a/provenance.json"
    lines = (sequence / "sequence").read_text().splitlines(keepends=True)
    (sequence / "sequence").write_text("".join(line for line in lines if not line.startswith("frames_")))
    record, frames = json.loads(path.read_text()), sorted(sequence.glob("*.png"))
    made = record["provenance"]
    made["sequence"]["frames"] = hashlib.sha256(frames[0].read_bytes() + frames[-1].read_bytes()).hexdigest()[:16]
    if "code" in made["tracker"]:
        made["tracker"] |= {"package version": "0.1.0", "code": "0123456789abcdef"}
    path.write_text(json.dumps({"format": 1, "provenance": made, "files": record["files"]}))


def test_results_of_the_first_release_open_with_the_same_scores_under_its_name(folder):
    def row(reference="MOSSE"):
        workspace = Workspace.load(str(folder))
        return re.search("^MOSSE.*", summary_table(workspace, [workspace.registry[reference]]), re.M)[0]

    before = row()
    as_of_first_release(folder, "MOSSE")
    assert row().split() == ["MOSSE", "(release", "0.1.0)", *before.split()[1:]]
    assert fault(folder, "MOSSE") == "outdated results (changed: code)"  # An evaluation redoes them.
    configure(folder, "MOSSE", arg_learning_rate="0.9")
    assert "arg_learning_rate" in row()
    (folder / "results/MOSSE").rename(folder / "results/MOSSE@old")
    assert row("MOSSE@old").split()[-7:] == before.split()[1:]


def test_anothers_results_of_the_first_release_hold_until_the_footage_is_imported_again(folder):
    add_other(folder)
    evaluate(folder, "OTHER")
    as_of_first_release(folder, "OTHER")
    assert fault(folder, "OTHER") is None
    with (folder / "sequences/a/sequence").open("a") as settings:
        settings.write("frames_digest=0123456789abcdef\n")
    assert fault(folder, "OTHER") == "outdated results (changed: frames)"


def test_imported_results_are_tied_to_the_footage_once_vouched_for(folder):
    configure(folder, "COPIED", command="")
    shutil.copytree(folder / "results/MOSSE", folder / "results/COPIED", ignore=shutil.ignore_patterns("*.json"))
    vouch(*pair(folder, "COPIED"))
    before = contents(folder / "results/COPIED")
    assert evaluate(folder, "COPIED", force=True) == before
    change(folder, "frames")
    assert fault(folder, "COPIED") == "outdated results (changed: frames)"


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
    (folder / "results/MOSSE/baseline/a/provenance.json").write_text('{"format": 3}')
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
    stack = tmp_path / "space/stack.yaml"
    stack.write_text(stack.read_text().replace("skip_initialize: 5", "skip_initialize: 5\n    failure_overlap: 0.1"))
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


@pytest.mark.parametrize("template", ["ltir"])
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
    assert json.loads(stored.pop("baseline/a/provenance.json"))["format"] == 2
    assert packed == stored
    configure(folder, "MOSSE", arg_learning_rate="0.9")
    code, output = vot(folder, "pack", "MOSSE")
    assert code == 1 and "outdated results (changed: arg_learning_rate)" in output and "not complete" not in output
    code, output = vot(folder, "pack", "DSST_HOG")
    assert code == 1 and "Nothing was packed: results are missing" in output
    assert list(folder.glob("*.zip")) == [path]
