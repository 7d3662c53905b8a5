import csv
import os
import shutil
import signal
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
import tifffile

import vot_trackers
from tests.support.footage import box, contents, film, table, write_folder, write_video
from vot_trackers import Box, Tracker, catalog, review
from vot_trackers.cli import main
from vot_trackers.datasets.layouts.finding import find_sequences
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.images import read_image, write_image
from vot_trackers.footage.opening import open_frames
from vot_trackers.tracking.outputs.guard import spare_foreign

BOX = "--box", "10,10,16,16"
QUICK = "--tracker", "MOSSE"
COMMAND = sys.executable, "-m", "vot_trackers", "track"


@pytest.fixture(autouse=True)
def clip(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("DISPLAY", "WAYLAND_DISPLAY"):
        monkeypatch.delenv(name, raising=False)
    np.save("clip.npy", film(8, np.uint16))


@pytest.fixture
def track(capsys):
    def track(*words, code=0):
        assert main(["track", *map(str, words)]) == code
        printed = capsys.readouterr()
        return printed.err if code else printed.out

    return track


def assert_follows(rows, target=0):
    assert all(Box(*row[1:5]).overlap(Box(*box(int(row[0]), target))) > 0.6 for row in rows)


def test_every_kind_of_source_gives_the_default_trackers_boxes(tmp_path, track):
    frames = film(8, np.uint16)
    tifffile.imwrite("clip.tif", frames)
    sources = "clip.tif", write_video(tmp_path / "é 5%.mkv", frames), write_folder(tmp_path / "f", frames, "{}.png", 7)
    text = track("clip.npy", *BOX)
    assert [track(source, *BOX) for source in sources] == [text] * 3
    assert text.startswith("frame,x,y,w,h,confidence\n0,10.000,10.000,16.000,16.000,1.000\n")
    tracker = vot_trackers.create()
    tracker.init(frames[0], box(0))
    expected = [(index, *e.box, e.confidence) for index, e in enumerate(map(tracker.update, frames[1:]), 1)]
    np.testing.assert_allclose(table(text)[1:], expected, atol=6e-4)
    assert_follows(table(text))


def test_several_targets_between_two_frames(tmp_path, track):
    words = "--box", "14 10 16 16", "--box", "(66, 48, 16, 16)", "--start", 2, "--end", 6
    assert track("clip.npy", *QUICK, *words, "--out", "new/boxes.csv") == ""
    text = (tmp_path / "new/boxes.csv").read_text()
    assert text.startswith("frame,x,y,w,h,confidence,target\n")
    assert table(text)[:, [0, 6]].tolist() == [[index, target] for index in range(2, 7) for target in (0, 1)]
    for target in (0, 1):
        assert_follows(table(text)[target::2], target)


def test_options_reach_the_tracker_and_a_box_may_start_outside(track):
    words = "clip.npy", *QUICK, "--box", "-2,8,30,20"
    assert table(track(*words))[0, 1] == -2
    assert track(*words) != track(*words, "--option", "learning_rate=0.9")


@pytest.mark.parametrize("name", ["out 5%d é.mp4", "out.AVI", "out.mkv", "out.mov", "out.webm"])
def test_a_video_of_16_bit_frames_is_watchable(track, name):
    frames = film(8, np.uint16)[:, :71, :95]
    frames[3:] += 900  # the shutter's recalibration
    frames[5:, 30:40, 80:] = 30000  # something hot
    np.save("clip.npy", frames)
    rows = table(track("clip.npy", *BOX, *QUICK, "--video", name, "--fps", 9))
    video = open_frames(name)
    pictures = np.array(list(video)).astype(int)
    assert (video.fps, pictures.shape) == (9, (8, 496, 664, 3))
    ground = pictures[:, 220:300, :300].mean((1, 2, 3))
    assert np.ptp(ground) < 4
    for picture, (_, x, y, w, h, _) in zip(pictures, (rows * 7).round().astype(int), strict=True):
        blue, green, red = picture[y + h // 2, x + w]
        assert green > max(blue, red) + 50
        assert picture[y + 20 : y + h - 20, x + 20 : x + w - 20].mean() > ground[0] + 120


@pytest.mark.parametrize("tracker", ["MOSSE", catalog.DEFAULT])
def test_the_view_shows_the_response_and_changes_no_box(track, tracker):
    words = "clip.npy", *BOX, "--tracker", tracker
    assert track(*words, "--view", "view.png", "--view-frame", 4) == track(*words)
    picture = read_image("view.png").astype(int)
    assert (np.ptp(picture[:, -picture.shape[1] // 4 :], axis=2) > 30).mean() > 0.02


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ((), "give --box"),
        (("--box", "1,2,3"), "four numbers"),
        (("--box", "10,10,0,5"), "empty"),
        (("--box", "nan,10,5,5"), "NaN"),
        (("--box", "500,10,5,5"), "outside the 96x72 frame"),
        ((*BOX, "--tracker", "mose"), "did you mean MOSSE"),
        ((*BOX, *QUICK, "--option", "learnin_rate=1"), "did you mean learning_rate"),
        ((*BOX, "--option", "fast"), "NAME=VALUE"),
        ((*BOX, "--tracker", "DSST_IRS", "--option", "model=gone.onnx"), "gone.onnx"),
        ((*BOX, "--start", 8), "no frame 8: its 8 frames count from 0"),
        ((*BOX, "--start", -1), "--start"),
        ((*BOX, "--start", 3, "--end", 2), "before the start"),
        ((*BOX, "--video", "a.gif"), "must end in"),
        ((*BOX, "--video", "a.mp4", "--fps", "nan"), "--fps"),
        ((*BOX, "--out", "a.mp4"), "--video"),
        ((*BOX, "--out", "a.XLSX"), "not a .xlsx file; name it a.csv"),
        ((*BOX, "--summary", "a.ods"), "not a .ods file"),
        ((*BOX, "--summary", "./old.csv"), "both name"),
        ((*BOX, "--format", "yolo"), "is a folder with images"),
        ((*BOX, "--paths", "a.csv"), "must end in"),
        ((*BOX, "--scale", "0.1"), "--scale applies to"),
        ((*BOX, "--scale", "-1", "--columns", "speed"), "above 0"),
        ((*BOX, "--both-ways", "--view", "a.png"), "does not go with"),
        (("--point", "1,2,3,4"), "two numbers"),
        (("--point", "500,2"), "outside"),
        ((*BOX, "--columns", "heat"), "the choices are time, found"),
        ((*BOX, "--columns", "time", "--format", "mot"), "no place"),
        ((*BOX, "--timeout", "0"), "--timeout"),
        (("--prompts", "gone.csv"), "gone.csv"),
        ((*BOX, "--mask", "gone.png"), "gone.png"),
        ((*BOX, "--out", "."), "is a folder"),
    ],
)
def test_a_mistake_is_named_and_spares_an_earlier_result(tmp_path, track, words, cause):
    (tmp_path / "old.csv").write_text("earlier")
    before = contents(tmp_path)
    assert cause in track("clip.npy", "--out", "old.csv", *words, code=1)
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "words",
    [
        ("v.avi", "--video", "v.avi"),
        ("v.avi", "--video", "new/../v.avi"),
        ("v.avi", "--video", "soft.avi"),
        ("v.avi", "--out", "hard.csv"),
        ("f", "--view", "f/00000002.png"),
        ("f", "--view", "f/view1.png"),
        ("f", "--prompts", "p.csv", "--out", "p.csv"),
        ("f", "--tracker", "DSST_IRS", "--option", "model=own.onnx", "--out", "own.onnx"),
    ],
)
def test_an_output_never_replaces_an_input(tmp_path, track, words):
    write_video(tmp_path / "v.avi", film())
    os.symlink("v.avi", "soft.avi")
    os.link("v.avi", "hard.csv")
    write_folder(tmp_path / "f", film())
    (tmp_path / "p.csv").write_text("frame,x,y,w,h\n2,14,10,16,16")
    shutil.copy(catalog.defaults("DSST_IRS")["model"], "own.onnx")
    before = contents(tmp_path)
    message = track(*words, *BOX, "--force", code=1)
    assert "would replace an input" in message or "among the frames" in message
    assert contents(tmp_path) == before


OTHERS = {
    "groundtruth_rect.txt": "1,2,3,4\n",
    "GroundTruth.txt": "frame,x,y,w,h,confidence\n0,1.000,2.000,3.000,4.000,1.000\n",
    "IR_label.json": '{"exist": [1]}',
    "edited.csv": "frame,x,y,w,h,confidence\n0,1.000,2.000,3.000,4.000,1.000\n1,5,2,3,4,1\n",
    "det.txt": "1,1,399,182,121,229,1,-1,-1,-1\n",
    "annotations.xml": '<?xml version="1.0"?><annotations/>',
    "notes.md": "Written by vot-trackers",
    "holiday.mp4": "\0\0\0 ftyp",
    "photo.png": "\x89PNG\0",
}


@pytest.mark.parametrize("name", OTHERS)
def test_a_file_that_track_did_not_write_needs_force(tmp_path, track, name):
    (path := tmp_path / name).write_text(OTHERS[name])
    words = "clip.npy", *BOX, *QUICK, {".mp4": "--video", ".png": "--view"}.get(path.suffix, "--out"), name
    assert "--force" in track(*words, code=1)
    assert path.read_text() == OTHERS[name]
    track(*words, "--force")
    assert path.read_bytes() != OTHERS[name].encode()


@pytest.mark.parametrize(
    "words",
    [
        *(("--out", "a.txt", "--format", form) for form in ("csv", "mot", "cvat")),
        ("--out", "a.csv", "--columns", "found,max", "--box", "70,48,16,16"),
        ("--out", os.devnull),
        ("--summary", "a.csv"),
        ("--paths", "a.pdf"),
        *(("--video", f"a.{ending}") for ending in ("mp4", "mov", "mkv", "avi", "webm")),
        *(("--view", f"a.{ending}") for ending in ("png", "jpg", "pdf", "svg")),
    ],
)
def test_tracks_own_files_are_known_again(track, words):
    track("clip.npy", *BOX, *QUICK, *words)
    spare_foreign(words[0], Path(words[1]))


def test_columns_measure_the_box_in_counts(track, caplog):
    text = track("clip.npy", *BOX, *QUICK, "--columns", "max, Mean,min", "--columns", "found,time", "--fps", 8)
    assert text.startswith("frame,x,y,w,h,confidence,max_counts,mean_counts,min_counts,found,time\n")
    for frame, (number, x, y, w, h, confidence, *added) in zip(film(8, np.uint16), table(text), strict=True):
        rows, cols = np.indices(frame.shape) + 0.5
        inside = frame[(cols >= x) & (cols < x + w) & (rows >= y) & (rows < y + h)]
        assert added == pytest.approx(
            [inside.max(), inside.mean(), inside.min(), int(confidence >= 0.5), number / 8], 1e-8
        )
    assert track("clip.npy", *BOX, *QUICK, "--columns", "time").endswith(",\n") and "no timestamps" in caplog.text


@pytest.fixture
def two_targets(tmp_path):
    """The second starts on frame 2, and both are lost on the blank frame 5."""
    frames = film(8, np.uint16)
    frames[5] = 7000
    write_folder(tmp_path / "scene/img1", frames)
    (tmp_path / "p.csv").write_text('frame,x,y,w,h,target\n0,10,10,16,16,0\n2,66,48,16,16,"=a<b>, &"\n')
    return "scene/img1", "--prompts", "p.csv", *QUICK


@pytest.mark.parametrize(
    ("form", "name"), [("csv", "groundtruth.csv"), ("mot", "gt/gt.txt"), ("cvat", "annotations.xml")]
)
def test_the_importer_reads_every_format_back(tmp_path, track, two_targets, form, name):
    rows = list(csv.reader(track(*two_targets).splitlines()))[1:]
    assert [row[6] for row in rows[2:4]] == ["0", "'=a<b>, &"]
    track(*two_targets, "--format", form, "--out", f"scene/{name}")
    sequences = find_sequences(tmp_path / "scene")
    for sequence, target in zip(sequences, (rows[2][6], rows[3][6]), strict=True):
        found = {
            frame: region for frame, region in zip(sequence.span or range(8), sequence.truth, strict=True) if region
        }
        expected = {int(row[0]): tuple(map(float, row[1:5])) for row in rows if row[6] == target}
        del expected[5]
        assert list(found) == list(expected)
        np.testing.assert_allclose(list(found.values()), list(expected.values()), atol=1e-9)


def test_a_lost_target_is_outside_and_is_drawn_as_lost(track, two_targets):
    root = ElementTree.fromstring(track(*two_targets, "--format", "cvat", "--end", 6, "--video", "a.mp4"))
    outside = {item.get("label"): "".join(row.get("outside") for row in item) for item in root.iter("track")}
    assert outside == {"target": "00000101", "=a<b>, &": "000101"}
    with av.open("a.mp4") as container:
        codec = container.streams.video[0].codec_context
        assert (codec.name, codec.pix_fmt) == ("h264", "yuv420p")
    blue, green, red = np.moveaxis(np.array(list(open_frames("a.mp4")), int), -1, 0)
    assert ((red > np.maximum(blue, green) + 130).sum((1, 2)) > 200).tolist() == [False] * 5 + [True, False]


def test_the_mask_is_read_from_an_image(tmp_path, track, monkeypatch):
    masks, mask, init = [], np.zeros((72, 96, 3), np.uint8), Tracker.init
    mask[30:33, :, 0] = 255
    write_image(tmp_path / "mask.png", mask)
    monkeypatch.setattr(
        Tracker, "init", lambda *given, mask, **rest: masks.append(mask) or init(*given, mask=mask, **rest)
    )
    for words in ((), ("--both-ways",)):
        track("clip.npy", *BOX, *QUICK, "--mask", "mask.png", *words)
    assert len(masks) == 2 and all(np.array_equal(given != 0, mask.any(axis=2)) for given in masks)


def test_a_mask_that_hides_most_of_the_frame_is_refused(tmp_path, track):
    write_image(tmp_path / "mask.png", np.pad(np.zeros((8, 30), np.uint8), ((0, 64), (0, 66)), constant_values=255))
    assert "hides 97%" in track("clip.npy", *BOX, *QUICK, "--mask", "mask.png", code=1)


@pytest.mark.parametrize("form", ["csv", "mot", "cvat"])
def test_an_output_that_was_corrected_by_hand_needs_force(tmp_path, track, form):
    words, path = ("clip.npy", *BOX, *QUICK, "--format", form, "--out", "a.txt"), tmp_path / "a.txt"
    track(*words)
    track(*words, "--end", 5)
    written = path.read_text()
    for edited in (written.replace("6.000", "7.000", 1), "".join(written.splitlines(keepends=True)[:-1])):
        path.write_text(edited)
        assert "was changed" in track(*words, code=1) and path.read_text() == edited
    track(*words, "--force")
    track(*words)


def test_a_point_and_a_tightened_box_find_the_object(track):
    rows = table(track("clip.npy", *QUICK, "--point", "18,18", "--box", "66,44,24,24", "--tighten"))
    for target in (0, 1):
        assert_follows(rows[target::2], target)


def test_without_a_box_the_page_chooses(capsys, monkeypatch):
    monkeypatch.setattr(
        review, "choose_boxes", lambda frame, newest: [Box(*box(2))] * (frame == film(8, np.uint16)[2]).all().item()
    )
    assert main(["track", "clip.npy", *QUICK, "--start", "2"]) == 0
    printed = capsys.readouterr()
    assert printed.err == "Tracking --box 14,10,16,16\n" and len(table(printed.out)) == 6


def test_an_unreadable_frame_keeps_the_rows_and_the_video_before_it(tmp_path, track):
    (write_folder(tmp_path / "f", film()) / "00000006.png").write_text("damaged")
    assert "00000006.png" in track("f", *BOX, *QUICK, "--out", "a.csv", "--video", "a.mp4", code=1)
    assert len(table((tmp_path / "a.csv").read_text())) == len(list(open_frames("a.mp4"))) == 5


def test_ctrl_c_keeps_whole_rows_and_a_playable_video():
    np.save("long.npy", film(4000))
    words = [*COMMAND, "long.npy", *BOX, *QUICK, "--video", "a.mp4"]
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job ignores it.
    ) as process:
        text = "".join(process.stdout.readline() for _ in range(6))
        process.send_signal(signal.SIGINT)
        rows = table(text + process.stdout.read())
        assert (process.wait(), process.stderr.read()) == (130, "vot-trackers: interrupted\n")
    assert 5 <= len(rows) < 4000 and rows[:, 0].tolist() == list(range(len(rows)))
    assert len(list(open_frames("a.mp4"))) == len(rows)


def test_a_video_that_could_not_be_written_whole_is_an_error():
    resource = pytest.importorskip("resource")
    np.save("long.npy", film(60))
    done = subprocess.run(
        [*COMMAND, "long.npy", *BOX, *QUICK, "--video", "a.avi"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (400_000, 400_000)),
    )
    assert done.returncode == 1 and "not written whole" in done.stderr and len(table(done.stdout)) == 60


@pytest.fixture
def display(clip, monkeypatch):
    if not shutil.which("Xvfb"):
        pytest.skip("needs Xvfb")
    words = ["Xvfb", "-displayfd", "1", "-screen", "0", "1280x900x24", "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(words, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            monkeypatch.setenv("DISPLAY", f":{int(server.stdout.readline())}")
            yield
        finally:
            server.terminate()


def test_a_users_own_window_opens_after_reading_video(tmp_path, display):
    code = "import vot_trackers as v; f, *_ = v.open_frames('v.avi'); import cv2; cv2.imshow('', f); cv2.waitKey(1)"
    write_video(tmp_path / "v.avi", film())
    subprocess.run([sys.executable, "-c", code], check=True, timeout=60)
