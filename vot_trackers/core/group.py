"""What the trackers of several targets in one film have in common."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any


@dataclass
class Company:
    """Work that belongs to a frame is done by the first tracker that needs it, and kept here for the others."""

    trackers: Collection[Any] = ()
    frame: int = 0  # counts the frames that have been shown to them
    work: Any = None
    done: int = 0  # the frame that `work` has reached
