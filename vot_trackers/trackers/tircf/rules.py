"""What must hold whatever the judge's network says, which can be wrong on footage unlike its training.

The network weighs one frame at a time, so it also cannot know what a long wait costs.
"""

from collections.abc import Sequence
from typing import NamedTuple

from vot_trackers.trackers.tircf.candidates import Candidate, Entry, Kind, Proposal
from vot_trackers.trackers.tircf.motion import Prior
from vot_trackers.trackers.tircf.ramps import ramp
from vot_trackers.trackers.tircf.rivals import claim
from vot_trackers.trackers.tircf.salience import as_alone
from vot_trackers.trackers.tircf.state import State

# Each rule has a merit, which it adds or takes. A pair is a ramp: the value from which something counts, and the
# further rise over which it becomes whole. Distances are in sizes, from the prediction.
_NEAR, _ON_COURSE, _BESIDE = 0.25, 0.3, 1.7
_EMPTY = 0.12  # quality of a place that shows nothing
_SUDDEN = 1  # frames since the filter saw the target
_BETTER = 1.15  # factor by which a candidate is recalled better than another
_SURER = 0.2  # what a unit of merit for a lone or jumping target adds to its logit

_SOLITUDE = 20.0
_MISSED = 0.6  # the prediction's height, over the lone candidate's
_MATCHED = 0.55  # the search's score

_JUMP, _PLAIN_JUMP = 4.0, 8.0
_GONE, _ELSEWHERE = 0.2, 0.22  # qualities at the prediction and at the other place
_SALIENT, _CLEAR = (0.3, 0.3), (0.35, 0.25)  # salience, or quality, that makes the jump plain

_HUNGER = 4.0
_HUNGRY, _SHOWING = (0.5, 4), (0.25, 0.15)  # frames missed of late; quality
_RIVALLED = 0.7  # share of the highest peak's height from which a nearer one may as well be the target

_RETRIAL = 25.0
_GOOD, _VOUCHED, _ALIKE = (0.35, 0.25), (2, 3), (0.35, 0.35)  # recall, and the refiner's logit and likeness

_CROSSING = 3.0
_KNOWN, _CLOSE, _ACROSS = 5, 0.7, 0.04  # a rival's sightings, distance, and sizes per frame

_LOYALTY = 10.0
_STRONG = 0.6, 0.25  # quality

_INERTIA = 12.0
_MISSES, _SPREADING, _BEYOND = 3, 0.01, 0.4  # The target could go so many usual misses, and so far per lost frame.
_CONVINCING, _FORGOTTEN = (0.45, 0.3), (15, 15)  # quality, and lost frames, from which a peak may lie anywhere


class Rules(NamedTuple):
    state: State
    prior: Prior
    proposal: Proposal
    miss: float | None  # the prediction's usual one, in sizes; None if the target has left the frame

    def amended(self, entries: Sequence[Entry]) -> Sequence[Entry]:
        seen = [candidate for candidate, _ in entries if candidate.kind >= Kind.PEAK]
        if not seen:
            return entries
        favourite, bonus = self._solitude(seen)
        if not bonus:
            favourite, bonus = self._jump(seen)
        if bonus:
            surer = 0.0 if self.state.trial else _SURER * bonus
            return [(c, (m + bonus, logit + surer) if c is favourite else (m, logit)) for c, (m, logit) in entries]
        nearest = min(seen, key=self._distance)

        def change(candidate: Candidate) -> float:
            if candidate.kind < Kind.PEAK:
                return 0.0
            loss = (self._crossing(candidate) or self._loyalty(candidate, nearest)) + self._inertia(candidate)
            return self._hunger(candidate, nearest) + self._retrial(candidate) - loss

        return [(candidate, (merit + change(candidate), logit)) for candidate, (merit, logit) in entries]

    def _solitude(self, seen: Sequence[Candidate]) -> tuple[Candidate, float]:
        """A target that stood alone, as in a bare sky, is whatever now stands alone near its course."""
        usual = self.state.record.solitude

        def salience(c: Candidate) -> float:
            if c.find and self._vanished() and c.find.score > _MATCHED:  # A slew smears it.
                return max(c.reading.salience, c.find.score)
            return c.reading.salience * (self.state.weak <= _SUDDEN or self._distance(c) < _BESIDE)

        if self.miss is None or not as_alone(usual, usual):
            return seen[0], 0.0
        best = max(seen, key=lambda c: c.reading.height * salience(c) * (0.85 if c.kind == Kind.FAR else 1))
        missed = self.proposal.candidates[0].reading.height < _MISSED * best.reading.height
        return best, _SOLITUDE * (missed and not self._claimed(best)) * as_alone(salience(best), usual)

    def _jump(self, seen: Sequence[Candidate]) -> tuple[Candidate, float]:
        """Follow a target that is gone from its place in one frame, and shows at another."""
        state, highest = self.state, max(seen, key=self._quality)
        here, there = self._quality(self.proposal.candidates[0]), self._quality(highest)
        if not (state.slew or state.record.quality > 0.5) or here >= _GONE or there <= max(_ELSEWHERE, 2 * here):
            return highest, 0.0
        if self._claimed(highest):
            return highest, 0.0
        salient = ramp(min(state.record.salience, highest.reading.salience + 0.1), *_SALIENT)
        return highest, _JUMP + _PLAIN_JUMP * (here < _EMPTY) * max(salient, ramp(there, *_CLEAR))

    def _hunger(self, candidate: Candidate, nearest: Candidate) -> float:
        """A target that keeps showing on its course is not hidden. It has changed, and must be learned again."""
        if candidate is not self.proposal.candidates[1] or self._distance(candidate) > _ON_COURSE:
            return 0.0
        rivalled = nearest.kind == Kind.PEAK and nearest.reading.height > _RIVALLED * candidate.reading.height
        if rivalled and nearest is not candidate:
            return 0.0
        record, showing = self.state.record, ramp(self._quality(candidate), *_SHOWING)
        return _HUNGER * showing * ramp(record.missed, *_HUNGRY) * ramp(record.recent_logit, 0, 0.25)

    def _retrial(self, candidate: Candidate) -> float:
        """Give up a find that is on trial for one that the lasting filter and the refiner both prefer."""
        opinion, recall = candidate.opinion, candidate.reading.recall
        if not (opinion and self.state.trial and recall > _BETTER * self.proposal.candidates[1].reading.recall):
            return 0.0
        vouched = ramp(opinion.logit, *_VOUCHED) * ramp(opinion.likeness, *_ALIKE)
        return _RETRIAL * vouched * ramp(recall / self.proposal.usual, *_GOOD)

    def _crossing(self, candidate: Candidate) -> float:
        """Leave a crossing rival its own peak."""
        prior, side = self.prior, self.prior.box.side
        return _CROSSING * any(
            candidate.kind == Kind.PEAK
            and rival.seen >= _KNOWN
            and abs(rival.place - prior.place) < _CLOSE * side
            and abs(rival.velocity - (prior.place - prior.start)) > _ACROSS * side
            and abs(candidate.place - rival.place) < abs(candidate.place - prior.place)
            for rival in self.proposal.rivals
        )

    def _loyalty(self, candidate: Candidate, nearest: Candidate) -> float:
        """Stay with a strong peak on course."""
        if candidate is nearest or candidate.reading.recall >= _BETTER * nearest.reading.recall:
            return 0.0
        return _LOYALTY * ramp(self._quality(nearest), *_STRONG) * (self._distance(nearest) < _NEAR)

    def _inertia(self, candidate: Candidate) -> float:
        """A target that has just been hidden is still near its course, so a weak peak far from it is something else."""
        if self.miss is None:
            return 0.0
        off, (w, h), lost = candidate.place - self.prior.place, self.prior.box.size, self.state.lost
        reach = _NEAR + _MISSES * self.miss + _SPREADING * lost
        weak = (1 - ramp(self._quality(candidate), *_CONVINCING)) * (1 - ramp(lost, *_FORGOTTEN))
        return _INERTIA * weak * ramp(max(abs(off.real) / w, abs(off.imag) / h), reach, _BEYOND)

    def _claimed(self, candidate: Candidate) -> bool:
        return claim(self.proposal.rivals, candidate.place, self.prior.box.side)[1] >= 0.2

    def _vanished(self) -> bool:
        return self.state.weak <= _SUDDEN and self._quality(self.proposal.candidates[0]) < _EMPTY

    def _quality(self, candidate: Candidate) -> float:
        return candidate.reading.height / self.proposal.usual

    def _distance(self, candidate: Candidate) -> float:
        return abs(candidate.place - self.prior.place) / self.prior.box.side
