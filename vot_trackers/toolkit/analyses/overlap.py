"""The toolkit's pixel overlap for upright boxes, on all frames at once."""

import numpy as np


def pixel_overlaps(first: np.ndarray, second: np.ndarray, size: tuple[int, int]) -> np.ndarray:
    """Equals `vot.region.calculate_overlap`, which draws each pair, for rows of x, y, w, h; NaN where one is NaN."""
    # Coordinates come first and frames last, since NumPy is slow along a short last axis.
    boxes, limits = np.array([first.T, second.T], np.float32).round().astype(float), np.array(size)[:, None]
    starts, stops = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
    start, stop = starts.min(axis=0), stops.max(axis=0)
    starts, stops = starts.clip(0, limits), stops.clip(0, limits)
    common = (stops.min(axis=0) - starts.max(axis=0)).clip(0).prod(axis=0)
    overlaps = common / ((stops - starts).clip(0).prod(axis=1).sum(axis=0) - common).clip(1)
    # The toolkit's answers where both boxes together, or what the image shows of them, are at most a pixel thick.
    overlaps[(np.minimum(stop, limits) - start.clip(0) <= 1).any(axis=0)] = 0
    overlaps[(stop - start <= 1).any(axis=0)] = 1
    return overlaps
