"""TIRCF, this project's own tracker. docs/tircf.md describes the method."""

from vot_trackers.trackers.tircf.parameters import TircfOptions
from vot_trackers.trackers.tircf.tracker import Tircf

__all__ = ["Tircf", "TircfOptions"]
