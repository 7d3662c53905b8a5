"""TIRCF's options, which users set, and its parameters, which tuning sets.

A parameter's range is the one that `benchmarks.quality.tune` searches. A "size" is the target's, sqrt(w h), and "odds"
are the natural logarithm of the odds that a candidate is the target.
"""

from dataclasses import dataclass

from vot_trackers.core.options import Options, option


@dataclass(frozen=True, kw_only=True)
class TircfOptions(Options):
    interval: int = option(1, 1, 16, "frames from one run of the network to the next while all goes well; 8 is fast")
    learning_rate: float = option(0.04, 0, 1, "of the filter and the recent template, per frame; 0 learns nothing")
    velocity_rate: float = option(0.22, 0, 1, "how quickly the velocity follows; 0 predicts no motion")
    size_gain: float = option(0.32, 0, 1, "how quickly the size follows; 0 fixes it, and 1 takes each measurement")
    aspect_gain: float = option(0.17, 0, 1, "the same for the aspect; 0 fixes it")
    zoom_rate: float = option(20.0, 0, 100, "how quickly the size takes up a gradual zoom; 0 follows only steps")
    search_reach: float = option(6.0, 0, 12, "sizes within which the search for a lost target begins; 0 turns it off")
    motion_weight: float = option(1.0, 0, 10, "of the change since an earlier frame, for the network; 0 hides it")
    filter: int = option(1, 0, 1, "0 turns the correlation filter off")
    distractors: int = option(1, 0, 1, "0 lets a lost target take a look-alike that was there all along")
    camera: int = option(1, 0, 1, "0 ignores the camera's motion, and its jumps of gain and polarity")
    graphics: int = option(1, 0, 1, "0 stops looking for burnt-in graphics; a mask still applies")


@dataclass(frozen=True, kw_only=True)
class Parameters(Options):
    lag: int = option(3, 1, 8, "frames between the two whose difference shows motion; the network is trained with it")
    fade: float = option(0.985, 0.9, 1, "per unseen frame, of the velocity")
    # Association
    usual: float = option(4.5, 2, 8, "odds that a target in plain view is expected to have")
    sure: float = option(0.3, -2, 4, "odds from which the target counts as seen, and is learned")
    accept: float = option(-4.5, -7, 0, "odds under which a candidate tells nothing")
    found: float = option(-1.6, -3, 4, "odds from which the box jumps to a find")
    jump: float = option(1.2, 0, 6, "odds that a jump off the course costs")
    jump_slope: float = option(1.5, 0, 4, "further odds that it costs for each `search_reach`")
    abrupt: float = option(0.5, 0, 1, "share of a sudden fall of the odds by which a find may be fainter")
    recent_rate: float = option(0.5, 0.05, 1, "per frame, of the mean odds that such a fall is measured from")
    scenery: float = option(12.0, 0, 20, "odds that a candidate loses if it was there while the target was elsewhere")
    loyalty: float = option(2.2, 0, 6, "odds by which the old course may be worse than a find, and still take over")
    # Losing and finding
    patience: int = option(10, 1, 40, "frames after which a hidden target counts as lost")
    confirm: int = option(10, 1, 30, "frames in which a find must be seen before it is learned")
    proposals: int = option(2, 1, 4, "places that the search shows to the network in each frame")
    # Confidence
    confidence_bias: float = option(
        3.0, 0, 6, "mean of the odds to see the target and to be on it at which the confidence is 0.5"
    )
    # Between runs of the network
    likeness: float = option(0.7, 0.5, 0.98, "correlation from which a match of grey levels is trusted")
