from contextlib import ExitStack, closing

import anyio
import numpy as np
import pytest

from tests.support.scenes import render
from vot_trackers import Box, open_frames
from vot_trackers.review.recording import Review
from vot_trackers.review.server import serving
from vot_trackers.tracking.both_ways import BothWays

# anyio loads this on first use, and pytest then parses its source. On the server's thread that can meet another
# thread's parsing of a .npy header, which Python 3.11 does not bear.
_ = anyio.open_file


@pytest.fixture
def truth():
    """Forty frames: empty until frame 10, then a target walks to the right."""
    return [None] * 10 + [Box(20 + 2 * step, 40, 24, 30) for step in range(30)]


@pytest.fixture
def clip(tmp_path, truth):
    np.save(tmp_path / "night.npy", np.array(render(truth), np.uint16) + 7000)
    return tmp_path / "night.npy"


@pytest.fixture
def serve():
    """Serves a source in this process, and gives the page's address."""
    with ExitStack() as stack:

        def start(source, prompts=None, **opening):
            engine = BothWays(open_frames(source, **opening), "DSST_HOG")
            return stack.enter_context(serving(stack.enter_context(closing(Review(engine, prompts)))))

        yield start
