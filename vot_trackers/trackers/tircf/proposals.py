"""The second step: gathering the places where the target may be."""

import math
from dataclasses import dataclass

from vot_trackers.core.box import Box
from vot_trackers.trackers.tircf import fitting, flow
from vot_trackers.trackers.tircf.camera import Shot
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.candidates import Candidate, Kind, Proposal
from vot_trackers.trackers.tircf.leads import Lead
from vot_trackers.trackers.tircf.looks import Looks
from vot_trackers.trackers.tircf.motion import Motion, Prior
from vot_trackers.trackers.tircf.parameters import ProposalParameters, SearchParameters, TircfOptions
from vot_trackers.trackers.tircf.pictures import Sight
from vot_trackers.trackers.tircf.rivals import predicted
from vot_trackers.trackers.tircf.search import Find, Search
from vot_trackers.trackers.tircf.state import LEAST_USUAL, State

_IN_VIEW = 0.3  # share of the box
_NEAR = 0.3  # sizes from the prediction within which a target that has stopped is looked for
_ON_LEAD = 0.2  # sizes from a lead within which a peak is its own
_BARE = 0.08  # quality of a place where nothing of the target is left
_BEHIND = 0.1  # sizes between the box and the drifter, past which the flow is measured in every frame
_YOUNG, _FLOW_EVERY = 12, 4  # It is also measured in the first so many frames, and after that in every so many turns.


@dataclass(frozen=True)
class Proposer:
    """It reads the tracker's state and changes none of it."""

    view: Box
    options: TircfOptions
    parameters: ProposalParameters
    search: SearchParameters
    state: State
    motion: Motion
    looks: Looks

    def propose(self, shot: Shot, sight: Sight, prior: Prior) -> Proposal:
        state, memory, parameters = self.state, self.looks.memory, self.parameters
        response = memory.respond(sight, prior.box)
        peaks = response.peaks(parameters.least * state.usual)
        usual = state.usual or max(peaks[0][1].height, LEAST_USUAL)
        quality, in_view = peaks[0][1].height / usual, self.view.share_of(prior.box) > _IN_VIEW
        doubt, sudden = quality < parameters.doubt, state.weak <= 1 and not shot.firm and not state.frozen
        coast = Candidate(Kind.COAST, prior.place, response.at(prior.place), sight, response)
        candidates = [coast, *(Candidate(Kind.PEAK, *peak, sight, response) for peak in peaks)]

        drifter = self._drift(shot, sight, prior, in_view, doubt)
        if drifter.flows:
            candidates.append(Candidate(Kind.DRIFT, drifter.place, response.at(drifter.place), sight, response))
        if doubt and in_view and coast.reading.moving < 0.5 * memory.moving:
            place, reading = memory.as_if_moving(response).peaks(math.inf)[0]
            if abs(place - prior.place) < _NEAR * prior.box.side:
                candidates.append(Candidate(Kind.STILL, place, reading, sight, response))
        if state.lead and self.view.share_of(expected := state.lead.expected(shot.warp)) > _IN_VIEW:
            candidates.append(self._follow(sight, state.lead, expected, usual))
        if doubt and state.frozen > 1:  # The target has gone on while the picture stood still.
            later = self.motion.predict(state.box, shot.warp, 0, state.frozen + 1)
            candidates.append(self._check(sight, Find(later.box, 1.0, 0.0), usual))
        elif find := self._search(sight, prior, quality, coast.reading.height < _BARE * usual):
            if sudden:  # The camera may have slewed unnoticed.
                sight = sight.slewed(Warp(1.0, find.box.x - prior.box.x, find.box.y - prior.box.y))
            candidates.append(self._check_sizes(sight, find, prior, usual))
        return Proposal(candidates, usual, drifter, predicted(state.rivals, shot.warp))

    def _drift(self, shot: Shot, sight: Sight, prior: Prior, in_view: bool, doubt: bool) -> flow.Drifter:
        state, side, measured = self.state, prior.box.side, None
        behind = abs(state.drifter.place - complex(*state.box.centre)) > _BEHIND * side
        due = doubt or behind or state.age < _YOUNG or state.turn % _FLOW_EVERY == 1
        if due and in_view and len(state.earlier) > 1 and self.options.motion_weight:
            place = shot.warp.point(state.drifter.place) + state.drifter.velocity
            measured = flow.measure(sight.now, state.earlier, Box.around(place.real, place.imag, *prior.box.size))
        return state.drifter.carried(shot.warp, measured, side)

    def _search(self, sight: Sight, prior: Prior, quality: float, empty: bool) -> Find | None:
        """The search runs while the filter sees little, and in every fourth turn while the judge distrusts it.

        While a find is on trial, it goes on around the place where the target was last seen well.
        """
        state, options, weak = self.state, self.options, quality < self.parameters.search
        distrusted = state.confidence < self.parameters.distrust and state.turn % 4 == 1
        if not options.search_reach or not (weak or distrusted or state.trial):
            return None
        expected, turn = prior.box, state.weak if weak else 2 + state.turn // 4
        if state.trial and not (weak and state.weak % 2):
            expected, turn = state.home(sight.now), 6 + state.turn
        refused = [prior.box, *(sight.now.pose.box(box) for box in state.refused if box)]
        return Search(sight, self.view, expected, turn, self.search).find(
            options.search_reach,
            resized=options.size_gain > 0,
            models=(state.last if options.learning_rate else self.looks.start, self.looks.start),
            last=state.last,
            slew=state.slew,
            moving=self.looks.memory.moving,
            refused=[*refused, state.lead.expected(prior.camera)] if state.lead else refused,
            empty=empty,
        )

    def _check_sizes(self, sight: Sight, find: Find, prior: Prior, usual: float) -> Candidate:
        """A blob matches at many sizes, so a find keeps the expected size unless its own is clearly better."""
        found, factor = self._check(sight, find, usual), prior.box.side / find.box.side
        if not found.opinion or abs(factor - 1) < 0.1:
            return found
        same = self._check(sight, find._replace(box=found.box.scaled(factor, factor)), usual)
        return same if same.reading.height > 0.9 * found.reading.height else found

    def _check(self, sight: Sight, find: Find, usual: float) -> Candidate:
        """What the filter makes of a find and, if that is promising, the refiner."""
        response, reach = self.looks.memory.respond(sight, find.box), find.box.side / 2
        peak = max(response.peaks(0), key=lambda p: p[1].height / (1 + (abs(p[0] - response.place) / reach) ** 2))
        found = Candidate(Kind.FAR, *peak, sight, response, find)
        if max(found.reading.height, found.reading.recall) < self.parameters.promising * usual:
            return found
        opinion = self.looks.refiner.examine(sight, found.box)
        box = fitting.boldly(found.box, opinion, self.options)
        lead = Lead(box, find).seen(box, box, opinion.logit, found.reading.height / usual)
        return found._replace(opinion=opinion, lead=lead)

    def _follow(self, sight: Sight, lead: Lead, expected: Box, usual: float) -> Candidate:
        """The refiner places a lead, and the filter has its say if it has a peak there."""
        opinion = self.looks.refiner.examine(sight, expected)
        response = self.looks.memory.respond(sight, fitting.boldly(expected, opinion, self.options))
        near = (peak for peak in response.peaks(0) if abs(peak[0] - response.place) < _ON_LEAD * expected.side)
        place, reading = next(near, (response.place, response.at(response.place)))
        found = Candidate(Kind.FAR, place, reading, sight, response, lead.find, opinion)
        return found._replace(lead=lead.seen(expected, found.box, opinion.logit, reading.height / usual))
