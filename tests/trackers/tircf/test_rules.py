"""What TIRCF does when its judge is wrong, and how it finds a lost target again."""

import numpy as np
import pytest

from benchmarks.quality.ablation import without
from tests.support.scenes import follow, render
from vot_trackers import Box
from vot_trackers.core.frames import Frame
from vot_trackers.core.levels import Levels
from vot_trackers.trackers.tircf import Tircf, TircfOptions
from vot_trackers.trackers.tircf.camera.warp import Warp
from vot_trackers.trackers.tircf.candidates import Kind
from vot_trackers.trackers.tircf.judge import Judge
from vot_trackers.trackers.tircf.parameters import SearchParameters
from vot_trackers.trackers.tircf.pictures import Picture, Sight
from vot_trackers.trackers.tircf.search import Keepsake, Search

START = Box(30, 45, 16, 22)


class Biased(Judge):
    """It goes by quality alone, and gives the prediction a lead."""

    def __init__(self, waiting=0.0, far=0.0):
        self.leads = {Kind.COAST: waiting, Kind.DRIFT: -99, Kind.STILL: -99, Kind.PEAK: 0, Kind.FAR: far}

    def weigh(self, candidates, frame, rows):
        return [[10 * c.reading.height + self.leads[c.kind], 3.0] for c in candidates]


def last_overlaps(part, judge, frames, boxes):
    """With the part, and without it."""
    whole = follow(Tircf(TircfOptions(), judge=judge), frames, boxes[0])[-1]
    with without(part, judge) as tracker:
        return whole.box.overlap(boxes[-1]), follow(tracker, frames, boxes[0])[-1].box.overlap(boxes[-1])


def faded(boxes, shares, clutter):
    """Frames in which the target has lost these shares of its contrast."""
    first, second = (render(scene, clutter=clutter) for scene in (boxes, [None] * len(boxes)))
    return [(s * b + (1 - s) * a).astype(np.uint8) for s, a, b in zip(shares, first, second, strict=True)]


def test_a_hidden_target_is_not_given_up_for_a_weak_peak_that_it_could_not_have_reached():
    boxes = [START.moved(time, 0) for time in range(44)]
    frames = faded(boxes, np.interp(range(44), [24, 32], [0, 1]), 20)
    frames[36:] = render([Box(88, 48, 24, 10)] * 44, clutter=20)[36:]
    kept, left = last_overlaps("inertia", Biased(waiting=1), frames, boxes)
    assert kept > 0.6 and left < 0.1


def test_a_target_that_keeps_showing_is_followed_although_the_judge_would_wait():
    boxes = [START.moved(time, 14 * np.sin(max(time - 20, 0) / 20) ** 2) for time in range(80)]
    frames = faded(boxes, np.interp(range(80), [10, 16], [0, 0.65]), 20)
    kept, starved = last_overlaps("hunger", Biased(waiting=4), frames, boxes)
    assert kept > 0.7 and starved < 0.4


def test_a_target_alone_in_the_sky_is_followed_through_slews_that_change_its_shape():
    boxes = [START.moved(time / 2, 0) for time in range(20)] + [Box(60 + 35 * n, 60, 26, 15) for n in range(4)]
    kept, left = last_overlaps("solitude", Biased(waiting=16), render(boxes, shape=(120, 240), clutter=0), boxes)
    assert kept > 0.4 and left == 0


def test_a_lead_is_brought_to_the_size_of_a_target_that_has_grown_out_of_sight():
    boxes = [START.moved(t, 0) for t in range(20)] + [None] * 15 + [Box(100 - t / 2, 70, 28, 38) for t in range(20)]
    tracker = Tircf(TircfOptions(), judge=Biased(waiting=99))
    follow(tracker, render(boxes, clutter=12), START)
    lead = tracker._state.lead
    assert lead.looks > 5 and lead.box.overlap(boxes[-1]) > 0.7 and lead.velocity == pytest.approx(-0.5, abs=0.3)


def test_a_wrong_find_is_given_up_when_the_target_returns():
    boxes = [START.moved(t, 0) for t in range(20)] + [None] * 40 + [Box(30 + t, 90, 16, 22) for t in range(40)]
    stranger = faded([None] * 30 + [Box(80 + t / 2, 15, 20, 20) for t in range(70)], [0.4] * 100, 30)
    frames = [np.vstack([top[:44], rest[44:]]) for top, rest in zip(stranger, render(boxes, clutter=30), strict=True)]
    kept, left = last_overlaps("trial", Biased(waiting=1, far=-1), frames, boxes)
    assert kept > 0.7 and left == 0


@pytest.mark.parametrize(("moving", "expected"), [(0.8, Box(110, 20, 20, 20)), (0.0, Box(70, 80, 16, 22))])
def test_the_search_prefers_a_match_that_moves_if_the_target_did(moving, expected):
    twin, mover = Box(70, 80, 16, 22), Box(110, 20, 20, 20)
    frames = render([START, [twin, mover.moved(-8, 0)], [twin, mover]])
    first, earlier, now = (Picture(Frame(frame[:, :, None], Levels(frames[0], START)), Warp()) for frame in frames)
    start, search = (
        Keepsake(first, START),
        Search(Sight(now, earlier), Box(0, 0, 160, 120), START, 9, SearchParameters()),
    )
    find = search.find(
        6, resized=False, models=(start, start), last=start, slew=0j, moving=moving, refused=[], empty=True
    )
    assert find.box.overlap(expected) > 0.4
