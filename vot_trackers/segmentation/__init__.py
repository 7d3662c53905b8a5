"""The object at a click or in a rough box, and its pixels."""

from vot_trackers.segmentation.selection import select, silhouette

__all__ = ["select", "silhouette"]
