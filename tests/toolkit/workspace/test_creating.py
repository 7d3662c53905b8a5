"""`vot-trackers workspace`, with downloads from a loopback server."""

import json
import shutil
import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer

import pytest
from vot.workspace import Workspace

import vot_trackers
from tests.support.footage import contents
from tests.support.workspaces import clip, configure, workspace_of, write_clip
from vot_trackers.cli import main
from vot_trackers.footage import synthetic


class Handler(SimpleHTTPRequestHandler):
    def copyfile(self, source, output):
        output.write(source.read(500 if "cut" in self.path else -1))

    def log_message(self, *_):
        pass


@pytest.fixture
def site(tmp_path, monkeypatch):
    """The address of a server with both official layouts."""
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    root, (frames, boxes) = tmp_path / "site", clip(5)
    corners = [(x, y, x + w, y, x + w, y + h, x, y + h) for x, y, w, h in boxes]
    described = []
    for name in ("birds", "crowd"):
        folder = write_clip(tmp_path / "ltir" / name, frames, corners)
        (folder / "occlusion.label").write_text("0\n1\n1\n0\n0\n")
        (folder / "Thumbs.db").write_bytes(b"\0")
        shutil.copytree(folder, tmp_path / name, ignore=shutil.ignore_patterns("*.png"))
        shutil.make_archive(root / name, "zip", tmp_path / name)
        (write_clip(tmp_path / f"{name}-ir", frames, []) / "groundtruth.txt").unlink()
        shutil.make_archive(root / f"{name}-ir", "zip", tmp_path / f"{name}-ir")
        channels = {"ir" if name == "birds" else "color": {"url": f"{name}-ir.zip", "pattern": "%08d.png"}}
        described.append({"name": name, "fps": 30, "annotations": {"url": f"{name}.zip"}, "channels": channels})
    shutil.copy(shutil.make_archive(root / "ltir", "zip", tmp_path / "ltir"), root / "cut.zip")
    (root / "page.zip").write_text("<html>Sign in</html>")
    (root / "page.json").write_text("<html>Sign in</html>")
    for file, change in {"description": {}, "gap": {"annotations": {"url": "no.zip"}}, "up": {"name": "../x"}}.items():
        (root / f"{file}.json").write_text(json.dumps({"sequences": [described[0], described[1] | change]}))
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=root)) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def make(*words):
    return main(["workspace", *map(str, words)])


@pytest.mark.parametrize(("template", "file"), [("ltir", "ltir.zip"), ("vot-tir2016", "description.json")])
def test_a_download_is_loadable_under_the_official_protocol(tmp_path, site, template, file):
    assert make(tmp_path / "space", "--template", template, "--url", f"{site}/{file}") == 0
    workspace = Workspace.load(str(tmp_path / "space"))
    assert [(s.name, len(s), s.tags(1)) for s in workspace.dataset] == [
        (n, 5, ["occlusion"]) for n in ("birds", "crowd")
    ]
    assert (workspace.dataset["birds"].frame(4).image()[:, :, 0] == clip(5)[0][4]).all()
    assert (workspace.stack["baseline"].repetitions, workspace.stack["baseline"].skip_initialize) == (15, 5)
    assert set(workspace.registry.identifiers()) >= set(vot_trackers.names())
    assert not list((tmp_path / "space").rglob("*.zip"))
    shutil.rmtree(tmp_path / "site")  # A second time fetches nothing.
    assert make(tmp_path / "space", "--template", template, "--url", f"{site}/{file}") == 0


@pytest.mark.parametrize(
    ("file", "cause"),
    [
        ("no.zip", "404"),
        ("cut.zip", "cannot download"),
        ("page.zip", "page.zip: it is damaged"),
        ("page.json", "does not describe a VOT data set"),
        ("gap.json", "no.zip"),
        ("up.json", "points outside its folder"),
    ],
)
def test_a_failed_download_leaves_nothing_and_says_how_to_use_a_local_copy(tmp_path, site, capsys, file, cause):
    assert make(tmp_path / "new/space", "--template", "ltir", "--url", f"{site}/{file}") == 1
    error = capsys.readouterr().err
    assert cause in error and "--data" in error
    # What was fetched whole is kept for the next attempt.
    assert [path.name for path in tmp_path.glob("new/space/*")] == ["cache"] * (file == "gap.json")
    assert (tmp_path / "new").exists() == (file == "gap.json")


def test_making_it_again_keeps_every_file_and_restores_a_missing_one(tmp_path):
    folder = workspace_of(tmp_path)
    configure(folder, "MOSSE", arg_learning_rate="0.2")
    (folder / "results/mine.txt").write_text("mine")
    before, source = contents(folder), contents(tmp_path / "data")
    (folder / "stack.yaml").unlink()
    assert make(folder, "--data", tmp_path / "data") == 0
    assert (contents(folder), contents(tmp_path / "data")) == (before, source)


def test_changed_data_is_imported_again_and_the_old_sequences_are_kept(tmp_path):
    folder = workspace_of(tmp_path)
    before = contents(folder / "sequences")
    write_clip(tmp_path / "data/b", *clip(3))
    assert make(folder, "--data", tmp_path / "data") == 0
    assert Workspace.load(str(folder)).dataset.list() == ["a", "b"]
    assert contents(folder / "superseded/sequences-1") == before


@pytest.mark.parametrize("copy", [shutil.copy2, shutil.copyfile])
def test_data_that_has_moved_is_taken_from_its_new_place(tmp_path, copy):
    folder = workspace_of(tmp_path)
    frame = (folder / "sequences/a/00000003.png").read_bytes()
    shutil.copytree(tmp_path / "data", tmp_path / "moved", copy_function=copy)
    shutil.rmtree(tmp_path / "data")
    assert make(folder, "--data", tmp_path / "moved") == 0
    assert json.loads((folder / "origin.json").read_text())["source"] == str(tmp_path / "moved")
    assert (folder / "sequences/a/00000003.png").read_bytes() == frame


def test_the_demo_is_generated_once(tmp_path, monkeypatch):
    calls = []
    monkeypatch.setattr(synthetic, "write_scenes", lambda target: calls.append(write_clip(target / "a", *clip(3))))
    assert make(tmp_path) == make(tmp_path, "--template", "demo") == 0
    assert len(calls) == 1
    assert Workspace.load(str(tmp_path)).stack.title == "Synthetic thermal demo"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("space --data other", "already a workspace"),
        ("space --data data --template otb", "already a workspace"),
        ("mine --data data", "already holds results"),
        ("data/inner --data data", "inside the data"),
        ("mine/results/old.txt --data data", "is a file"),
        ("new --data nowhere", "not a file or folder"),
        ("new --data bad", "groundtruth.txt"),
        ("new --template otb", "give --data"),
        ("new --template demo --data data", "makes its own sequences"),
        ("new --url x", "--url is for"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_nothing(tmp_path, monkeypatch, capsys, words, cause):
    workspace_of(tmp_path)
    write_clip(tmp_path / "other", *clip(3))
    write_clip(tmp_path / "bad", clip(3)[0], clip(2)[1])
    (tmp_path / "mine/results").mkdir(parents=True)
    (tmp_path / "mine/results/old.txt").write_text("mine")
    monkeypatch.chdir(tmp_path)
    before = contents(tmp_path), sorted(tmp_path.rglob("*"))
    assert make(*words.split()) == 1
    assert cause in capsys.readouterr().err
    assert (contents(tmp_path), sorted(tmp_path.rglob("*"))) == before
