"""The TraX loop that every entry script runs."""

import faulthandler
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import trax
from numba.core.event import TimingListener, install_listener

from vot_trackers import catalog
from vot_trackers.core.tracker import Estimate
from vot_trackers.entry import CHANNEL_VARIABLE, COMPILE_PROPERTY
from vot_trackers.entry.rehearsal import rehearse
from vot_trackers.errors import InputError
from vot_trackers.footage.sources.frames import read_image


def serve(name: str) -> None:
    """Answer the toolkit until it quits. An error ends the session with its cause, and the process with code 1."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler cannot interrupt TraX's wait.
    channel = os.environ.get(CHANNEL_VARIABLE, "color")
    with _private_pipe():
        server = None
        try:
            # Before the greeting: the toolkit starts its timeout and its clock only after that.
            rehearse(name)
            server = _greet(name, "ir" if channel == "ir" else "color")
            if channel not in ("color", "ir"):
                raise InputError(f"{CHANNEL_VARIABLE} must be color or ir, not {channel!r}")
            _answer(server, name, channel)
        except Exception as error:
            expected = isinstance(error, InputError | OSError | trax.TraxException)
            cause = str(error) if expected else f"{type(error).__name__}: {error}"
            print(cause if expected else traceback.format_exc(), file=sys.stderr)
            reason = _ascii(" ".join(cause.split()))
        else:
            return
    if server:
        server.quit(reason)
    sys.exit(1)


def _greet(name: str, channel: str) -> trax.Server:
    # TraX hands a tracker that takes only rectangles the bounding box of a polygon or mask.
    return trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], [channel], name, tracker_family="vot-trackers")


def _answer(server: trax.Server, name: str, channel: str) -> None:
    tracker = None
    with install_listener("numba:compiler_lock", TimingListener()) as compiler:
        compiled = 0.0
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            path = Path(request.image[channel].path())
            frame = read_image(path)
            if tracker is None:
                tracker = catalog.create(name, **catalog.parse_options(name, request.properties.dict()))
            try:
                if request.type == trax.TraxStatus.INITIALIZE:
                    estimate = Estimate(request.objects[0][0].bounds(), 1.0)
                    tracker.init(frame, estimate.box)
                else:
                    estimate = tracker.update(frame)
            except InputError as error:
                raise InputError(f"{path.name}: {error}") from None
            properties = {"confidence": round(estimate.confidence, 6)}
            if compiler.done and compiler.duration > compiled:
                properties[COMPILE_PROPERTY], compiled = compiler.duration - compiled, compiler.duration
            server.status([(trax.Rectangle.create(*estimate.box), properties)])


@contextmanager
def _private_pipe() -> Iterator[None]:
    """Keep the pipe for TraX, which a non-ASCII byte or an open line would break. Other output follows at the end."""
    pipe = os.dup(1)
    os.environ["TRAX_OUT"] = str(pipe)
    faulthandler.enable(pipe)
    with tempfile.TemporaryFile() as held:
        os.dup2(held.fileno(), 1)
        os.dup2(held.fileno(), 2)
        try:
            yield
        finally:
            sys.stdout.flush()
            sys.stderr.flush()
            held.seek(0)
            if text := held.read().decode(errors="replace").rstrip():
                os.write(pipe, f"{_ascii(text)}\n".encode())


def _ascii(text: str) -> str:
    return text.encode("ascii", "backslashreplace").decode()
