"""What is known of all targets on one frame. Every way of tracking gives these, and every output takes them."""

from collections.abc import Mapping

from vot_trackers.core.tracker import Estimate
from vot_trackers.footage.stream import Exposure
from vot_trackers.tracking.prompts import Target

SURE = 0.6  # the confidence under which a box is doubtful


class Estimates(dict[Target, Estimate]):
    """One frame's estimates by target, with the `frame` itself, its `number` and its `time` in seconds or None.

    Three sets name the targets whose box was given (`prompted`), is worth a look (`doubtful`), or was kept while the
    target was hidden (`occluded`).
    """

    def __init__(self, exposure: Exposure, estimates: Mapping[Target, Estimate]) -> None:
        super().__init__(estimates)
        self.exposure, self.number, self.frame, self.time = exposure, exposure.number, exposure.pixels, exposure.time
        self.prompted: set[Target] = set()
        self.doubtful: set[Target] = set()
        self.occluded: set[Target] = set()

    @property
    def found(self) -> dict[Target, Estimate]:
        """The estimates without those of lost targets."""
        return {target: estimate for target, estimate in self.items() if estimate.found}
