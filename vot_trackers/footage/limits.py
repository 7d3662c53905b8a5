"""The limit on a frame's size, for readers that can tell it from a header."""

from vot_trackers.core.frames import MAX_PIXELS
from vot_trackers.errors import InputError


def check_size(name: object, width: int, height: int) -> None:
    """Refuse, before anything is decoded, a source that announces frames past the limit."""
    if width * height > MAX_PIXELS:
        raise InputError(f"{name}: a frame is {width}x{height}, and the limit is {MAX_PIXELS:,} pixels")
