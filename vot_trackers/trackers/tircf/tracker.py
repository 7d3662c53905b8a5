"""TIRCF's steps for one frame: predict, find, associate and learn."""

import math
from collections.abc import Sequence
from enum import Enum
from itertools import islice

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.trackers.tircf import network
from vot_trackers.trackers.tircf.appearance import Appearance, crops_around, still_crops
from vot_trackers.trackers.tircf.association import SAME_OBJECT, Choice, associate, is_taken
from vot_trackers.trackers.tircf.matching import grey_template, match_near
from vot_trackers.trackers.tircf.motion import Motion, blended_size
from vot_trackers.trackers.tircf.network import Candidate, Query
from vot_trackers.trackers.tircf.painting import covered
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.trackers.tircf.scene import Scene
from vot_trackers.trackers.tircf.search import Search

_RESTUDY = 70  # frames after the start within which graphics that are found in the start box undo what was learned
_ZOOM_STEP = 0.1  # the log of a zoom between two frames that no travelling camera gives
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
        self._motion = Motion.at(box, self.parameters, options.velocity_rate)
        self._whole = scene.view.share_of(box) > 0.999
        self._seen_at = self._frame, scene.shots[-1].pose, box
        self._search: Search | None = None
        self._course: Motion | None = None  # while confirming, the one that the target was lost on
        self._grey: Floats | None = None  # while the network may rest
        self._stretch = 1.0, 1.0  # of the reported box, which follows the outline faster than the crops do
        self._steps = [1.0] * self.parameters.lag  # frames between the scene's shots
        self._unpredicted = 0.0  # frames; the target moves on while the picture is frozen
        self.state, self._age, self._since = State.TRACKED, 0, 0
        self._odds = self._usual = self.parameters.usual
        # Targets that the user has put on one object may stay on it.
        self._identity: object = next((o._identity for o in others if o.box.overlap(box) > SAME_OBJECT), object())

    def _study(self, frame: Frame) -> None:
        self._appearance = Appearance(self._painted(frame), self._first, bool(self.options.filter))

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
            found = _find(active, [tracker._near() for tracker in active])
            choices = list(map(cls._associate, active, found, others))
            far = _find(active, list(map(cls._far, active, choices)))
            for tracker, near, more, own, choice in zip(active, found, far, others, choices, strict=True):
                tracker._learn(tracker._associate(near + more, own) if tracker._search else choice)
        return [tracker._confidence() for tracker in trackers]

    def _predict(self) -> None:
        scene, levels, model = self._scene, self._frame.levels, (self.parameters, self.options.velocity_rate)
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
        self._motion = self._motion.predict(scene.warp, self._elapsed, *model)
        self._course = self._course and self._course.predict(scene.warp, self._elapsed, *model)

    def _match(self) -> bool:
        """Follow the target without the network, if that is not due and the grey levels match."""
        if self._grey is None or self._age % self.options.interval == 0:
            return False
        place, likeness = match_near(self._frame, self._grey, self._motion.box)
        if likeness < self.parameters.likeness:
            return False
        self._motion = self._motion.correct(place, self._error, self.parameters)
        self._report()
        return True

    def _sizes(self) -> list[Box]:
        """The prediction and, after a step of the zoom, its zoomed box. The network's answer chooses between them."""
        box, zoom = self._motion.box, self._scene.warp.zoom
        return [box, box.scaled(zoom, zoom)] if abs(math.log(zoom)) > _ZOOM_STEP and self.options.size_gain else [box]

    def _near(self) -> list[Box]:
        """The boxes that crops are cut around first."""
        return self._sizes() + ([self._course.box] if self._course else [])

    def _far(self, choice: Choice) -> list[Box]:
        if choice.odds >= self.parameters.sure and not self._course:
            return []
        self._search, reach = self._search or Search(*self._seen_at), self.options.search_reach
        self._seen_at = self._frame, *self._seen_at[1:]  # The search has kept what it needs of that frame.
        if not reach or (self._since > self.options.interval and self._age % self.options.interval > 1):
            return []
        return self._search.propose(self._frame, self._motion.box, self.parameters.proposals, reach)

    def _query(self, aim: Box) -> Query:
        (pixels, pose), shots = self._scene.shots[0], self._scene.shots
        back = -self._motion.velocity * sum(self._steps[1 - len(shots) :]) * (len(shots) > 1)
        crops = crops_around(
            aim, self._frame, Frame(pixels, self._frame.levels), shots[-1].pose.inverse().then(pose), back
        )
        if self.options.motion_weight != 1:
            crops += (1 - self.options.motion_weight) * (crops[0] - crops)
        return self._appearance.query(aim, crops)

    def _others(self, trackers: Sequence["Tircf"]) -> list[Box]:
        """The predicted boxes of the other targets that are being followed."""
        return [t._motion.box for t in trackers if t._identity is not self._identity and t.state is State.TRACKED]

    def _associate(self, candidates: list[Candidate], others: list[Box]) -> Choice:
        own = self._motion.box if self.state is State.TRACKED else None

        def amended(candidate: Candidate) -> Candidate:
            odds = candidate.odds + self._allowance()
            if self._scene.view.share_of(candidate.box) < _IN_VIEW or is_taken(candidate.box, own, others):
                odds = -network.MOST_ODDS
            elif self._search and self.options.distractors and odds > self.parameters.accept:
                odds -= self.parameters.scenery * self._search.scenery(
                    self._frame, self._scene.shots[-1].pose, candidate.box
                )
            return candidate._replace(odds=odds)

        candidates, reach = list(map(amended, candidates)), self.options.search_reach
        # A sudden loss speaks for a jump, and so does a jump just made, unless the course has left the frame.
        course = self._course or self._motion
        recent = self._usual if self._course and course.unseen < self.parameters.patience else self._odds
        recent += (self.parameters.accept - recent) * (self._scene.view.share_of(course.box) < _UNCUT)
        choice = associate(candidates, self._motion, recent, reach, self.parameters)
        if not self._course:
            return choice
        # A find is dropped for anything that the old course explains better.
        rival = associate(candidates, self._course, recent, reach, self.parameters)
        other = not rival.candidate.box.overlap(self._motion.box) and rival.odds >= max(
            self.parameters.sure, choice.odds - self.parameters.jump
        )
        return (
            rival
            if other or choice.far or (choice.odds < self.parameters.sure and rival.odds > choice.odds)
            else choice
        )

    def _learn(self, choice: Choice) -> None:
        parameters, options = self.parameters, self.options
        self._follow(choice)
        self._grey, box = None, self._motion.box
        if self.state is State.TRACKED:
            self._search = self._course = None
            self._seen_at, self._error = (self._frame, self._scene.shots[-1].pose, box), choice.candidate.centre_error
            if options.learning_rate and self._scene.view.share_of(box) > _UNCUT * self._whole:
                rate = 1 - (1 - options.learning_rate) ** options.interval
                self._appearance.learn(choice.candidate.answer, box, rate)
            if options.interval > 1:
                self._grey = grey_template(self._frame, box)
            self._usual += parameters.usual_rate * (choice.odds - self._allowance() - self._usual)
        self._odds += parameters.confidence_rate * (max(choice.odds, parameters.accept) - self._odds)
        self._report()

    def _follow(self, choice: Choice) -> None:
        """Move the box by the choice, and change the state."""
        parameters, seen, state = self.parameters, choice.odds >= self.parameters.sure, self.state
        if choice.prior is self._course:
            self._motion, self._course, state = choice.prior, None, State.LOST
        if choice.far:
            self._course, self._since, state = self._motion, 0, State.CONFIRMING
            box = Box.around(*choice.candidate.box.centre, *self._motion.box.size)
            self._motion = Motion.at(box, parameters, self.options.velocity_rate)
        elif choice.odds >= parameters.accept:
            self._correct(choice)
        else:
            self._motion = self._motion._replace(velocity=self._motion.velocity * parameters.fade)
        if state is State.CONFIRMING and not seen:
            self._since = 0
        if seen and (state is not State.CONFIRMING or self._since >= parameters.confirm):
            state, self._since = State.TRACKED, 0
        elif state is not State.CONFIRMING:
            state = State.HIDDEN if self._since < parameters.patience and state is not State.LOST else State.LOST
        self.state, self._since = state, self._since + 1

    def _correct(self, choice: Choice) -> None:
        parameters, options, found = self.parameters, self.options, choice.candidate
        # A measurement's errors grow when its odds fall short of the target's usual ones.
        doubt = math.sqrt(1 + math.exp(self._usual + self._allowance() - parameters.slack - choice.odds))
        motion = self._motion.correct(found.place, found.centre_error * doubt, parameters, 1 / doubt)
        nearest = min(self._sizes(), key=lambda size: abs(math.log(size.side / found.box.side)))
        box = Box.around(*motion.box.centre, *nearest.size)
        if options.size_gain:
            error, free = found.size_error / parameters.usual_error * doubt, bool(options.aspect_gain)
            across, down = blended_size(box, found.box, error, options.size_gain, options.aspect_gain)
            back, _ = blended_size(
                box, self._first.scaled(*2 * [box.side / self._first.side]), 1, 1, parameters.aspect_pull
            )
            box = self._resized(box, across * back, down / back if free else None)
            self._stretch = blended_size(box, found.box, error, parameters.shown, parameters.shown * free)
        self._motion = motion._replace(box=box)

    def _allowance(self) -> float:
        """The odds that are added to all candidates of a target that is hard to recognise at the best of times."""
        return self.parameters.allowance * (self.parameters.usual - self._usual)

    def _report(self) -> None:
        self.box = self._resized(self._motion.box, *self._stretch)
        if self._whole and self.options.size_gain and self.options.aspect_gain:
            self.box = self.box.within(self._scene.view)

    def _confidence(self) -> float:
        return 1 / (1 + math.exp((self.parameters.confidence_bias - self._odds) / self.parameters.confidence_scale))

    def _picture_velocity(self, move: complex) -> complex:
        return self._motion.velocity + self._motion.camera_shift

    def _painted(self, frame: Frame) -> Frame:
        graphics = self._scene.graphics
        return frame if graphics.mask is None else Frame(graphics.paint(frame.pixels), frame.levels)

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        box = self._motion.box
        (answer,) = network.ask([self._appearance.query(box, still_crops(self._painted(frame), box))])
        odds = np.exp(answer.maps[0].clip(max=network.MOST_ODDS))
        return np.moveaxis(answer.features, 0, 2), np.fft.ifftshift(odds / (1 + odds.sum()))


def _find(trackers: Sequence[Tircf], aims: Sequence[Sequence[Box]]) -> list[list[Candidate]]:
    """Each tracker's candidates in the crops around its aims, from one call of the network for all."""
    answers = iter(network.ask([t._query(aim) for t, own in zip(trackers, aims, strict=True) for aim in own]))
    return [[found for answer in islice(answers, len(own)) for found in network.candidates(answer)] for own in aims]
