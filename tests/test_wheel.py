"""The wheel, installed away from the checkout in a path with a space, and with no kernel compiled yet."""

import os
import shutil
import site
import venv

import numpy as np

from tests.support.workspaces import ROOT, clip, configure, python, regions, vot, write_clip


def test_plain_vot_commands_work_from_a_cold_wheel(tmp_path):
    source, home = tmp_path / "source", tmp_path / "my venv"
    for name in ("vot_trackers", "models", "workspace_templates"):
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("setup.cfg", "setup.py", "pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    code, output = python("-m", "build", "--wheel", "--no-isolation", source)
    assert code == 0, output
    venv.create(home, symlinks=True)
    (packages,) = home.glob("lib/*/site-packages")
    shutil.unpack_archive(next(source.glob("dist/*.whl")), packages, "zip")
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    assert (packages / "vot_trackers/models/deep_irs.onnx").is_file()

    folder, (frames, boxes) = tmp_path / "my space", clip()
    write_clip(tmp_path / "a", frames, boxes)
    environment = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
    keys = {"interpreter": home / "bin/python", "env": environment}
    assert python("-m", "vot_trackers", "workspace", folder, "--data", "a", cwd=tmp_path, **keys)[0] == 0
    configure(folder, "DSST_HOG", timeout="3")  # less than compiling takes
    output = vot(folder, "evaluate", "DSST_HOG", **keys)[1]
    assert "Evaluation concluded successfuly" in output and "DSST_HOG: Compiling the tracker" in output
    script = "from vot_trackers.rehearsal import rehearse; rehearse('DSST_HOG')"
    assert python("-c", script, cwd=tmp_path, **keys) == (0, "")  # Once compiled, it says nothing.
    assert list(packages.rglob("*.nbi"))
    np.testing.assert_allclose(regions(folder, "DSST_HOG", "a")[1:], boxes[1:], atol=1.5)
    assert vot(folder, "report", "--name", "out", **keys)[0] == 0
    assert "DSST_HOG" in (folder / "reports/out/report.html").read_text()
