"""Results into a workspace and out of it. Every way to score them gives the same numbers."""

import json
import shutil

import numpy as np
import pytest
from vot.region import Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.utilities.cli import do_analysis
from vot.workspace import LocalStorage

from tests.support.benchmarks import BOXES, COUNT, GONE, NAMES, write_rows, write_set
from tests.support.footage import contents
from tests.support.results import command
from vot_trackers.cli import main
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.toolkit.exchange.scoring import score_files
from vot_trackers.toolkit.workspace.creating import make_workspace


def cli(*words):
    return main(list(map(str, words)))


def record(folder, tracker):
    do_analysis(command(folder, format="json", trackers=[tracker]))
    return json.loads((folder / "analysis/out.json").read_text())["results"]["baseline"]["results"][0][0][-1]


def prepared(tmp_path, template):
    """A workspace with results of `Mine`, which strays, and has no confidence where Anti-UAV's target is absent."""
    make_workspace(folder := tmp_path / "w", template, write_set(tmp_path / "set", template))
    with (folder / "trackers.ini").open("a") as file:
        file.write("\n[Mine]\nprotocol = traxpython\ncommand = mine\ntags = thermal_only\n")
    rng, forward = np.random.default_rng(0), range(COUNT)
    runs = {"00000000": forward, "00000020": forward[::-1]} if template == "vot-rgbt2020" else {"001": forward}
    for name in NAMES:
        for ending, frames in runs.items():
            trajectory = Trajectory(COUNT)
            for row, frame in enumerate(frames):
                box = Rectangle(*(BOXES[frame] + rng.normal(0, 2, 4)).round(4))
                properties = {"confidence": 0.2 if frame in forward[GONE] else 0.9, "time": 0.004 if row else 1}
                trajectory.set(row, box if row else Special(1), properties)
            trajectory.write(Results(LocalStorage(str(folder / "results/Mine/baseline" / name))), f"{name}_{ending}")
    return folder


@pytest.mark.parametrize(
    ("template", "file"),
    [
        ("ptb-tir", "car_Mine.mat"),
        ("lsotb-tir", "car_Mine.mat"),
        ("anti-uav", "blue_car.txt"),
        ("rgbt234", "Mine_car.txt"),
        ("lasher", "Mine_tracking_result/car.txt"),
        ("gtot", "Mine_car.txt"),
        ("vtuav", "Mine_car.txt"),
        ("otb", "car.txt"),
        ("vot-tir2016", "baseline/car/car_001.txt"),
        ("vot-rgbt2020", "baseline/car/car_00000020.txt"),
    ],
)
def test_the_analysis_an_export_and_its_import_agree(tmp_path, capsys, template, file):
    folder, out = prepared(tmp_path, template), tmp_path / "Mine"
    own = record(folder, "Mine")
    assert cli("results", "export", folder, "Mine", out) == 0 and (out / file).is_file()
    capsys.readouterr()
    assert cli("score", template, tmp_path / "set", out, "--json") == 0
    scored = json.loads(capsys.readouterr().out)["Mine"]
    assert cli("results", "import", folder, "Theirs", out) == 0
    theirs = record(folder, "Theirs")
    for each in (own, theirs):
        assert scored == pytest.approx({key: each.get(key, each.get("auc")) for key in scored}, abs=1e-9)
    assert own["fps"] == pytest.approx(250) and theirs["fps"] == pytest.approx(250)
    assert 0.3 < scored.get("success", scored.get("accuracy")) < 0.9
    rgbt = template not in ("ptb-tir", "lsotb-tir", "otb")
    assert (own.get("thermal_only", False), theirs.get("thermal_only", False)) == (rgbt, False)
    if template in BENCHMARKS:
        first = own["attributes"][BENCHMARKS[template].attributes.names[0]]
        assert first["values"] == pytest.approx(own["sequences"]["car"]) and own["success_interval"]
    if template == "anti-uav":
        assert json.loads((out / "car.txt").read_text())["res"][GONE] == [[0]] * 4


@pytest.mark.parametrize("template", ["otb", "ptb-tir"])
@pytest.mark.parametrize("way", ["imported", "copied", "copied with a start code"])
def test_a_one_based_truth_is_a_perfect_result(tmp_path, template, way):
    folder = prepared(tmp_path, template)
    for name in NAMES:
        write_rows(path := tmp_path / "theirs" / name / f"{name}_001.txt", BOXES + np.array([1, 1, 0, 0]))
        if way.endswith("code"):
            path.write_text("1\n" + path.read_text().partition("\n")[2])
    if way == "imported":
        assert cli("results", "import", folder, "Theirs", tmp_path / "theirs") == 0
    else:
        shutil.copytree(tmp_path / "theirs", folder / "results/Theirs/baseline")
        (folder / "trackers.ini").write_text("[Theirs]\ncommand =\n")
    found = record(folder, "Theirs")
    assert found.get("success", found.get("auc")) == pytest.approx(20 / 21)


@pytest.mark.parametrize("moved", [False, True])
def test_a_workspace_of_the_first_release_still_knows_its_origin(tmp_path, moved):
    folder = prepared(tmp_path, "otb")
    for file in folder.glob("sequences/*/sequence"):
        file.write_text(file.read_text().partition("skipped_rows")[0] + "import_format=1\n")
    if moved:
        shutil.rmtree(tmp_path / "set")
    assert cli("results", "export", folder, "Mine", tmp_path / "out") == 0
    assert (tmp_path / "out/car.txt").read_text().startswith("11,11,16,16\n")


def test_the_anti_uav_challenge_gets_four_numbers_with_tabs_on_every_row(tmp_path, capsys):
    folder, out = prepared(tmp_path, "anti-uav"), tmp_path / "out"
    assert cli("results", "export", folder, "Mine", out, "--challenge") == 0
    assert sorted(contents(out)) == ["blue_car.txt", "car.txt"]
    rows = np.loadtxt(out / "car.txt", delimiter="\t")
    assert rows.shape == (COUNT, 4) and not rows[GONE].any()
    capsys.readouterr()
    assert cli("score", "anti-uav", tmp_path / "set", out, "--json") == 0
    scored = json.loads(capsys.readouterr().out)["out"]["penalised_accuracy"]
    assert scored == pytest.approx(record(folder, "Mine")["penalised_accuracy"])
    assert cli("results", "export", prepared(tmp_path / "2", "gtot"), "Mine", out, "--challenge") == 1


def test_one_repetition_from_elsewhere_is_ranked_with_its_times(tmp_path, capsys):
    folder, theirs = prepared(tmp_path, "vot-tir2016"), tmp_path / "theirs"
    for name in NAMES:
        write_rows(theirs / name / f"{name}_001.txt", BOXES)
        (theirs / name / f"{name}_time.txt").write_text("0.02,0,0\r\n" * COUNT)
    assert cli("results", "import", folder, "Theirs", theirs) == cli("run", folder, "Theirs") == 0
    assert record(folder, "Theirs")["fps"] == pytest.approx(50)
    assert cli("score", "vot-tir2016", tmp_path / "set", f"A:b=1={theirs}", "--eao", "2-9", "--json") == 0
    assert '"A:b=1"' in capsys.readouterr().out


@pytest.mark.parametrize(
    ("file", "text", "fps"),
    [
        ("car_time.txt", "9\n" + "0.1\n" * (COUNT - 1), 10),
        ("times/car_time.txt", "\ufeffseconds\n" + "0.1\n" * (COUNT - 1), 10),
        ("car_time.txt", "0.1\n" * 3, None),
        ("car_time.txt", "slow\n" * COUNT, None),
    ],
)
def test_times_beside_a_result_are_read_or_reported(tmp_path, caplog, file, text, fps):
    write_rows(tmp_path / "T/car.txt", BOXES)
    (tmp_path / "T/times").mkdir()
    (tmp_path / "T" / file).write_text(text, "utf-8")
    (entry,) = score_files("gtot", write_set(tmp_path / "set", "gtot"), [tmp_path / "T"], ["car"]).entries
    assert entry.value("fps") == pytest.approx(fps) and ("times are left out" in caplog.text) == (fps is None)


def test_score_takes_names_and_the_interval_of_eao(tmp_path, capsys):
    data, out = write_set(tmp_path / "set", "vot-tir2016"), tmp_path / "rate=1"
    for name in NAMES:
        write_rows(path := out / f"{name}_001.txt", BOXES)
        path.write_text("".join(path.read_text().splitlines(True)[:11]) + "2\n" + "0\n" * (COUNT - 12))

    def eao(*words):
        assert cli("score", "vot-tir2016", data, out, f"Ours, v2={out}", "--json", *words) == 0
        found = json.loads(capsys.readouterr().out)
        assert found["rate=1"] == found["Ours, v2"]
        return found["rate=1"]["eao"]

    assert eao("--eao", "20-20") == pytest.approx(eao("--eao", "2-5") / 2, abs=0.03)
    for words, cause in (
        (("vot-tir2016", data, out, "--eao", "9-2"), "1 <= low <= high"),
        (("gtot", data, out, "--eao", "2-9"), "has no EAO"),
        (("gtot", data, "Mine=nowhere"), "neither a folder nor NAME=PATH"),
    ):
        assert cli("score", *words) == 1 and cause in capsys.readouterr().err


def test_nothing_is_replaced_or_half_imported(tmp_path, capsys):
    folder, out = prepared(tmp_path, "gtot"), tmp_path / "out"
    assert cli("results", "export", folder, "Mine", out) == 0
    assert cli("results", "import", folder, "Theirs", out, "--thermal-only") == 0
    assert record(folder, "Theirs")["thermal_only"]
    (out / "Mine_car.txt").write_text("1,2,3,4\n")
    before = contents(tmp_path)
    for words, cause in (
        (("export", folder, "Mine", out), "Mine_car.txt exists already"),
        (("export", folder, "MOSSE", out), "MOSSE cannot be exported: no results"),
        (("import", folder, "Mine", out), "Mine is a tracker that runs in this workspace"),
        (("import", folder, "Theirs", out), "holds results already"),
        (("import", folder, "a]\n[b", out), "cannot be a tracker's id"),
        (("import", folder, "New", out), "Mine_car.txt has 1 rows for 21 frames"),
    ):
        assert cli("results", *words) == 1 and cause in capsys.readouterr().err
    assert contents(tmp_path) == before
    assert cli("results", "export", folder, "Mine", out, "--force") == 0
    assert cli("results", "import", folder, "Theirs", out, "--force") == 0
    assert (folder / "superseded/Theirs@imported-1/baseline/car/published.json").is_file()
