"""TIRCF's steps for one frame: predict, find, associate and learn."""

import math
from collections.abc import Sequence
from enum import Enum

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf import network
from vot_trackers.trackers.tircf.appearance import Appearance, crops_around, still_crops
from vot_trackers.trackers.tircf.association import SAME_OBJECT, Candidate, associate, is_taken
from vot_trackers.trackers.tircf.matching import grey_template, match_near
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Query
from vot_trackers.trackers.tircf.painting import covered
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.scene import Scene
from vot_trackers.trackers.tircf.search import Search

_RESTUDY = 70  # frames after the start within which graphics that are found in the start box undo what was learned
_IN_VIEW, _UNCUT = 0.15, 0.7  # shares of a box in the frame from which it can be the target's, and is learned


class State(Enum):
    TRACKED = "seen in the last frame"
    HIDDEN = "unseen for a few frames; the box follows its course"
    LOST = "unseen for long"
    CONFIRMING = "found away from its course, and not yet trusted"


class Tircf(Tracker):
    def __init__(self, options: TircfOptions, parameters: Parameters | None = None) -> None:
        self.options, self.parameters = options, parameters or Parameters()

    def _start(self, frame: Frame) -> None:
        box, options = self.box, self.options
        others = [other for other in self._companions if isinstance(other, Tircf) and other._seen]
        if others and others[0]._scene.view.size == (frame.width, frame.height):
            self._scene: Scene = others[0]._scene
        else:
            self._scene = Scene(frame.pixels, self._mask, options, self.parameters.lag)
        scene = self._scene
        self._frame = Frame(scene.shots[-1].pixels, frame.levels)
        self._opening = Frame(self._frame.pixels, frame.levels.snapshot()) if scene.graphics.sought else None
        self._study(frame)
        self._motion = Motion(box)
        self._whole = scene.view.share_of(box) > 0.999
        self._seen_at = self._frame, scene.shots[-1].pose, box
        self._search: Search | None = None
        self._course: Motion | None = None  # while confirming, the one that the target was lost on
        self._grey: Floats | None = None  # while the network may rest
        self._steps = [1.0] * self.parameters.lag  # frames between the scene's shots
        self._unpredicted = 0.0  # frames; the target moves on while the picture is frozen
        self.state, self._age, self._since = State.TRACKED, 0, 0
        self._odds = self._on_target = self.parameters.usual
        # Targets that the user has put on one object may stay on it.
        self._identity: object = next((o._identity for o in others if o.box.overlap(box) > SAME_OBJECT), object())

    def _study(self, frame: Frame) -> None:
        box, crops = self._first, self._still_crops(frame, self._first)
        self._appearance, self._start_crop = Appearance(box, bool(self.options.filter)), crops[0].copy()
        (reading,) = network.ask([self._appearance.query(Motion(box), crops)])
        self._appearance.learn(reading, box, box, 1.0)

    def _step(self, frame: Frame) -> float:
        return self._step_together([self], frame.pixels)[0]

    @classmethod
    def _step_together(cls, trackers: Sequence["Tircf"], pixels: Pixels) -> list[float]:  # type: ignore[override]
        boxes = [tracker.box for tracker in trackers]
        fresh = {scene for scene in {tracker._scene for tracker in trackers} if scene.advance(pixels, boxes)}
        active = [tracker for tracker in trackers if tracker._scene in fresh]
        for tracker in trackers:
            tracker._unpredicted += tracker._elapsed
        for tracker in active:
            tracker._predict()
        if active := [tracker for tracker in active if not tracker._match()]:
            others = [tracker._others(trackers) for tracker in active]
            near = list(map(cls._on_course, active, _find(active, [t._priors() for t in active]), others))
            finds = _find(active, list(map(cls._proposals, active, near)))
            for tracker, choice in zip(active, list(map(cls._associate, active, near, finds, others)), strict=True):
                tracker._learn(choice)
        return [tracker._confidence() for tracker in trackers]

    def _predict(self) -> None:
        scene, levels = self._scene, self._frame.levels
        if scene.tone:
            self._seen_at = Frame(self._seen_at[0].pixels, self._seen_at[0].levels.snapshot()), *self._seen_at[1:]
            levels.remap(*scene.tone)
        self._frame, self._age = Frame(scene.shots[-1].pixels, levels), self._age + 1
        levels.follow(self._frame.pixels, self.box)
        if self._age > _RESTUDY:
            self._opening = None
        if self._opening and covered(scene.new_graphics, self._first) > 0.5 / self._first.side:
            self._study(self._opening)
        self._elapsed, self._unpredicted = self._unpredicted, 0.0
        self._steps = [*self._steps, self._elapsed][-self.parameters.lag :]
        self._motion = self._motion.predict(scene.warp, self._elapsed)
        self._course = self._course and self._course.predict(scene.warp, self._elapsed)

    def _match(self) -> bool:
        """Follow the target without the network, if that is not due and the grey levels match."""
        if self._grey is None or self._age % self.options.interval == 0:
            return False
        place, likeness = match_near(self._frame, self._grey, self._motion.box)
        if likeness < self.parameters.likeness:
            return False
        self._motion = self._motion.matched(place, self.options.velocity_rate)
        self._report()
        return True

    def _priors(self) -> list[Motion]:
        return [self._motion, self._course] if self._course else [self._motion]

    def _proposals(self, near: Candidate) -> list[Motion]:
        if near.odds >= self.parameters.sure and not self._course:
            return []
        self._search, reach = self._search or Search(*self._seen_at, self._start_crop), self.options.search_reach
        self._seen_at = self._frame, *self._seen_at[1:]  # The search has kept what it needs of that frame.
        if not reach or (self._since > self.options.interval and self._age % self.options.interval > 1):
            return []
        lost = self.state is State.LOST
        boxes = self._search.propose(self._frame, self._motion.box, self.parameters.proposals, reach, lost)
        return list(map((self._course or self._motion).jumped, boxes))

    def _query(self, prior: Motion) -> Query:
        (pixels, pose), shots = self._scene.shots[0], self._scene.shots
        back = -prior.velocity * sum(self._steps[1 - len(shots) :]) * (len(shots) > 1)
        earlier, warp = Frame(pixels, self._frame.levels), shots[-1].pose.inverse().then(pose)
        crops = crops_around(prior.box, self._frame, earlier, warp, back)
        if self.options.motion_weight != 1:
            crops += (1 - self.options.motion_weight) * (crops[0] - crops)
        return self._appearance.query(prior, crops)

    def _others(self, trackers: Sequence["Tircf"]) -> list[Box]:
        """The predicted boxes of the other targets that are being followed."""
        return [t._motion.box for t in trackers if t._identity is not self._identity and t.state is State.TRACKED]

    def _doubted(self, candidate: Candidate, others: list[Box]) -> Candidate:
        box, own = candidate.box, self._motion.box if self.state is State.TRACKED else None
        if self._scene.view.share_of(box) < _IN_VIEW or (others and is_taken(box, own, others)):
            return candidate._replace(doubt=math.inf)
        if self._search and self.options.distractors and candidate.odds > self.parameters.accept:
            scenery = self._search.scenery(self._frame, self._scene.shots[-1].pose, box)
            return candidate._replace(doubt=self.parameters.scenery * scenery)
        return candidate

    def _on_course(self, candidates: list[Candidate], others: list[Box]) -> Candidate:
        """A find that is being confirmed is dropped for anything that the old course explains about as well."""
        own, *rivals = (self._doubted(candidate, others) for candidate in candidates)
        loyalty, sure = self.parameters.loyalty, self.parameters.sure
        return next((rival for rival in rivals if rival.odds + loyalty * (rival.odds >= sure) > own.odds), own)

    def _associate(self, near: Candidate, finds: list[Candidate], others: list[Box]) -> Candidate:
        if not finds:
            return near
        # A sudden loss speaks for a jump, and so does a jump just made, unless the course has left the frame.
        parameters, course = self.parameters, self._course or self._motion
        recent = parameters.usual if self._course and course.unseen < parameters.patience else self._odds
        recent += (parameters.accept - recent) * (self._scene.view.share_of(course.box) < _UNCUT)
        finds = [self._doubted(find._replace(far=True), others) for find in finds]
        return associate(near, finds, course, recent, self.options.search_reach, parameters)

    def _learn(self, choice: Candidate) -> None:
        parameters, options = self.parameters, self.options
        self._follow(choice)
        self._grey, box = None, self._motion.box
        if self.state is State.TRACKED:
            self._search = self._course = None
            self._seen_at = self._frame, self._scene.shots[-1].pose, box
            if options.learning_rate and self._scene.view.share_of(box) > _UNCUT * self._whole:
                rate = 1 - (1 - options.learning_rate) ** options.interval
                self._appearance.learn(choice.reading, choice.prior.box, box, rate)
            if options.interval > 1:
                self._grey = grey_template(self._frame, box)
        self._odds += parameters.recent_rate * (max(choice.odds, parameters.accept) - self._odds)
        self._on_target = max(choice.on_target, 2 * parameters.accept)
        self._report()

    def _follow(self, choice: Candidate) -> None:
        """Move the box by the choice, and change the state."""
        parameters, seen, state = self.parameters, choice.odds >= self.parameters.sure, self.state
        if choice.far:
            self._course, self._since, state = self._course or self._motion, 0, State.CONFIRMING
        if self._course and (choice.prior is self._course or choice.box.overlap(self._course.box) > SAME_OBJECT):
            self._course, state = None, State.LOST  # It is back on its old course.
        # The network would steer towards something else, or towards what is too faint to be doubted.
        if not (seen or choice.far) and (choice.doubt > 1 or choice.odds <= parameters.accept):
            self._motion = choice.prior._replace(memory=choice.reading.memory)
        else:
            motion = choice.prior.correct(choice.reading, self.options)
            self._motion = motion._replace(box=self._limited(motion.box))
        if not seen:
            self._motion = self._motion._replace(velocity=self._motion.velocity * parameters.fade)
        if state is State.CONFIRMING and not seen:
            self._since = 0
        if seen and (state is not State.CONFIRMING or self._since >= parameters.confirm):
            state, self._since = State.TRACKED, 0
        elif state is not State.CONFIRMING:
            state = State.HIDDEN if self._since < parameters.patience and state is not State.LOST else State.LOST
        self.state, self._since = state, self._since + 1

    def _limited(self, box: Box) -> Box:
        """The box at a size that the frame and the options allow."""
        first, options = self._first, self.options
        down = box.h / first.h if options.aspect_gain else None
        sized = self._resized(first, box.w / first.w, down) if options.size_gain else first
        return Box.around(*box.centre, *sized.size)

    def _report(self) -> None:
        self.box = self._moved(self._motion.box, 0.0, 0.0)
        if self._whole and self.options.size_gain and self.options.aspect_gain:
            self.box = self.box.within(self._scene.view)

    def _confidence(self) -> float:
        return 1 / (1 + math.exp(self.parameters.confidence_bias - (self._odds + self._on_target) / 2))

    def _picture_velocity(self, move: complex) -> complex:
        return self._motion.velocity + self._motion.camera_shift

    def _still_crops(self, frame: Frame, box: Box) -> Floats:
        graphics = self._scene.graphics
        return still_crops(frame if graphics.mask is None else Frame(graphics.paint(frame.pixels), frame.levels), box)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        (reading,) = network.ask([self._appearance.query(self._motion, self._still_crops(frame, self._motion.box))])
        odds = np.exp(reading.scores, dtype=float)
        return np.moveaxis(reading.features, 0, 2), np.fft.ifftshift(odds / (1 + odds.sum())).astype(np.float32)


def _find(trackers: Sequence[Tircf], priors: Sequence[Sequence[Motion]]) -> list[list[Candidate]]:
    """Each tracker's candidates, one for each of its priors, from one call of the network for all."""
    readings = iter(network.ask([t._query(prior) for t, own in zip(trackers, priors, strict=True) for prior in own]))
    return [[Candidate(prior, next(readings)) for prior in own] for own in priors]
