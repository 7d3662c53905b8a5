"""The one reader of boxes, as prompts and results meet it."""

import json
import math

import numpy as np
import pytest
import scipy.io
from hypothesis import given, settings
from hypothesis import strategies as st

from vot_trackers import InputError
from vot_trackers.datasets.labels.groundtruth import read_groundtruth
from vot_trackers.datasets.labels.reader import is_mot, read_marks
from vot_trackers.datasets.labels.results import read_answers

A, B = (36, 53, 14, 12), (100, 20, 20, 20)
ROWS = np.array([(10 + n, 20, 30, 40) for n in range(12)], float)
FROM_ONE = ROWS + np.array([1, 1, 0, 0])


@pytest.fixture(scope="module")
def file(tmp_path_factory):
    path = tmp_path_factory.mktemp("reader") / "boxes.csv"

    def write(text):
        path.write_text(text, "utf-8")
        return path

    return write


def table(header, row, frames=range(12)):
    return "\n".join([header, *(row.format(n=n, m=n + 1, x=10 + n, x1=11 + n) for n in frames)])


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("target,frame,x,y,w,h\ndeer,0,36,53,14,12\n# gone,1,1,1,9,9\n#2,2,100,20,20,20", "deer", "#2"),
        ("name;frame;x;y;w;h\n#1;0;36;53;14;12\n%b;2;100;20;20;20", "#1", "%b"),
        ("frame,x,y,w,h,label\n0,36,53,14,12,deer\n#1,1,1,9,9,x\n2,100,20,20,20,car", "deer", "car"),
        ('frame,x,y,w,h,target\n0,36,53,14,12,"deer; young"\n2,100,20,20,20,car', "deer; young", "car"),
        ("frame,x,y,w,h,target\n0,36,53,14,12,deer; young\n2,100,20,20,20,car", "deer; young", "car"),
        ('frame;x;y;w;h;target\n0;36;53;14;12;deer, young\n2;100;20;20;20;"a;b"', "deer, young", "a;b"),
        ('frame x y w h target\n0 36 53 14 12 "deer, young"\n2 100 20 20 20 7', "deer, young", 7),
        ("frame,x,y,w,h,target\n0,36,53,14,12,'=1+1\n2,100,20,20,20,'tis", "=1+1", "'tis"),
        ("frame,x,y,w,h,note,score,gain,site\n0,36,53,14,12,a,1,0.5,k\n2,100,20,20,20,b,0,1.5,k", 0, 0),
        ("0,36,53,14,12\n2,100,20,20,20", 0, 0),
        ("frame (from 1),x,y,w,h\n# 1-based\n1,37,54,14,12\n3,101,21,20,20", 0, 0),
        ("1,1,37,54,14,12,1,-1,-1,-1\n2,1,9,9,9,9,0,-1,-1,-1\n3,5,101,21,20,20,1,-1,-1,-1", 0, 4),
    ],
)
def test_targets_keep_their_names(file, text, first, second):
    assert [(m.frame, m.box, m.target) for m in read_marks(file(text))] == [(0, A, first), (2, B, second)]


@pytest.mark.parametrize("separator", [",", ";", "\t"])
def test_a_row_may_be_a_box_a_click_or_an_end(file, separator):
    text = "frame,x,y,w,h,target,class\n9,,,,,a,\n0,36,53,,,a,red deer\n2,100,20,20,20,b,car\n"
    marks = read_marks(file(text.replace(",", separator)))
    assert [(m.frame, m.box, m.point, m.target, m.category) for m in marks] == [
        (9, None, None, "a", ""),
        (0, None, (36, 53), "a", "red deer"),
        (2, B, None, "b", "car"),
    ]
    assert read_marks(file(text.replace(",", separator).partition("\n")[0])) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,x,y,w,h,\n0,36,53,14,12,deer\n2,100,20,20,20,car", "column number 6, which has no name, may tell"),
        ("frame,x,y,w,h,animal\n0,36,53,14,12,1\n2,100,20,20,20,2", "column `animal` may tell several targets"),
        ("frame,x,y,w,h,class\n0,36,53,14,12,deer\n2,100,20,20,20,car", "column `class` may tell several targets"),
        ("frame,x,y,w,h\n0,36,53,14,12,deer", "line 2: found 6 values under a header of 5"),
        ("frame,x,y,w,h\n0,36,53,14,", "line 2: a box needs four numbers"),
        ("frame,x,y,w,h\n0,1e999,1e999,1e999,1e999", "line 2: a box needs four numbers"),
        ("1,1,10,10,5,5", "must begin with the header"),
        ("a,b,c,d,e,f,g\n1,1,10,10,5,5,1", "must begin with the header"),
    ],
)
def test_doubtful_prompts_are_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_marks(file(text))


def test_a_table_with_many_columns_is_no_mot_file(file):
    assert not is_mot(file("frame,id,left,top,right,bottom,conf\n1,1,10,10,20,20,1"))
    assert is_mot(file("frame,id,bb_left,bb_top,bb_width,bb_height,conf,x,y,z\n1,1,10,10,20,20,1,-1,-1,-1"))


@pytest.mark.parametrize(
    "text",
    [
        table("frame,x,y,w,h,confidence", "{n},{x},20,30,40,1"),
        table("frame,x,y,w,h,confidence", "{n},{x1},21,30,40,1"),
        table("# 0-based\nx,y,w,h", "{x},20,30,40"),
        table("% zero-based pixels", "{x} 20 30 40"),
        table("frame,x,y,w,h", "{n},{x1},21,30,40", sorted(range(12), key=str)),
        table("frame,x,y,w,h", "{m},{x1},21,30,40", range(11, -1, -1)),
        table("frame,x,y,w,h", "img/03{n:02d}.jpg,{x1},21,30,40"),
        table("", "{m},1,{x1},21,30,40,0.900,-1,-1,-1"),
    ],
)
def test_results_are_read_in_the_data_sets_origin_and_order(file, text):
    assert read_answers(file(text), FROM_ONE[0], origin=1, frames=12).boxes.tolist() == FROM_ONE.tolist()


def test_a_frame_without_a_row_has_no_box_and_shifts_nothing(file):
    answers = read_answers(file(table("frame,x,y,w,h", "{n},{x},20,30,40", [0, 1, 5, 11])), ROWS[0], frames=12)
    assert np.flatnonzero(~answers.claims).tolist() == [0, 1, 5, 11] and (answers.boxes[5] == ROWS[5]).all()


def test_a_lost_row_is_absent_in_truth_and_claims_absence_only_where_that_counts(file):
    path = file("frame,x,y,w,h,confidence\n0,10,20,30,40,1\n1,11,20,30,40,0.499\n2,12,20,30,40,0.5\n")
    assert read_groundtruth(path, origin=1) == [(10, 20, 30, 40), None, (12, 20, 30, 40)]
    assert read_answers(path, ROWS[0], claims_absence=True).claims.tolist() == [False, True, False]
    kept = read_answers(path, ROWS[0])
    assert (kept.boxes.tolist(), kept.confidence.tolist()) == (ROWS[:3].tolist(), [1, 0.499, 0.5])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("frame,x,y,w,h,target\n0,1,2,3,4,a\n1,1,2,3,4,b", "holds 2 targets"),
        ("1,1,1,2,3,4,1,-1,-1,-1\n1,2,1,2,3,4,1,-1,-1,-1", "holds 2 targets"),
        ("frame,x,y,w,h\n0,1,2,3,4\n0,1,2,3,4", "line 3: frame 0 has a row already"),
        ("frame,x,y,w,h\n4,1,2,3,4\n5,1,2,3,4", "does not say how it counts frames"),
        ("frame,x,y,w,h\n0,1,2,3,4\n99999999999,1,2,3,4", "past the limit"),
    ],
)
def test_doubtful_results_are_refused(file, text, cause):
    with pytest.raises(InputError, match=cause):
        read_answers(file(text), ROWS[0], frames=12)


def test_times_inside_a_result_are_read(tmp_path):
    scipy.io.savemat(tmp_path / "a.mat", {"results": np.array([[{"res": ROWS, "type": "rect", "fps": 50}]], object)})
    (tmp_path / "a.json").write_text(json.dumps({"res": ROWS.tolist(), "time": [0.02] * 12}))
    for name in ("a.mat", "a.json"):
        assert read_answers(tmp_path / name, ROWS[0]).seconds.tolist() == [0.02] * 12


pieces = [*'0123456789,,,;;  \t\n\n.-"#ae<', "nan", "1e999", "0,5,6,7,8", "1,1,5,6,7,8,1,-1,-1,-1\n", ",,,,"]
headers = ["", "frame,x,y,w,h\n", "target,frame,x,y,w,h\n", "frame,x,y,w,h,confidence\n", "x,y,w,h\n"]


@settings(max_examples=400)
@given(st.sampled_from(headers), st.lists(st.sampled_from(pieces), max_size=20).map("".join))
def test_any_file_gives_sound_marks_or_a_message(file, header, text):
    path = file(header + text)
    for read in (read_marks, lambda path: read_answers(path, ROWS[0], frames=3) and []):
        try:
            marks = read(path)
        except InputError as error:
            assert "boxes.csv" in str(error)
        else:
            assert all(min(mark.box.size) > 0 and all(map(math.isfinite, mark.box)) for mark in marks if mark.box)
