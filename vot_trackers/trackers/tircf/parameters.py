"""TIRCF's options, which users set, and its parameters, which tuning sets.

A parameter's range is the one that `benchmarks.quality.tune` searches. A "size" is the target's, sqrt(w h), and "odds"
are the natural logarithm of the odds that a candidate is the target.
"""

from dataclasses import dataclass

from vot_trackers.core.options import Options, option


@dataclass(frozen=True, kw_only=True)
class TircfOptions(Options):
    interval: int = option(1, 1, 16, "frames from one run of the network to the next while all goes well; 8 is fast")
    learning_rate: float = option(0.04, 0, 1, "of the filter and the recent template, per frame; 0 keeps the first")
    velocity_rate: float = option(0.22, 0, 1, "of the motion model, per frame; 0 predicts no motion")
    size_gain: float = option(0.32, 0, 1, "share of a measured change of size applied per frame; 0 fixes the size")
    aspect_gain: float = option(0.17, 0, 1, "the same for the aspect; 0 fixes it")
    search_reach: float = option(6.0, 0, 12, "sizes within which the search for a lost target begins; 0 turns it off")
    motion_weight: float = option(1.0, 0, 10, "of the change since an earlier frame, for the network; 0 hides it")
    filter: int = option(1, 0, 1, "0 turns the correlation filter off")
    distractors: int = option(1, 0, 1, "0 lets a lost target take a look-alike that was there all along")
    camera: int = option(1, 0, 1, "0 ignores the camera's motion, and its jumps of gain and polarity")
    graphics: int = option(1, 0, 1, "0 stops looking for burnt-in graphics; a mask still applies")


@dataclass(frozen=True, kw_only=True)
class Parameters(Options):
    # The network's input and answers
    lag: int = option(2, 1, 8, "frames between the two whose difference shows motion")
    usual: float = option(5.0, 2, 6, "odds that a new target is expected to have")
    usual_rate: float = option(0.03, 0.005, 0.1, "per frame, of the target's usual odds")
    allowance: float = option(0.7, 0, 1, "share of their shortfall that is added to every candidate's odds")
    slack: float = option(3.2, 0, 5, "odds under the usual ones at which a measurement's variance is doubled")
    # The motion model
    first_miss: float = option(0.3, 0.05, 1, "sizes by which the first prediction is expected to miss")
    miss_rate: float = option(0.1, 0.02, 0.4, "per frame, of the mean squared miss")
    wander: float = option(1.1, 0.05, 2, "share of that by which the target strays from its course in a frame")
    camera_doubt: float = option(0.3, 0, 1, "share of a change in the camera's speed that may be wrong")
    fade: float = option(0.995, 0.9, 1, "per unseen frame, of the velocity")
    # The box's size
    usual_error: float = option(0.09, 0.02, 0.2, "expected error at which `size_gain` and `aspect_gain` hold exactly")
    aspect_pull: float = option(0.05, 0, 0.2, "per frame, of the aspect towards the start box's")
    shown: float = option(0.75, 0, 1, "share of the remaining change of size that the reported box shows")
    # Association
    gate: float = option(0.2, 0.05, 0.6, "sizes that a candidate may always lie from the prediction")
    distance: float = option(2.0, 0.5, 5, "odds that a candidate loses for each e-fold of squared distance")
    jump: float = option(2.2, 1, 6, "odds that a jump off the course costs")
    jump_slope: float = option(1.5, 0, 4, "further odds that it costs for each `search_reach`")
    abrupt: float = option(0.6, 0, 1, "share of a sudden fall of the odds by which a jump may be less than sure")
    accept: float = option(-4.5, -7, 2, "odds from which a candidate moves the box")
    sure: float = option(0.6, -2, 4, "odds from which the target counts as seen, and is learned")
    scenery: float = option(12.0, 0, 20, "odds that a candidate loses if it was there while the target was elsewhere")
    # Losing and finding
    patience: int = option(10, 1, 40, "frames after which a hidden target counts as lost")
    confirm: int = option(10, 1, 30, "frames in which a find must be seen before it is learned")
    proposals: int = option(2, 1, 4, "places that the search shows to the network in each frame")
    # Confidence
    confidence_rate: float = option(0.5, 0.05, 1, "per frame, of the mean odds")
    confidence_bias: float = option(2.9, -3, 5, "mean odds at which the confidence is 0.5")
    confidence_scale: float = option(1.8, 0.5, 4, "mean odds for each unit of the confidence's logit")
    # Between runs of the network
    likeness: float = option(0.7, 0.5, 0.98, "correlation from which a match of grey levels is trusted")
