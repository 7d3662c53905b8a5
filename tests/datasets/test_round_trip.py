"""What `track` writes reads back the same in every command that takes it."""

import json
import shutil

import numpy as np
import pytest

from tests.support.benchmarks import write_rows
from tests.support.footage import box, film, write_folder
from vot_trackers import open_frames
from vot_trackers.cli import main
from vot_trackers.datasets.labels.reader import read_marks
from vot_trackers.datasets.layouts.finding import find_sequences

COUNT, FOUND = 12, 9
FORMS = {"csv": "groundtruth.csv", "mot": "gt/gt.txt", "cvat": "annotations.xml"}
NAMES = {"plain": ("{:08d}.png", 1, 1), "late": ("{:06d}.png", 11, 1), "stepping": ("frame_{:06d}.png", 10, 5)}


def track(frames, out, form, *words):
    assert main(["track", str(frames), "--tracker", "MOSSE", "--out", str(out), "--format", form, *words]) == 0


@pytest.fixture(scope="module", params=NAMES)
def tracked(request, tmp_path_factory):
    """A folder with the clip and its output in each form, and the boxes until the target vanishes."""
    top, (pattern, first, step), frames = tmp_path_factory.mktemp("tracked"), NAMES[request.param], film(COUNT)
    frames[FOUND:] = np.random.default_rng(0).integers(40, 44, frames[FOUND:].shape)
    for form, name in FORMS.items():
        for index in range(COUNT):
            write_folder(top / form / "s/img", frames[index : index + 1], pattern, first + index * step)
        track(top / form / "s/img", top / form / "s" / name, form, "--box", ",".join(map(str, box(0))))
    rows = np.loadtxt(top / "csv/s/groundtruth.csv", delimiter=",", skiprows=1)
    assert (rows[:, 5] >= 0.5).tolist() == [index < FOUND for index in range(COUNT)]
    return top, rows[:FOUND, 1:5]


def as_results(top, form, folder):
    folder.mkdir()
    shutil.copy(top / form / "s" / FORMS[form], folder / f"s{FORMS[form][-4:]}")
    return folder


def score(capsys, template, truth, results):
    capsys.readouterr()
    assert main(["score", template, str(truth), str(results), "--json"]) == 0
    return json.loads(capsys.readouterr().out)[results.name]


@pytest.mark.parametrize("form", FORMS)
def test_as_truth(tracked, form):
    top, boxes = tracked
    (sequence,) = find_sequences(top / form / "s")
    assert (sequence.span or range(COUNT)).start == 0 and sequence.tracked
    assert sequence.truth[:FOUND] == pytest.approx(boxes, abs=1e-9) and not any(sequence.truth[FOUND:])


@pytest.mark.parametrize("form", FORMS)
def test_as_prompts(tracked, form, tmp_path):
    (top, boxes), folder = tracked, tracked[0] / form / "s"
    marks = [mark for mark in read_marks(folder / FORMS[form], open_frames(folder / "img")) if mark.box]
    assert [(mark.frame, mark.target) for mark in marks] == [(index, 0) for index in range(FOUND)]
    assert [mark.box for mark in marks] == pytest.approx(boxes, abs=1e-9)
    track(top / form / "s/img", tmp_path / "again.csv", "csv", "--prompts", str(folder / FORMS[form]))
    again = np.loadtxt(tmp_path / "again.csv", delimiter=",", skiprows=1, usecols=range(5))
    assert again[:FOUND] == pytest.approx(np.c_[range(FOUND), boxes], abs=1e-9)


@pytest.mark.parametrize("form", FORMS)
def test_as_results_of_a_benchmark_that_rewards_absence(tracked, form, tmp_path, capsys):
    top, boxes = tracked
    labels = {"exist": [int(n < FOUND) for n in range(COUNT)], "gt_rect": boxes.tolist() + [[]] * (COUNT - FOUND)}
    (tmp_path / "truth/s").mkdir(parents=True)
    (tmp_path / "truth/s/IR_label.json").write_text(json.dumps(labels))
    results = as_results(top, form, tmp_path / "T")
    if form == "mot" and not (results / "s.txt").read_text().startswith("1,"):
        # Without the images, nothing tells whether the rows that are missing are the first or the last.
        assert main(["score", "anti-uav", str(tmp_path / "truth"), str(results)]) == 1
        assert "does not say how it counts frames" in capsys.readouterr().err
    else:
        assert score(capsys, "anti-uav", tmp_path / "truth", results)["state_accuracy"] == pytest.approx(1)


@pytest.mark.parametrize("template", ["ptb-tir", "otb"])
@pytest.mark.parametrize("form", FORMS)
def test_as_results_of_a_benchmark_that_counts_from_1(tmp_path, capsys, template, form):
    frames, name = write_folder(tmp_path / "truth/s/img", film(COUNT)), f"s{FORMS[form][-4:]}"
    for each, out in (("csv", tmp_path / "boxes.csv"), (form, tmp_path / "T" / name)):
        track(frames, out, each, "--box", ",".join(map(str, box(0))))
    boxes = np.loadtxt(tmp_path / "boxes.csv", delimiter=",", skiprows=1, usecols=range(1, 5)) + np.array([1, 1, 0, 0])
    write_rows(tmp_path / "truth/s/groundtruth_rect.txt", boxes.round(3))
    assert score(capsys, template, tmp_path / "truth", tmp_path / "T")["success"] >= 20 / 21 - 1e-9
    assert main(["workspace", str(tmp_path / "w"), "--template", template, "--data", str(tmp_path / "truth")]) == 0
    assert main(["results", "import", str(tmp_path / "w"), "T", str(tmp_path / "T")]) == 0
    assert main(["results", "export", str(tmp_path / "w"), "T", str(tmp_path / "exported")]) == 0
    assert score(capsys, template, tmp_path / "truth", tmp_path / "exported")["success"] >= 20 / 21 - 1e-9


@pytest.mark.parametrize("case", ["ptb_results/perfect_trackcsv", "ptb_results/says0based", "ptb_results/textsorted"])
def test_the_sample_results_score_as_their_plain_form(misplaced, capsys, case):
    truth, plain = misplaced / "scoring/ptb_truth", misplaced / "scoring/ptb_results/perfect1"
    assert score(capsys, "ptb-tir", truth, misplaced / "scoring" / case) == score(capsys, "ptb-tir", truth, plain)


def test_as_prompts_whole_tracks_keep_their_starts_and_ends(tmp_path):
    write_folder(tmp_path / "img", film(COUNT))
    rows = [(3, *[""] * 4, "a"), (4, *box(4), "a"), (7, *[""] * 4, "a"), (5, *box(5, 1), "b"), (10, *[""] * 4, "b")]
    (tmp_path / "0.csv").write_text("\n".join(["frame,x,y,w,h,target", *(",".join(map(str, row)) for row in rows)]))
    for n in (0, 1):
        track(tmp_path / "img", tmp_path / f"{n + 1}.csv", "csv", "--both-ways", "--prompts", f"{tmp_path}/{n}.csv")
    first, again = (sorted((tmp_path / name).read_text().splitlines()) for name in ("1.csv", "2.csv"))
    assert len(first) == 1 + 3 + 10 and again == first
