"""Live video from a camera: one that is plugged in, or one that serves RTSP."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import quote

from vot_trackers.errors import InputError
from vot_trackers.footage.files.raw import Raw
from vot_trackers.footage.files.video import HURRY, read_video
from vot_trackers.footage.live.addresses import Address
from vot_trackers.footage.stream import Footage, Live, stalled


@contextmanager
def read_rtsp(address: Address, timeout: float) -> Iterator[Footage]:
    name, user, password = address.name, quote(address.user, safe=""), quote(address.password, safe="")
    options = {**HURRY, "rtsp_flags": "prefer_tcp", "allowed_media_types": "video"}  # UDP loses parts of frames.
    url, began = (
        address.url.replace("://", f"://{user}:{password}@" if user or password else "://", 1),
        time.monotonic(),
    )
    with ExitStack() as stack:
        try:
            footage = stack.enter_context(read_video(name, url, live=Live(timeout), options=options, timeout=timeout))
        except InputError as error:
            raise stalled(name, timeout) if time.monotonic() - began >= timeout else error from None
        yield footage


@contextmanager
def read_device(device: int | Path, raw: Raw | None, timeout: float) -> Iterator[Footage]:
    """A thermal camera offers its counts beside an 8-bit picture, so the counts are asked for first."""
    options = {**HURRY, **({"video_size": f"{raw.width}x{raw.height}"} if raw else {})}
    if sys.platform == "linux":
        driver, source = "v4l2", str(device if isinstance(device, Path) else f"/dev/video{device}")
        wishes = [{"input_format": "gray16le"}, {}]
    elif sys.platform == "darwin":
        driver, source, wishes = "avfoundation", f"{device}:none", [{"framerate": "30"}, {"framerate": "9"}, {}]
    else:
        raise InputError("cameras are opened on Linux and macOS only")
    name = f"camera {device}" + f" ({source})" * (str(device) != source)
    with ExitStack() as stack:
        for wish in wishes:
            try:
                reader = read_video(name, source, live=Live(timeout), format=driver, options={**options, **wish})
                footage = stack.enter_context(reader)
                break
            except InputError:
                if not wish:
                    raise
        yield footage
