"""`vot-trackers run`, end to end through the real toolkit and TraX."""

import errno
import json
import os
import re
import resource
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import pytest
from vot.region.io import read_trajectory

import vot_trackers
from tests.support.footage import contents
from tests.support.workspaces import add_other, clip, configure, python, regions, wait_for, workspace_of, write_clip
from vot_trackers.cli import main
from vot_trackers.toolkit.running import evaluation, outputs, workers
from vot_trackers.toolkit.workspace.creating import make_workspace
from vot_trackers.toolkit.workspace.loading import load_workspace, with_shipped_sections


def run(folder, *words, **keys):
    return python("-m", "vot_trackers", "run", folder, *words, **keys)


@contextmanager
def started(*words):
    command = [sys.executable, "-m", *map(str, words)]
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    # A shell's background job ignores SIGINT, and so would its children.
    with subprocess.Popen(
        command, preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **streams
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def reported(output):
    return Path(re.search(r"^Report: (.*)$", output, re.M)[1])


def test_a_run_gives_the_right_files_in_any_folder_and_the_same_boxes_on_two_workers(tmp_path):
    frames, boxes = clip(24, jump=13)
    write_clip(tmp_path / "data/leap 5%", frames, boxes)
    (tmp_path / "data/leap 5%/occlusion.tag").write_text("1\n" * 24)
    write_clip(tmp_path / "data/slow", *clip())
    folder = tmp_path / "Linköping [100%]"
    make_workspace(folder, "custom", tmp_path / "data")
    configure(folder, "DSST_HOG", label="<b>Mörk</b> 5%%")
    leap = (folder / "sequences/list.txt").read_text().splitlines()[0]
    code, output = run(folder, "DSST_HOG")
    assert code == 0, output

    found = regions(folder, "DSST_HOG", leap)
    assert [found[0], *found[13:19]] == [1, 2, 0, 0, 0, 0, 1]  # start, failure at the leap, restart five frames on
    np.testing.assert_allclose(found[1:13] + found[19:], boxes[1:13] + boxes[19:], atol=1.5)
    for name in ("time", "confidence", "efo_reference_v1"):
        lines = (folder / f"results/DSST_HOG/baseline/{leap}/{leap}_001_{name}.value").read_text().splitlines()
        assert len(lines) == 24 and all(float(line) > 0 for line in lines[1:13])
    (analysis,) = folder.glob("analysis/*.json")
    record = json.loads(analysis.read_text())["results"]["baseline"]["results"][0][0][-1]
    assert record["failures"] == 0.5 and record["accuracy"] > 0.8
    assert re.search(rf"<b>Mörk</b> 5% .* {record['accuracy']:.3f} +0.50 +{record['eao']:.3f}", output)
    page = reported(output).read_text()
    assert "&lt;b&gt;Mörk&lt;/b&gt; 5%" in page and "occlusion" in page

    code, output = run(folder, "DSST_HOG", "--force", "--workers", "2")
    assert code == 0, output
    (shelf,) = folder.glob("superseded/DSST_HOG@*")
    old, new = contents(shelf), contents(folder / "results/DSST_HOG")
    assert [name for name in new if new[name] == old[name] and name.endswith(".bin")] == [n for n in old if ".bin" in n]


def test_a_crash_or_a_bad_section_fails_the_run_but_not_the_other_trackers(tmp_path):
    folder = workspace_of(tmp_path, template="otb")
    add_other(folder)
    add_other(folder, "CRASH", env_crash="1")
    configure(folder, "GONE", protocol="trax", command="/no/such/program")
    configure(folder, "COPIED", command="")
    configure(folder, "MUTE", protocol="trax", command="sh -c 'sleep 500; true'", timeout="1")
    configure(folder, "MOSSE", learning_rate="0.1")
    configure(folder, "DSST_IRS", arg_model="none.onnx")
    code, output = run(folder, "CRASH", "GONE", "COPIED", "MUTE", "MOSSE", "DSST_IRS", "OTHER")
    assert code == 1 and "Traceback" not in output
    assert "out of luck" in Path(re.search(r"error: CRASH failed: a: .* code 1 \(log: (.*)\)", output)[1]).read_text()
    assert re.search("GONE failed: .*/no/such/program", output)
    assert re.search("COPIED failed: .*has no command", output)
    assert re.search("MUTE failed: .*did not greet in 1 seconds", output)
    assert re.search("MOSSE failed: .*arg_learning_rate", output)
    assert re.search("DSST_IRS failed: .*none.onnx does not exist", output)
    assert re.search("^OTHER +0", output, re.M) and reported(output).is_file()


def test_variants_are_compared_without_a_section_and_share_no_process_or_report(tmp_path, capfd):
    folder = workspace_of(tmp_path, "ab")
    before = (folder / "trackers.ini").read_text()
    for _ in range(2):
        assert main(["run", str(folder), "DSST_RAW:learning_rate=0.9", "DSST_RAW"]) == 0
    output, progress = capfd.readouterr()
    assert len(re.findall(r"^DSST_RAW:learning_rate=0.9 +\d", output, re.M)) == 2 and progress.count(" on ") == 4
    assert (folder / "trackers.ini").read_text() == before
    assert len(list(folder.glob("reports/*/report.html"))) == len(list(folder.glob("analysis/*"))) == 2
    (frames, boxes), wanted = clip(), []
    for reference, options in (("DSST_RAW", {}), ("DSST_RAW@learning_rate-0_9", {"learning_rate": 0.9})):
        tracker = vot_trackers.create("DSST_RAW", **options)
        tracker.init(frames[0], boxes[0])
        wanted.append([tracker.update(frame).confidence for frame in frames[1:]])
        for name in "ab":  # The second is served by the process of the first.
            stored = np.loadtxt(folder / "results" / reference / "baseline" / name / f"{name}_001_confidence.value")
            np.testing.assert_allclose(stored, wanted[-1], atol=1e-5)
    assert not np.allclose(*wanted, atol=1e-4)


@pytest.mark.parametrize("writer", ["generate_serialized", "generate_document"])
def test_a_full_disk_leaves_no_part_of_an_analysis_or_report(tmp_path, monkeypatch, capsys, writer):
    real = getattr(outputs, writer)

    def fill(*words):
        real(*words)
        raise OSError(errno.ENOSPC, "No space left on device")

    folder = workspace_of(tmp_path)
    add_other(folder)
    monkeypatch.setattr(outputs, writer, fill)
    assert main(["run", str(folder), "OTHER"]) == 1
    assert "No space left on device; the results are kept" in capsys.readouterr().err
    assert not list(folder.glob("reports/*"))
    assert len(list(folder.glob("analysis/*"))) == (writer == "generate_document")


def test_a_stock_multi_start_stack_runs_from_the_given_anchors_or_from_regular_ones(tmp_path):
    folder = workspace_of(tmp_path, "ab", count=54)
    (folder / "stack.yaml").write_text("experiments:\n  baseline: {type: multistart, realtime: {grace: 3}}\n")
    (folder / "sequences/a/anchor.value").write_text("1\n" + "0\n" * 8 + "-1\n")
    add_other(folder)

    def lengths():
        workspace = load_workspace(folder)
        assert evaluation.evaluate(workspace, [workspace.registry["OTHER"]], False, 1, None) == {}
        return {path.stem: len(read_trajectory(str(path))) for path in folder.glob("results/OTHER/*/*/*.bin")}

    regular = {"b_00000000": 54, "b_00000050": 51, "b_00000053": 54}
    assert lengths() == {"a_00000000": 54, "a_00000009": 10, **regular}
    (folder / "results/OTHER/baseline/b/provenance.json").unlink()  # as if made elsewhere
    (folder / "sequences/a/anchor.value").write_text("1\n" + "0\n" * 8 + "1\n")
    assert lengths() == {"a_00000000": 54, "a_00000009": 45, **regular}
    assert [path.name for path in folder.glob("superseded/OTHER@*/baseline/*")] == ["a"]


def test_a_workspace_gains_the_sections_that_it_lacks(tmp_path, capsys):
    folder = workspace_of(tmp_path)
    file, new = folder / "trackers.ini", (folder / "trackers.ini").read_text()
    file.write_text(old := new.partition("\n# A Python class")[0])
    assert "DLIB" in with_shipped_sections(load_workspace(folder), []).registry
    assert file.read_text().startswith(old) and file.read_text().endswith(new[new.index("\n[OPENCV_CSRT]") :])
    file.write_text(mine := "[MINE]\ncommand = mine")
    with_shipped_sections(load_workspace(folder), [])
    assert file.read_text() == mine
    assert main(["run", str(folder), "MOSSE:learning_rate=0.2"]) == 0
    assert load_workspace(folder).registry.identifiers() == ["MINE", "MOSSE"]


def test_no_process_of_a_run_uses_the_network(tmp_path):
    folder, hooks = workspace_of(tmp_path), tmp_path / "hooks"
    hooks.mkdir()
    (hooks / "sitecustomize.py").write_text(
        "import os, sys\n"
        f"notes = open({str(hooks / 'notes')!r}, 'a', buffering=1)\n"
        "notes.write('started\\n')\n"
        "def watch(event, details):\n"
        "    if event in ('socket.connect', 'socket.sendto', 'socket.getaddrinfo', 'socket.gethostbyname'):\n"
        "        notes.write(f'{event} {details}\\n')\n"
        "        raise OSError('no network')\n"
        "sys.addaudithook(watch)\n"
    )
    path = os.pathsep.join(filter(None, [str(hooks), os.environ.get("PYTHONPATH")]))
    code, output = run(folder, "MOSSE", env=os.environ | {"PYTHONPATH": path})
    assert code == 0, output
    notes = (hooks / "notes").read_text().splitlines()
    assert set(notes) == {"started"} and len(notes) >= 2  # the command and its tracker
    assert not re.search(r"""(src=|<link[^>]*href=|url\()["']?(https?:)?//""", reported(output).read_text())


def test_the_stock_long_term_stack_runs_without_its_broken_redetection(tmp_path, caplog):
    folder = workspace_of(tmp_path)
    (folder / "config.yaml").write_text("stack: vot2020/longterm\nregistry: [trackers.ini]\n")
    assert main(["run", str(folder), "MOSSE"]) == 0
    assert "Leaving out the experiment redetection" in caplog.text
    assert (folder / "results/MOSSE/longterm/a/a_001_confidence.value").is_file()


@pytest.mark.parametrize(("loads", "idle"), [([0, 3, 0, 2], 3), ([100, 0, 95, 0], 2), ([100] * 4, 1)])
def test_only_idle_cores_are_used(monkeypatch, loads, idle):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: {0, 1, 2, 3})
    monkeypatch.setattr("psutil.cpu_percent", lambda **_: loads)
    monkeypatch.setattr("psutil.cpu_count", lambda **_: 4)
    monkeypatch.setattr(workers, "container_cores", lambda: 3.5)
    assert workers.idle_cores() == idle


def test_by_default_only_our_trackers_share_the_machine(tmp_path, monkeypatch):
    folder, counts = workspace_of(tmp_path, "abc"), []
    add_other(folder)
    monkeypatch.setattr(evaluation, "_WORKER_FRAMES", 1)
    monkeypatch.setattr(workers, "idle_cores", lambda: 2)
    monkeypatch.setattr(workers, "local", lambda count, real=workers.local: counts.append(count) or real(1))
    workspace = load_workspace(folder)
    assert evaluation.evaluate(workspace, workspace.registry.resolve("OTHER", "MOSSE"), False, None, None) == {}
    assert counts == [2, 1]


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT, "full disk"])
def test_a_run_resumes(tmp_path, how):
    folder = workspace_of(tmp_path, "ab", "otb", 50)
    starts = add_other(folder)
    if how == "full disk":

        def limit():  # No file can grow as long as a trajectory.
            resource.setrlimit(resource.RLIMIT_FSIZE, (700, 700))

        code, output = run(folder, "OTHER", preexec_fn=limit, env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"})
        assert code == 1 and "run again to resume" in output and "Traceback" not in output
        assert (folder / "results/OTHER/baseline/a/a_001.bin").stat().st_size == 700
    else:
        starts.with_suffix(".hold").touch()
        with started("vot_trackers", "run", folder, "OTHER") as process:
            wait_for(starts.read_text)
            process.send_signal(how)
            output = process.communicate(timeout=60)[0]  # The pipe closes only when the worker has gone too.
        assert how == signal.SIGKILL or (process.returncode, output) == (130, "vot-trackers: interrupted\n")
        starts.with_suffix(".hold").unlink()
    if how != signal.SIGINT:
        code, output = run(folder, "OTHER")
        assert code == 0, output
        assert regions(folder, "OTHER", "a") == regions(folder, "OTHER", "b") == [1] + [(20, 12, 20, 16)] * 49


def test_a_cluster_finishes_although_a_worker_is_killed(tmp_path):
    pytest.importorskip("distributed")
    folder, notice = workspace_of(tmp_path, "abc"), tmp_path / "scheduler.json"
    starts = add_other(folder)
    starts.with_suffix(".hold").touch()
    loopback = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
    with ExitStack() as stack:
        stack.enter_context(started("dask", "scheduler", *loopback, "--port", "0", "--scheduler-file", notice))
        wait_for(lambda: notice.exists() and notice.read_text().strip().endswith("}"))
        address = json.loads(notice.read_text())["address"]
        words = "dask", "worker", address, *loopback, "--nthreads", "1", "--no-nanny", "--local-directory", tmp_path
        workers = [stack.enter_context(started(*words)) for _ in range(2)]
        process = stack.enter_context(started("vot_trackers", "run", folder, "OTHER", "--scheduler", address))
        wait_for(lambda: {str(worker.pid) for worker in workers} == set(starts.read_text().split()))
        workers[0].kill()
        starts.with_suffix(".hold").unlink()
        output = process.communicate(timeout=120)[0]
    assert process.returncode == 0, output
    assert len(starts.read_text().split()) == 4  # one of the three twice
    assert all(regions(folder, "OTHER", name) == [1] + [(20, 12, 20, 16)] * 13 for name in "abc")
    assert reported(output).is_file()


@pytest.mark.parametrize(
    ("words", "file", "text", "cause"),
    [
        ("DSST_HUG", None, None, "no tracker 'DSST_HUG'; the choices are DLIB, DSST_GIST"),
        ("--workers 0", None, None, "at least 1"),
        ("", "config.yaml", None, "is not a workspace"),
        ("", "sequences/a/groundtruth.txt", None, "groundtruth.txt"),
        ("", "trackers.ini", "", "lists no tracker"),
        ("", "trackers.ini", "[A]\ncommand = a\nlabel = 5%\n", "label of [A] in trackers.ini holds a percent sign"),
        ("", "trackers.ini", "\ufeff[A]\ncommand = a\n", "byte order mark"),
        ("", "trackers.ini", "[A]\nlabel = a\n", "has no command"),
        ("", "stack.yaml", "experiments:\n  many: {type: unsupervised, multiobject: true}\n", "use `vot evaluate`"),
        ("MOSSE:learning_rate", None, None, "options are written MOSSE:NAME=VALUE"),
        ("MOSSE:learning_rate=0,5", None, None, "with a point in decimals"),
        ("MOSSE:learning_rate=1,learning_rate=0", None, None, "sets learning_rate twice"),
        ("MOSSE:lerning_rate=1", None, None, "did you mean learning_rate"),
        ("MOSSE@x:learning_rate=1", None, None, "both a version and options"),
        (
            "DLIB",
            "trackers.ini",
            "[DLIB]\nprotocol = traxpython\ncommand = vot_trackers.entry.custom\n",
            "module:Class",
        ),
    ],
)
def test_bad_input_is_refused_with_its_cause(tmp_path, capsys, words, file, text, cause):
    folder = workspace_of(tmp_path)
    if file:
        (folder / file).unlink() if text is None else (folder / file).write_text(text, encoding="utf-8")
    assert main(["run", str(folder), *words.split()]) == 1
    assert cause in capsys.readouterr().err
