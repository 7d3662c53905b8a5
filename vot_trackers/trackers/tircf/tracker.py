"""TIRCF's steps for one frame."""

import math
from collections import deque

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.group import Company
from vot_trackers.core.levels import Levels
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf import evidence, fitting, neighbours, rules
from vot_trackers.trackers.tircf.camera import Camera, Shot
from vot_trackers.trackers.tircf.camera.painting import covered
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.candidates import Kind, Proposal, Verdict
from vot_trackers.trackers.tircf.fitting import Fit
from vot_trackers.trackers.tircf.flow import Drifter
from vot_trackers.trackers.tircf.glance import Glimpse
from vot_trackers.trackers.tircf.judge import Judge
from vot_trackers.trackers.tircf.looks import Looks
from vot_trackers.trackers.tircf.motion import Motion, Prior
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.pictures import Picture, Sight
from vot_trackers.trackers.tircf.proposals import Proposer
from vot_trackers.trackers.tircf.ramps import ramp
from vot_trackers.trackers.tircf.salience import as_alone
from vot_trackers.trackers.tircf.search import Keepsake
from vot_trackers.trackers.tircf.state import State
from vot_trackers.trackers.tircf.verdicts import as_before, decide

_RESTUDY = 70  # frames after the start within which graphics that are found in the start box undo what was learned
_YOUNG = 12  # frames after the start, each of which takes all five steps and asks the judge
_CUT = 0.7, 0.25  # share of the box in the frame from which, and over which, it is learned and fitted


class Tircf(Tracker):
    def __init__(self, options: TircfOptions, parameters: Parameters | None = None, judge: Judge | None = None) -> None:
        self.options, self.parameters, self._weigh = options, parameters or Parameters(), (judge or Judge()).weigh

    def _start(self, frame: Frame) -> None:
        box, self._view = self.box, Box(0.0, 0.0, frame.width, frame.height)
        company = self._company = self.company or Company()
        if not self._others() or company.work.size != self._view.size:
            company.work, company.done = Camera(frame.pixels, self._mask), company.frame
        self._camera: Camera = company.work
        self._opening = Frame(frame.pixels.copy(), frame.levels.snapshot())
        self._whole = self._view.share_of(box) > 0.999
        self._motion = Motion(box, self.options.velocity_rate, self.parameters.motion)
        start = self._keepsake()
        earlier = deque([start.picture], self.parameters.filter.lag)
        self._state = State(box, earlier, start, Drifter(complex(*box.centre)))
        self._proposer: Proposer | None = None
        # Targets that the user has put on one object may stay on it.
        self._twins = [other._state for other in self._others() if neighbours.on_one_object(other._state.box, box)]

    def _expose(self, pixels: Pixels, levels: Levels) -> Frame:
        company = self._company
        if self.company is None or company.done != company.frame:
            self._camera.shoot(pixels, [tracker._state.box for tracker in (self, *self._others())])
            company.done = company.frame
        shot = self._camera.shot
        if shot.tone:
            levels.remap(*shot.tone)
        return super()._expose(shot.pixels, levels)

    def _step(self, frame: Frame) -> float:
        state, shot = self._state, self._camera.shot
        now = Picture(frame, state.pose.then(shot.warp))
        # Cameras repeat a frame while their shutter calibrates. There is nothing new in it.
        if shot.still and now.repeats(state.earlier[-1], state.box.scaled(3, 3)):
            state.frozen += 1
            return state.confidence
        if not self._proposer or (state.age < _RESTUDY and covered(shot.fresh, self._first) > 0.5 / self._first.side):
            self._proposer = self._study(now)
        looks = self._proposer.looks

        prior = self._motion.predict(state.box, shot.warp, state.lost)
        if self._glance(now, prior):
            return state.confidence
        proposal = self._proposer.propose(shot, Sight(now, state.earlier[0]), prior)
        verdict = self._judge(shot, prior, proposal, looks)
        fit = self._refine(verdict, looks)
        self._learn(prior, proposal, verdict, fit, looks)
        return state.confidence

    def _glance(self, now: Picture, prior: Prior) -> bool:
        """Follow the target by a glance, if one will do. Nothing is learned of its looks."""
        state, motion = self._state, self._motion
        glimpse = None if state.frozen else state.glimpse
        if not glimpse or (place := glimpse.find(now, prior.box, state.glances, abs(motion.steady))) is None:
            return False
        motion.correct(prior, place, 0, 1.0)
        motion.advance(prior, place, 1.0, 0)
        state.glanced(now, prior.camera, Box.around(place.real, place.imag, *prior.box.size))
        self._report()
        return True

    def _judge(self, shot: Shot, prior: Prior, proposal: Proposal, looks: Looks) -> Verdict:
        others = [other._state for other in self._others() if self._avoids(other, prior, proposal)]
        verdict = as_before(self._state.verdict, proposal) if self._state.age > _YOUNG else None
        if verdict and not neighbours.is_taken(verdict.candidate, prior, proposal.usual, others):
            return verdict
        shared = evidence.of_frame(self._state, self._motion, looks, prior, proposal, shot)
        rows = evidence.of_candidates(self._state, self._motion, prior, proposal, shot, self._view)
        entries = zip(proposal.candidates, self._weigh(proposal.candidates, shared, rows), strict=True)
        free = [entry for entry in entries if not neighbours.is_taken(entry[0], prior, proposal.usual, others)]
        miss = None if self._state.left or self._view.share_of(prior.box) <= _CUT[0] else self._motion.miss
        amended = rules.Rules(self._state, prior, proposal, miss).amended(free)
        return neighbours.doubted(decide(amended, proposal.usual, self._state.record.likeness), others)

    def _refine(self, verdict: Verdict, looks: Looks) -> Fit:
        state, parameters, box = self._state, self.parameters.fit, verdict.box
        if verdict.candidate.kind == Kind.FAR or self._view.share_of(box) < 0.3:
            return Fit(box, verdict.candidate.opinion)
        trust = ramp(verdict.quality, parameters.quality, parameters.ramp) * self._uncut(box)
        # They take turns, and the refiner rests more while all goes well. After glances, one of them always runs.
        turn = state.turn % (parameters.rest if state.record.recent_quality > parameters.calm else 2)
        if turn % 2 or (turn and state.glances):
            return fitting.by_outline(verdict, looks, trust, self.options, parameters)
        return Fit(box) if turn else fitting.by_refiner(verdict, looks, trust, self.options, parameters)

    def _learn(self, prior: Prior, proposal: Proposal, verdict: Verdict, fit: Fit, looks: Looks) -> None:
        """The only one of the five steps that changes the state."""
        state, motion, parameters = self._state, self._motion, self.parameters.learning
        kind = verdict.candidate.kind
        size = self._resized(fit.box, 1, 1) if self.options.size_gain else self._first
        box = Box.around(*fit.box.centre, size.w, size.h)
        trust, uncut = self._steer(prior, proposal, verdict), self._uncut(box)
        lasting = kind != Kind.FAR and not state.trial
        clear = ramp(verdict.quality, parameters.clear, parameters.ramp) * uncut * lasting
        if trust * uncut:
            looks.learn(verdict.candidate, box, trust * uncut, clear, abs(motion.steady) / box.side, 1 + state.glances)
        motion.advance(prior, complex(*box.centre), None if kind == Kind.FAR else clear, state.lost)
        state.advance(box, prior, proposal, verdict, trust, clear, parameters)
        state.left = state.lost > 0 and (state.left or self._view.share_of(box) < 0.3)
        state.watch(proposal, verdict, self.parameters.proposal.lead if self.options.search_reach else math.inf)
        state.record.add(verdict, fit.opinion, prior, state, proposal.usual, abs(motion.steady))
        if fit.opinion:
            state.nudge += self.parameters.fit.nudge_rate * (fit.shift - state.nudge)
        state.offset = state.nudge - self.parameters.fit.refiner_shift * fit.shift
        settled = state.age > _YOUNG and self._view.share_of(box) == 1
        state.glimpse = Glimpse.of(proposal, verdict, box, self.parameters.glance) if settled else None
        self._report()

    def _steer(self, prior: Prior, proposal: Proposal, verdict: Verdict) -> float:
        """Correct the velocities by what has placed the box. Return the trust with which this frame is learned."""
        state, motion, parameters, chosen = self._state, self._motion, self.parameters.learning, verdict.candidate
        if chosen.kind == Kind.DRIFT and not proposal.drifter.missed:
            motion.flowed(prior, proposal.drifter.velocity)
            return parameters.flowed
        if chosen.lead and chosen.led:
            motion.flowed(prior, chosen.lead.velocity)
            return parameters.led * ramp(verdict.confidence, 0.5, 0.4)
        if chosen.kind == Kind.FAR:
            return 0.0
        trust = ramp(verdict.quality, parameters.quality, parameters.ramp) * (chosen.kind >= Kind.PEAK)
        if chosen.kind == Kind.PEAK:
            alone = as_alone(chosen.reading.salience, state.record.solitude)
            trust = max(trust, parameters.lone * alone * ramp(verdict.quality, 0.1, 0.15))
        late = min(state.lost, 10) + state.frozen * (state.frozen > 1 and verdict.quality < 0.7)
        motion.correct(prior, verdict.place, late, max(trust, 0.3 * (chosen.kind >= Kind.PEAK)))
        return trust

    def _report(self) -> None:
        """The filter pulls the box back to its own peak in each frame, so the refiner's lasting shift is added here."""
        box, nudge = self._state.box, self._state.offset * self.parameters.fit.nudge
        self.box = self._moved(box, nudge.real * box.w, nudge.imag * box.h)
        if self._whole and self.options.size_gain and self.options.aspect_gain:
            self.box = self.box.within(self._view)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        state = self._state
        now = Picture(Frame(self._camera.graphics.paint(frame.pixels), frame.levels), state.pose)
        looks = self._proposer.looks if self._proposer else self._looks(now)
        response = looks.memory.respond(Sight(now, state.earlier[0]), state.box)
        return response.cells, np.array(response.maps[0])

    def _keepsake(self) -> Keepsake:
        """The start frame, without the graphics that are known by now."""
        frame = Frame(self._camera.graphics.paint(self._opening.pixels), self._opening.levels)
        return Keepsake(Picture(frame, Warp()).kept(self._first), self._first)

    def _looks(self, later: Picture) -> Looks:
        hidden = covered(self._camera.graphics.mask, self._first)
        return Looks.study(self._keepsake(), later, hidden, self.options, self.parameters)

    def _study(self, later: Picture) -> Proposer:
        state, parameters, looks = self._state, self.parameters, self._looks(later)
        state.last, state.usual, state.earlier = looks.start, 0.0, deque([looks.start.picture], parameters.filter.lag)
        return Proposer(self._view, self.options, parameters.proposal, parameters.search, state, self._motion, looks)

    def _uncut(self, box: Box) -> float:
        """Less than 1 while a target that started inside the frame is cut by its edge."""
        return ramp(self._view.share_of(box), *_CUT) if self._whole else 1.0

    def _others(self) -> list["Tircf"]:
        return [other for other in self._company.trackers if other is not self and hasattr(other, "_state")]

    def _avoids(self, other: "Tircf", prior: Prior, proposal: Proposal) -> bool:
        """Whether that target is within reach, is being followed, and is another object."""
        apart = abs(complex(*other._state.box.centre) - prior.place) > 3 * max(prior.box.size)
        if other._state.lost or (apart and proposal.candidates[-1].kind != Kind.FAR):
            return False
        twins = any(twin is other._state for twin in self._twins) or any(twin is self._state for twin in other._twins)
        return not twins
