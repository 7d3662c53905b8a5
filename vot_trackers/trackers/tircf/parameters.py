"""TIRCF's options, which users set, and its parameters, which tuning sets.

A parameter's range is the one that `benchmarks.quality.tune` searches. "Size" is the target's, sqrt(w h); "quality"
is the height of a peak of the filter's response over the usual height.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from vot_trackers.core.options import Options, option


@dataclass(frozen=True, kw_only=True)
class TircfOptions(Options):
    window: float = option(3.4, 2, 8, "side of the square window, in target sizes")
    learning_rate: float = option(0.03, 0, 1, "of the filter, per frame; 0 keeps the first frame's")
    motion_weight: float = option(1.2, 0, 10, "of the motion channels, against the edges")
    tone_weight: float = option(1.5, 0, 10, "of the grey-level channels, against the edges")
    velocity_rate: float = option(0.1, 0, 1, "of the motion model, per frame; 0 predicts no motion")
    size_gain: float = option(0.3, 0, 1, "share of the measured change of size applied per frame; 0 fixes the size")
    aspect_gain: float = option(0.2, 0, 1, "how freely width and height change apart; 0 fixes the aspect")
    search_reach: float = option(6.0, 0, 12, "of the search for a vanished target, in target sizes; 0 turns it off")


@dataclass(frozen=True, kw_only=True)
class FilterParameters(Options):
    label: float = option(0.095, 0.05, 0.15, "deviation of the desired peak, in sizes")
    centre_penalty: float = option(0.2, 0.05, 2, "on the filter's weights, in the middle of the box")
    edge_penalty: float = option(6.0, 1, 20, "added to it at the box's edge")
    lag: int = option(4, 1, 12, "frames between the two that motion is measured from")
    gate: float = option(0.7, 0, 1, "share of the still cells' weight that a travelling target takes from them")
    gate_share: float = option(0.6, 0.2, 1, "share of moving edges at which a cell keeps all its weight")
    gate_speed: float = option(0.03, 0.005, 0.1, "sizes per frame at which a target counts as travelling")
    gate_start: float = option(0.25, 0.05, 0.6, "share of moving edges at which a new target counts as travelling")
    gate_rate: float = option(0.1, 0.01, 0.5, "per frame, at which the gate follows the speed")
    assumed: float = option(0.3, 0, 1, "share of the first frame's edges that are taken to move")
    lasting: float = option(0.05, 0.01, 0.3, "per solution, of the lasting filter")
    period: int = option(2, 1, 4, "least frames between two samples, once the filter has settled")
    solve: int = option(4, 1, 6, "samples between two solutions")
    steps: int = option(3, 1, 6, "of conjugate gradients; more fit the samples closer")


@dataclass(frozen=True, kw_only=True)
class MotionParameters(Options):
    quick_rate: float = option(0.5, 0.2, 0.9, "per frame, of the two quick velocities")
    error_rate: float = option(0.1, 0.02, 0.4, "per frame, of each velocity's mean squared miss")
    young: float = option(0.5, 0, 1, "share of an even mean that the steady velocity takes at the start")
    fade: float = option(0.99, 0.9, 1, "per lost frame, of the velocity")
    flow_rate: float = option(0.6, 0.1, 1, "per frame, of the velocities towards a flow that has placed the box")


@dataclass(frozen=True, kw_only=True)
class GlanceParameters(Options):
    most: int = option(2, 0, 5, "glances in a row")
    confidence: float = option(0.4, 0.2, 1, "from which a frame may be followed by glances")
    quality: float = option(0.5, 0.3, 1, "from which it may")
    second: float = option(0.7, 0.2, 1, "height of a second peak, over the first's, up to which it may")
    context: float = option(1.1, 0.8, 1.6, "side of the part that is matched, in the box's")
    misfit: float = option(1.0, 0.1, 2, "most squared error of a match, over the squared gradients")
    reach: float = option(0.1, 0.03, 0.2, "furthest that a match may be from the prediction, in the box's sides")
    travel: float = option(0.2, 0.05, 0.5, "most sizes that the target may travel from one full frame to the next")


@dataclass(frozen=True, kw_only=True)
class ProposalParameters(Options):
    least: float = option(0.17, 0.05, 0.4, "quality of a second peak that is a candidate")
    doubt: float = option(0.65, 0.4, 0.9, "quality under which the flow is measured, and a stop is considered")
    search: float = option(0.5, 0.3, 0.8, "quality under which the search runs")
    distrust: float = option(0.35, 0, 0.7, "confidence under which it runs now and then, whatever the quality")
    lead: int = option(3, 1, 12, "lost frames from which a lead is kept")
    promising: float = option(0.3, 0.1, 0.6, "quality of a find that is shown to the refiner")


@dataclass(frozen=True, kw_only=True)
class FitParameters(Options):
    quality: float = option(0.35, 0.1, 0.8, "from which the box is fitted")
    ramp: float = option(0.5, 0.1, 0.7, "further quality over which the fit becomes whole")
    calm: float = option(0.7, 0, 2, "recent quality over which the refiner rests")
    rest: int = option(4, 2, 8, "frames between its runs then, glances not counted")
    outline_shift: float = option(0.3, 0, 1, "share of the outline's shift that is applied")
    outline_size: float = option(1.0, 0, 3, "frames' worth of `size_gain` that one of its fits applies")
    refiner_shift: float = option(0.7, 0, 1, "share of the refiner's shift that is applied")
    refiner_size: float = option(0.3, 0, 0.6, "share of its change of size")
    refiner_aspect: float = option(0.4, 0, 1, "share of its change of aspect")
    nudge: float = option(0.8, 0, 1.5, "share of the refiner's lasting shift that is added to the reported box")
    nudge_rate: float = option(0.6, 0.1, 1, "per run of the refiner, of that shift")
    doubtful: float = option(0.3, 0, 1, "share of these three that holds however low the quality")


@dataclass(frozen=True, kw_only=True)
class LearningParameters(Options):
    quality: float = option(0.25, 0.1, 0.6, "from which a frame is learned")
    clear: float = option(0.55, 0.4, 0.9, "quality from which a frame adds to what lasts")
    ramp: float = option(0.3, 0.1, 0.6, "further quality over which each of these becomes whole")
    flowed: float = option(0.7, 0, 1, "trust with which a frame is learned whose box the flow has placed")
    led: float = option(0.6, 0, 1, "trust with which a frame is learned whose box a sure lead has placed")
    lone: float = option(0.7, 0, 1, "trust with which a weak peak is learned that stands as alone as the target")
    rise: float = option(0.05, 0.01, 0.2, "per frame, of the usual height towards a higher peak")
    fall: float = option(0.01, 0.002, 0.05, "per frame, towards a lower one")
    rival: float = option(0.3, 0.15, 2, "quality of a peak that is followed as a rival")


@dataclass(frozen=True, kw_only=True)
class OutlineParameters(Options):
    rate: float = option(0.02, 0.005, 0.1, "per frame, of the template")
    anchor: float = option(0.17, 0, 0.6, "the first frame's share of the template, which holds off drift")
    still: float = option(0.3, 0.05, 2, "weight of a cell that does not move, against the mean of all")


@dataclass(frozen=True, kw_only=True)
class SearchParameters(Options):
    samples: float = option(5, 4, 8, "per size")
    context: float = option(1.4, 1, 2, "the template's side, in sizes")
    distance: float = option(0.06, 0.01, 0.15, "taken off a match for each size from where the target is expected")
    patience: float = option(8, 2, 30, "lost frames after which that deduction is halved")
    motion: float = option(1.5, 0, 4, "added to a match that moves, if the target did")
    least: float = option(0.3, 0.05, 0.6, "of a match, after the deductions")


@dataclass(frozen=True, kw_only=True)
class Parameters:
    filter: FilterParameters = field(default_factory=FilterParameters)
    motion: MotionParameters = field(default_factory=MotionParameters)
    glance: GlanceParameters = field(default_factory=GlanceParameters)
    proposal: ProposalParameters = field(default_factory=ProposalParameters)
    fit: FitParameters = field(default_factory=FitParameters)
    learning: LearningParameters = field(default_factory=LearningParameters)
    outline: OutlineParameters = field(default_factory=OutlineParameters)
    search: SearchParameters = field(default_factory=SearchParameters)

    def changed(self, values: Mapping[str, float]) -> "Parameters":
        """A copy with other values, which are named like "fit.calm"."""
        changed = self
        for key, value in values.items():
            group, name = key.split(".")
            changed = replace(changed, **{group: replace(getattr(changed, group), **{name: value})})
        return changed
