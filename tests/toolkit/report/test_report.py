"""`vot report` in its three formats."""

import csv
import errno
import re
import shutil
import subprocess
from html.parser import HTMLParser
from pathlib import Path

import cv2
import numpy as np
import pytest
from vot.utilities.cli import do_report

from tests.support.results import command, make_workspace, store
from vot_trackers.errors import InputError
from vot_trackers.toolkit.report.tables import placed

ODD_LABEL = r"<b>50% & $\x_$ #{ö中"
ODD_SEQUENCE = "a <i>&$#_^~"
SUPERVISED = ["ranks", "eao_curves", "eao_speed", "accuracy_robustness", "eao_intervals"]

pytestmark = pytest.mark.filterwarnings("ignore:Glyph")


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.links = [], [], []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]

    def handle_data(self, data):
        self.texts.append(data)


def workspace(tmp_path, template="custom"):
    tags = {"b": {"occlusion": np.arange(50) > 20}}
    folder = make_workspace(tmp_path / "w", {ODD_SEQUENCE: 40, "b": 50}, {"X": ODD_LABEL, "Y": "Y"}, template, tags)
    for name, length in ((ODD_SEQUENCE, 40), ("b", 50)):
        store(folder, "X@v1", name, ["S", *[0.8] * (length - 1)])
        frames = ["S", *[0.4] * (length - 1)]
        frames[25:31] = "F....S" if template == "custom" else frames[25:31]
        store(folder, "Y", name, frames)
    return folder


def report(folder, kind, **options):
    do_report(command(folder, format=kind, **options))
    return folder / "reports/out"


def compiled(folder, name):
    done = subprocess.run(["pdflatex", "-halt-on-error", name], cwd=folder, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-2000:]
    return done.stdout


def test_html_is_whole_offline_and_keeps_names_as_text(tmp_path):
    folder = workspace(tmp_path)
    page = Page(report(folder, "html") / "report.html")
    assert page.tags.count("svg") == len(SUPERVISED) + 2
    assert page.tags.count("figcaption") == page.tags.count("svg") + page.tags.count("table") + 1  # the failures
    assert all(link.startswith(("#", "data:image/jpeg;")) for link in page.links)
    assert not {"i", "script"} & set(page.tags)
    start = page.texts.index(f"{ODD_LABEL} (v1)")
    assert page.texts[start + 1 : start + 8] == ["1.00", "1.00", "0.800", "0.00", "0.800", "20.0", "100"]
    assert {f"{ODD_LABEL} (v1) [0.800]", ODD_SEQUENCE, "occlusion", "X@v1"} <= set(page.texts)
    assert any(re.search(r"lengths \d+ to \d+, estimated", text) for text in page.texts)

    store(folder, "X@v1", "b", ["S", *[0.62] * 49])
    assert "0.700" in Page(report(folder, "html") / "report.html").texts


def test_a_sequence_shows_the_name_that_it_came_with(tmp_path):
    folder = workspace(tmp_path)
    with open(folder / "sequences/b/sequence", "a", encoding="utf-8") as file:
        file.write("name=<i>Linköping 50%\n")
    assert "<i>Linköping 50% (b)" in Page(report(folder, "html") / "report.html").texts


@pytest.mark.parametrize(("template", "names"), [("custom", SUPERVISED), ("otb", ["success", "precision"])])
def test_plots_format(tmp_path, template, names):
    out = report(workspace(tmp_path, template), "plots")
    names = [*names, "overlap_001_a-i-_-", "overlap_002_b"]
    assert {p.name for p in out.iterdir()} == {
        f"baseline_{name}.{end}" for name in names for end in ("png", "pdf", "csv")
    }
    assert all(cv2.imread(str(path)).std() > 5 for path in out.glob("*.png"))


def test_latex_escapes_names_and_writes_only_into_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out = report(workspace(tmp_path), "latex")
    source = (out / "report.tex").read_text(encoding="utf-8")
    assert r"{\textless{}b\textgreater{}50\% \& \$\textbackslash{}x\_\$ \#\{ö中 (v1)}" in source
    pictures = re.findall(r"includegraphics\[.*?\]\{(.*?)\}", source)
    assert sorted(pictures) == sorted(path.name for path in out.iterdir() if path.suffix in (".pdf", ".jpg"))
    assert [path.name for path in tmp_path.iterdir()] == ["w"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("template", ["custom", "otb"])
def test_latex_compiles(tmp_path, template):
    out = report(workspace(tmp_path, template), "latex")
    compiled(out, "report.tex")
    inputs = "\n\n".join(rf"\input{{tables/{path.name}}}" for path in sorted(out.glob("tables/*.tex")))
    start = r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}"
    (out / "paper.tex").write_text(f"{start}\n{inputs}\n\\end{{document}}\n")
    assert inputs and b"Overfull" not in compiled(out, "paper.tex")


def test_each_table_is_also_a_csv_with_every_digit_and_no_formula(tmp_path):
    folder = workspace(tmp_path)
    (folder / "trackers.ini").write_text((folder / "trackers.ini").read_text().replace("label = Y", "label = =1+1"))
    out = report(folder, "html")
    assert (
        len([*out.glob("tables/*.csv")])
        == len([*out.glob("tables/*.tex")])
        == Page(out / "report.html").tags.count("table")
    )
    with open(out / "tables/baseline_results.csv", encoding="utf-8", newline="") as file:
        first, second = csv.DictReader(file)
    assert (first["Tracker"], second["Tracker"]) == (f"{ODD_LABEL} (v1)", "'=1+1")
    assert float(second["Accuracy"]) == pytest.approx(0.4, abs=1e-12)
    assert (out / "tables/baseline_intervals.csv").read_text("utf-8").startswith("Tracker,Accuracy low,Accuracy high,")


def test_failures_are_pictured_up_to_a_limit_that_the_trackers_share(tmp_path):
    folder = make_workspace(tmp_path / "w", {"a": 400}, {"X": "X", "Y": "Y"})
    store(folder, "X", "a", ["S", 0.5, 0.5, *"F...."] * 50)
    store(folder, "Y", "a", ["S", *[0.5] * 398, "F"])
    page = Page(report(folder, "html") / "report.html")
    assert page.tags.count("img") == 24 and {"X on a, frame 4", "Y on a, frame 400"} <= set(page.texts)
    assert any("24 of the 51 failures" in text for text in page.texts)


@pytest.mark.parametrize(("kind", "name"), [("html", "report.html"), ("latex", "report.tex")])
def test_a_full_disk_leaves_no_cut_report(tmp_path, monkeypatch, kind, name):
    folder = make_workspace(tmp_path / "w", {"a": 20}, {"X": "X"}, "otb")
    store(folder, "X", "a", ["S", *[0.5] * 19])
    opened = Path.open

    def filling(path, *mode, **keys):
        if name in path.name:
            with opened(path, *mode, **keys) as file:
                file.write(b"the start")
            raise OSError(errno.ENOSPC, "No space left on device")
        return opened(path, *mode, **keys)

    monkeypatch.setattr(Path, "open", filling)
    with pytest.raises(OSError, match="No space"):
        report(folder, kind)
    assert not list((folder / "reports").rglob(f"*{name}*"))


def test_one_pass_table_of_the_otcs_paper(tmp_path):
    texts = Page(report(workspace(tmp_path, "otb"), "html", sequences="b") / "report.html").texts
    assert "|b|Y|0.50|0.020|0.980|" in "|".join(texts)  # Only the start frame of 50 is within 20 pixels.
    assert any("accuracy is the share of frames within 20 pixels" in text for text in texts)


def test_incomplete_tracker_is_named_and_no_tracker_is_an_error(tmp_path):
    folder = workspace(tmp_path)
    shutil.rmtree(folder / "results/Y/baseline/b")
    assert "Y is left out: no results for b." in Page(report(folder, "html") / "report.html").texts
    with pytest.raises(InputError, match="no tracker has complete results"):
        report(folder, "html", trackers=["Y"])


def test_stock_elements_still_work_beside_ours_and_alone(tmp_path):
    folder = workspace(tmp_path)
    config = (folder / "config.yaml").read_text()
    (folder / "config.yaml").write_text(config + "    - type: vot.report.common.StackAnalysesTable\n")
    out = report(folder, "html")
    assert "toolkit/report.html" in Page(out / "report.html").links
    assert "0.800" in Page(out / "toolkit/report.html").texts
    (folder / "config.yaml").write_text(config[: config.index("report:")])
    assert {"Analysis report document", "Acc. rank", "0.800"} <= set(Page(report(folder, "html") / "report.html").texts)


def test_settings_in_the_config_and_colours_that_outlast_a_selection(tmp_path):
    """The names E and G ask for the same colour."""
    folder = make_workspace(tmp_path / "w", {"a": 20}, dict(zip("EGXY", "EGXY", strict=True)), "otb")
    for tracker, overlap in zip("EGXY", (0.9, 0.7, 0.5, 0.3), strict=True):
        store(folder, tracker, "a", ["S", *[overlap] * 19])

    def colours(**options):
        page = (report(folder, "html", **options) / "report.html").read_text("utf-8")
        return dict(re.findall(r'>([A-Z])</text><path d="[^"]*" fill="(#\w+)"', page))

    everyone = colours()
    assert list(everyone) == list("EGXY") and len(set(everyone.values())) == 4
    assert colours(trackers=["Y", "G"]) == {name: everyone[name] for name in "GY"}
    with (folder / "config.yaml").open("a") as file:
        file.write("      top: 1\n      highlight: X\n      colours: {E: black}\n")
    assert colours() == {"E": "#000000", "X": everyone["X"]}


def test_places_follow_the_printed_values():
    cells = placed([0.5, 0.904, None, 0.896, 0.7, 0.1], 2, 1)
    assert [cell.text for cell in cells] == ["0.50", "0.90", "-", "0.90", "0.70", "0.10"]
    assert [cell.place for cell in cells] == [None, 1, None, 1, 3, None]
