"""A variant runs as named or is refused, is checked like its section, and has one readable name."""

import json
import shutil
import zipfile

import pytest
import yaml
from vot.workspace import Workspace

from tests.support.workspaces import add_class, add_other, configure, regions, vot, workspace_of
from vot_trackers.errors import InputError
from vot_trackers.toolkit.report.summary import summary_table
from vot_trackers.toolkit.store.versions import is_named_version

DRIFTER = """\
class Mine:
    def __init__(self, step=0, way="right"):
        self.step = step if way == "right" else -step

    def init(self, frame, box):
        self.box = list(box)

    def update(self, frame):
        self.box[0] += self.step
        return self.box
"""


@pytest.fixture
def folder(tmp_path):
    folder = workspace_of(tmp_path, count=4)
    add_class(folder, "MINE", DRIFTER)
    return folder


def found(folder, reference):
    return Workspace.load(str(folder)).registry[reference]


def evaluate(folder, reference):
    workspace = Workspace.load(str(folder))
    workspace.stack["baseline"].execute(tracker := workspace.registry[reference], workspace.dataset["a"])
    return tracker.reference


def table(folder):
    workspace = Workspace.load(str(folder))
    return summary_table(workspace, workspace.list_results(workspace.registry))


def edit_record(folder, reference, change):
    path = folder / "results" / reference / "baseline/a/provenance.json"
    change(record := json.loads(path.read_text()))
    path.write_text(json.dumps(record))


@pytest.mark.parametrize("experiment", ["timed_supervised", "supervised"])
def test_plain_vot_runs_a_stored_name_with_its_options_and_packs_them(folder, experiment):
    (folder / "stack.yaml").write_text(f"experiments:\n  baseline: {{type: {experiment}}}\n")
    assert vot(folder, "evaluate", "MINE@step-1_5")[0] == 0
    assert regions(folder, "MINE@step-1_5", "a")[2] == (23, 12, 20, 16)
    assert vot(folder, "pack", "MINE:step=1.5")[0] == 0
    with zipfile.ZipFile(next(folder.glob("*.zip"))) as archive:
        packed = yaml.safe_load(archive.read("manifest.yml"))["configuration"]
    assert (packed["label"], packed["arguments"]) == ("MINE:step=1.5", {"step": "1.5"})


@pytest.mark.parametrize(
    ("reference", "label", "options"),
    [
        ("MOSSE@learning_rate-0", "MOSSE:learning_rate=0", {"learning_rate": "0"}),
        ("MINE@way-2-step-0_25", "MINE:step=0.25,way=2", {"step": "0.25", "way": "2"}),
        ("MINE:way=left", "MINE:way=left", {"way": "left"}),
        ("MOSSE@before", "MOSSE (before)", {}),
        ("MOSSE@2024-05-01", "MOSSE (2024-05-01)", {}),
    ],
)
def test_a_name_gives_its_options_and_label(folder, reference, label, options):
    tracker = found(folder, reference)
    assert (tracker.label, tracker.describe()["arguments"], is_named_version(tracker)) == (label, options, not options)


def test_a_sections_own_version_comes_before_the_options(folder):
    configure(folder, "MINE", version="2")
    assert found(folder, "MINE:step=1").reference == "MINE@2-step-1"
    assert found(folder, "MINE@2-step-1").label == "MINE (2):step=1"


@pytest.mark.parametrize(
    ("reference", "cause"),
    [
        ("MOSSE@lerning_rate-0", "did you mean learning_rate"),
        ("MOSSE@learning_rate-1e-3", "give them as MOSSE:NAME=VALUE"),
        ("MINE@way-left-0123abcd", "give them as MINE:NAME=VALUE"),
    ],
)
def test_a_name_that_cannot_run_as_it_reads_is_refused(folder, reference, cause):
    with pytest.raises(InputError, match=cause):
        evaluate(folder, reference)
    assert not list(folder.glob("results/*/*/*/*.bin"))


@pytest.mark.parametrize("options", ["step=2", "step=2,way=left"])
def test_a_variant_is_outdated_by_its_class_and_redone_under_its_stored_name(folder, options):
    reference = evaluate(folder, f"MINE:{options}")
    assert f"\nMINE:{options} " in table(folder)
    shutil.copytree(folder / "results" / reference, folder / "results/MINE@run-1")
    (folder / "mine.py").write_text(DRIFTER.replace("+= self.step", "+= 2 * self.step"))
    assert "outdated results (changed: code)" in table(folder) and "\nMINE (run-1) " in table(folder)
    evaluate(folder, reference)
    assert regions(folder, reference, "a")[1][0] == (16 if "left" in options else 24)
    assert "outdated" not in table(folder)


def test_results_of_the_defaults_under_a_variants_name_are_outdated(folder):
    evaluate(folder, "MOSSE")
    (folder / "results/MOSSE").rename(folder / "results/MOSSE@learning_rate-0")
    edit_record(folder, "MOSSE@learning_rate-0", lambda record: record.update(reference="MOSSE@learning_rate-0"))
    assert "outdated results (changed: arg_learning_rate)" in table(folder)


def test_variants_whose_records_lack_their_options_still_open(folder):
    add_other(folder)
    reference = evaluate(folder, "OTHER:way=left")
    edit_record(folder, reference, lambda record: record.pop("variant"))
    evaluate(folder, "MOSSE")
    (folder / "results/MOSSE").rename(folder / "results/MOSSE@gone-3")

    def with_a_former_option(record):
        record.update(reference="MOSSE@gone-3", release="0.1.9")
        record["provenance"]["tracker"]["arg_gone"] = 3

    edit_record(folder, "MOSSE@gone-3", with_a_former_option)
    assert "\nOTHER:way=left " in table(folder) and "\nMOSSE:gone=3 (release 0.1.9) " in table(folder)
    configure(folder, "OTHER", env_new="1")
    with pytest.raises(InputError, match=r"changed: env_new.*give them as OTHER:NAME=VALUE"):
        evaluate(folder, reference)


def test_a_released_section_whose_option_has_gone_still_opens(folder):
    def with_a_former_option(record):
        record.update(release="0.1.9")
        record["provenance"]["tracker"]["arg_gone"] = 3.0

    edit_record(folder, evaluate(folder, "MOSSE"), with_a_former_option)
    configure(folder, "MOSSE", arg_gone="3")
    assert "\nMOSSE (release 0.1.9) " in table(folder)
    configure(folder, "MOSSE", arg_gone="4")
    assert "no option 'gone'" in " ".join(table(folder).split())
