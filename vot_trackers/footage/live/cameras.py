"""Live video from a camera: one that is plugged in, or one that serves RTSP."""

import re
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from vot_trackers.core.types import Shape
from vot_trackers.errors import InputError
from vot_trackers.footage.ffmpeg import av
from vot_trackers.footage.files.infiray import DOUBLE_SHAPE
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.files.video import HURRY, read_video
from vot_trackers.footage.live.addresses import Address
from vot_trackers.footage.stream import Footage, Live, stalled

Wish = dict[str, str]  # options for FFmpeg
_PICTURE = DOUBLE_SHAPE[0] // 2, DOUBLE_SHAPE[1]  # an InfiRay's mode without the counts
_RATES = 30.0, 25.0, 9.0, 60.0, 50.0, 29.97, 27.0, 24.0, 20.0, 15.0, 10.0, 8.7, 7.5, 5.0
_MODE = re.compile(r"([0-9]+x[0-9]+)@\[[0-9.]+ ([0-9.]+)\]fps")


@contextmanager
def read_rtsp(address: Address, stream: int | None, timeout: float) -> Iterator[Footage]:
    name, user, password = address.name, quote(address.user, safe=""), quote(address.password, safe="")
    options = {**HURRY, "rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}  # UDP loses parts of frames.
    url, began = (
        address.url.replace("://", f"://{user}:{password}@" if user or password else "://", 1),
        time.monotonic(),
    )
    with ExitStack() as stack:
        try:
            footage = stack.enter_context(
                read_video(name, url, live=Live(timeout), stream=stream, options=options, timeout=timeout)
            )
        except InputError as error:
            raise stalled(name, timeout) if time.monotonic() - began >= timeout else error from None
        yield footage


@contextmanager
def read_device(device: int | Path, raw: Raw | None, timeout: float) -> Iterator[Footage]:
    """A thermal camera offers its counts beside an 8-bit picture, so the counts are asked for first."""
    if sys.platform == "linux":
        driver, source = "v4l2", str(device if isinstance(device, Path) else f"/dev/video{device}")
        wishes: Callable[[list[str]], Iterator[Wish]] = _linux_wishes
    elif sys.platform == "darwin":
        driver, source, wishes = "avfoundation", f"{device}:none", _macos_wishes
    else:
        raise InputError("cameras are opened on Linux and macOS only")
    name = f"camera {device}" + f" ({source})" * (str(device) != source)

    def connect(stack: ExitStack, size: Shape | None) -> Footage:
        said: list[str] = []
        for wish in wishes(said):
            options = {**HURRY, **wish, **({"video_size": f"{size[1]}x{size[0]}"} if size else {})}
            try:
                with _listening(said):
                    return stack.enter_context(
                        read_video(name, source, live=Live(timeout), format=driver, options=options)
                    )
            except InputError as error:
                failure = error
        raise failure

    with ExitStack() as stack:
        footage = connect(stack, (raw.height, raw.width) if raw else None)
        if not raw and footage.shape == _PICTURE:
            for size in DOUBLE_SHAPE, _PICTURE:
                stack.close()
                try:
                    if (footage := connect(stack, size)).shape == size:  # Linux gives the nearest size unasked.
                        break
                except InputError:
                    if size == _PICTURE:
                        raise
        yield footage


def _linux_wishes(said: list[str]) -> Iterator[Wish]:
    yield from ({"input_format": "gray16le"}, {})


def _macos_wishes(said: list[str]) -> Iterator[Wish]:
    """It opens only at a rate that the camera offers. FFmpeg lists those when it fails; the usual ones come after."""
    tried = set()
    while True:
        modes = [(size, float(rate)) for size, rate in _MODE.findall("".join(said))]
        untried = [mode for mode in (*modes, *(("", rate) for rate in _RATES)) if mode not in tried]
        if not untried:
            return
        size, rate = untried[0]
        tried.add((size, rate))
        yield {"framerate": f"{rate:.3f}", "pixel_format": "yuyv422", **({"video_size": size} if size else {})}


@contextmanager
def _listening(said: list[str]) -> Iterator[None]:
    """Collect FFmpeg's complaints."""
    level = av.logging.get_level()
    with av.logging.Capture() as logs:
        av.logging.set_level(av.logging.ERROR)
        try:
            yield
        finally:
            av.logging.set_level(level)
            said.extend(message for _, _, message in logs)
