"""Tracking both ways, and the engine that keeps its work between edits."""

import tracemalloc
from itertools import count

import numpy as np
import pytest

from benchmarks.clips import Clip
from benchmarks.quality.both_ways import measure
from tests.support.footage import box, encode, film, write_folder
from vot_trackers import Box, InputError, MultiTracker, open_frames, track
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.sources import as_recording

FRAMES = film(60, np.uint16)


def given(*frames, target=0):
    return [(frame, box(frame, target), target) for frame in frames]


def both_ways(source, prompts, **settings):
    return list(track(source, (), "MOSSE", prompts=prompts, both_ways=True, **settings))


def state(engine, prompts):
    return {
        target: [getattr(own, name).tolist() for name in ("numbers", "boxes", "confidence", "doubtful", "pending")]
        for target, own in engine.tracks(prompts).items()
    }


def work(engine, prompts):
    steps = count()
    assert engine.compute(prompts, stepped=steps.__next__)
    return next(steps)


def test_the_track_passes_through_every_prompt_and_reaches_both_ends(tmp_path):
    prompts = [*given(10, 50), (30, (30.5, 9.25, 17, 15)), *given(20, target=1)]
    steps = both_ways(FRAMES, prompts)
    assert [step.number for step in steps if 0 in step.prompted] == [10, 30, 50]
    assert tuple(steps[30][0]) == ((30.5, 9.25, 17, 15), 1.0)
    assert min(step[t].box.overlap(Box(*box(step.number, t))) for step in steps for t in (0, 1)) > 0.7
    assert np.array_equal(steps[7].frame, FRAMES[7])
    assert steps[5][0].velocity == pytest.approx((2, 0), abs=0.3)
    for source in (list(FRAMES), encode(tmp_path / "a.mkv", FRAMES), write_folder(tmp_path / "f", FRAMES)):
        boxes = [[step[t].box for t in (0, 1)] for step in both_ways(source, prompts)]
        np.testing.assert_allclose(boxes, [[step[t].box for t in (0, 1)] for step in steps], atol=1e-6)


def test_an_ended_target_has_no_box_until_it_starts_again():
    prompts = [(4, None), *given(5, 12, 40), (20, None), (55, None), (99, None)]
    expected = [*range(5, 20), *range(40, 55)]
    assert [step.number for step in both_ways(FRAMES, prompts) if step] == expected
    assert [step.number for step in track(FRAMES, (), "MOSSE", prompts=prompts) if step] == expected


def test_start_and_end_bound_the_runs():
    steps = list(track(FRAMES, box(8), "MOSSE", prompts=given(15, 40, target=1), start=8, end=20, both_ways=True))
    assert [(step.number, list(step)) for step in steps] == [(number, [0, 1]) for number in range(8, 21)]


def test_a_hidden_target_keeps_its_box_and_one_that_has_not_come_has_none():
    frames = FRAMES.copy()
    frames[:3] = frames[12:15] = frames[57:] = 7000
    steps = both_ways(frames, given(6, 18))
    assert [step.number for step in steps if step.occluded] == [12, 13, 14]
    assert all(step.doubtful == {0} and step[0].box.overlap(Box(*box(step.number))) > 0.7 for step in steps[12:15])
    assert [step.number for step in steps if step.found] == list(range(3, 57))
    assert not any(steps[:3]) and all(steps[57:])


def test_a_correction_tracks_only_its_own_stretch_and_gives_what_a_fresh_start_does():
    engine, prompts = BothWays(as_recording(FRAMES), "MOSSE"), given(0, 20, 40, 59)
    assert work(engine, prompts) == 2 * (21 + 21 + 20)
    before, corrected = state(engine, prompts), [*prompts, (27, (35, 11, 18, 16))]
    assert engine.tracks(corrected)[0].spans(engine.tracks(corrected)[0].pending) == [(21, 26), (28, 39)]
    assert work(engine, corrected) == 8 + 14
    assert work(engine, prompts) == 0 and state(engine, prompts) == before
    for edited in (corrected, [prompts[0], corrected[-1]], [*corrected[2:], (45, None)]):
        fresh = BothWays(as_recording(FRAMES), "MOSSE")
        assert engine.compute(edited, lambda: False) and fresh.compute(edited)
        assert state(engine, edited) == state(fresh, edited)


def test_cancelling_loses_no_work():
    prompts = [*given(10, 30), *given(25, target=1)]
    engine, fresh, calls = BothWays(as_recording(FRAMES), "MOSSE"), BothWays(as_recording(FRAMES), "MOSSE"), count(1)
    total, steps = work(fresh, prompts), []
    while not engine.compute(prompts, lambda: next(calls) % 17 == 0, lambda: steps.append(None)):
        assert engine.progress[0] == len(steps)
        steps.clear()
        assert 0 < engine.progress[0] < 2 * 17  # The other direction stops too, after the step that it is in.
        assert all((np.diff(own.numbers) == 1).all() for own in engine.tracks(prompts).values())
    assert next(calls) == total + 1 and state(engine, prompts) == state(fresh, prompts)


def test_missing_files_keep_their_numbers(tmp_path):
    (write_folder(tmp_path / "f", FRAMES[:12], first=0) / "00000005.png").unlink()
    assert [step.number for step in both_ways(tmp_path / "f", given(2, 9)) if step] == [*range(5), *range(6, 12)]
    for settings in ({}, {"both_ways": True}):
        with pytest.raises(InputError, match="frame 5, which is missing"):
            list(track(tmp_path / "f", (), "MOSSE", prompts=given(5), **settings))


def test_a_cut_file_gives_its_frames_and_then_an_error(tmp_path):
    (tmp_path / "a.raw").write_bytes(FRAMES[:12].tobytes()[:-9])
    engine = BothWays(open_frames(tmp_path / "a.raw", "96x72:uint16"), "MOSSE")
    engine.compute(given(4))
    for pixels in (False, True):
        steps = []
        with pytest.raises(InputError, match="into frame 11"):
            steps.extend(engine.replay(given(4), pixels))
        assert [step.number for step in steps if step] == list(range(11))


def test_memory_does_not_grow_with_the_films_pixels(tmp_path):
    def peak(length):
        frames = np.pad(film(40), ((0, 0), (0, 952), (0, 928)), "edge")
        with (path := tmp_path / "long.raw").open("wb") as file:
            file.writelines(frames[index % 40].tobytes() for index in range(length))
        del frames
        tracemalloc.start()
        try:
            steps = track(path, (), "MOSSE", prompts=given(0, length - 1), both_ways=True, raw="1024x1024:uint8")
            assert sum(map(len, steps)) == length
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()
            path.unlink()

    assert peak(330) < 150 * 2**20


@pytest.mark.parametrize(
    ("source", "settings", "cause"),
    [
        (iter(FRAMES), {}, "a recording, a list or an array"),
        (FRAMES, {"tracker": MultiTracker("MOSSE")}, "a tracker's id"),
        (FRAMES, {"prompts": given(60)}, "frame 60, but the last frame is 59"),
        (FRAMES, {"prompts": [(3, (500, 0, 9, 9), "far")]}, "frame 3, target far: .* outside"),
        (FRAMES, {"start": 60}, "no frame 60"),
    ],
)
def test_a_mistake_is_named(source, settings, cause):
    with pytest.raises(InputError, match=cause):
        list(track(source, box(0), **{"tracker": "MOSSE", "both_ways": True, **settings}))


def test_the_benchmark_counts_a_labellers_boxes():
    clip = Clip("square", list(FRAMES), [box(number) for number in range(60)])
    figures = measure([clip], "MOSSE", ["overlap", "labeller"])
    assert figures["overlap, both_ways"] > 0.9 > 0.5 > figures["overlap, interpolation"]
    assert figures["boxes, both_ways"] <= 2 and figures["boxes, interpolation"] >= 4
