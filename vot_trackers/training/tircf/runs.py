"""The tracker's own runs over takes, so that the network learns from the mistakes that it really makes."""

from numpy.random import Generator

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf.appearance import Appearance
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.trackers.tircf.network import Query, Reading
from vot_trackers.trackers.tircf.parameters import Parameters, TircfOptions
from vot_trackers.training.tircf.chance import log_uniform
from vot_trackers.training.tircf.examples import LAG, believed_velocity, clear_frame, decoy, opening, strayed
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.takes import Sample

_RATE, _SURE, _CONFIRM = TircfOptions().learning_rate, Parameters().sure, Parameters().confirm
# The chance that a run ends, in each frame in which it is off its target. A higher one would teach the network that
# whatever it has followed for a while is the target.
_GIVE_UP = 0.02
_SEARCH = 0.1  # the chance that the search proposes a place, in each frame after the first few without the target


class Run:
    """`ask` and `take_in` take turns. Nearly half of the runs begin long after their start frame, with a find."""

    def __init__(self, material: Material, rng: Generator) -> None:
        self._rng, self._late = rng, rng.random() < 0.45
        self._take, time, self._sample = opening(material, rng, log_uniform(rng, 30, 400) * self._late)
        self._motion = self._prior = Motion(self._take.box(time))
        self._appearance = Appearance(self._prior.box, rng.random() < 0.96)
        self._times, self._moving = [time], rng.random() < 0.96
        self._end = min(self._take.length - 1, self._take.scene.middle + round(log_uniform(rng, 20, 120)))
        self._wait = 0 if rng.random() < 0.97 else self._take.length  # frames until it learns
        self.started = self.ended = False

    def ask(self) -> tuple[Query, Sample]:
        if self.started:
            self._advance()
        return self._appearance.query(self._prior, self._sample.crops), self._sample

    def take_in(self, reading: Reading) -> None:
        prior, take, time = self._prior, self._take, self._times[-1]
        if not self.started:
            self._appearance.learn(reading, prior.box, prior.box, _RATE)
        elif (followed := prior is self._motion) or self._late or reading.odds > _SURE:
            motion, frame = prior.correct(reading), take.scene.frame(time)
            sides = (min(max(side, 4), frame.width) for side in motion.box.size)
            self._motion, self._late = motion._replace(box=Box.around(*motion.box.centre, *sides)), False
            self._wait = self._wait - 1 if followed else max(self._wait, int(self._rng.integers(_CONFIRM + 1)))
            if reading.odds > _SURE and self._wait <= 0:
                self._appearance.learn(reading, prior.box, self._motion.box, _RATE)
        off = self.started and not (take.box(time).w > 0 and take.box(time).overlap(self._motion.box))
        self.started = True
        self.ended = not self._late and (time >= self._end or self._rng.random() < _GIVE_UP * off)

    def _advance(self) -> None:
        take, rng, last = self._take, self._rng, self._times[-1]
        if self._late:
            time = clear_frame(take, take.scene.middle - rng.uniform(10, 50))
            self._times = list(range(max(time - LAG, 0), time + 1))
            self._motion = Motion(take.box(time), believed_velocity(take, time, rng))
        else:
            time = min(last + (int(rng.integers(2, 9)) if rng.random() < 0.01 else 1), self._end)
            self._times = [*self._times[-LAG:], time]
            self._motion = self._motion.predict(take.warp(last, time), time - last)
        self._prior = self._motion
        if self._late or (self._motion.unseen > 3 and take.box(time).w > 0 and rng.random() < _SEARCH):
            place = decoy(take, time, rng) if rng.random() < (0.08 if self._late else 0.4) else take.box(time)
            box = Box.around(*place.centre, *self._motion.box.size)
            self._prior = self._motion.jumped(strayed(box, rng.normal(0, 0.2, 2), 0.1 * self._late, rng))
        self._sample = take.sample(time, self._times[0] if self._moving else time, self._prior)
