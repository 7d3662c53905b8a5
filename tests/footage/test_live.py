"""Pipes, and streams from servers on the loopback address."""

import io
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress

import numpy as np
import pytest

from tests.footage.test_camera_files import KINDS
from tests.support import servers
from tests.support.footage import encode, film, read_until_error, table
from vot_trackers import InputError, open_frames, track
from vot_trackers.cli import main
from vot_trackers.footage.live import cameras

QUICK = "--box", "10,10,16,16", "--tracker", "MOSSE"
H264 = {"codec": "libx264", "pixels": "yuv420p"}
FILES = {
    **{name: KINDS[name][0] for name in ("a.csq", "a.cptv", "y16.avi", "a.y16")},
    "a.mkv": encode(io.BytesIO(), film(40, np.uint16), form="matroska").getvalue(),
    "a.ts": encode(io.BytesIO(), film(40), form="mpegts", **H264).getvalue(),
    "a.mp4": encode(io.BytesIO(), film(100), form="mp4", crf="1", **H264).getvalue(),  # with its index last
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


def test_a_stream_that_runs_far_ahead_of_the_clock_is_a_file_too():
    data = encode(io.BytesIO(), film(40), form="mpegts", times=range(0, 8000, 200), bf="0", **H264).getvalue()
    with servers.http([data], {}) as url:
        assert len(list(servers.paced(open_frames(url), 200))) == 40


def test_headerless_frames_without_a_length_are_live():
    with servers.http([counting(50).tobytes()], {}) as url:
        exposures = list(servers.paced(open_frames(url, "96x72:uint8").exposures(3), 5))
    assert [shown(exposure.pixels) for exposure in exposures] == [exposure.number for exposure in exposures]
    assert (exposures[0].number, exposures[-1].number) == (3, 49) and len(exposures) < 20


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


def test_a_camera_is_asked_for_its_counts_first(monkeypatch):
    """FFmpeg's test picture stands in for the device."""
    asked, real = [], cameras.read_video

    def read_video(name, source, live, format, options):
        asked.append((format, source, options.get("input_format")))
        return real(name, "testsrc=d=1" if len(asked) > 1 else "nothing", live=live, format="lavfi")

    monkeypatch.setattr(cameras, "read_video", read_video)
    monkeypatch.setattr(sys, "platform", "linux")
    assert list(open_frames("2").exposures())[-1].number == 24
    assert asked == [("v4l2", "/dev/video2", "gray16le"), ("v4l2", "/dev/video2", None)]


def test_a_missing_camera_and_an_unknown_protocol_are_named():
    for source, cause in [(97, "cannot open camera 97"), (os.devnull, "cannot open camera"), ("ftp://a/b", "rtsp://")]:
        with pytest.raises(InputError, match=cause):
            open_frames(source)
