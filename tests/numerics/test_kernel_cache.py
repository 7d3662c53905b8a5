"""Numba's cache, in a copy of the package that has none yet."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import vot_trackers

PROGRAM = """
import numpy as np
from vot_trackers.numerics import response
print(response.__file__)
print(round(response.peak_to_sidelobe(np.eye(8, dtype=np.float32), 0, 0), 2))
"""


@pytest.fixture
def install(tmp_path):
    source = Path(vot_trackers.__file__).parent
    return shutil.copytree(source, tmp_path / "vot_trackers", ignore=shutil.ignore_patterns("__pycache__"))


def launch(install, home):
    env = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    env |= {"HOME": str(home), "XDG_CACHE_HOME": str(home / "cache")}
    return subprocess.Popen([sys.executable, "-c", PROGRAM], cwd=install.parent, env=env, stdout=subprocess.PIPE)


def assert_works(process, install):
    path, value = process.communicate()[0].decode().splitlines()
    assert (process.returncode, value) == (0, "3.46")  # 3 ones among the 39 cells outside the peak's 5x5
    assert Path(path).is_relative_to(install)


def test_two_first_runs_at_once(install, tmp_path):
    for process in [launch(install, tmp_path), launch(install, tmp_path)]:
        assert_works(process, install)
    assert list(install.rglob("*.nbi"))
    assert_works(launch(install, tmp_path), install)


@pytest.mark.parametrize("writable_home", [True, False])
def test_a_read_only_install(install, tmp_path, writable_home):
    # A file where a folder is needed stops even root, which permissions would not.
    for package in install.rglob("__init__.py"):
        (package.parent / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if writable_home else home.touch()
    assert_works(launch(install, home), install)
    assert bool(list(tmp_path.rglob("*.nbi"))) == writable_home


def zeroed_middle(data):
    return data[: len(data) // 2] + bytes(200) + data[len(data) // 2 + 200 :]


TINY = """
import resource, sys
from vot_trackers.numerics.simd import kernel
@kernel
def tiny(x):
    return x + 1
if sys.argv[1:]:  # Longer files cannot be written, as on a disk that is nearly full.
    resource.setrlimit(resource.RLIMIT_FSIZE, (int(sys.argv[1]),) * 2)
print(tiny(1), "compiled" if tiny.stats.cache_misses else "loaded")
"""


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny.py").write_text(TINY)
    env = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    command = [sys.executable, "-B", tmp_path / "tiny.py"]
    return lambda *limit: subprocess.check_output([*command, *limit], env=env, text=True).strip()


def test_a_damaged_file_is_compiled_again_and_replaced(tiny, tmp_path):
    assert tiny() == "2 compiled"
    for ending, damage in ("nbc", lambda data: data[:500]), ("nbc", zeroed_middle), ("nbi", lambda data: data[:40]):
        (file,) = tmp_path.rglob(f"*.{ending}")
        file.write_bytes(damage(file.read_bytes()))
        assert tiny() == "2 compiled"
    assert tiny() == "2 loaded"


def test_a_full_disk_stops_nothing_and_brings_back_no_older_code(tiny, tmp_path):
    assert tiny("0") == tiny() == "2 compiled"
    (tmp_path / "tiny.py").write_text(TINY.replace("x + 1", "x + 20"))
    assert tiny("2000") == "21 compiled"  # room for the index, and not for the code
    assert tiny() == "21 compiled"


HELPERS = """
from vot_trackers.numerics.simd import inline, kernel
GAIN = 2
@inline
def inner(x):
    return x + 1
@kernel
def outer(x):
    return inner(x)
"""
KERNELS = """
from vot_trackers import helpers
from vot_trackers.numerics.simd import kernel, splat, total
from vot_trackers.helpers import GAIN, outer
@kernel
def nested(x):
    return outer(x)
@kernel
def dotted(x):
    return helpers.inner(x)
@kernel
def constant(x):
    return int(total(splat(x) + GAIN))
for each in nested, dotted, constant:
    print(each(1), "compiled" if each.stats.cache_misses else "loaded")
"""


def test_an_edit_in_another_file_recompiles_just_the_kernels_that_use_it(install):
    def after(file, old, new):
        (install / file).write_text((install / file).read_text().replace(old, new))
        command = [sys.executable, "-B", "-m", "vot_trackers.kernels"]
        return subprocess.check_output(command, cwd=install.parent, text=True).splitlines()

    (install / "helpers.py").write_text(HELPERS)
    (install / "kernels.py").write_text(KERNELS)
    assert after("helpers.py", "", "") == ["2 compiled", "2 compiled", "48 compiled"]
    assert after("helpers.py", "x + 1", "x + 5") == ["6 compiled", "6 compiled", "48 loaded"]
    assert after("helpers.py", "GAIN = 2", "# A comment.\nGAIN = 3") == ["6 loaded", "6 loaded", "64 compiled"]
    assert after("numerics/simd.py", '"add": "fadd"', '"add": "fsub"') == ["6 compiled", "6 compiled", "-32 compiled"]


def test_a_stored_kernel_runs_without_the_compiler():
    code = f"{PROGRAM}import sys; print('numba.np.arraymath' in sys.modules)"
    _, second = (subprocess.check_output([sys.executable, "-c", code], text=True).split() for _ in range(2))
    assert second[-2:] == ["3.46", "False"]
