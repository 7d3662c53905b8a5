"""What TIRCF carries from one frame to the next, beside what it has learned of the target's looks and motion."""

from collections import deque
from dataclasses import dataclass, field

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.candidates import Kind, Proposal, Verdict
from vot_trackers.trackers.tircf.flow import Drifter
from vot_trackers.trackers.tircf.glance import Glimpse
from vot_trackers.trackers.tircf.leads import Lead, likeliest
from vot_trackers.trackers.tircf.motion import Prior
from vot_trackers.trackers.tircf.parameters import LearningParameters
from vot_trackers.trackers.tircf.pictures import Picture
from vot_trackers.trackers.tircf.ramps import ramp
from vot_trackers.trackers.tircf.refiner import Opinion
from vot_trackers.trackers.tircf.rivals import Rival, followed, predicted
from vot_trackers.trackers.tircf.search import Keepsake

LEAST_USUAL = 0.25
_REFUSED = 16  # frames for which the search passes over a find that was not taken
_LONG, _TRIAL = 2, 600  # frames: after a loss this long, a find is on trial for this long
_PROOF, _RECALLED = 40, (0.6, 0.3)  # frames that a well-recalled frame takes off the trial; the ramp of that recall
_BACK = 8  # lost frames after which a find in the first half of its trial is given up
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
    salience: float = 0.0
    solitude: float = 0.0  # the salience, in the frames that showed the target well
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
        self.salience += max(0.05, 1 / state.turn) * (verdict.candidate.reading.salience - self.salience)
        if self.quality > 0.5:
            self.solitude += max(0.05, 1 / state.turn) * (verdict.candidate.reading.salience - self.solitude)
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
    turn: int = 0  # those of them that took all five steps
    glances: int = 0  # frames since the last of those
    glimpse: Glimpse | None = None  # of the target in that frame, if it was calm
    lost: int = 0  # frames since the target was last followed
    weak: int = 0  # frames since the filter last saw it
    left: bool = False  # whether it has been out of view since it was last followed
    trial: float = 0.0  # frames for which a find after a loss adds nothing to what lasts, and the search goes on
    frozen: int = 0  # repeats of the last frame
    slew: complex = 0j  # the last frame's leap, if the camera seemed to cause it
    peak: complex | None = None  # the last frame's likeliest peak
    rivals: list[Rival] = field(default_factory=list)
    # Finds that were not taken, in the first frame's view.
    refused: deque[Box | None] = field(default_factory=lambda: deque(maxlen=_REFUSED))
    lead: Lead | None = None
    record: Record = field(default_factory=Record)
    nudge: complex = 0j  # how far the refiner tends to put the box from the filter's peak, in box sizes
    offset: complex = 0j  # the part of that which the box has not followed
    verdict: Verdict | None = None

    @property
    def confidence(self) -> float:
        return self.verdict.confidence if self.verdict else 1.0

    def home(self, now: Picture) -> Box:
        """Where the target was last seen well, in the present view."""
        return now.as_in(self.last.picture, self.last.box)

    def glanced(self, now: Picture, camera: Warp, box: Box) -> None:
        """End a frame in which a glance found the target at `box`."""
        self.rivals, self.drifter = predicted(self.rivals, camera), self.drifter.carried(camera, None, box.side)
        self.box, self.peak, self.pose = box, complex(*box.centre), now.pose
        if not self.drifter.flows:
            self.drifter = Drifter(self.peak)
        self.earlier.append(now.kept(box))
        self.frozen, self.age, self.glances = 0, self.age + 1, self.glances + 1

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

        find = None if proposal.candidates[-1].led else proposal.candidates[-1].find
        refused = find and not leapt and self.weak > 1 and not find.box.overlap(box)
        self.refused.append(now.pose.inverse().box(find.box) if find and refused else None)
        self.slew = verdict.place - prior.place if leapt and self.weak <= 1 and not (self.frozen or chosen.led) else 0j
        if (self.slew or clear > 0.5) and not self.trial:
            self.last = Keepsake(now, box)
        self.earlier.append(now)
        if leapt and (self.trial or self.lost >= _LONG) and not box.overlap(prior.box):
            self.trial = _TRIAL
        proof = _PROOF * ramp(chosen.reading.recall / usual, *_RECALLED)
        self.trial = max(self.trial - (1 + self.glances) * (1 + proof), 0)
        self.lost = 0 if trust > 0.5 or leapt else self.lost + 1
        self.weak = 0 if verdict.quality > 0.5 or leapt else self.weak + 1
        if self.trial > _TRIAL / 2 and self.lost >= _BACK:
            box, self.trial, self.left = self.home(now), 0.0, True
        self.box, self.pose = box, now.pose
        self.verdict, self.frozen, self.age = verdict, 0, self.age + 1
        self.turn, self.glances = self.turn + 1, 0
        if not 1 / _MOST_ZOOM < self.pose.zoom < _MOST_ZOOM:
            self.pose = now.pose = self.last.picture.pose = Warp()
            self.earlier = deque([now], self.earlier.maxlen)
            self.refused.clear()

    def watch(self, proposal: Proposal, verdict: Verdict, after: float) -> None:
        """Choose the next frame's lead, once the target has been lost for `after` frames.

        A lead that was taken stays until the filter has learned it. With none, the box or the highest peak is tried.
        """
        if verdict.candidate.led and verdict.quality < 0.5:
            self.lead = verdict.candidate.lead
        elif self.lost < after:
            self.lead = None
        else:
            side = (self.home(self.earlier[-1]) if self.trial else self.box).side
            self.lead = likeliest((c.lead for c in proposal.candidates if c.lead), side)
            if not self.lead and self.turn % 2:
                self.lead = Lead.at(proposal.candidates[self.turn // 2 % 2].box)
