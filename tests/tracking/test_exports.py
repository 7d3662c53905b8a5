"""What `track` writes beside its CSV, for one recording and for many. The review page's exports are the same."""

import csv
import json
from datetime import datetime
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from pycocotools.coco import COCO

from tests.support.footage import box, contents, encode, film, write_folder
from vot_trackers import open_frames
from vot_trackers.cli import main
from vot_trackers.datasets.layouts.finding import find_sequences
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.images import read_image
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.exports import EXPORTS, export
from vot_trackers.tracking.prompts import prompts_beside, read_prompts, write_prompts

FRAMES = film(16, np.uint16)
PROMPTS = [
    (0, box(0), "Ann & $o$", "deer"),
    (10, box(10), "Ann & $o$"),
    (13, None, "Ann & $o$"),
    (3, None, 4),
    (4, box(4, 1), 4, "älg: 'big'"),
]
BOTH = "clip.mkv", "--prompts", "p.csv", "--both-ways"


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(tmp_path / "clip.mkv", FRAMES)
    write_prompts(tmp_path / "p.csv", PROMPTS)


@pytest.fixture
def track(capsys):
    def track(*words, code=0):
        assert main(["track", *map(str, words), "--tracker", "MOSSE"]) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return track


def rows_of(text):
    return list(csv.DictReader(text.splitlines()))


def labels_of(text):
    return sorted((int(r["frame"]), r["class"], *(float(r[name]) for name in "xywh")) for r in rows_of(text))


def assert_same(labels, expected):
    assert [row[:2] for row in sorted(labels)] == [row[:2] for row in expected]
    np.testing.assert_allclose([row[2:] for row in sorted(labels)], [row[2:] for row in expected], atol=2e-3)


def test_the_csv_has_classes_measurements_and_marks(track):
    rows = rows_of(track(*BOTH, "--columns", "cx,cy,speed,body", "--scale", 0.1, "--celsius", "0.1,-700"))
    added = "target,class,cx,cy,speed_m_per_s,body_celsius,prompted,doubtful,occluded"
    assert ",".join(rows[0]) == f"frame,x,y,w,h,confidence,{added}"
    deer = [row for row in rows if row["class"] == "deer"]
    assert [row["prompted"] for row in deer] == list("1000000000100")
    assert [float(deer[10][name]) for name in ("cx", "cy")] == [38, 18]
    assert float(deer[10]["speed_m_per_s"]) == pytest.approx(2 * 25 * 0.1, rel=0.03)
    assert float(deer[10]["body_celsius"]) == pytest.approx(FRAMES[0, 10:26, 10:26].mean() / 10 - 700, abs=1.5)


def test_a_lost_targets_measurements_are_empty(track):
    np.save("gap.npy", np.where(np.arange(16)[:, None, None] == 5, 7000, FRAMES).astype(np.uint16))
    rows = rows_of(track("gap.npy", "--box", "10,10,16,16", "--columns", "found,cx,speed,min,mean,max,body"))
    assert list(rows[5].values())[6:] == ["0", *[""] * 6] and all(rows[6].values())
    assert "speed_px_per_frame" in rows[0]


@pytest.mark.parametrize(
    ("out", "index", "images"), [("set", "set/annotations.json", "set/images"), ("a.json", "a.json", "a_images")]
)
def test_coco_is_read_back_by_its_own_tools(track, out, index, images):
    expected = labels_of(track(*BOTH))
    track(*BOTH, "--format", "coco", "--out", out)
    coco = COCO(index)
    notes = coco.loadAnns(coco.getAnnIds())
    assert_same(
        [(coco.imgs[a["image_id"]]["frame"], coco.cats[a["category_id"]]["name"], *a["bbox"]) for a in notes], expected
    )
    assert [a["attributes"]["source"] for a in notes].count("prompt") == 3
    for note in notes:
        picture, (x, y, w, h) = (
            read_image(Path(images, coco.imgs[note["image_id"]]["file_name"])),
            map(round, note["bbox"]),
        )
        assert picture.dtype == np.uint8 and picture[y : y + h, x : x + w].mean() > np.median(picture) + 120


def test_yolo_is_read_back_by_supervision(track):
    from supervision import DetectionDataset

    expected = labels_of(track(*BOTH))
    track(*BOTH, "--format", "yolo", "--out", "set")
    found = DetectionDataset.from_yolo("set/images", "set/labels", "set/data.yaml")
    labels = [
        (int(Path(name).stem[-6:]), found.classes[kind], x, y, right - x, bottom - y)
        for name, boxes in found.annotations.items()
        for kind, (x, y, right, bottom) in zip(boxes.class_id, boxes.xyxy, strict=True)
    ]
    assert_same(labels, expected)
    assert "A tracker filled in" in Path("set/data.yaml").read_text(encoding="utf-8")


def test_a_data_set_is_replaced_whole_and_only_while_it_is_unchanged(track):
    words = *BOTH, "--format", "yolo", "--out", "set"
    track(*words)
    track(*words, "--end", 5)
    assert len(before := contents(Path("set"))) == 2 * 6 + 1
    Path("set/labels/clip_000002.txt").write_text("0 0.5 0.5 0.1 0.1\n")
    assert "clip_000002.txt, which was changed" in track(*words, code=1)
    assert contents(Path("set")).keys() == before.keys()
    Path("set/images/mine.png").write_text("mine")
    track(*words, "--force")
    assert "mine.png, which this command did not write" in track(*words, code=1)
    assert "among the inputs" in track("set/images", "--box", "1,1,9,9", *words[-4:], "--force", code=1)


def marks(text, name):
    return {
        item.get("label"): "".join(row.get(name) for row in item) for item in ElementTree.fromstring(text).iter("track")
    }


def test_cvat_closes_every_track_and_keys_the_prompts(track):
    text = track(*BOTH, "--format", "cvat", "--end", 14)
    assert marks(text, "keyframe") == {"deer": "10000000001001", "älg: 'big'": "100000000001"}
    assert marks(text, "outside") == {"deer": "00000000000001", "älg: 'big'": "000000000001"}
    assert text.count('source="semi-auto"') == 2
    assert "0" not in "".join(marks(track(*BOTH, "--format", "cvat", "--all-keyframes"), "keyframe").values())
    Path("a.xml").write_text(track(*BOTH, "--format", "cvat"))
    assert labels_of(track("clip.mkv", "--prompts", "a.xml")) == labels_of(track("clip.mkv", "--prompts", "p.csv"))


@pytest.mark.parametrize(
    ("pattern", "first", "step", "cvat", "mot"),
    [("frame_{:06d}.png", 100, 5, 100, 101), ("frame_{:06d}.png", 1, 1, 1, 2), ("{:06d}.png", 41, 1, 0, 41)],
)
def test_cvat_and_mot_number_frames_as_the_images_are_named(tmp_path, track, pattern, first, step, cvat, mot):
    for index in (0, 1, 2, 4):
        write_folder(tmp_path / "f", FRAMES[index : index + 1], pattern, first + step * index)
    words, steps = ("f", "--box", "10,10,16,16", "--format"), np.array([0, 1, 2, 4]) * step
    assert [int(line.split(",")[0]) for line in track(*words, "mot").splitlines()] == list(mot + steps)
    assert [int(row.get("frame")) for row in ElementTree.fromstring(track(*words, "cvat")).iter("box")] == list(
        cvat + steps
    )


def test_the_summary_has_a_row_for_each_target(track):
    with av.open("dated.mkv", "w") as container, av.open("clip.mkv") as plain:
        container.metadata["creation_time"] = "2024-05-01T21:30:00Z"
        stream = container.add_stream_from_template(plain.streams.video[0])
        for packet in (packet for packet in plain.demux() if packet.size):
            packet.stream = stream
            container.mux(packet)
    write_prompts(Path("p.csv"), [*PROMPTS, (12, box(12), PROMPTS[0][2])])
    track("dated.mkv", *BOTH[1:], "--summary", "s.csv", "--scale", 0.5)
    deer, elk = rows_of(Path("s.csv").read_text(encoding="utf-8"))
    assert list(deer.values())[:6] == ["dated.mkv", "Ann & $o$", "deer", "0", "12", "13"]
    assert datetime.fromisoformat(elk["start_time"]) == datetime.fromisoformat("2024-05-01T21:30:00.160Z")
    figures = [float(deer[name]) for name in ("duration_s", "distance_m", "mean_speed_m_per_s", "max_speed_m_per_s")]
    assert figures == pytest.approx([0.48, 12, 25, 25], rel=0.03)
    assert float(deer["max_counts"]) == FRAMES[0, 10:26, 10:26].max() > float(deer["mean_body_counts"]) > 7150


def test_paths_are_drawn_where_the_targets_went(track):
    track(*BOTH, "--paths", "paths.png")
    picture = read_image("paths.png")[:, :, :3].astype(int)
    upper, lower = (np.argwhere(np.abs(picture - ink).max(2) < 12) for ink in ((80, 230, 60), (0, 160, 255)))
    assert np.median(upper[:, 0]) < len(picture) / 3 and np.median(lower[:, 0]) > len(picture) / 2
    assert np.ptp(np.percentile(upper[:, 1], (15, 85))) > picture.shape[1] / 8


@pytest.mark.parametrize("kind", EXPORTS)
def test_the_pages_exports_are_the_commands(tmp_path, track, kind):
    engine, name = BothWays(open_frames("clip.mkv"), "MOSSE"), f"result{EXPORTS[kind]}"
    engine.compute(prompts := read_prompts("p.csv"))
    export(engine, prompts, kind, tmp_path / "page" / name)
    track(
        *BOTH,
        *([f"--{kind}"] if kind in ("summary", "paths", "video") else ["--format", kind, "--out"]),
        f"command/{name}",
    )
    assert contents(tmp_path / "page") == contents(tmp_path / "command") != {}


@pytest.mark.parametrize("dtype", [np.uint16, np.float32])
def test_a_saved_sequence_imports_with_its_pixels_and_boxes(tmp_path, track, dtype):
    np.save("clip.npy", frames := film(16, dtype))
    words = "clip.npy", "--box", "14,10,16,16", "--start", 2, "--both-ways"
    rows = rows_of(track(*words))
    track(*words, "--format", "sequence", "--out", "saved")
    (sequence,) = find_sequences(tmp_path / "saved")
    assert np.array_equal(list(sequence.footage), frames[2:])
    np.testing.assert_allclose(sequence.truth, [[float(row[name]) for name in "xywh"] for row in rows], atol=1e-6)


@pytest.fixture
def night(tmp_path):
    """Two marked recordings, and one in which nothing came."""
    (tmp_path / "night").mkdir()
    for name in "abc":
        encode(tmp_path / f"night/{name}.mkv", FRAMES)
    write_prompts(prompts_beside("night/a.mkv"), PROMPTS)
    write_prompts(prompts_beside("night/c.mkv"), [(5, box(5), 0, "badger")])


def test_a_folder_of_recordings_is_worked_through(tmp_path, track, night, caplog):
    for _ in range(2):
        assert track("night", "--both-ways", "--out", "tracks", "--summary", "s.csv", "--video", "v/{name}.avi") == ""
    assert "b.mkv is left out" in caplog.text
    assert Path("tracks/a.csv").read_text(encoding="utf-8") == track(*BOTH)
    assert sorted(contents(tmp_path / "v")) == ["a.avi", "c.avi"]
    summary = rows_of(Path("s.csv").read_text(encoding="utf-8"))
    assert [(Path(row["file"]).name, row["class"][:4]) for row in summary] == [
        ("a.mkv", "deer"),
        ("a.mkv", "älg:"),
        ("c.mkv", "badg"),
    ]
    track("night/c.mkv", "night/a.mkv", "--out", "all.json")
    coco = json.loads(Path("all.json").read_text())
    assert [kind["name"][:4] for kind in coco["categories"]] == ["badg", "deer", "älg:"] and len(
        coco["images"]
    ) == 11 + 16


def test_a_bad_recording_does_not_stop_the_others(track, night, caplog):
    Path("night/a.mkv").write_text("no video")
    assert "1 of 3 recordings" in track("night", "--box", "10,10,16,16", "--summary", "s.csv", code=1)
    assert "a.mkv" in caplog.text and len(rows_of(Path("s.csv").read_text())) == 2


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "--out FOLDER"),
        (("--out", "one.csv"), "{name}.csv"),
        (("-", "--out", "tracks"), "the only source"),
        (("--video", "night/{name}.mkv", "--force"), "could not be tracked"),
        (("--prompts", "p/{name}.csv", "--out", "tracks"), "no file for any"),
    ],
)
def test_a_mistake_with_several_recordings_is_named(tmp_path, track, night, words, cause):
    before = contents(tmp_path)
    assert cause in track("night", *words, code=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("name", ["late.npy", "two.npy"])
def test_a_target_that_comes_into_an_empty_scene_is_not_whited_out(track, name):
    frames = FRAMES.copy()
    frames[:4] = np.random.default_rng(0).integers(7040, 7060, frames[:4].shape)
    np.save(name, frames)
    write_prompts(Path("late.csv"), [(4, box(4)), *[(0, (40, 30, 10, 10), 1)] * (name == "two.npy")])
    track(name, "--prompts", "late.csv", "--video", "a.mkv")
    pictures = np.array(list(open_frames("a.mkv")))
    body = pictures[4, 7 * 12 : 7 * 24, 7 * 20 : 7 * 32]
    assert (body > 250).mean() < 0.2 and body.std() > 15 and pictures[4, 220:300, :250].std() < 12
    if name == "late.npy":
        assert np.ptp(pictures[:, 220:300, :250].reshape(16, -1).mean(1)) < 4


def test_wide_pixels_are_drawn_wide(track):
    with av.open("wide.mp4", "w") as container:
        stream = container.add_stream("mpeg4", 25, width=96, height=72)
        stream.codec_context.sample_aspect_ratio = 2
        for frame in film(3):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "gray")))
        container.mux(stream.encode(None))
    track("wide.mp4", "--box", "10,10,16,16", "--video", "a.mp4")
    picture = next(iter(open_frames("a.mp4"))).astype(int)
    assert picture.shape == (288, 768, 3) and picture[72, 26 * 8, 1] > picture[72, 26 * 8, 2] + 50


def test_the_hedgehog_is_not_whited_out_by_a_late_prompt(track, real_data):
    write_prompts(Path("late.csv"), [(50, (56, 57, 13, 7))])
    track(real_data / "radiometric/hedgehog", "--prompts", "late.csv", "--video", "a.mkv")
    assert max((picture > 250).mean() for picture in open_frames("a.mkv")) < 0.01
