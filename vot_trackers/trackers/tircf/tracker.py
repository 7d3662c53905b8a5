"""TIRCF's steps for one frame."""

import math
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy.fft

from vot_trackers.core import fft
from vot_trackers.core.box import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.options import Options, option
from vot_trackers.core.response import gaussian_spectrum, peak, refine_peak
from vot_trackers.core.tracker import Tracker
from vot_trackers.core.types import Floats
from vot_trackers.core.window import Window
from vot_trackers.features.thermal import ThermalCues
from vot_trackers.trackers.tircf.memory import Memory
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.outline import Outline, OutlineFit
from vot_trackers.trackers.tircf.scene import Scene
from vot_trackers.trackers.tircf.search import WideSearch

_CELLS, _CELL = 36, 3  # cells along the window's side, and pixels along a cell's
_LONG_SIDE = 1.6  # The window is at least this many times the box's longer side.
_LABEL_SIGMA = 0.095  # target sizes
_CENTRE_PENALTY, _EDGE_PENALTY, _MOST_PENALTY = 0.2, 6.0, 100.0
_OUTLINE_MOTION, _OUTLINE_TONE = 0.3, 0.66  # The outline leans on edges more than the filter does.

# Quality is a peak's height over the usual height. Each pair is the quality at which a step starts, and is whole.
_MOVE, _LEARN, _RESIZE = (0.25, 0.55), (0.3, 0.6), (0.4, 0.9)
_SEARCH = 0.5  # Below this quality the wide search runs.
_SLEWED, _RETURNED = 0.1, 0.8  # the quality that a find needs just after a loss, when it may be blurred, and later
_STOPPED, _NEAR = 0.8, 0.3  # the quality of a target that has stopped, and its reach in target sizes
_RISE, _FALL, _LEAST_USUAL = 0.05, 0.01, 0.25  # rates per frame of the usual height, and its floor


@dataclass(frozen=True, kw_only=True)
class TircfOptions(Options):
    window: float = option(3.4, 2, 8, "side of the square window, in target sizes")
    learning_rate: float = option(0.03, 0, 1, "of the filter, per frame")
    motion_weight: float = option(1.2, 0, 10, "of the motion channels, against the edges")
    tone_weight: float = option(1.5, 0, 10, "of the grey-level channels, against the edges")
    velocity_rate: float = option(0.1, 0, 1, "of the motion model, per frame; 0 predicts no motion")
    size_gain: float = option(0.3, 0, 1, "share of the measured change of size applied per frame; 0 fixes the size")
    aspect_gain: float = option(0.2, 0, 1, "how freely width and height change apart; 0 fixes the aspect")
    search_reach: float = option(6.0, 0, 12, "of the search for a vanished target, in target sizes; 0 turns it off")


class _Detection(NamedTuple):
    cells: Floats
    sample: Floats  # their spectrum
    dx: float  # cells
    dy: float
    height: float


class _Candidate(NamedTuple):
    scene: Scene
    box: Box  # the one that was searched around
    found: _Detection
    jump: tuple[float, float] | None = None  # from the prediction, if the wide search led here


class _Verdict(NamedTuple):
    candidate: _Candidate
    quality: float
    usual: float


class _Fit(NamedTuple):
    box: Box
    shift: tuple[float, float]  # by the filter
    side: float  # before the outline's fit
    outline: OutlineFit | None


@dataclass
class _State:
    usual: float | None = None  # the height of a good peak
    slew: tuple[float, float] = 0.0, 0.0  # the last frame's jump
    confidence: float = 1.0


class Tircf(Tracker):
    def __init__(self, options: TircfOptions) -> None:
        self.options = options
        self._cues = ThermalCues(options.motion_weight, options.tone_weight)
        self._outline_cues = ThermalCues(_OUTLINE_MOTION * options.motion_weight, _OUTLINE_TONE * options.tone_weight)
        # Flat in the middle half, so that a target off centre keeps its weight.
        edge = np.sin(np.pi / 2 * np.minimum(4 * np.arange(1, _CELLS // 2 + 1) / (_CELLS + 1), 1)) ** 2
        self._taper = np.outer(*2 * [np.r_[edge, edge[::-1]]]).astype(np.float32)

    def _start(self, frame: Frame) -> None:
        options, box = self.options, self.box
        step = max(options.window * box.side, _LONG_SIDE * max(box.size)) / _CELLS
        self._window = window = Window((_CELLS, _CELLS), _CELL, (max(box.w / step, 1.5), max(box.h / step, 1.5)))
        self._scene = Scene(frame, box, window)

        # `outside` is 0 in the target's middle and 1 at its edge. The target is taken to be what will move.
        places = 2 * np.arange(_CELLS) - (_CELLS - 1)
        outside = (places[:, None] / window.target[1]) ** 4 + (places / window.target[0]) ** 4
        cells = self._channels(self._scene, box)
        self._inside = np.exp(-outside).astype(np.float32)
        self._cues.assume_moving(cells, self._inside)
        self._memory = Memory(
            gaussian_spectrum(window.shape, _LABEL_SIGMA * window.target_side),
            np.minimum(_CENTRE_PENALTY + _EDGE_PENALTY * outside, _MOST_PENALTY),
            fft.forward(cells, self._taper),
            options.learning_rate,
        )
        self._outline = Outline(self._scene, box, self._outline_cues, options.size_gain, options.aspect_gain)
        self._motion = Motion(window, options.velocity_rate)
        self._search = WideSearch(frame, box, options.search_reach) if options.search_reach else None
        self._state = _State()

    def _step(self, frame: Frame) -> float:
        # Cameras repeat a frame while their shutter calibrates. There is nothing new in it.
        if self._motion.lost or not self._scene.is_frozen(frame):
            prior = self._resized(self._moved(self.box, *self._motion.velocity), self._motion.growth)
            verdict = self._judge(*self._propose(frame, prior))
            self._learn(frame, self._refine(verdict), verdict)
        return self._state.confidence

    def _propose(self, frame: Frame, prior: Box) -> tuple[_Candidate, _Candidate | None, float]:
        """Look where the target is expected and, if it is not there, widely. The number is the usual height."""
        near = self._candidate(copy(self._scene), frame, prior)
        usual = self._state.usual or max(near.found.height, _LEAST_USUAL)
        if near.found.height < _LEARN[1] * usual:
            near = near._replace(found=self._unless_stopped(near.found, usual))
        if self._search is None or near.found.height >= _SEARCH * usual:
            return near, None, usual
        if (jump := self._search.find(frame, prior, self._state.slew, self._motion.lost)) is None:
            return near, None, usual
        scene = self._scene.slewed(*jump) if self._motion.lost <= 1 else copy(self._scene)
        return near, self._candidate(scene, frame, prior.moved(*jump))._replace(jump=jump), usual

    def _judge(self, near: _Candidate, far: _Candidate | None, usual: float) -> _Verdict:
        needed = max(near.found.height, usual * (_SLEWED if self._motion.lost <= 1 else _RETURNED))
        best = far if far and far.found.height > needed else near
        return _Verdict(best, best.found.height / usual, usual)

    def _refine(self, verdict: _Verdict) -> _Fit:
        """The weaker the peak, the less it moves the box."""
        scene, box, found, jump = verdict.candidate
        pull = 1.0 if jump else _ramp(verdict.quality, _MOVE)
        shift = self._window.shift(box, found.dx * pull, found.dy * pull)
        box = self._moved(box, *shift)
        if jump or _ramp(verdict.quality, _LEARN) == 0:
            return _Fit(box, shift, box.side, None)
        outline = self._outline.fit(scene, box, _ramp(verdict.quality, _RESIZE))
        return _Fit(self._resized(self._moved(box, *outline.shift), *outline.stretch), shift, box.side, outline)

    def _learn(self, frame: Frame, fit: _Fit, verdict: _Verdict) -> None:
        state, (candidate, quality, usual) = self._state, verdict
        self.box, self._scene, trust = fit.box, candidate.scene, _ramp(quality, _LEARN)
        state.slew, state.confidence = candidate.jump or (0.0, 0.0), _ramp(quality, (_MOVE[0], 1.0))
        self._motion.fade()
        if candidate.jump:
            self._motion.lost = 0
        else:
            self._motion.correct(*fit.shift, fit.side, trust)
            # With nothing in view, the usual height stays, or clutter would come to pass for the target.
            rate = _RISE if quality > 1 else _FALL * _ramp(quality, _MOVE)
            state.usual = max(usual + rate * (candidate.found.height - usual), _LEAST_USUAL)
        if fit.outline:
            self._motion.resized(math.sqrt(math.prod(fit.outline.stretch)))
            self._outline.learn(self._scene, self.box, fit.outline, trust)
            self._scene.learn(self.box, trust)
            # The sample that was searched is learned too, shifted onto the new box, which saves computing another.
            cells = np.add(fit.shift, fit.outline.shift) / self._window.shift(candidate.box, 1, 1)
            self._memory.learn(fft.centred_on(candidate.found.sample, *cells), trust)
        if self._search and not self._motion.lost:
            self._search.remember(frame, self.box)
        self._scene.advance()

    def _unless_stopped(self, found: _Detection, usual: float) -> _Detection:
        """A target that stops loses its moving edges. It is still there if it matches well with them put back."""
        cells = found.cells.copy()
        self._cues.assume_moving(cells, self._inside)
        still = self._respond(cells)
        if still.height < _STOPPED * usual or math.hypot(still.dx, still.dy) > _NEAR * self._window.target_side:
            return found
        return still._replace(sample=found.sample)

    def _candidate(self, scene: Scene, frame: Frame, box: Box) -> _Candidate:
        scene.look(frame, box)
        return _Candidate(scene, box, self._respond(self._channels(scene, box)))

    def _respond(self, cells: Floats) -> _Detection:
        sample = fft.forward(cells, self._taper)
        spectrum = self._memory.respond(sample)
        dx, dy, _ = peak(scipy.fft.irfft2(spectrum) * self._motion.prior())
        return _Detection(cells, sample, *refine_peak(spectrum, float(dx), float(dy), 3))

    def _look(self, frame: Frame) -> tuple[Floats, Floats]:
        scene = copy(self._scene)
        scene.look(frame, self.box)
        cells = self._channels(scene, self.box)
        return cells, scipy.fft.irfft2(self._memory.respond(fft.forward(cells, self._taper)))

    def _channels(self, scene: Scene, box: Box) -> Floats:
        return scene.channels(self._cues, self._window.region(box), self._window.shape, _CELL)


def _ramp(value: float, ends: tuple[float, float]) -> float:
    return min(max((value - ends[0]) / (ends[1] - ends[0]), 0.0), 1.0)
