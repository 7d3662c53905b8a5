"""Downloads from a loopback server that drops connections."""

import hashlib
import io
import json
import random
import shutil
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.footage import film, write_folder
from vot_trackers.cli import main
from vot_trackers.datasets import downloads
from vot_trackers.errors import InputError

PIECE = 1 << 16


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site, name = self.server, self.path[1:]
        body, start = site.files[name], 0
        tag = f'"{hashlib.md5(body).hexdigest()}"'
        if site.ranges and self.headers["Range"] and self.headers["If-Range"] == tag:
            start = int(self.headers["Range"].removeprefix("bytes=").removesuffix("-"))
        site.asked.append((name, start))
        self.send_response(206 if start else 200)
        if start:
            self.send_header("Content-Range", f"bytes {start}-{len(body) - 1}/{len(body)}")
        self.send_header("Content-Length", len(body) - start)
        self.send_header("ETag", tag)
        self.end_headers()
        cuts = site.cuts.get(name)  # for each request in turn, the bytes after which the connection drops
        self.wfile.write(body[start:][: cuts.pop(0) if cuts else None])

    def log_message(self, *_):
        pass


def packed(name, seed):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), content(seed))
    return buffer.getvalue()


def content(seed):
    return random.Random(seed).randbytes(4 * PIECE)


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(downloads, "_PAUSES", (0,))
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.cuts, server.asked, server.ranges = {"all.zip": content(0)}, {}, [], True
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def describe(site, algorithm="md5"):
    def part(file, member):
        site.files[file] = packed(member, file)
        return {"url": file, "checksum": hashlib.new(algorithm, site.files[file]).hexdigest()}

    sequences = [
        {
            "name": n,
            "annotations": part(f"{n}.zip", "groundtruth.txt"),
            "channels": {"ir": part(f"{n}-ir.zip", "1.jpg")},
        }
        for n in "ab"
    ]
    site.files["description.json"] = json.dumps({"sequences": sequences}).encode()
    return f"{site.url}/description.json"


@pytest.mark.parametrize(("ranges", "starts"), [(True, [0, PIECE, 3 * PIECE]), (False, [0, 0, 0])])
def test_dropped_connections_are_taken_up_again(tmp_path, site, ranges, starts):
    site.ranges, site.cuts["all.zip"] = ranges, [PIECE, 2 * PIECE]
    assert downloads.download(f"{site.url}/all.zip", tmp_path / "kept").read_bytes() == content(0)
    assert downloads.download(f"{site.url}/all.zip", tmp_path / "kept").read_bytes() == content(0)  # not fetched again
    assert [start for _, start in site.asked] == starts


@pytest.mark.parametrize(("seed", "start"), [(0, PIECE), (1, 0)])
def test_a_later_call_goes_on_unless_the_file_has_changed(tmp_path, site, seed, start):
    site.cuts["all.zip"] = [PIECE, 0]
    with pytest.raises(InputError, match="the same command goes on from there"):
        downloads.download(f"{site.url}/all.zip", tmp_path / "kept")
    site.files["all.zip"] = content(seed)
    assert downloads.download(f"{site.url}/all.zip", tmp_path / "kept").read_bytes() == content(seed)
    assert site.asked[-1] == ("all.zip", start)


def test_finished_sequences_and_archives_are_not_fetched_again(tmp_path, site):
    url, site.cuts["b-ir.zip"] = describe(site), [PIECE, 0]
    with pytest.raises(InputError, match=r"cannot download .*b-ir\.zip"):
        downloads.download(url, tmp_path)
    site.asked.clear()
    folder = downloads.download(url, tmp_path)
    assert site.asked == [("description.json", 0), ("b-ir.zip", PIECE)]
    assert [(folder / name / "ir/1.jpg").read_bytes() for name in "ab"] == [content("a-ir.zip"), content("b-ir.zip")]
    assert list(tmp_path.iterdir()) == [folder]


@pytest.mark.parametrize("algorithm", ["md5", "sha1", "sha256"])
def test_a_sound_zip_with_another_checksum_is_refused(tmp_path, site, algorithm):
    url = describe(site, algorithm)
    right, site.files["b-ir.zip"] = site.files["b-ir.zip"], packed("1.jpg", "other frames")
    with pytest.raises(InputError, match=r"b-ir\.zip does not have the checksum"):
        downloads.download(url, tmp_path)
    site.files["b-ir.zip"] = right
    assert (downloads.download(url, tmp_path) / "b/ir/1.jpg").read_bytes() == content("b-ir.zip")


def test_a_download_that_got_nothing_leaves_nothing(tmp_path, site):
    site.cuts["all.zip"] = [0, 0]
    with pytest.raises(InputError, match="cannot download"):
        downloads.download(f"{site.url}/all.zip", tmp_path / "kept")
    assert not (tmp_path / "kept").exists()


def test_a_mirrors_password_is_neither_shown_nor_stored(site, tmp_path, capsys):
    write_folder(tmp_path / "data/s", film(3))
    (tmp_path / "data/s/groundtruth.txt").write_text("10,10,8,8\n" * 3)
    site.files["set.zip"] = Path(shutil.make_archive(tmp_path / "set", "zip", tmp_path / "data")).read_bytes()
    words = "workspace", str(tmp_path / "w"), "--template", "ltir", "--url"
    mirror = site.url.replace("//", "//me:secret@")
    assert [main([*words, f"{mirror}/{name}.zip"]) for name in ("all", "set", "set", "other")] == [1, 0, 0, 1]
    shown = "".join(capsys.readouterr()) + (tmp_path / "w/origin.json").read_text()
    assert "already made" in shown and "***@127.0.0.1" in shown and "secret" not in shown
