"""`vot report` in its three formats, and what the figures put where."""

import re
import shutil
import subprocess
from html.parser import HTMLParser

import cv2
import numpy as np
import pytest
from made_results import command, make_workspace, store
from vot.analysis import Sorting
from vot.utilities.cli import do_report

from vot_trackers.errors import InputError
from vot_trackers.toolkit.report import figures
from vot_trackers.toolkit.report.tables import placed

ODD_LABEL = r"<b>50% & $\x_$ #{ö中"
ODD_SEQUENCE = "a <i>&$#_^~"
SUPERVISED = ["ranks", "eao_curves", "eao_speed", "accuracy_robustness", "eao_intervals"]
LOOKS = [figures.Look(f"_T{n}", n) for n in range(13)]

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


def test_html_is_whole_offline_and_keeps_names_as_text(tmp_path):
    folder = workspace(tmp_path)
    page = Page(report(folder, "html") / "report.html")
    assert page.tags.count("svg") == len(SUPERVISED) + 2
    assert page.tags.count("figcaption") == page.tags.count("svg") + page.tags.count("table")
    assert all(link.startswith("#") for link in page.links)
    assert not {"i", "script"} & set(page.tags)
    start = page.texts.index(ODD_LABEL)
    assert page.texts[start + 1 : start + 8] == ["1.00", "1.00", "0.800", "0.00", "0.800", "20.0", "100"]
    assert {f"{ODD_LABEL} [0.800]", ODD_SEQUENCE, "occlusion", "X@v1"} <= set(page.texts)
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
    assert {p.name for p in out.iterdir()} == {f"baseline_{name}.{end}" for name in names for end in ("png", "pdf")}
    assert all(cv2.imread(str(path)).std() > 5 for path in out.glob("*.png"))


def test_latex_escapes_names_and_writes_only_into_its_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    out = report(workspace(tmp_path), "latex")
    source = (out / "report.tex").read_text(encoding="utf-8")
    assert r"{<b>50\% \& \$\textbackslash{}x\_\$ \#\{ö中}" in source
    pictures = re.findall(r"includegraphics\[.*?\]\{(.*?)\}", source)
    assert sorted(pictures) == sorted(path.name for path in out.glob("*.pdf"))
    assert [path.name for path in tmp_path.iterdir()] == ["w"]


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
@pytest.mark.parametrize("template", ["custom", "otb"])
def test_latex_compiles(tmp_path, template):
    out = report(workspace(tmp_path, template), "latex")
    done = subprocess.run(["pdflatex", "-halt-on-error", "report.tex"], cwd=out, capture_output=True, input=b"")
    assert done.returncode == 0, done.stdout[-2000:]


def test_one_pass_table_of_the_otcs_paper(tmp_path):
    texts = Page(report(workspace(tmp_path, "otb"), "html", sequences="b") / "report.html").texts
    assert "|b|Y|0.50|0.020|0.980|" in "|".join(texts)  # only the start frame of 50 is above 0.5
    assert any("share of frames with overlap above 0.5" in text for text in texts)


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


def test_rank_plot_has_the_best_at_top_right_and_a_legend_of_distinct_looks():
    figure = figures.ranks(LOOKS, [(n + 1, n + 1) for n in range(13)])
    axes = figure.axes[0]
    best, worst = (axes.transData + axes.transAxes.inverted()).transform([(1, 1), (13, 13)])
    assert (best > 0.9).all() and (best < 1).all() and (worst > 0).all() and (worst < 0.1).all()
    assert [text.get_text() for text in figure.legends[0].get_texts()] == [look.label for look in LOOKS]
    assert len({line.get_color() for line in axes.lines}) == len({line.get_marker() for line in axes.lines}) == 13


def test_timeline_marks_the_failed_frames():
    figure = figures.timeline(LOOKS[:1], [np.full(9, 0.5)], [np.arange(9) == 3], "clip")
    assert [list(line.get_xdata()) for line in figure.axes[0].lines if line.get_marker() == "X"] == [[4]]


def test_places_follow_the_printed_values():
    cells = placed([0.5, 0.904, None, 0.896, 0.7, 0.1], 2, Sorting.DESCENDING)
    assert [cell.text for cell in cells] == ["0.50", "0.90", "-", "0.90", "0.70", "0.10"]
    assert [cell.place for cell in cells] == [None, 1, None, 1, 3, None]
