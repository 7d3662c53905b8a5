"""A tracker's process serves one sequence after another, and ends with the program."""

import subprocess
import sys

PROGRAM = """
from unittest.mock import Mock
from vot_trackers.toolkit.running import sessions

sessions._IDLE_SECONDS = 3600
sessions.compat.log_to, sessions.compat.SingleTarget = Mock(), lambda runtime: runtime
for name in "first", "second":
    runtime = Mock(initialize=lambda name=name: print(name, "starts"), stop=lambda name=name: print(name, "ends"))
    session = sessions.Session(runtime, "key")
    session.initialize()
    session.stop()
"""


def test_an_idle_process_is_used_again_and_does_not_hold_up_the_exit():
    done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True, timeout=120, check=True)
    assert done.stdout.splitlines() == ["first starts", "first starts", "first ends"]
