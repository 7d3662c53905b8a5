"""Placing a maximum between its samples."""

from vot_trackers.numerics.simd import inline


@inline
def summit(before: float, height: float, after: float) -> tuple[float, float]:
    """The offset and the further rise of the parabola through three values."""
    offset = (after - before) / (4 * height - 2 * (before + after) + 1e-9)
    return offset, (after - before) * offset / 4
