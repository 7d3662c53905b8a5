"""Results into a workspace and out of it, and the video of them. Every way to score them gives the same numbers."""

import json
import shutil

import numpy as np
import pytest
from vot.region import Rectangle, Special
from vot.tracker import Results, Trajectory
from vot.utilities.cli import do_analysis
from vot.workspace import LocalStorage

import vot_trackers
from tests.support.benchmarks import BOXES, COUNT, GONE, NAMES, write_rows, write_set
from tests.support.footage import contents
from tests.support.results import command
from vot_trackers.cli import main
from vot_trackers.datasets.benchmarks import BENCHMARKS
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
        file.write("\n[Mine]\nprotocol = traxpython\ncommand = mine\n")
    rng, forward = np.random.default_rng(0), range(COUNT)
    runs = {"00000000": forward, "00000020": forward[::-1]} if template == "vot-rgbt2020" else {"001": forward}
    for name in NAMES:
        for ending, frames in runs.items():
            trajectory = Trajectory(COUNT)
            for row, frame in enumerate(frames):
                box = Rectangle(*(BOXES[frame] + rng.normal(0, 2, 4)).round(4))
                trajectory.set(row, box if row else Special(1), {"confidence": 0.2 if frame in forward[GONE] else 0.9})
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


def test_show_draws_the_truth_and_each_tracker(tmp_path, capsys):
    folder, video = prepared(tmp_path, "gtot"), tmp_path / "new/out.mp4"
    assert cli("show", folder, "car", "--video", video) == 0
    frames = list(vot_trackers.open_frames(video))
    blue, green, red = np.moveaxis(frames[10].astype(int), 2, 0)
    zoom = frames[0].shape[1] / 96
    x, y, w, h = (BOXES[10] * zoom).astype(int)
    assert len(frames) == COUNT and (green - red > 80)[y + h - 2 : y + h + 2, x : x + w].any(axis=0).mean() > 0.8
    assert (red - np.maximum(blue, green) > 80)[y - 40 : y + h + 40, x - 40 : x + w + 40].sum() > 200
    (tmp_path / "holiday.mp4").write_bytes(b"mine")
    for words, cause in (
        (("bus", "--video", video), "no sequence 'bus'; the choices are blue_car, car"),
        (("car", "MOSSE", "--video", video), "MOSSE cannot be shown: no results"),
        (("car", "--video", tmp_path / "holiday.mp4"), "did not write"),
    ):
        assert cli("show", folder, *words) == 1 and cause in capsys.readouterr().err
    assert len(list(vot_trackers.open_frames(video))) == COUNT
