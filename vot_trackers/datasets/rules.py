"""How a benchmark's own toolkit scores one pass. `toolkit.analyses.official` applies these rules."""

from dataclasses import dataclass
from typing import Literal


def matlab_range(steps: int) -> tuple[float, ...]:
    """0:1/steps:1 as MATLAB rounds it, counting from both ends. Integer boxes tie with thresholds, so this matters."""
    step = 1 / steps
    return tuple(k * step if 2 * k <= steps else 1 - (steps - k) * step for k in range(steps + 1))


@dataclass(frozen=True)
class Rules:
    measures: tuple[str, ...] = ("success", "precision")  # the first one orders the trackers
    overlaps: tuple[float, ...] = matlab_range(20)  # the thresholds of success
    trapezoid: bool = False  # Success is the area under its curve, and not the mean of its points.
    pixels: int = 20  # the threshold of precision
    strictly_within: bool = False  # A distance equal to the threshold misses.
    normalised_at: int | None = None  # hundredths of the box; None takes the mean over 0 to 50
    pooled: bool = False  # Frames weigh equally, and not sequences.
    from_otb: bool = False  # The first answer is the truth; a truth with a value <= 0 fails success, passes precision.
    repair: Literal["all NaN", "any NaN"] | None = None  # Such a row, or one with a side <= 0, takes the row before.
    drops_zero_curves: bool = False  # A sequence that scores 0 at every threshold is left out.
    inclusive_ends: bool = True  # Overlap is computed with x + w - 1 as the last pixel, which rounds differently.
    spare_rows: bool = True  # Results that are longer than the truth are cut.
    missing_rows: float = 0  # Results may be this much shorter than the truth, which is then cut.
    rounds_corners: bool = False  # Eight numbers become n1, n2, n3 - n1, n6 - n2, each rounded.
