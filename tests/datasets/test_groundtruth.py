import math
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vot_trackers import InputError
from vot_trackers.datasets.labels import rows
from vot_trackers.datasets.labels.groundtruth import (
    UNLABELLED,
    bounds,
    read_groundtruth,
    write_groundtruth,
)
from vot_trackers.datasets.labels.table import read_table

BOXES = [(10.5, 20, 30, 40), (-3, 21.25, 31, 41)]


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("truth") / "groundtruth.txt"

    def read(text, **options):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_groundtruth(path, **options)

    return read


@pytest.mark.parametrize(
    "text",
    [
        "10.5,20,30,40\n-3,21.25,31,41",
        "10.5\t20\t30\t40\r\n-3,21.25,31,41\r\n",
        "10.5,20,30,40\r-3 21.25 31 41\r",
        "  10.5   20  30 40 \n\n\n -3 21.25\t31 41\n\n",
        "\ufeff10.5, 20, 30, 40,\n-3, 21.25, 31, 41,\n,,,\n",
        "10,5;20;30;40\n\N{MINUS SIGN}3;21,25;31;41\n",
        "10,5\t20\t30\t40\n-3\t21,25\t31\t41\n",
        '"10,5",20,30,40\n-3,"21,25",31,41\n',
        "1.05e+01 2e1 +30 40.\n-3 21.25 31 41\n",
        "# x y w h\n10.5 20 30 40\n# checked\n-3 21.25 31 41\n",
        "Sequence 12\n\nX;Y;Width (px);Height (px)\n-;-;-;-\n10.5;20;30;40\n-3;21.25;31;41\n",
        "h,w,y,x\n40,30,20,10.5\n41,31,21.25,-3\n",
        "x1,y1,x2,y2\n10.5,20,40.5,60\n-3,21.25,28,62.25\n",
        "xmin ymin xmax ymax\n10.5 20 40.5 60\n-3 21.25 28 62.25\n",
        "# format: x1,y1,x2,y2\n10.5,20,40.5,60\n-3,21.25,28,62.25\n",
        "% boxes are [xmin, ymin, xmax, ymax] in pixels\n10.5 20 40.5 60\n-3 21.25 28 62.25\n",
        "# xyxy\n# City centre\n10.5,20,40.5,60\n-3,21.25,28,62.25\n",
        "x0;y0;x1;y1\n10.5;20;40.5;60\n-3;21.25;28;62.25\n",
        "x (left),y (top),x (right),y (bottom)\n10.5,20,40.5,60\n-3,21.25,28,62.25\n",
        "x (centre),y (centre),w,h\n25.5,40,30,40\n12.5,41.75,31,41\n",
        "x (center)\ty (center)\tw\th\n25.5\t40\t30\t40\n12.5\t41.75\t31\t41\n",
        "# columns: center_x center_y width height\n25.5 40 30 40\n12.5 41.75 31 41\n",
        "# x,y,w,h: top-left corner and size, 1-based\n11.5,21,30,40\n-2,22.25,31,41\n",
        "cx,cy,w,h\n25.5,40,30,40\n12.5,41.75,31,41\n",
        "frame,x,y,w,h,confidence\n7,10.5,20,30,40,1\n8,-3,21.25,31,41,0.5\n",
        "frame,x,y,w,h\n0001.png,10.5,20,30,40\n0002.png,-3,21.25,31,41\n",
        "file\tleft\ttop\twidth\theight\na b.png\t10.5\t20\t30\t40\n\t-3\t21.25\t31\t41\n",
        "Linköping\n10.5,20,30,40\n-3,21.25,31,41\n".encode("cp1252"),
    ],
)
def test_a_file_as_people_save_it_reads_like_a_clean_one(read, text):
    assert read(text) == BOXES


@pytest.mark.parametrize(
    "row",
    [
        *("NaN,NaN,NaN,NaN", "nan", "0,0,0,0", "1", "1,1,0,0", "-1,-1,-1,-1", "#N/A,#N/A,#N/A,#N/A", "0," * 7 + "0"),
        *("618,217,0,1", "5,9,14,0", "1,1,-1,-1"),
    ],
)
def test_an_absent_target_keeps_its_row(read, row):
    assert read(f"{row}\n5,6,7,8\n{row}\n", origin=1) == [None, (4, 5, 7, 8), None]


@pytest.mark.parametrize("row", ["0", ",,,", ";;;", "\t\t\t", '"","","",""'])
def test_an_unlabelled_frame_keeps_its_row_and_is_not_absent(read, row):
    assert read(f"{row}\n5,6,7,8\n{row}\nnan\n1,2,3,4\n") == [UNLABELLED, (5, 6, 7, 8), UNLABELLED, None, (1, 2, 3, 4)]


@pytest.mark.parametrize(
    ("text", "count", "labelled"),
    [
        ("B\n,,,\nB\n,,,\n,,,\n", 4, "B.B."),
        ("B\n,,,\nB\n,,,\n,,,\n", 3, "B.B"),
        ("B\n,,,\nB\n,,,\n,,,\n", 2, "BB"),
        ("x,y,w,h\n,,,\nB\n,,,\nB\n", 3, "B.B"),
        ("B\n\nB\n\n", 3, "B.B"),
        ("B\n\nB\n\n", 4, "BB"),
    ],
)
def test_the_number_of_frames_tells_empty_rows_from_spacing(tmp_path, text, count, labelled):
    (tmp_path / "truth.csv").write_text(text.replace("B", "5,6,7,8"))
    assert "".join("B" if row else "." for row in read_table(tmp_path / "truth.csv").in_turn(count)) == labelled


def test_corners_are_kept_and_shifted_on_every_axis(read):
    (region,) = read("11,1,21,11,11,21,1,11\n", origin=1)
    assert region == (10, 0, 20, 10, 10, 20, 0, 10)
    assert bounds(region) == (0, 0, 20, 20)


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1,2,3,4\n\n1,2,3\n", 3, "found 3 values"),
        ("1O,20,30,40\n1,2,3,4\n", 1, "'1O' is not a number"),
        ("#DIV/0!,20,30,40\n1,2,3,4\n", 1, "'#DIV/0!' is not a number"),
        ("1,2,3,4\n1,NaN,3,4\n", 2, "NaN"),
        ("1,2,3,4\n1,2,1e99,4\n", 2, "too large"),
        ("1,2,-3,4\n", 1, "above 0"),
        ("1,7,10,20,30,40,1,-1,-1,-1\n", 1, "need a header"),
        ("10,5,20,5,30,5,40,5\n", 1, "if commas mark decimals"),
        ("0,0,9,0,0,9,9,9\n", 1, "corners in turn"),
        ("10,20;40,20;40,60;10,60\n", 1, "may mark decimals or join"),
        ("1.5;2;3;4\n1,012;2;3;4\n", 2, "cannot mark decimals"),
        ("a,b,c,d\n1,2,3,4\n", 1, "cannot tell what the columns"),
        ("# x,y,w,h, where x,y is the centre\n1,2,3,4\n", 1, "what 'centre' says"),
        ("# each box as two corners\n1,2,3,4\n", 1, "what 'corners' says"),
        ("x (mm),y (mm),w (mm),h (mm)\n1,2,3,4\n", 1, "cannot tell what the columns"),
        ("x,y,w,h\n1,5,2,3,4\n", 2, "under a header of 4"),
        ("0.5 0.5 0.1 0.2\n", 1, "in pixels"),
        ("m1,2,3,4,0,12,0,0\n", 1, "masks"),
        ("1,2,3,4\n".encode("utf-16"), 1, "UTF-8"),
    ],
)
def test_a_doubtful_file_is_refused_with_its_line(read, text, line, cause):
    with pytest.raises(InputError, match=rf"groundtruth\.txt, line {line}: .*{re.escape(cause)}"):
        read(text)


def test_empty_and_oversized_files_are_refused(read, monkeypatch):
    with pytest.raises(InputError, match="no boxes"):
        read("x,y,w,h\n\n")
    monkeypatch.setattr(rows, "MAX_BYTES", 10)
    with pytest.raises(InputError, match="limit"):
        read("1,2,3,4\n" * 2)


places, sides = st.integers(-4000, 16000).map(lambda n: n / 4), st.integers(8, 8000).map(lambda n: n / 4)
boxes = st.tuples(places, places, sides, sides)


@st.composite
def turned_boxes(draw):
    x, y, w, h = draw(boxes)
    turn = complex(math.cos(angle := draw(st.floats(0, 6.3))), math.sin(angle))
    corners = [complex(x, y) + turn * corner for corner in (0, w, complex(w, h), complex(0, h))]
    return tuple(round(value, 2) for corner in corners for value in (corner.real, corner.imag))


@settings(max_examples=200)
@given(
    regions=st.one_of(*(st.lists(st.none() | kind, min_size=1, max_size=6) for kind in (boxes, turned_boxes()))),
    separator=st.sampled_from([",", ", ", " , ", "\t", " ", "   ", ";", "; "]),
    newline=st.sampled_from(["\n", "\r\n", "\r", "\n\n", " \n"]),
    absent=st.sampled_from(["NaN", "nan", "0", "0.0"]),
    bom=st.booleans(),
    header=st.booleans(),
)
def test_every_spelling_gives_the_same_regions(read, regions, separator, newline, absent, bom, header):
    width = max(len(region or "xywh") for region in regions)
    names = ["x", "y", "w", "h"] if width == 4 else [f"{axis}{n}" for n in "1234" for axis in "xy"]
    lines = [names] * header + [list(map(str, region or [absent] * width)) for region in regions]
    assert read("\ufeff" * bom + newline.join(map(separator.join, lines))) == regions


@given(st.lists(st.sampled_from([None, UNLABELLED]) | boxes | turned_boxes(), min_size=1, max_size=6))
def test_what_is_written_reads_back(tmp_path_factory, regions):
    path = tmp_path_factory.getbasetemp() / "written.txt"
    write_groundtruth(path, regions)
    assert read_groundtruth(path) == regions


pieces = [*'0123456789,,,;;  \t\n\n.-"#e', "nan", "frame,x,y,w,h\n", "x y w h\n", "1,2,3,4\n", "1.2.3", ",5,6,7,8\n"]


@settings(max_examples=500)
@given(st.binary(max_size=40) | st.lists(st.sampled_from(pieces), max_size=30).map("".join))
def test_any_file_gives_sound_regions_or_a_message(read, text):
    try:
        regions = read(text)
    except InputError as error:
        assert "groundtruth.txt" in str(error)
    else:
        assert all(min(bounds(region).size) > 0 and all(map(math.isfinite, region)) for region in regions if region)
