"""onnxruntime's telemetry is off before the library loads, whichever way leads to it."""

import os
import subprocess
import sys

import numpy as np
import pytest

STAND_IN = 'import os, pathlib\npathlib.Path("setting").write_text(os.environ["ORT_DISABLE_TELEMETRY"])\nos._exit(0)\n'
FRAME = "import numpy, vot_trackers as v; frame = numpy.eye(40);"


@pytest.mark.parametrize(
    "arguments",
    [
        ["-c", FRAME + "t = v.create(); t.init(frame, (9, 9, 9, 9)); t.update(frame.T[::-1])"],
        ["-c", FRAME + "v.create('DSST_IRS').init(frame, (9, 9, 9, 9))"],
        ["-c", FRAME + "v.select(frame, (9, 9))"],
        ["-c", "import benchmarks, onnxruntime"],
        ["-m", "vot_trackers", "track", "frames.raw", "--raw", "40x40:uint8", "--box", "9,9,9,9"],
        ["-m", "vot_trackers.entry.tircf"],
    ],
)
def test_the_setting_is_made_before_the_library_loads(tmp_path, pytestconfig, arguments):
    (tmp_path / "onnxruntime.py").write_text(STAND_IN)
    np.random.default_rng(0).integers(0, 255, (3, 40, 40), np.uint8).tofile(tmp_path / "frames.raw")
    paths = os.pathsep.join([str(tmp_path), str(pytestconfig.rootpath)])
    settings = {**os.environ, "PYTHONPATH": paths, "ORT_DISABLE_TELEMETRY": "0"}
    subprocess.run([sys.executable, *arguments], cwd=tmp_path, env=settings, input=b"", capture_output=True)
    assert (tmp_path / "setting").read_text() == "1"
