"""The same workspace under each release of the toolkit."""

import json
import os
import shutil
import zipfile

import pytest

from tests.support.footage import contents
from tests.support.workspaces import VOT, add_other, clip, configure, python, regions, vot, workspace_of, write_clip
from vot_trackers.toolkit import releases
from vot_trackers.toolkit.workspace.creating import make_workspace

SPEEDS = "efo", "fps", "seconds"
UNTESTED = "import vot; vot.__version__ = '0.8.1'; "


@pytest.fixture(scope="module")
def environments():
    """One for each supported release."""
    if not (newest := os.environ.get("VOT_TRACKERS_NEWEST_TOOLKIT")):
        pytest.skip("needs a second toolkit: run `make test-newest`")
    plain = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    both = plain, plain | {"PYTHONPATH": newest}
    assert [python("-c", "import vot; print(vot.__version__, end='')", env=e)[1] for e in both] == [*releases.SUPPORTED]
    return both


def all_commands(folder, reference, environment):
    """Evaluate, analyse, report and pack in one process, which saves importing the toolkit each time."""
    commands = [["evaluate"], ["analysis", "--name", "out"], ["report", "--name", "out"], ["pack"]]
    script = VOT.removesuffix("; main()") + (
        f"\nimport sys\nfor sys.argv[1:] in {[[*words, reference] for words in commands]}:\n"
        "    try: main()\n"
        "    except SystemExit as end: assert not end.code"
    )
    code, output = python("-c", script, cwd=folder, env=environment)
    assert code == 0, output
    assert (folder / "reports/out/report.html").is_file()
    with zipfile.ZipFile(next(folder.glob("*.zip"))) as archive:
        packed = {
            name: archive.read(name) if name.endswith((".bin", "confidence.value")) else b""
            for name in archive.namelist()
        }
    scores = json.loads((folder / "analysis/out.json").read_text())["results"]["baseline"]["results"][0][0][-1]
    assert all(scores.pop(key) > 0 for key in SPEEDS if key in scores)
    return packed, scores


@pytest.mark.parametrize("template", ["ltir", "vot-rgbt2020", "ptb-tir"])
def test_both_releases_give_the_same_boxes_and_scores(tmp_path, environments, template):
    write_clip(tmp_path / "data/a", *clip(24, jump=13))
    make_workspace(old := tmp_path / "old", template, tmp_path / "data")
    with (old / "sequences/a/sequence").open("a") as settings:
        settings.write("fps=1\n")  # so that real time skips no frame
    configure(old, "DSST_RAW", arg_learning_rate="0.9")
    new = shutil.copytree(old, tmp_path / "new")
    found = [all_commands(folder, "DSST_RAW", each) for folder, each in zip((old, new), environments, strict=True)]
    assert found[0] == found[1]
    assert 0.3 < found[0][1].get("accuracy", found[0][1].get("success")) <= 1
    before = contents(old / "results")  # Results of one release are current under the other.
    assert python("-m", "vot_trackers", "run", old, "DSST_RAW", env=environments[1])[0] == 0
    assert contents(old / "results") == before


@pytest.mark.parametrize("kind", ["supervised", "unsupervised", "multistart"])
def test_the_toolkits_own_experiments_run_in_real_time_too(tmp_path, kind):
    folder = workspace_of(tmp_path, count=5)
    add_other(folder)
    (folder / "sequences/a/anchor.value").write_text("1\n")
    stack = f"experiments:\n  baseline: {{type: {kind}}}\n  live: {{type: {kind}, realtime: {{grace: 9}}}}\n"
    (folder / "stack.yaml").write_text(stack)
    output = vot(folder, "evaluate", "OTHER")[1]
    assert "concluded successfuly" in output, output
    assert len({path.read_bytes() for path in folder.glob("results/OTHER/*/a/*.bin")}) == 1


def test_under_another_release_the_toolkit_works_and_we_say_what_is_wrong(tmp_path):
    folder = workspace_of(tmp_path)
    add_other(folder)
    ours = "import sys; from vot_trackers.cli import main; sys.exit(main(sys.argv[1:]))"
    for script, words in ((VOT, ["evaluate", "OTHER"]), (ours, ["run", "."])):
        code, output = python("-c", UNTESTED + script, *words, cwd=folder)
        assert code == 1 and "0.8.1 is installed; run `pip install vot-toolkit==0.7.4`" in output
        assert "Traceback" not in output
    (folder / "config.yaml").write_text("stack: stack.yaml\nregistry: [trackers.ini]\n")
    (folder / "stack.yaml").write_text("experiments:\n  baseline: {type: unsupervised, analyses: [{type: accuracy}]}\n")
    hidden = "import sys; sys.modules['vot_trackers.toolkit.compat'] = None; "  # as if it could not be imported
    assert python("-c", hidden + UNTESTED + VOT, "evaluate", "OTHER", cwd=folder)[0] == 0
    assert regions(folder, "OTHER", "a")[-1] == (20, 12, 20, 16)
