"""TIRCF, this project's own tracker. docs/tircf.md describes the method."""

from vot_trackers.trackers.tircf.tracker import Tircf, TircfOptions

__all__ = ["Tircf", "TircfOptions"]
