"""The figures and tables of a paper, from `score`, `table` and `show`."""

import csv
import json
import re
import shutil
import subprocess

import cv2
import numpy as np
import pytest

import vot_trackers
from tests.support.benchmarks import BOXES, COUNT, NAMES, write_rows, write_set
from tests.support.results import make_workspace, store
from vot_trackers.cli import main
from vot_trackers.toolkit.workspace import creating

# How far each is off on `car` and on `blue_car`, in pixels. Near always passes precision, and Half once.
SHIFTS = {"Half": (0, 30), "Near": (12, 12), "Far": (40, 40)}


def cli(*words):
    return main(list(map(str, words)))


def rows(path):
    with open(path, encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def legends(report):
    """Each figure's legend on the page, by the name of its files."""
    figures = re.findall(r"<svg.*?Also in (\S+)\.pdf", (report / "report.html").read_text("utf-8"), re.DOTALL)
    parts = (report / "report.html").read_text("utf-8").split("<figure class=column>")[1:]
    return {name: re.findall(r">(\w+ \[[\d.]+\])<", part) for name, part in zip(figures, parts, strict=True)}


@pytest.fixture(scope="module")
def top(tmp_path_factory):
    """LasHeR's layout, in which `car` has the attributes NO and TO, and `blue_car` PO; and a report on it."""
    top = tmp_path_factory.mktemp("paper")
    write_rows(write_set(top / "set", "lasher") / "AttriSeqsTxt/car.txt", [[1, 0, 1] + [0] * 16])
    for tracker, shifts in SHIFTS.items():
        for name, shift in zip(NAMES, shifts, strict=True):
            write_rows(top / tracker / f"{name}.txt", [BOXES[0], *np.add(BOXES[1:], [3 + shift, 0, 0, 0])])
    assert cli(*scoring(top), "--report", top / "report") == 0
    return top


def scoring(top, trackers=SHIFTS):
    return "score", "lasher", top / "set", *(top / tracker for tracker in trackers)


def test_each_figure_has_three_files_and_a_legend_sorted_by_its_own_measure(top):
    found = legends(top / "report")
    per_attribute = [f"{measure}_{name}" for measure in ("success", "precision") for name in ("NO", "PO", "TO")]
    names = ["success", "precision", "normalised_precision", "radar_success", "radar_precision", *per_attribute]
    assert set(found) == {f"lasher_{name}" for name in names}
    assert found["lasher_precision"] == ["Near [1.000]", "Half [0.524]", "Far [0.048]"]
    assert found["lasher_precision_PO"][:2] == ["Near [1.000]", "Half [0.048]"]
    assert found["lasher_success"][0] == "Half [0.499]" and found["lasher_success_NO"][0] == "Half [0.952]"
    assert found["lasher_success_PO"][0].startswith("Near")
    for name, legend in found.items():
        assert cv2.imread(str(top / f"report/{name}.png")).shape[1] == 975
        pdf = (top / f"report/{name}.pdf").read_bytes()
        assert b"/MediaBox [ 0 0 234 " in pdf and b"/Type3" not in pdf
        assert rows(top / f"report/{name}.csv")[0][1:] == [entry.split()[0] for entry in legend]


def test_the_data_of_curves_and_radar(top):
    curve = np.array(rows(top / "report/lasher_precision_PO.csv")[1:], float)
    np.testing.assert_allclose(curve[[11, 12, 29, 30], :3].T, [[11, 12, 29, 30], [1 / 21, 1, 1, 1], [1 / 21] * 3 + [1]])
    header, *spokes = rows(top / "report/lasher_radar_precision.csv")
    assert header == ["Attribute", "Near", "Half", "Far"] and [row[0] for row in spokes] == ["NO", "PO", "TO"]
    assert [float(row[2]) for row in spokes] == pytest.approx([1, 1 / 21, 1])


def test_the_attribute_table_has_precision_and_success_in_one_cell(top):
    header, *body = rows(top / "report/tables/lasher_attributes.csv")
    assert header[:4] == ["Attribute", "Sequences", "Half precision", "Half success"]
    assert [row[:2] for row in body] == [["NO", "1"], ["PO", "1"], ["TO", "1"], ["All", "2"]]
    tabular = (top / "report/tables/lasher_attributes.tex").read_text()
    assert r"{All} & {2} & \underline{0.524}/\textbf{0.499} & \textbf{1.000}/" in tabular


def test_top_keeps_the_best_of_each_figure_and_the_highlighted_tracker(top, tmp_path, capsys):
    options = "--sequences", "blue_car", "--top", 1, "--colour", "Far=#123456", "--report", tmp_path / "out"
    assert cli(*scoring(top), *options, "--highlight", "far") == 1
    assert "no tracker 'far' to highlight or colour; the choices are " in capsys.readouterr().err
    assert cli(*scoring(top), "--top", 1) == 1 and "--report" in capsys.readouterr().err
    assert cli(*scoring(top), *options, "--highlight", "Far") == 0
    assert legends(tmp_path / "out")["lasher_precision"] == ["Near [1.000]", "Far [0.048]"]
    page = (tmp_path / "out/report.html").read_text("utf-8")
    assert "It shows 2 of the 3 trackers" in page and "stroke: #123456; stroke-width: 1.9" in page
    assert len(rows(tmp_path / "out/tables/lasher_results.csv")) == 4


def test_one_table_of_reports_saved_scores_and_workspaces(top, tmp_path, capsys):
    space = make_workspace(tmp_path / "w", {"a": 40}, {"Near": "Near", "X": "=x & y"})
    for tracker, overlap in ("Near", 0.8), ("X", 0.4):
        store(space, tracker, "a", ["S", *[overlap] * 39])
    capsys.readouterr()
    assert cli(*scoring(top, ["Far"]), "--json") == 0
    (tmp_path / "saved.json").write_text(capsys.readouterr().out)
    sources = top / "report", f"Mine={space}", tmp_path / "saved.json"
    out = "--out", tmp_path / "t.csv", "--out", tmp_path / "t.tex"
    assert cli("table", *sources, "--measures", "precision,EAO", *out) == 0
    assert re.search(r"EAO on Mine is taken over lengths \d+ to \d+\.", " ".join(capsys.readouterr().out.split()))
    header, *body = rows(tmp_path / "t.csv")
    assert header == ["Tracker", "LasHeR Precision", "Mine EAO", "saved Precision"]
    assert [row[0] for row in body] == ["Half", "Near", "Far", "'=x & y"]
    expected = [[11 / 21, np.nan, np.nan], [1, 0.8, np.nan], [1 / 21, np.nan, 1 / 21], [np.nan, 0.4, np.nan]]
    np.testing.assert_allclose([[float(cell or "nan") for cell in row[1:]] for row in body], expected)
    assert cli("table", *sources, "--trackers", "Far", "=x & y", *out) == 0
    assert [row[0] for row in rows(tmp_path / "t.csv")] == ["Tracker", "Far", "'=x & y"]
    assert r"\multicolumn{3}{c}{LasHeR}" in (tmp_path / "t.tex").read_text()
    if shutil.which("pdflatex"):
        start = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
        body = r"\input{t.tex}\input{" + (top / "report/tables/lasher_attributes.tex").as_posix() + "}"
        (tmp_path / "paper.tex").write_text(rf"{start}{body}\end{{document}}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)


def test_table_names_the_cause_and_keeps_an_edited_file(top, tmp_path, capsys):
    report, edited = top / "report", tmp_path / "edited.tex"
    edited.write_text("mine")
    (tmp_path / "later.json").write_text('{"format": 2}')
    (tmp_path / "by.json").write_text(json.dumps({"A": {"car": {"success": 1}}}))
    for words, cause in (
        ((report, report), "both be called LasHeR"),
        ((tmp_path,), "is no workspace"),
        ((tmp_path / "later.json",), "later release"),
        ((tmp_path / "by.json",), "without --by"),
        ((report, "--trackers", "Nearer"), "the choices are Half, Near, Far"),
        ((report, "--measures", "eao"), "no benchmark here has the measure 'eao'"),
        ((report, "--out", edited), "--force"),
    ):
        assert cli("table", *words) == 1 and cause in capsys.readouterr().err
    assert edited.read_text() == "mine"


@pytest.fixture(scope="module")
def space(top):
    creating.make_workspace(top / "w", "lasher", top / "set")
    for tracker in "Near", "Far":
        assert cli("results", "import", top / "w", tracker, top / tracker) == 0
    with (top / "w/config.yaml").open("a") as file:
        file.write("      colours: {Far: '#ff00ff'}\n")
    return top / "w"


def extent(picture, colour):
    """The box around the pixels of a BGR colour."""
    return cv2.boundingRect((np.abs(picture.astype(int) - colour).max(axis=2) < 70).astype(np.uint8))


def test_stills_have_each_box_on_its_frame(space, tmp_path):
    out = tmp_path / "new/strip.png"
    assert cli("show", space, "car", "--frames", "11", "--colour", "Near=#00ff00", "--out", out) == 0
    still = cv2.imread(str(out))[: 975 * 72 // 96]
    for colour, shift in ((0, 255, 0), 15), ((255, 0, 255), 43):
        assert np.divide(extent(still, colour), 975 / 96) == pytest.approx(BOXES[10] + [shift, 0, 0, 0], abs=0.5)
    assert cli("show", space, "car", "Far", "--frames", "21, 2", "--zoom", 2, "--wide", "--out", out) == 0
    assert cv2.imread(str(out)).shape[1] == 2062
    listed = [row[:2] + row[2:3] * (row[1] == "Far") for row in rows(out.with_suffix(".csv"))[1:]]
    assert listed == [["21", "Ground truth"], ["21", "Far", "93.0"], ["2", "Ground truth"], ["2", "Far", "55.0"]]


def test_the_video_has_the_same_colours(space, tmp_path):
    for _ in range(2):
        assert cli("show", space, "car", "Far", "--video", tmp_path / "out.mp4") == 0
    frames = list(vot_trackers.open_frames(tmp_path / "out.mp4"))
    zoom = frames[0].shape[1] / 96
    found = np.divide(extent(frames[10][:, 200:], (255, 0, 255)), zoom)
    assert len(frames) == COUNT and found == pytest.approx(BOXES[10] + [43 - 200 / zoom, 0, 0, 0], abs=1)


def test_show_names_the_cause_and_writes_nothing(space, tmp_path, capsys):
    (tmp_path / "holiday.mp4").write_bytes(b"mine")
    (tmp_path / "notes.csv").write_bytes(b"mine")
    for words, cause in (
        (("bus", "--video", tmp_path / "a.mp4"), "no sequence 'bus'; the choices are blue_car, car"),
        (("car", "MOSSE", "--video", tmp_path / "a.mp4"), "MOSSE cannot be shown: no results"),
        (("car", "--video", tmp_path / "holiday.mp4"), "did not write"),
        (("car", "--frames", "1", "--out", tmp_path / "notes.pdf"), "notes.csv would replace"),
        (("car", "--frames", "0,5", "--out", tmp_path / "a.pdf"), "no frame 0; its frames are 1 to 21"),
        (("car", "--frames", "1", "--out", tmp_path / "a.gif"), ".pdf or .png"),
        (("car", "--frames", "1"), "--out"),
    ):
        assert cli("show", space, *words) == 1 and cause in capsys.readouterr().err
    assert {path.read_bytes() for path in tmp_path.iterdir()} == {b"mine"}
