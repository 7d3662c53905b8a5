"""Reading and writing prompts."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.footage import box, film
from vot_trackers import Box, InputError, track
from vot_trackers.cli import main
from vot_trackers.tracking.prompts import Prompt, checked_prompts, read_prompts, write_prompts


def read(tmp_path, text, name="p.csv"):
    (tmp_path / name).write_text(text)
    return read_prompts(tmp_path / name)


def test_a_row_is_a_box_a_click_or_an_end(tmp_path):
    text = "frame,x,y,w,h,target,class\n0,1,2,3,4,a,deer\n3,5.5,6,,,a,\n9,,,,,a,\n"
    assert read(tmp_path, text) == [(0, (1, 2, 3, 4), "a", "deer"), (3, (5.5, 6), "a", ""), (9, None, "a", "")]


def test_a_click_selects_the_object():
    frames = film(6, np.uint16)
    for settings in ({}, {"both_ways": True}):
        steps = list(track(frames, (18, 18), "MOSSE", prompts=[(2, (74, 56), 1)], **settings))
        assert min(steps[5][target].box.overlap(Box(*box(5, target))) for target in (0, 1)) > 0.6
        assert steps[2].prompted == {1}


NAMES = st.sampled_from(["deer; young", "#2", "=1+1", "-a", 'a "b", c', "älg", "nan", "%", "<b>", "a\\b"])
SIDES = st.floats(1, 5000)
SHAPES = st.none() | st.tuples(SIDES, SIDES) | st.tuples(st.floats(-50, 50), SIDES, SIDES, SIDES)


@given(st.lists(st.tuples(st.integers(0, 10**6), SHAPES, st.integers(0, 99) | NAMES, st.just("") | NAMES), max_size=6))
def test_what_is_written_reads_back_the_same(tmp_path_factory, rows):
    write_prompts(path := tmp_path_factory.getbasetemp() / "written.csv", rows)
    assert read_prompts(path) == checked_prompts(rows)


def test_a_failed_write_leaves_the_file_as_it_was(tmp_path):
    write_prompts(path := tmp_path / "p.csv", [(0, box(0))])
    with pytest.raises(InputError, match="empty"):
        write_prompts(path, [(0, box(0)), (1, (1, 1, 0, 0))])
    assert read_prompts(path) == [Prompt(0, box(0))] and list(tmp_path.iterdir()) == [path]


def test_cvats_keyframes_are_prompts(tmp_path):
    boxes = "".join(
        f'<box frame="{frame}" keyframe="{key}" outside="{outside}" xtl="{frame}" ytl="2" xbr="13" ybr="6"/>'
        for frame, key, outside in ((1, 1, 0), (2, 0, 0), (3, 1, 0), (4, 1, 1))
    )
    prompts = read(tmp_path, f'<annotations><track id="7" label="deer">{boxes}</track></annotations>', "a.xml")
    assert [row[:3] for row in prompts] == [(1, (1, 2, 12, 4), 7), (3, (3, 2, 10, 4), 7), (4, None, 7)]
    assert prompts[0].category == "deer"


def test_a_mot_target_ends_where_its_rows_stop_unless_they_are_sparse_or_the_last(tmp_path):
    rows = [(1, 1), (2, 1), (3, 1), (2, 2), (6, 2), (8, 3), (9, 3)]
    prompts = read(tmp_path, "".join(f"{frame},{target},11,21,5,6,1,-1,-1,-1\n" for frame, target in rows), "gt.txt")
    assert [row[:3] for row in prompts] == [*((f - 1, (10, 20, 5, 6), t - 1) for f, t in rows), (3, None, 0)]


@pytest.mark.parametrize(
    ("text", "targets"),
    [
        ('frame,x,y,w,h,target\n0,36,53,14,12,"deer; young"\n2,100,20,20,20,car', ["deer; young", "car"]),
        ("target,frame,x,y,w,h\ndeer,0,36,53,14,12\n#2,2,100,20,20,20", ["deer", "#2"]),
        ("frame,x,y,w,h,label\n0,36,53,14,12,deer\n2,100,20,20,20,car", ["deer", "car"]),
    ],
)
def test_names_stay_apart(tmp_path, text, targets):
    assert [prompt.target for prompt in read(tmp_path, text)] == targets


@pytest.mark.parametrize("column", ["", "animal"])
def test_an_unknown_column_never_merges_two_targets(tmp_path, column):
    with pytest.raises(InputError, match="target"):
        read(tmp_path, f"frame,x,y,w,h,{column}\n0,36,53,14,12,deer\n2,100,20,20,20,car")


@pytest.mark.parametrize(
    ("row", "cause"),
    [((1.5, box(0)), "whole number"), (("a", box(0)), "must be"), ((0,), "must be"), ((0, (1, 2, 3)), "four numbers")],
)
def test_a_wrong_row_in_python_is_named(row, cause):
    with pytest.raises(InputError, match=cause):
        checked_prompts([row])


@given(
    rows=st.dictionaries(
        st.tuples(st.integers(0, 999), st.integers(0, 50) | st.sampled_from(["deer", "car 2", "älg"])),
        st.tuples(*[st.integers(4, 4000).map(lambda quarters: quarters / 4)] * 4),
        min_size=1,
    ),
    names=st.permutations(["frame", "x", "y", "w", "h", "target", "score"]),
    separator=st.sampled_from([",", ", ", ";"]),
    newline=st.sampled_from(["\n", "\r\n"]),
)
def test_prompts_as_people_save_them(tmp_path_factory, rows, names, separator, newline):
    lines = [[name.title() for name in names]]
    for (frame, target), values in rows.items():
        cells = {"frame": frame, "target": target, "score": 0.5, **dict(zip("xywh", values, strict=True))}
        lines.append([str(cells[name]).replace(".", "," if separator == ";" else ".") for name in names])
    path = tmp_path_factory.getbasetemp() / "prompts.csv"
    path.write_bytes(newline.join(map(separator.join, lines)).encode("utf-8-sig"))
    assert read_prompts(path) == [Prompt(frame, Box(*values), target) for (frame, target), values in rows.items()]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("x,y,w,h\n1,2,3,4", "must begin with the header"),
        ("1,1,10,10,5,5", "must begin with the header"),
        ("frame,x,y,w,h\n0,1,2,3,4\n0,5,6,7,8", "line 3: line 2 already has target 0 .* `target`"),
        ("frame,x,y,w,h\n1.5,1,2,3,4", "line 2: the frame must be a whole number"),
        ("frame,x,y,w,h\n-1,1,2,3,4", "line 2: the frame must be a whole number"),
        ("frame;x;y;w;h\n1.000;1;2;3;4", "grouped digits"),
        ("frame,x,y,w,h\n1,1,2,0,4", "line 2: .* above 0"),
        ("frame,x,y,w,h\n1,0.5,0.5,0.1,0.1", "shares of the frame"),
        ("frame,x,y,w,h,target\n0,1,2,3,4,a\n1,1,2,3,4,", "line 3: the target must be"),
    ],
)
def test_doubtful_prompts_are_refused_with_their_line(tmp_path, text, cause):
    (tmp_path / "p.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_prompts(tmp_path / "p.csv")


def test_an_end_under_a_mistyped_name_is_refused(tmp_path):
    np.save(clip := tmp_path / "clip.npy", film(4))
    (path := tmp_path / "p.csv").write_text("frame,x,y,w,h,target\n0,10,10,16,16,doe\n2,,,,,Doe\n")
    with pytest.raises(InputError, match="ends 'Doe' on frame 2, but none gives that target a box"):
        track(clip, tracker="MOSSE", prompts=path)
    assert main(["track", str(clip), "--tracker", "MOSSE", "--prompts", str(path)]) == 1
