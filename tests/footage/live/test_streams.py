"""Pipes, and streams from servers on the loopback address."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import cv2
import numpy as np
import pytest

from tests.footage.test_camera_files import KINDS
from tests.support import servers
from tests.support.footage import encode, film, read_until_error, table
from vot_trackers import InputError, open_frames, track
from vot_trackers.cli import main
from vot_trackers.footage.seeking import Seeker

QUICK = "--box", "10,10,16,16", "--tracker", "MOSSE"
H264 = {"codec": "libx264", "pixels": "yuv420p"}
FILES = {
    **{name: KINDS[name][0] for name in ("a.csq", "a.cptv", "y16.avi", "a.y16")},
    "a.mkv": encode(io.BytesIO(), film(40, np.uint16), form="matroska").getvalue(),
    "a.ts": encode(io.BytesIO(), film(40), form="mpegts", **H264).getvalue(),
    "a.mp4": encode(io.BytesIO(), film(100), form="mp4", crf="1", **H264).getvalue(),  # with its index last
}
LONG = {
    "a.gray": film(300).tobytes(),
    "a.ts": encode(io.BytesIO(), film(300), form="mpegts", preset="ultrafast", **H264).getvalue(),
    "a.mjpeg": encode(io.BytesIO(), film(300), "mjpeg", "yuvj420p", form="mjpeg").getvalue(),
}


def counting(count):
    """Frames whose bright bar ends at the column of their number."""
    frames = np.full((count, 72, 96), 30, np.uint8)
    for number, frame in enumerate(frames):
        frame[56:, : number + 1] = 220
    return frames


def shown(frame):
    return int((np.atleast_3d(frame)[64, :, 0] > 125).sum()) - 1


def fifo(path, data, silent=None):
    """Written in pieces that do not fit the frames, and closed once `silent` is set."""

    def write():
        with suppress(BrokenPipeError), path.open("wb", buffering=0) as file:
            for start in range(0, len(data), 5000):
                file.write(data[start : start + 5000])
            if silent:
                silent.wait()

    os.mkfifo(path)
    threading.Thread(target=write, daemon=True).start()
    return path


@pytest.mark.parametrize("name", FILES)
def test_a_pipe_and_a_served_file_give_the_files_rows(tmp_path, capsys, name):
    data, raw = FILES[name], ["--raw", "96x72:uint16"] * (name == "a.y16")
    (tmp_path / name).write_bytes(data)
    texts = []
    with servers.http([data], {"Content-Length": len(data)}) as url:
        for source in (tmp_path / name, fifo(tmp_path / "fifo", data), url):
            assert main(["track", str(source), *QUICK, *raw, "--columns", "time,max"]) == 0
            texts.append(capsys.readouterr().out)
    assert texts == [texts[0]] * 3 and texts[0].count("\n") > 6


@pytest.mark.parametrize(("name", "headers"), [("a.ts", {"Content-Length": len(FILES["a.ts"])}), ("a.mkv", {})])
def test_a_slow_reader_loses_no_frame_of_a_served_file(name, headers):
    with servers.http([FILES[name]], headers) as url:
        assert not (footage := open_frames(url)).live
        assert len(list(servers.paced(footage, 200))) == 40


@pytest.mark.parametrize("headers", [{}, servers.CHUNKED])
@pytest.mark.parametrize("name", LONG)
def test_a_file_without_a_length_loses_no_frame_to_a_slow_reader(tmp_path, name, headers):
    data, raw = LONG[name], "96x72:uint8" if name == "a.gray" else None
    (tmp_path / name).write_bytes(data)
    with servers.http([data], headers) as url:
        exposures = open_frames(url, raw).exposures()
        found = [next(exposures)]
        time.sleep(0.2)
        found += exposures
    expected = list(open_frames(tmp_path / name, raw).exposures())
    assert [(e.number, e.time) for e in found] == [(e.number, e.time) for e in expected] and len(found) == 300
    np.testing.assert_array_equal([e.pixels for e in found], [e.pixels for e in expected])


def test_headerless_frames_at_a_cameras_pace_are_live():
    sent = threading.Event()

    def chunks():
        yield from (frame.tobytes() for frame in servers.paced(counting(70), 40))
        sent.set()

    with servers.http(chunks(), servers.CHUNKED) as url:
        exposures = open_frames(url, "96x72:uint8").exposures(3)
        found = [next(exposures)]
        assert sent.wait(30)
        found += exposures
    assert [shown(exposure.pixels) for exposure in found] == [exposure.number for exposure in found]
    assert (found[0].number, found[-1].number) == (3, 69) and len(found) < 35


def test_a_download_at_a_cameras_pace_is_not_played_twice():
    with servers.http(lambda: (frame.tobytes() for frame in servers.paced(film(8), 40)), {}) as url:
        np.testing.assert_array_equal(list(open_frames(url, "96x72:uint8"))[-1], film(8)[-1])


def test_a_chunked_file_that_breaks_off_is_an_error():
    with servers.http([LONG["a.gray"]], servers.CHUNKED, drop=True) as url:
        assert len(read_until_error(url, "cut short", raw="96x72:uint8")) == 300


@pytest.mark.parametrize(
    "head",
    [
        b"--cut\r\nContent-Type: image/jpg\r\n\r\n",
        b"--cut\n\n",
        b"--other\r\nContent-Length: 7\r\n\r\n",
        b"--cut\r\nContent-Type: text/xml\r\n\r\n<motion/>\r\n--cut\r\ncontent-type:IMAGE/JPEG\r\n\r\n",
    ],
)
def test_the_parts_of_motion_jpeg_may_be_loosely_typed(head):
    thumbnail = cv2.imencode(".jpg", film(1)[0, :8, :8])[1].tobytes()
    header = b"\xff\xd8\xff\xe2" + (len(thumbnail) + 2).to_bytes(2, "big") + thumbnail
    images = [header + cv2.imencode(".jpg", frame)[1].tobytes()[2:] for frame in counting(6)]
    images[3] = images[3][:-40]
    body = b"".join(head + image + b"\r\n" for image in images)
    with servers.http(
        [body[at : at + 97] for at in range(0, len(body), 97)], servers.MULTIPART | servers.CHUNKED
    ) as url:
        exposures = list(open_frames(url).exposures(keep=range(6)))
    assert [(e.number, shown(e.pixels)) for e in exposures] == [(number, number) for number in (0, 1, 2, 4, 5)]


def test_a_web_page_is_not_taken_for_headerless_frames():
    with servers.http([b"<html>\n<body>Log in</body></html>"], {}) as url, pytest.raises(InputError) as error:
        open_frames(url)
    assert "web page" in str(error.value) and "--raw" not in str(error.value)


def test_a_stream_cannot_be_sought_in(tmp_path):
    with pytest.raises(InputError, match="only once"):
        Seeker(open_frames(fifo(tmp_path / "fifo", FILES["a.csq"])))


def test_rows_come_out_as_frames_go_into_standard_input_and_sigterm_closes_the_outputs(tmp_path):
    words = "-", "--raw", "96x72:uint8", *QUICK, "--video", tmp_path / "a.mp4", "--timeout", "100"
    command = [sys.executable, "-m", "vot_trackers", "track", *words]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as process:
        for number, frame in enumerate(film(5)):
            process.stdin.write(frame.tobytes())
            assert number or process.stdout.readline().startswith(b"frame,")
            assert process.stdout.readline().startswith(b"%d," % number)
        process.send_signal(signal.SIGTERM)
        assert process.wait(60) == 143
    assert open_frames(tmp_path / "a.mp4").length == len(list(open_frames(tmp_path / "a.mp4"))) == 5


@pytest.mark.parametrize("name", ["a.y16", "a.csq", "a.mkv"])
def test_a_stalled_pipe_ends_after_its_frames(tmp_path, name):
    silent, raw = threading.Event(), "96x72:uint16" if name == "a.y16" else None
    try:
        path = fifo(tmp_path / "fifo", FILES[name][: len(FILES[name]) * 3 // 4], silent)
        assert len(read_until_error(path, "stalled: nothing came for 0.4 seconds", raw=raw, timeout=0.4)) >= 4
    finally:
        silent.set()


def test_a_fifo_that_nobody_writes_to_stalls(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    with pytest.raises(InputError, match="stalled"):
        open_frames(tmp_path / "fifo", timeout=0.1)


def test_a_download_that_breaks_off_is_an_error_and_a_stream_is_read_once():
    with servers.http([FILES["a.ts"][:20_000]], {"Content-Length": len(FILES["a.ts"])}) as url:
        footage = open_frames(url)
        with pytest.raises(InputError, match="cut short"):
            list(footage)
    with pytest.raises(InputError, match="read already"):
        list(footage)


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp])
def test_a_slow_tracker_gets_the_newest_frame_under_its_true_number(camera):
    seen, sent = {}, threading.Event()

    def frames():
        yield from counting(80)
        sent.set()

    with camera(frames()) as url:
        for estimates in track(url, (0, 50, 20, 20), "MOSSE", prompts=[(30, (20, 50, 20, 20), "late")]):
            seen[estimates.number] = shown(estimates.frame)
            if estimates.number == 0:
                assert sent.wait(30)
                time.sleep(0.5)
    assert list(seen) == list(seen.values()) and len(seen) < 40
    assert {0, 30, 79} <= set(seen)


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp])
def test_a_stalled_camera_keeps_its_rows_and_hides_its_password(tmp_path, capfd, camera):
    outputs = "--out", tmp_path / "a.csv", "--video", tmp_path / "a.mkv", "--columns", "time"
    with camera(servers.paced(film(30), 100), stall=True) as url:
        assert main(["track", url, *QUICK, "--timeout", "1", *map(str, outputs)]) == 1
    message, rows = capfd.readouterr().err, table((tmp_path / "a.csv").read_text())
    assert "***@127.0.0.1" in message and "stalled: nothing came for 1 seconds" in message
    assert rows[-1, 0] >= 28 and (np.diff(rows[:, 6]) > 0).all()
    assert len(list(open_frames(tmp_path / "a.mkv"))) == len(rows)
    assert all(b"s3" not in text for text in (message.encode(), (tmp_path / "a.mkv").read_bytes()[:400]))


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp])
def test_a_stall_while_the_tracker_is_busy_does_not_pass_for_the_end(camera):
    with camera(film(30), stall=True) as url:
        next(frames := iter(open_frames(url, timeout=1)))
        time.sleep(2)
        with pytest.raises(InputError, match="stalled"):
            list(frames)


@pytest.mark.parametrize("camera", [servers.mjpeg, servers.rtsp])
def test_a_refused_login_or_connection_names_the_cause_and_not_the_password(capfd, camera):
    with camera(film()) as url:
        assert main(["track", url.replace("s3", "s4"), *QUICK]) == 1
    assert main(["track", url, *QUICK]) == 1
    login, connection = capfd.readouterr().err.splitlines()
    assert "401" in login and "refused" in connection
    assert "cr%40t" not in login + connection and "s3" not in connection
