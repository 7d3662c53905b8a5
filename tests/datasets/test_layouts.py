"""Each data set's layout, and the ways in which people's own labels can be misread."""

import shutil

import numpy as np
import pytest

from tests.support.benchmarks import BOXES, COUNT, GONE, NAMES, unpacked, write_rows, write_set
from tests.support.footage import box, film, write_folder, write_video
from vot_trackers import InputError
from vot_trackers.cli import main
from vot_trackers.datasets.benchmarks import BENCHMARKS
from vot_trackers.datasets.importing import import_sequences
from vot_trackers.datasets.labels.groundtruth import UNLABELLED, bounds, read_groundtruth
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.layouts.finding import find_sequences
from vot_trackers.datasets.targets import read_settings
from vot_trackers.footage.files.images import read_image
from vot_trackers.resources import templates

ROWS = [box(index) for index in range(8)]


def clip(folder, text, name="groundtruth.txt", count=8):
    write_folder(folder, film(count))
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text)
    return folder


def numbered(header, numbers, more=""):
    return "\n".join([header, *(",".join(map(str, (n, *box(n)))) + more for n in numbers)])


def by_frame(folder):
    """{sequence: {frame of the footage: region}}"""
    found = find_sequences(folder)
    return {s.name: dict(zip(s.span or range(len(s.truth)), s.truth, strict=True)) for s in found}


def test_every_benchmark_has_a_template():
    assert set(BENCHMARKS) < set(templates())


@pytest.mark.parametrize("template", BENCHMARKS)
def test_a_benchmark_imports_as_it_unpacks(tmp_path, template):
    benchmark, expected = BENCHMARKS[template], list(map(tuple, BOXES))
    if template == "anti-uav":
        expected[GONE] = [None] * 4
    if template == "vtuav":
        expected = [UNLABELLED if index % 10 else row for index, row in enumerate(expected)]
    import_sequences(source := write_set(tmp_path / "set", template), tmp_path / "out", benchmark)
    for name, attribute in zip(NAMES, benchmark.attributes.names, strict=False):
        folder = tmp_path / "out" / name
        assert read_groundtruth(folder / "groundtruth.txt") == expected
        assert np.abs(read_image(max(folder.rglob("00000001.*"))) - film(COUNT)[0].astype(int)).max() < 20
        assert Labels.load(folder).attributes == (attribute,)
    if benchmark.origin:
        with pytest.raises(InputError, match=f"add --template {template}"):
            find_sequences(source)
    else:
        assert [sequence.truth for sequence in find_sequences(source)] == [expected] * 2


def test_rgbt234_may_have_one_label_more_than_frames(tmp_path):
    (write_set(tmp_path, "rgbt234") / f"data/car/infrared/{COUNT:05d}.png").unlink()
    assert [len(s.truth) for s in find_sequences(tmp_path, BENCHMARKS["rgbt234"])] == [COUNT, COUNT - 1]


def test_another_benchmarks_layout_or_a_missing_channel_is_refused(tmp_path):
    source = write_set(tmp_path, "gtot")
    with pytest.raises(InputError, match="its template is gtot"):
        find_sequences(source, BENCHMARKS["rgbt234"])
    shutil.rmtree(source / "data/blue_car/i")
    with pytest.raises(InputError, match="only the visible channel"):
        find_sequences(source)


def test_all_frames_are_in_the_digest(tmp_path):
    source, digests = clip(tmp_path / "s", numbered("frame,x,y,w,h", range(8))), []
    for target in "abc":
        import_sequences(source, tmp_path / target)
        digests.append(read_settings(tmp_path / target / "s")["frames_digest"])
        if target == "b":
            write_folder(source, film()[:1], first=5)
    assert digests[0] == digests[1] != digests[2]


def test_headerless_frames_import_with_their_size(tmp_path):
    write_rows(tmp_path / "s/groundtruth.txt", ROWS)
    film(8, np.uint16).astype("<u2").tofile(tmp_path / "s/lepton.y16")
    words = ["workspace", str(tmp_path / "w"), "--data", str(tmp_path / "s")]
    assert main(words) == 1 and main([*words, "--raw", "96x72:uint16"]) == 0
    np.testing.assert_array_equal(read_image(tmp_path / "w/sequences/s/00000008.png"), film(8, np.uint16)[7])


@pytest.mark.parametrize("rows", [[(x, y, x + w, y + h) for x, y, w, h in ROWS], [(60, 40, 80, 60)] * 8])
def test_corners_without_a_header_are_not_taken_for_sizes(tmp_path, rows):
    text = "\n".join(",".join(map(str, row)) for row in rows)
    with pytest.raises(InputError, match="look like two corners"):
        find_sequences(clip(tmp_path, text))
    assert find_sequences(clip(tmp_path, "x,y,w,h\n" + text))[0].truth == rows


def test_a_large_box_near_the_top_left_is_still_a_size(tmp_path):
    rows = [(2 + index, 3, 40 + index % 2, 30) for index in range(8)]
    assert find_sequences(clip(tmp_path, "\n".join(",".join(map(str, row)) for row in rows)))[0].truth == rows


@pytest.mark.parametrize(
    ("header", "numbers", "stated", "first"),
    [
        ("frame,x,y,w,h,confidence", range(3, 8), None, 0),
        ("frame,x,y,w,h,confidence", range(3, 6), "4-6", 0),
        ("frame,x,y,w,h", range(3, 6), "4-6", 0),
        ("frame (from 1),x,y,w,h", range(3, 6), "3-5", 1),
        ("frame,x,y,w,h", range(3, 9), None, 1),
        ("frame,x,y,w,h", [0, 3, 6], None, 0),
        ("frame,x,y,w,h", [7, 1, 4], None, 1),
    ],
)
def test_a_frame_column_places_its_rows(tmp_path, header, numbers, stated, first):
    clip(tmp_path / "s", numbered(header, numbers, ",1" * ("confidence" in header)))
    if stated:
        (tmp_path / "s/frames.txt").write_text(stated)
    span = range(min(numbers), max(numbers) + 1)
    assert by_frame(tmp_path / "s") == {"s": {n - first: box(n) if n in numbers else UNLABELLED for n in span}}


def test_a_tables_ids_are_targets_and_its_occlusions_a_tag(tmp_path):
    clip(tmp_path / "s", "frame,x,y,w,h,id,occluded\n0,5,6,7,8,a,0\n1,5,6,7,8,a,1\n4,9,6,7,8,b,0\n")
    found = {sequence.name: (sequence.span, sequence.notes) for sequence in find_sequences(tmp_path / "s")}
    assert found == {"s_a": (range(2), {"occlusion.tag": [0, 1]}), "s_b": (range(4, 5), {})}


def test_file_names_in_the_frame_column_name_their_frames(tmp_path):
    write_folder(tmp_path / "s", film(), "{}.png", first=0)
    (tmp_path / "s/groundtruth.csv").write_text("frame,x,y,w,h\nimg/1.png,5,6,7,8\nimg/3.png,6,6,7,8\n")
    assert by_frame(tmp_path / "s") == {"s": {1: (5, 6, 7, 8), 2: UNLABELLED, 3: (6, 6, 7, 8)}}


@pytest.mark.parametrize(
    ("text", "stated", "cause"),
    [
        (numbered("frame,x,y,w,h,confidence", range(3, 6), ",1"), "3-5", "is not frame 3 of frames.txt"),
        (numbered("frame,x,y,w,h", range(3, 6)), "3-5", "is not frame 3 of frames.txt"),
        (numbered("frame,x,y,w,h", [3, 5]), None, "does not say how it counts frames"),
        (numbered("frame,x,y,w,h", [0, 1, 1]), None, "line 4: frame 1 has a row already"),
        (numbered("frame,x,y,w,h", [0, 10**9]), None, "past the limit"),
    ],
)
def test_a_doubtful_frame_column_is_refused(tmp_path, text, stated, cause):
    clip(tmp_path, text)
    if stated:
        (tmp_path / "frames.txt").write_text(stated)
    with pytest.raises(InputError, match=cause):
        find_sequences(tmp_path)


@pytest.mark.parametrize("text", ["0\n\n\n1\n", "0\r\n,\r\n0\r\n1,\r\n", "0\n\n0\n0\n1\n\n0\n0\n0\n0\n\n"])
def test_a_blank_line_in_a_tag_file_shifts_nothing(tmp_path, text):
    (clip(tmp_path, numbered("frame,x,y,w,h", range(8))) / "occlusion.tag").write_text(text)
    assert find_sequences(tmp_path)[0].notes == {"occlusion.tag": [0, 0, 0, 1, 0, 0, 0, 0]}


def test_got10k_and_lasot_say_where_the_target_is_absent(tmp_path):
    got, lasot = clip(tmp_path / "got", "11,21,30,20\n" * 8), clip(tmp_path / "lasot", "10,20,30,20\n" * 8)
    (got / "absence.label").write_text("0\n0\n1\n1\n0\n0\n0\n0\n")
    (got / "cover.label").write_text("8\n3\n0\n0\n8\n8\n8\n8\n")
    (lasot / "full_occlusion.txt").write_text("0,0,1,0,0,0,0,0")
    (lasot / "out_of_view.txt").write_text("0,0,0,1,0,0,0,0")
    for sequence in find_sequences(tmp_path):
        assert sequence.truth == [None if index in (2, 3) else (10, 20, 30, 20) for index in range(8)]
        assert "cover.label" not in sequence.notes


def test_mot_gives_a_sequence_for_each_track_and_stores_each_frame_once(tmp_path):
    rows = ["4,7,21,11,5,6,1,1,1", "2,7,11,11,5,6,1,1,1", "1,2,1,1,9,9,1,1,1", "2,2,1,1,9,9,0,1,1", "3,2,2,2,9,9,1,1,1"]
    (tmp_path / "s/gt").mkdir(parents=True)
    (tmp_path / "s/gt/gt.txt").write_text("\n".join([*rows, "1,9,5,5,9,9,0,7,1", "1,11,500,5,9,9,1,1,1"]))
    write_video(tmp_path / "s/video.avi", film())
    out = tmp_path / "out"
    assert import_sequences(tmp_path / "s", out) == ["s_2", "s_7"]
    assert read_groundtruth(out / "s_2/groundtruth.txt") == [(0, 0, 9, 9), UNLABELLED, (1, 1, 9, 9)]
    assert read_groundtruth(out / "s_7/groundtruth.txt") == [(10, 10, 5, 6), None, (20, 10, 5, 6)]
    assert (out / "s_7/00000001.png").samefile(out / "s_2/00000002.png")
    np.testing.assert_array_equal(read_image(out / "s_7/00000003.png"), film()[3])


def test_cvat_tracks_move_evenly_between_keyframes_and_may_leave(tmp_path):
    keys = (1, 10, 0, 0), (3, 20, 0, 1), (4, 20, 1, 0), (6, 30, 0, 0), (7, 30, 1, 0)
    boxes = "".join(
        f'<box frame="{n}" xtl="{x}" ytl="5" xbr="{x + 8}" ybr="9" outside="{out}" occluded="{hidden}"/>'
        for n, x, out, hidden in keys
    )
    turned = '<box frame="0" xtl="10" ytl="10" xbr="30" ybr="14" rotation="90"/>'
    clip(
        tmp_path / "s",
        f'<annotations><track id="4">{boxes}</track><track id="5">{turned}</track></annotations>',
        "a.xml",
    )
    first, second = find_sequences(tmp_path / "s")
    assert (first.name, first.span, first.notes) == ("s_4", range(1, 7), {"occlusion.tag": [0, 0, 1, 0, 0, 0]})
    assert first.truth == [(10, 5, 8, 4), (15, 5, 8, 4), (20, 5, 8, 4), None, None, (30, 5, 8, 4)]
    assert bounds(second.truth[0]) == pytest.approx((18, 2, 4, 20))


@pytest.mark.parametrize(
    ("name", "text", "cause"),
    [
        ("gt/gt.txt", "0,1,5,5,9,9,1,1,1", "line 1: a row must start with the frame from 1"),
        ("gt/gt.txt", "1,1,5,5,9,9\n1,1,6,6,9,9", "line 2: track 1 has a row for frame 1 already"),
        ("gt/gt.txt", "9,1,5,5,9,9", "ends at frame 9"),
        ("a.xml", "<annotations><track>", "not valid XML"),
        ("a.xml", "<annotations><image/></annotations>", "no track of boxes"),
        ("a.xml", '<annotations><track id="3"><box frame="0"/></track></annotations>', "track 3: a box has no 'xtl'"),
        ("IR_label.json", '{"exist": [1], "gt_rect": []}', "no list of boxes"),
        ("IR_label.json", '{"exist": [1], "gt_rect": [[null, 2, 3, 4]]}', "row 1: a value is missing"),
        ("IR_label.json", '{"gt_rect": [[1, 2, 3, 4]]}', "exist and gt_rect"),
    ],
)
def test_faulty_labels_are_refused(tmp_path, name, text, cause):
    with pytest.raises(InputError, match=cause):
        find_sequences(clip(tmp_path, text, name))


@pytest.fixture(scope="module")
def samples(real_data, tmp_path_factory):
    return unpacked((real_data / "files").glob("*.tar.xz"), tmp_path_factory.mktemp("samples"))


@pytest.mark.parametrize(
    ("case", "template", "name", "first", "frames", "boxes"),
    [
        ("layouts/ptb_tir", "ptb-tir", "phone3", (611, 77, 21, 51), 50, 50),
        ("layouts/lsotb_tir", "lsotb-tir", "car_S_003", (1143, 284, 130, 71), 105, 105),
        ("layouts/rgbt234", "rgbt234", "dog", (63, 378, 41, 36), 45, 45),
        ("layouts/lasher", "lasher", "gonemoto_ab", (486, 153, 17, 31), 144, None),
        ("layouts/gtot", "gtot", "fastCar2", (80, 83, 24, 18), 40, 40),
        ("faults/gtot_ir_only", "gtot", "RainyCar1", (269, 216, 35, 34), 60, 60),
        ("layouts/vtuav", "vtuav", "bus1_sample", (582, 88, 67, 80), 101, 11),
        ("layouts/antiuav410", "anti-uav", "seq_a", (330, 473, 17, 9), 1500, None),
        ("layouts/antiuav300", "anti-uav", "seq_a", None, 1000, None),
        ("layouts/vot_rgbt", None, "dog", (63, 378, 41, 36), 45, 45),
        ("layouts/mot", None, "mot_2", (499, 199, 150, 100), 5, 5),
        ("layouts/cvat", None, "cvat_1", (500, 200, 150, 100), 5, 4),
        ("faults/got10k_cover", None, "GOT-10k_Val_000001", (100, 80, 40, 30), 10, 8),
        ("faults/got10k_no_cover", None, "GOT-10k_Val_000001", (100, 80, 40, 30), 10, 8),
        ("faults/lasot_absent", None, "animal-1", (100, 80, 40, 30), 10, 8),
        ("faults/zero_side", None, "lasher_guardatbike_ab", (417, 270, 85, 211), 244, None),
        ("faults/sparse_truth", None, "every_fifth", (105.76, 60.825, 72.437, 183.56), 60, 12),
        ("faults/video_suffix", None, "gif", (105.76, 60.825, 72.437, 183.56), 10, 10),
    ],
)
def test_real_label_files_with_and_without_their_template(samples, case, template, name, first, frames, boxes):
    readings = [
        {s.name: s for s in find_sequences(samples / case, each)}[name] for each in (None, BENCHMARKS.get(template))
    ]
    truth = readings[0].truth
    assert readings[1].truth == truth and len(truth) == frames
    assert first in (None, bounds(truth[0])) and boxes in (None, sum(map(bool, truth)))
    assert not any(
        word in str(readings[0].footage.path).lower().rpartition(name.lower())[2] for word in ("vis", "rgb", "col")
    )
