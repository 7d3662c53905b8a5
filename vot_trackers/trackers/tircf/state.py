"""What TIRCF carries from one frame to the next, beside what it has learned of the target's looks and motion."""

from collections import deque
from dataclasses import dataclass, field

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.candidates import Kind, Proposal
from vot_trackers.trackers.tircf.flow import Drifter
from vot_trackers.trackers.tircf.judge import Verdict
from vot_trackers.trackers.tircf.motion import Prior
from vot_trackers.trackers.tircf.parameters import LearningParameters
from vot_trackers.trackers.tircf.pictures import Picture
from vot_trackers.trackers.tircf.refiner import Opinion
from vot_trackers.trackers.tircf.rivals import Rival, followed
from vot_trackers.trackers.tircf.search import Keepsake

LEAST_USUAL = 0.25
_MOST_ZOOM = 1e6  # A camera that drives forward zooms without end, so poses start afresh from here.


@dataclass
class Record:
    """How the track has gone. Most are running means, and each is named for the number that it is a mean of."""

    quality: float = 1.0  # of the last frame
    recent_quality: float = 1.0
    worst_quality: float = 1.0  # the lowest recent quality, which slowly heals
    recall: float = 1.0
    logit: float = 1.0  # the refiner's, in eights
    recent_logit: float = 1.0
    lasting_logit: float = 1.0
    likeness: float = 1.0  # of the last box that the refiner saw
    recent_likeness: float = 1.0
    top_speed: float = 0.0  # sizes per frame; it fades
    missed: float = 0.0  # frames without the target, fading
    leaps: float = 0.0  # sizes that the box has leapt off its course, fading
    stray: float = 0.0  # the furthest that it has been from the ghost, in sizes, fading

    def add(
        self, verdict: Verdict, opinion: Opinion | None, prior: Prior, state: "State", usual: float, speed: float
    ) -> None:
        side = state.box.side
        self.quality = min(verdict.quality, 1.5)
        self.recent_quality += 0.2 * (self.quality - self.recent_quality)
        self.worst_quality = min(self.worst_quality + 0.003, self.recent_quality)
        self.recall += 0.05 * (min(verdict.candidate.reading.recall / usual, 1.5) - self.recall)
        if opinion:
            self.logit = min(max(opinion.logit / 8, -1.5), 1.5)
            self.recent_logit += 0.3 * (self.logit - self.recent_logit)
            self.lasting_logit += 0.05 * (self.logit - self.lasting_logit)
            self.likeness = opinion.likeness
            self.recent_likeness += 0.3 * (self.likeness - self.recent_likeness)
        self.top_speed = max(0.995 * self.top_speed, speed / side)
        self.missed = 0.99 * self.missed + bool(state.lost)
        self.leaps = 0.99 * self.leaps + min(max(abs(verdict.place - prior.place) / side - 0.2, 0), 2) * (
            not state.slew
        )
        self.stray = max(0.99 * self.stray, min(abs(verdict.place - prior.ghost) / side, 3) * (not state.slew))


@dataclass
class State:
    box: Box  # It follows the target out of the frame, where the reported one stays at the edge.
    earlier: deque[Picture]  # the last few frames, the latest last
    last: Keepsake  # the last frame in which the target was seen well
    drifter: Drifter
    pose: Warp = field(default_factory=Warp)  # from the first frame's view to the last one's
    usual: float = 0.0  # the height of a good peak; 0 until there has been one
    age: int = 0  # frames since the start
    lost: int = 0  # frames since the target was last followed
    weak: int = 0  # frames since the filter last saw it
    frozen: int = 0  # repeats of the last frame
    slew: complex = 0j  # the last frame's leap, if the camera seemed to cause it
    peak: complex | None = None  # the last frame's likeliest peak
    rivals: list[Rival] = field(default_factory=list)
    refused: deque[Box | None] = field(default_factory=lambda: deque(maxlen=6))  # finds, in the first frame's view
    record: Record = field(default_factory=Record)
    nudge: complex = 0j  # how far the refiner tends to put the box from the filter's peak, in box sizes
    verdict: Verdict | None = None
    confidence: float = 1.0

    def advance(
        self,
        box: Box,
        prior: Prior,
        proposal: Proposal,
        verdict: Verdict,
        trust: float,
        clear: float,
        parameters: LearningParameters,
    ) -> None:
        """End a frame in which the target was at `box`. It was learned with `trust`, and seen so `clear`ly."""
        chosen, usual, place, side = verdict.candidate, proposal.usual, complex(*box.centre), box.side
        leapt, now = chosen.kind == Kind.FAR, chosen.sight.now.kept(box)
        # With nothing in view, the usual height stays, or clutter would come to pass for the target.
        rate = parameters.rise if verdict.quality > 1 else parameters.fall * trust
        self.usual = max(usual + rate * (chosen.reading.height - usual), LEAST_USUAL)

        peaks = [(c.place, c.reading.height / usual) for c in proposal.candidates if c.kind == Kind.PEAK]
        strong = [peak for peak, quality in peaks if quality > parameters.rival]
        self.rivals = [] if leapt else followed(proposal.rivals, strong, place, side)
        self.peak = place if leapt else max(peaks, key=lambda p: p[1] / (0.3 * side + abs(p[0] - place)))[0]
        self.drifter = proposal.drifter.joined(place, verdict.place - prior.start, side)

        find = proposal.candidates[-1].find
        refused = find and not leapt and self.weak > 1 and not find.box.overlap(box)
        self.refused.append(now.pose.inverse().box(find.box) if find and refused else None)
        self.slew = verdict.place - prior.place if leapt and self.weak <= 1 and not self.frozen else 0j
        if self.slew or clear > 0.5:
            self.last = Keepsake(now, box)
        self.earlier.append(now)
        self.lost = 0 if trust > 0.5 or leapt else self.lost + 1
        self.weak = 0 if verdict.quality > 0.5 or leapt else self.weak + 1
        self.box, self.pose, self.confidence = box, now.pose, verdict.confidence
        self.verdict, self.frozen, self.age = verdict, 0, self.age + 1
        if not 1 / _MOST_ZOOM < self.pose.zoom < _MOST_ZOOM:
            self.pose = now.pose = self.last.picture.pose = Warp()
            self.earlier = deque([now], self.earlier.maxlen)
            self.refused.clear()
