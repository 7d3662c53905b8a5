"""`vot-trackers score` and the benchmarks' quirks, on examples worked by hand."""

import json

import numpy as np
import pytest
import scipy.io
from hypothesis import given
from hypothesis import strategies as st

from tests.support.benchmarks import write_rows
from vot_trackers import InputError
from vot_trackers.cli import main
from vot_trackers.datasets.labels.published import Answers
from vot_trackers.datasets.labels.results import find_results, read_answers, write_answers
from vot_trackers.datasets.rules import matlab_range

nan = np.nan
BOX, FAR = [10, 10, 20, 20], [200, 200, 20, 20]
PERFECT = 20 / 21


@pytest.fixture
def score(tmp_path, capsys):
    def score(template, truth, results, *words):
        """Both map file names to rows or to text. Gives the tracker's measures, or the error."""
        for folder, files in (("truth", truth), ("T", results)):
            for name, rows in files.items():
                write_rows(path := tmp_path / folder / name, [] if isinstance(rows, str) else rows)
                if isinstance(rows, str):
                    path.write_text(rows)
        code = main(["score", template, str(tmp_path / "truth"), str(tmp_path / "T"), "--json", *words])
        out, error = capsys.readouterr()
        return error if code else json.loads(out)["T"]

    return score


def test_matlab_counts_its_thresholds_from_both_ends():
    assert matlab_range(20)[13] == 0.6499999999999999 != 13 * 0.05


def test_ptb_replaces_the_first_row_repairs_empty_ones_and_passes_a_truth_at_the_edge(score):
    truth = [BOX, BOX, BOX, BOX, [0, 10, 20, 20]]
    found = score("ptb-tir", {"a.txt": truth}, {"a.txt": [FAR, [0, 0, 0, 0], BOX, [nan] * 4, FAR]})
    assert found == pytest.approx({"success": 3 / 5 * PERFECT, "precision": 4 / 5})


@pytest.mark.parametrize(("template", "precision"), [("lsotb-tir", 0.5), ("lasher", 1)])
def test_a_single_nan_is_repaired_only_by_lasher(score, template, precision):
    found = score(template, {"a.txt": [BOX] * 2}, {"a.txt": [BOX, [nan, 10, 20, 20]]})
    assert (found["success"], found["precision"]) == pytest.approx((PERFECT, precision))


@pytest.mark.parametrize(("template", "value"), [("lsotb-tir", (1 + 26 / 51) / 2), ("lasher", 0.5)])
def test_normalised_precision_is_a_mean_or_a_point(score, template, value):
    found = score(template, {"a.txt": [[8, 8, 16, 16]] * 2}, {"a.txt": [BOX, [12, 8, 16, 16]]})
    assert found["normalised_precision"] == pytest.approx(value)


def test_a_sequence_whose_curve_is_zero_is_left_out(score):
    found = score("lasher", {"a.txt": [BOX], "b.txt": [[0, 0, 9, 9]]}, {"a.txt": [BOX], "b.txt": [FAR]})
    assert found["success"] == pytest.approx(PERFECT)


def test_rgbt234_takes_the_better_channel_and_rounds_corners(score):
    truth = {"a/infrared.txt": [BOX, FAR, BOX], "a/visible.txt": [FAR, BOX, BOX]}
    corners = [9.5, 10.4, 29.9, 10.4, 29.9, 30, 9.5, 30]
    found = score("rgbt234", truth, {"T_a.txt": [corners, corners, [0] * 8, corners]})
    assert found == pytest.approx({"success": 2 / 3 * PERFECT, "precision": 2 / 3})


def test_gtot_pools_frames_and_wants_less_than_five_pixels(score):
    truth = {f"{name}/groundTruth_{c}.txt": [[10, 10, 30, 30]] * n for name, n in (("a", 1), ("b", 3)) for c in "iv"}
    found = score("gtot", truth, {"a.txt": [BOX], "b.txt": [FAR, FAR, [15, 10, 20, 20]]})
    assert found == pytest.approx({"success": (0.99 + 0.59) / 4, "precision": 1 / 4})


def test_vtuav_scores_every_tenth_row(score):
    found = score("vtuav", {"a/ir.txt": [BOX] * 2, "a/rgb.txt": [BOX] * 2}, {"a.txt": [BOX, *[FAR] * 9, BOX, FAR]})
    assert found["precision"] == 1


def test_anti_uav_rewards_a_short_row_and_its_penalised_form_zeros_too(score):
    truth = json.dumps({"exist": [1, 0, 0, 0, 1], "gt_rect": [BOX, [], [0, 0, 0, 0], BOX, BOX]})
    results = json.dumps({"res": [BOX, [0], [0, 0, 0, 0], BOX, []]})
    found = score("anti-uav", {"a/IR_label.json": truth}, {"a_IR.txt": results, "a_RGB.txt": "1,2,3,4"})
    assert found["state_accuracy"] == pytest.approx(2 / 5)
    assert found["penalised_accuracy"] == pytest.approx(3 / 5 - 0.2 * 0.2**0.3)


def test_anti_uav_takes_attributes_from_flagged_frames(score):
    truth = json.dumps({"exist": [1, 1], "gt_rect": [BOX, BOX], "OC": [0, 1], "FM": [0, 0]})
    found = score("anti-uav", {"a/IR_label.json": truth}, {"a.txt": [BOX, FAR]}, "--by", "attribute")
    assert list(found) == ["Occlusion"] and found["Occlusion"]["state_accuracy"] == 0.5


@pytest.mark.parametrize("first", [0, 1])
def test_an_otb_result_is_scored_in_the_origin_that_it_shows(score, first):
    rows = [[10 + first, 10 + first, 20, 20]] * 3
    assert score("otb", {"a/groundtruth_rect.txt": [[11, 11, 20, 20]] * 3}, {"a.txt": rows})["success"] == PERFECT


@pytest.mark.parametrize(
    ("results", "cause"),
    [
        ({"T_a.txt": [BOX] * 2}, "has no results for b"),
        ({"a.txt": [BOX] * 2, "b.txt": [BOX]}, "b.txt has 1 rows for 2 frames"),
        ({"a.txt": [BOX] * 2, "b.txt": [BOX] * 3}, "b.txt has 3 rows for 2 frames"),
        ({"a.txt": [BOX] * 2, "b.txt": "1,2,3,4\n1,2,x,4"}, "b.txt, line 2: 'x' is not a number"),
        ({"a.txt": [BOX] * 2, "b.txt": ""}, "b.txt holds no boxes"),
        ({"a.mat": "text", "b.mat": "text"}, "a.mat is damaged"),
        ({f"{s}_{t}.txt": [BOX] * 2 for s in "ab" for t in "XY"}, "more than one tracker's results"),
        ({f"{t}/{s}.txt": [BOX] * 2 for s in "ab" for t in "XY"}, "has results in both"),
    ],
)
def test_unusable_results_are_an_error_that_names_them(score, results, cause):
    assert cause in score("ptb-tir", {"a.txt": [BOX] * 2, "b.txt": [BOX] * 2}, results)


@pytest.mark.parametrize("form", ["{}.txt", "ours_{}.txt", "{}_T.mat", "x-{}-y.json", "{0}/{0}_001.txt"])
def test_files_are_found_by_the_affixes_that_they_share(tmp_path, form):
    names = ["car", "blue_car", "car_1", "Car_10", "bike", "ab_bike"]
    for name in (*map(form.format, names), "car_time.txt", "._car.txt"):
        write_rows(tmp_path / name, [BOX])
    for wanted in (names, ["car"], ["car_10"]):
        found = find_results(tmp_path, wanted, "T")
        assert [str(path.relative_to(tmp_path)).lower() for path in found.values()] == [
            form.format(n).lower() for n in wanted
        ]
    (tmp_path / form.format("bike")).unlink()
    with pytest.raises(InputError, match=r"no results for bike$"):
        find_results(tmp_path, ["bike"], "T")


@pytest.mark.parametrize(
    "text",
    [
        "10 10 20 20\n11.5\t10\t20\t20\n\n",
        "\ufeff10;10;20;20\r\n11,5;10;20;20\r\n",
        "10,0\t10,0\t20,0\t20,0\n11,5\t10,0\t20,0\t20,0\n",
        "frame,x,y,w,h,confidence\n0,10,10,20,20,1\n1,11.5,10,20,20,0.9\n",
        "[[10, 10, 20, 20], [11.5, 10, 20, 20]]",
        "[10, 10, 20, 20]\n[11.5, 10, 20, 20]\n",
        "Run 3\n,,,\n10,10,20,20\n11.5,10,20,20\n,,,\n",
        "1\n11.5,10,20,20\n",
        "10,10,30,10,30,30,10,30\n11.5,10,31.5,10,31.5,30,11.5,30\n",
        "10,10,29,29\n11.5,10,30.5,29\n",
        "10,10,30,30\n11.5,10,31.5,30\n",
    ],
)
def test_results_are_read_as_they_come(tmp_path, text):
    (tmp_path / "a.txt").write_text(text, "utf-8")
    assert read_answers(tmp_path / "a.txt", np.array(BOX)).boxes.tolist() == [BOX, [11.5, 10, 20, 20]]


@given(
    st.lists(st.none() | st.tuples(*[st.floats(-1e4, 1e4)] * 4), max_size=5),
    st.sampled_from(["txt", "mat"]),
    st.booleans(),
)
def test_written_results_read_back(tmp_path_factory, rows, ending, claims):
    path, rows = tmp_path_factory.getbasetemp() / f"written.{ending}", [BOX, *rows]
    answers = Answers(np.array([row or [0] * 4 for row in rows], float), np.array([row is None for row in rows]))
    write_answers(path, answers, claims)
    read = read_answers(path, np.array(BOX))
    assert read.boxes.tolist() == answers.boxes.tolist()
    assert read.claims.tolist() == (answers.claims & (claims and ending == "txt")).tolist()
    if ending == "mat":
        assert scipy.io.loadmat(path)["results"][0, 0]["len"].item() == len(rows)


def test_the_report_draws_the_curves_and_spares_other_files(score, tmp_path):
    files = {"a.txt": [BOX] * 2}
    assert "holds other files" in score("lasher", files, files, "--report", str(tmp_path))
    assert score("lasher", files, files, "--report", str(tmp_path / "out"))["precision"] == 1
    drawn = {path.stem for path in (tmp_path / "out").glob("*.pdf")}
    assert drawn == {"lasher_success", "lasher_precision", "lasher_normalised_precision"}
    assert "LasHeR&#x27;s own toolkit" in (tmp_path / "out/report.html").read_text("utf-8")
