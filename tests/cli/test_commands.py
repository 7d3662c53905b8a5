"""The command and the package as such: what they load, and what they say without the toolkit."""

import configparser

import pytest
from packaging.requirements import Requirement

import vot_trackers
from tests.support.workspaces import ROOT, clip, python, write_clip
from vot_trackers.cli import main

MAIN = "import sys; from vot_trackers.cli import main\ntry: sys.exit(main(sys.argv[1:]))\nfinally: print(*sys.modules)"
NO_TOOLKIT = "import sys; sys.modules.update(dict.fromkeys(['vot', 'trax', 'attributee', 'pylatex']))\n" + MAIN


def requirements():
    config = configparser.ConfigParser()
    config.read(ROOT / "setup.cfg")
    lists = {"plain": config["options"]["install_requires"], **config["options.extras_require"]}
    return {name: list(map(Requirement, text.strip().splitlines())) for name, text in lists.items()}


@pytest.mark.parametrize("words", ["--help", "list", "run --help"])
def test_help_and_the_list_load_no_library(words):
    code, output = python("-c", MAIN, *words.split())
    assert code == 0 and not {"numpy", "numba", "cv2", "vot"} & set(output.splitlines()[-1].split())


@pytest.mark.parametrize("words", [["list", "MOSSE"], []])
def test_a_usage_error_shows_no_password(capsys, words):
    with pytest.raises(SystemExit):
        main([*words, "rtsp://me:hush@127.0.0.1/a"])
    assert "rtsp://***@127.0.0.1/a" in capsys.readouterr().err


def test_every_public_name_loads_and_no_other():
    assert all(getattr(vot_trackers, name).__name__ == name for name in vot_trackers.__all__)
    assert set(vot_trackers.__all__) < set(dir(vot_trackers)) and not hasattr(vot_trackers, "creat")


def test_without_the_toolkit_tracking_works_and_a_run_says_what_is_missing(tmp_path):
    folder = write_clip(tmp_path / "a", *clip(3))
    code, output = python("-c", NO_TOOLKIT, "track", folder, "--box", "20,12,20,16", "--tracker", "MOSSE")
    assert code == 0 and "\n2,2" in output
    for words in (["run", tmp_path], ["show", tmp_path, "a", "--video", tmp_path / "a.mp4"]):
        code, output = python("-c", NO_TOOLKIT, *words)
        assert code == 1 and "needs the VOT toolkit" in output and "Traceback" not in output


@pytest.mark.parametrize(
    ("system", "machine", "toolkit"),
    [
        ("linux", "x86_64", True),
        ("win32", "AMD64", True),
        ("linux", "aarch64", False),
        ("darwin", "arm64", False),
        ("darwin", "x86_64", False),
    ],
)
def test_the_toolkit_comes_where_trax_has_a_wheel(system, machine, toolkit):
    lists, platform = requirements(), {"sys_platform": system, "platform_machine": machine}
    left_out = {
        need.name: need.specifier for need in lists["plain"] if need.marker and not need.marker.evaluate(platform)
    }
    assert left_out == ({} if toolkit else {need.name: need.specifier for need in lists["toolkit"]})


def test_every_dependency_has_a_floor_and_a_known_good_version_above_it():
    lines = (line.split()[0] for line in (ROOT / "versions.txt").read_text().splitlines() if "==" in line)
    known = dict(line.split("==") for line in lines)
    for extra, needs in requirements().items():
        for need in needs:
            assert {">=", "=="} & {bound.operator for bound in need.specifier}, need
            assert extra not in ("plain", "cluster", "test") or known[need.name.lower()] in need.specifier, need
