"""What the figures put where, at their printed size."""

from itertools import combinations

import matplotlib
import numpy as np
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg

from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.errors import InputError
from vot_trackers.toolkit.report import figures
from vot_trackers.toolkit.report.canvas import RC
from vot_trackers.toolkit.report.charts import Chart
from vot_trackers.toolkit.report.looks import Palette
from vot_trackers.toolkit.report.settings import Settings

LONG = "TIRCF:learning_rate=0.01,search_reach=0,size_gain=0.25,another_option=12 (thermal only)"


def looks(names, **settings):
    palette = Palette(names, Settings(**settings))
    return [palette.look(name, name) for name in names]


MANY = looks([f"_T{n}" for n in range(30)], highlight="_T3")
FEW = looks([LONG, "W" * 60, "B"], highlight=LONG)


def curves(shown):
    return figures.Curves(("x", "y"), np.arange(3), dict.fromkeys(shown, (1, 0.5, 0)), dict.fromkeys(shown, 0.5))


def radar(names):
    return figures.Radar("Title", names, dict.fromkeys(FEW, np.linspace(0, 1, len(names))), dict.fromkeys(FEW, 0.5))


@pytest.mark.parametrize(
    "drawing",
    [
        curves(MANY),
        curves(FEW),
        *(radar(BENCHMARKS[name].attributes.names) for name in ("lsotb-tir", "lasher", "anti-uav")),
        figures.Intervals("EAO", dict.fromkeys(FEW, (0.4, (0.3, 0.5)))),
        figures.Timeline("clip" * 30, FEW, np.full((3, 9), 0.5), np.zeros((3, 9), bool)),
    ],
)
def test_names_fit_a_column_and_do_not_collide(drawing):
    figure = Chart("a", "", drawing).figure
    axes = figure.axes[0]
    labels = [label for label in axes.get_yticklabels() if label.get_position()[1] <= 1]  # Others are not drawn.
    texts = [*figure.texts, *axes.texts, *labels, axes.xaxis.label, axes.title]
    with matplotlib.rc_context(RC):
        FigureCanvasAgg(figure).draw()
        boxes = [text.get_window_extent().padded(-1) for text in texts if text.get_text()]
    assert figure.get_figwidth() == 3.25 and min(text.get_size() for text in texts) >= 6
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_looks_differ_and_follow_the_name():
    assert len({look.colour for look in looks(list("abcdefghijkl"))}) == 12
    assert len({(look.colour, look.line()["ls"], look.marker(1)["marker"]) for look in MANY}) == 30
    alone = looks(["TIRCF"])[0]
    assert looks(["ADRNet", "TIRCF", "DSST_HOG"])[1] == looks(["TIRCF", "SiamMSS"])[0] == alone
    assert looks(["TIRCF"], colours={"TIRCF": "black"})[0].colour == "#000000"


@pytest.mark.parametrize(("settings", "cause"), [({"top": 0}, "at least 1"), ({"colours": {"A": "rouge"}}, "rouge")])
def test_bad_settings_are_refused(settings, cause):
    with pytest.raises(InputError, match=cause):
        Settings(**settings)


def test_rank_plot_has_the_best_at_top_right():
    drawing = figures.Points(("x", "y"), {look: (n + 1, n + 1) for n, look in enumerate(MANY[:13])}, "ranks")
    figure = Chart("a", "", drawing).figure
    axes = figure.axes[0]
    best, worst = (axes.transData + axes.transAxes.inverted()).transform([(1, 1), (13, 13)])
    assert (best > 0.9).all() and (best < 1).all() and (worst > 0).all() and (worst < 0.1).all()
    assert [text.get_text() for text in figure.texts] == [look.label for look in MANY[:13]]


def test_timeline_marks_the_failed_frames():
    overlaps = np.r_[np.nan, [0.5] * 8][None]
    chart = Chart("a", "", figures.Timeline("clip", MANY[:1], overlaps, np.arange(9)[None] == 3))
    assert [list(line.get_xdata()) for line in chart.figure.axes[0].lines if line.get_marker() == "x"] == [[4]]
    assert chart.rendered("csv").decode().split()[3:7] == ["1,,0", "2,0.5,0", "3,0.5,0", "4,0.5,1"]
