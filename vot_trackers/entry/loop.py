"""The TraX loop that every entry script runs."""

import faulthandler
import gc
import os
import signal
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import trax
from numba.core.event import TimingListener, install_listener

from vot_trackers import catalog, entry
from vot_trackers.entry import channels, options
from vot_trackers.errors import InputError
from vot_trackers.numerics import compiling
from vot_trackers.rehearsal import rehearse

# From the texts of its options to a tracker, whose `update` gives a box and a confidence.
Factory = Callable[[dict[str, str]], Any]
Prepared = tuple[Factory, list[str]]  # with the channels that the tracker gets


def serve(name: str) -> None:
    """Answer the toolkit with one of our trackers."""

    def prepare() -> Prepared:
        names = channels.chosen((), most=1)
        with ExitStack() as held, install_listener("numba:compile", compiling.FirstCompile(lambda: _queue(name, held))):
            rehearse(name)
        return lambda texts: catalog.create(name, **catalog.parse_options(name, texts)), names

    converse(name, prepare)


def converse(name: str, prepare: Callable[[], Prepared]) -> None:
    """Answer the toolkit until it quits. An error ends the session with its cause, and the process with code 1."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler cannot interrupt TraX's wait.
    with _private_pipe():
        server = None
        try:
            factory, names = prepare()  # Before the greeting: the toolkit starts its clock only after that.
            gc.freeze()  # A collection that scans all imports would count in some frame's time.
            server = _greet(name, names)
            _answer(server, factory, names)
        except Exception as error:
            expected = isinstance(error, InputError | OSError | trax.TraxException)
            cause = str(error) if expected else f"{type(error).__name__}: {error}"
            print(cause if expected else traceback.format_exc(), file=sys.stderr)
            reason = _ascii(" ".join(cause.split()))
        else:
            return
    with suppress(trax.TraxException):  # The toolkit may have gone.
        if not server:  # It hears a reason only in answer to a request.
            server = _greet(name, os.environ.get(entry.THERMAL_VARIABLE, "").split())
            server.wait()
        server.quit(reason)
    sys.exit(1)


def _queue(name: str, held: ExitStack) -> None:
    """Tell the user why the start is slow. Of several processes, one compiles and the others then load its kernels."""
    if path := os.environ.get(entry.LOCK_VARIABLE):
        from filelock import FileLock, Timeout

        try:
            held.enter_context(FileLock(path, timeout=0))
        except Timeout:
            held.enter_context(FileLock(path))
            return
    os.write(int(os.environ["TRAX_OUT"]), f"{entry.NOTICE}{name}: {compiling.MESSAGE}\n".encode())


def _greet(name: str, names: list[str]) -> trax.Server:
    # TraX hands a tracker that takes only rectangles the bounding box of a polygon or mask.
    declared = names or ["color"]
    return trax.Server([trax.Region.RECTANGLE], [trax.Image.PATH], declared, name, tracker_family="vot-trackers")


def _answer(server: trax.Server, factory: Factory, names: list[str]) -> None:
    tracker = None
    with install_listener("numba:compiler_lock", TimingListener()) as compiler:
        compiled = 0.0
        while (request := server.wait()).type != trax.TraxStatus.QUIT:
            files = {channel: Path(image.path()) for channel, image in request.image.items()}
            frame = channels.read_frame(files, names)
            if tracker is None:
                tracker = factory(options.received(request.properties.dict()))
            try:
                if request.type == trax.TraxStatus.INITIALIZE:
                    box, confidence = request.objects[0][0].bounds(), 1.0
                    tracker.init(frame, box)
                else:
                    box, confidence = tracker.update(frame)
            except InputError as error:
                raise InputError(f"{files[max(files)].name}: {error}") from None
            properties = {"confidence": round(confidence, 6)}
            if compiler.done and compiler.duration > compiled:
                properties[entry.COMPILE_PROPERTY], compiled = compiler.duration - compiled, compiler.duration
            server.status([(trax.Rectangle.create(*box), properties)])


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
