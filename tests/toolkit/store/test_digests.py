"""A tracker's record covers the code and weights that it runs, and nothing else."""

import json
import shutil
from pathlib import Path

import pytest

import vot_trackers
from tests.support.workspaces import ROOT, python
from vot_trackers.entry import channels
from vot_trackers.toolkit.store import digests

NAMES = vot_trackers.names()
READER = Path(*channels.read_image.__module__.split(".")[1:]).with_suffix(".py")
WATCHED = """\
import json, sys
opened = []
sys.addaudithook(lambda event, given: opened.append(str(given[0])) if event == "open" else None)
import vot_trackers.entry.{script}
vot_trackers.entry.loop.rehearse("{name}")
modules = [module.__file__ for name, module in sys.modules.items() if name.startswith("vot_trackers.")]
print(json.dumps(modules + [path for path in opened if path.startswith(str(vot_trackers.resources.MODELS))]))
"""


@pytest.fixture
def package(tmp_path, monkeypatch):
    """A copy of the source, which the digests then read."""
    copy = shutil.copytree(ROOT / "vot_trackers", tmp_path / "vot_trackers", ignore=shutil.ignore_patterns("__py*"))
    monkeypatch.setattr(digests, "_PACKAGE", copy)
    monkeypatch.setattr(digests, "MODELS", shutil.copytree(ROOT / "models", tmp_path / "models"))
    return copy


def outdated_by(path, edit):
    before = {name: digests.digest_tracker(name) for name in NAMES}
    text = path.read_text()
    assert edit(text) != text
    path.write_text(edit(text))
    return {name for name in NAMES if digests.digest_tracker(name) != before[name]}


@pytest.mark.parametrize(
    ("file", "outdated"),
    [
        (READER, NAMES),
        ("entry/loop.py", NAMES),
        ("core/tracker.py", NAMES),
        ("trackers/tircf/tracker.py", ["TIRCF"]),
        ("trackers/mosse.py", ["MOSSE", "TBOOST"]),
        ("features/gist/__init__.py", ["DSST_GIST", "SRDCF_GIST"]),
        ("footage/files/video.py", []),
        ("toolkit/running/evaluation.py", []),
        ("__init__.py", []),
    ],
)
def test_a_change_outdates_the_trackers_that_run_it(package, file, outdated):
    assert outdated_by(package / file, lambda text: f"{text}\nCHANGED = 1\n") == set(outdated)


def test_a_recipe_outdates_its_own_tracker(package):
    assert outdated_by(package / "catalog.py", lambda text: text.replace("PixelHog()", "PixelHog(1)")) == {"DSST_HOG"}


def test_comments_docstrings_and_line_ends_outdate_nothing(package):
    def reword(text):
        return "# A remark.\n\n" + text.replace('    """', '    """Reworded. ').replace("\n", "\r\n")

    assert outdated_by(package / "core/box.py", reword) == set()


def test_new_files_and_weights_are_found_through_the_code_that_names_them(package):
    (package / "trackers/tircf/extra.py").write_text("def load():\n    return MODELS / 'extra.bin'\n")
    (weights := package.parent / "models/extra.bin").write_text("1")
    lazy = "\ndef later():\n    from . import extra\n"
    assert outdated_by(package / "trackers/tircf/tracker.py", lambda text: text + lazy) == {"TIRCF"}
    assert outdated_by(weights, lambda text: "2") == {"TIRCF"}


@pytest.mark.parametrize("name", ["TIRCF", "MOSSE"])
def test_the_record_covers_all_that_a_real_process_loads(name):
    code, output = python("-c", WATCHED.format(script=name.lower(), name=name))
    assert code == 0, output
    loaded = set(map(Path, json.loads(output.splitlines()[-1])))
    assert {path.name for path in loaded - digests.tracker_files(name)} <= {"catalog.py", "resources.py"}


def test_the_digest_is_the_same_under_every_python(tmp_path):
    """The value was computed under Python 3.11, 3.12 and 3.13."""
    (tmp_path / "mine.py").write_text(
        "class A:\n    def f(self, x=-1.5):\n        return f'{x!r:{x}>9}é{\"a\"}', u''\n", "utf-8"
    )
    assert digests.digest_class("mine", [tmp_path]) == "aecffd5ac850c123"
