import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

import vot_trackers  # noqa: F401  It turns onnxruntime's telemetry off, before any test loads that.

# No deadline: the first call of a kernel compiles it.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds `thermal/`, `radiometric/` and `otb/`."""
    folder = os.environ.get("VOT_TRACKERS_DATA")
    if not folder:
        pytest.skip("needs real footage: set VOT_TRACKERS_DATA to its folder")
    return Path(folder)


@pytest.fixture(scope="session", autouse=True)
def state_folder(tmp_path_factory):
    """The commands remember their outputs here, and not in the user's own folder."""
    os.environ["XDG_STATE_HOME"] = str(tmp_path_factory.mktemp("state"))
