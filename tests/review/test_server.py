import http.client
import io
import json
import os
import socket
import subprocess
import sys
import zipfile
from urllib.parse import urlsplit

import numpy as np
import pytest
import requests

from tests.support.footage import write_folder
from vot_trackers import Box, InputError
from vot_trackers.cli import main
from vot_trackers.review.choosing import Choice
from vot_trackers.review.server import serving
from vot_trackers.tracking.prompts import Prompt, prompts_beside, read_prompts

BOX = [40, 40, 24, 30]  # the target on frame 20


class Client:
    def __init__(self, address):
        self.address, self._session = address, requests.Session()
        self._session.trust_env = False

    def get(self, path="", **settings):
        return self._session.get(self.address + path, **settings)

    def post(self, path, **settings):
        return self._session.post(self.address + path, **settings)

    def edit(self, action, **details):
        return self.post("edit", json={"action": action, "target": 0, "frame": 20, "at": BOX, **details}).json()

    def export(self, kind, **details):
        return self.post("commands/export", json={"kind": kind, **details}).json()

    def frame(self, number):
        answer = self.get(f"frames/{number}")
        about = json.loads(answer.headers["X-Frame"])
        return np.frombuffer(answer.content, about["type"]), about


@pytest.fixture
def client(serve, clip):
    return Client(serve(clip))


def saved(clip):
    return read_prompts(prompts_beside(clip))


def test_only_the_page_itself_is_answered(client, clip):
    parts = urlsplit(client.address)
    assert parts.hostname == "127.0.0.1" and len(parts.path) > 20
    assert "default-src 'self'" in client.get().headers["Content-Security-Policy"]
    assert client.get("source", headers={"Host": f"localhost:{parts.port}"}).ok
    for path in "/", "/frames/0", "/wrong/frames/0", f"{parts.path[:-2]}/frames/0", "/é/":
        assert Client(f"http://{parts.netloc}").get(path).status_code == 403
    for headers in {"Host": "other.test"}, {"Host": "localhost.other.test"}, {"Origin": "http://other.test"}:
        assert client.get("frames/0", headers=headers).status_code == 403
    for origin in "null", f"http://127.0.0.1:{parts.port + 1}":
        request = {"action": "add", "frame": 20, "at": BOX}
        assert client.post("edit", json=request, headers={"Origin": origin}).status_code == 403
    assert not prompts_beside(clip).exists()


def test_no_other_file_is_served(client, clip):
    parts = urlsplit(client.address)
    for path in "../routes.py", "..%2Froutes.py", str(clip), "night.npy", "downloads/night.npy", "frames/../../x":
        connection = http.client.HTTPConnection(parts.netloc)  # It sends the path as it is.
        connection.request("GET", parts.path + path)
        assert connection.getresponse().status in (400, 404)
        connection.close()


@pytest.mark.parametrize("kind", ["uint8", ">u2", "int32", "float32"])
def test_frames_arrive_with_their_own_values(serve, tmp_path, kind):
    frames = np.random.default_rng(0).integers(0, 255 if kind == "uint8" else 65535, (3, 20, 30)).astype(kind)
    np.save(tmp_path / "stack.npy", frames)
    assert Client(serve(tmp_path / "stack.npy")).frame(2)[0].tolist() == frames[2].ravel().tolist()


def test_calibrated_frames_arrive_in_degrees(serve, clip):
    values, about = Client(serve(clip, celsius="0.01,-50")).frame(5)
    assert about["celsius"] and values == pytest.approx(np.load(clip)[5].ravel() * 0.01 - 50, abs=1e-4)


def test_each_edit_is_in_the_file_when_it_is_answered(client, clip):
    assert client.edit("add") == {"target": 0} and saved(clip) == [Prompt(20, Box(*BOX), 0)]
    client.edit("end", frame=30)
    client.edit("classify", text="deer")
    assert client.edit("rename", text=" =old, one ") == {"target": "=old, one"}
    whole = [Prompt(20, Box(*BOX), "=old, one", "deer"), Prompt(30, None, "=old, one", "deer")]
    assert saved(clip) == whole
    client.edit("delete", target="=old, one")
    assert saved(clip) == []
    client.edit("undo")
    assert saved(clip) == whole
    client.edit("redo")
    assert saved(clip) == []


def test_starting_and_ending_keep_the_box_that_was_given(client, clip):
    client.edit("add", frame=15)
    client.edit("start")
    client.edit("end")
    assert [(prompt.frame, prompt.box) for prompt in saved(clip)] == [(19, None), (20, Box(*BOX)), (21, None)]
    client.edit("remove")
    assert saved(clip) == []


@pytest.mark.parametrize(
    ("action", "details", "cause"),
    [
        ("rename", {"text": "1"}, "a target 1 already"),
        ("rename", {"text": ""}, "target"),
        ("place", {"target": 7}, "no target 7"),
        ("place", {"frame": 40}, "no frame 40"),
        ("place", {"frame": "2"}, "`frame`"),
        ("place", {"at": [500, 5, 5, 5]}, "outside"),
        ("place", {"at": [1, 2, 3]}, "two numbers"),
        ("end", {"frame": 5}, "no prompt before"),
        ("remove", {"frame": 5}, "no prompt on frame 5"),
        ("other", {}, "no action"),
    ],
)
def test_a_refused_edit_names_its_cause_and_changes_nothing(serve, clip, action, details, cause):
    prompts_beside(clip).write_text(text := "frame,x,y,w,h,target\n20,40,40,24,30,0\n20,100,40,24,30,1\n")
    assert cause in Client(serve(clip)).edit(action, **details)["error"]
    assert prompts_beside(clip).read_text() == text


def test_malformed_requests_are_refused_in_words(client):
    for body, cause in (b"[1]", "JSON object"), (b"{", "JSON object"), (b" " * 70_000, "longer than"):
        assert cause in client.post("edit", data=body).json()["error"]


def test_a_file_in_another_form_is_kept_before_it_is_rewritten(serve, clip):
    path = clip.with_name("mine.csv")
    path.write_text(text := "# the first night\nframe;x;y;w;h\n20;40;40;24;30\n")
    client = Client(serve(clip, path))
    assert "mine-original.csv" in client.edit("end", frame=30)["notice"]
    assert "notice" not in client.edit("end", frame=25) and len(read_prompts(path)) == 3
    assert clip.with_name("mine-original.csv").read_text() == text


def test_a_mot_file_is_started_from_and_never_written(serve, clip):
    (path := clip.with_name("gt.txt")).write_text(text := "21,1,41,41,24,30,1,-1,-1,-1\n")
    client = Client(serve(clip, path))
    client.edit("classify", target=client.get("state/0/0").json()["targets"][0]["name"], text="deer")
    assert path.read_text() == text and (saved(clip)[0].box, saved(clip)[0].category) == (Box(*BOX), "deer")
    with pytest.raises(InputError, match="which exists"):
        serve(clip, path)


def test_a_change_from_elsewhere_is_kept(serve, clip):
    one, other = Client(serve(clip)), Client(serve(clip))
    assert (one.edit("add"), other.edit("add", frame=21)) == ({"target": 0}, {"target": 1})
    assert len(saved(clip)) == len(one.get("state/0/0").json()["targets"]) == 2
    prompts_beside(clip).write_text(text := "frame,x,y,w,h\n20,half typed")
    assert "line 2" in one.edit("add")["error"] and "line 2" in one.get("state/0/0").json()["errors"][0]
    assert prompts_beside(clip).read_text() == text


def test_an_edit_that_cannot_be_saved_is_not_made(serve, clip):
    client = Client(serve(clip, clip.parent / "later" / "prompts.csv"))
    (clip.parent / "later").write_text("a file, where the folder would be")
    assert "cannot be written" in client.edit("add")["error"]
    assert client.get("state/0/0").json()["targets"] == []


def test_a_folders_missing_frames_are_stepped_over(serve, clip, tmp_path):
    folder = write_folder(tmp_path / "frames", np.load(clip)[20:], first=0)
    (folder / "00000005.png").unlink()
    client = Client(serve(folder))
    assert client.get("source").json()["numbers"] == [*range(5), *range(6, 20)]
    client.edit("add", frame=4)
    client.edit("end", frame=4)
    assert [prompt.frame for prompt in saved(folder)] == [4, 6]


def test_every_export_is_delivered(client, clip, tmp_path):
    assert "add a target" in client.export("csv")["error"]
    client.edit("add")
    client.edit("start")
    client.edit("end", frame=24)
    starts = {
        "csv": b"frame,",
        "mot": b"21,",
        "cvat": b"<?xml",
        "summary": b"file,",
        "paths": b"\x89PNG",
        "video": b"\0",
    }
    for kind, start in starts.items():
        assert client.get(client.export(kind)["download"]).content.startswith(start)
    for kind, ending in ("coco", ".json"), ("yolo", ".txt"):
        names = zipfile.ZipFile(io.BytesIO(client.get(client.export(kind)["download"]).content)).namelist()
        assert any(name.endswith(ending) for name in names) and any("images/" in name for name in names)
    folders = [client.export("sequence")["folder"] for _ in range(2)]
    assert folders == [str(tmp_path.resolve() / name) for name in ("night-sequence", "night-sequence-2")]
    assert "scale" in client.export("csv", scale=-1)["error"]


def test_a_cut_recording_is_exported_up_to_the_cut(serve, clip, tmp_path):
    (cut := tmp_path / "cut.raw").write_bytes(np.load(clip)[:25].tobytes()[:-100])
    client = Client(serve(cut, raw="160x120:uint16"))
    client.edit("add")
    answer = client.export("csv")
    assert "ends early" in answer["notice"]
    assert client.get(answer["download"]).text.splitlines()[-1].startswith("23,")


def test_a_busy_port_and_a_stream_are_refused(clip, capsys):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert main(["review", str(clip), "--no-browser", "--port", str(taken.getsockname()[1])]) == 1
    assert "in use" in capsys.readouterr().err
    assert main(["review", "-"]) == 1 and "needs a recording" in capsys.readouterr().err


def test_a_camera_stands_still_once_a_target_is_chosen(clip):
    frames = iter(np.load(clip)[19:])
    with serving(Choice(next(frames), frames.__next__)) as address:
        client = Client(address)
        client.post("commands/advance", json={})
        client.edit("add", frame=0)
        client.post("commands/advance", json={})
        assert (client.frame(0)[0] == np.load(clip)[20].ravel()).all()


def test_track_without_a_box_follows_what_is_chosen(clip, truth):
    """`true` stands in for the browser."""
    command = [sys.executable, "-m", "vot_trackers", "track", clip, "--start", "20", "--tracker", "DSST_HOG"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, env={**os.environ, "BROWSER": "true"}, **pipes) as track:
        try:
            client = Client(track.stderr.readline().split()[-1])
            client.edit("add", frame=0)
            client.post("commands/accept", json={})
            out, err = track.communicate(timeout=300)
        finally:
            track.kill()
    assert track.returncode == 0 and "--box 40,40,24,30" in err
    assert Box(*map(float, out.splitlines()[-1].split(",")[1:5])).overlap(truth[-1]) > 0.7


def test_an_end_without_a_box_is_no_target_and_cuts_no_new_one(serve, clip):
    prompts_beside(clip).write_text("frame,x,y,w,h,target\n25,,,,,0\n")
    client = Client(serve(clip))
    assert client.get("state/0/0").json()["targets"] == []
    assert client.edit("add")["target"] == 1
