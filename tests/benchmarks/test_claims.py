"""The tracks of crowds, and the paired intervals behind the verdicts on the papers' claims."""

import cv2
import numpy as np
import pytest

from benchmarks import clips
from benchmarks.papers import claims, gist_alone, local_weight
from tests.support.plain import texture
from tests.support.scenes import film
from vot_trackers.toolkit.analyses.runs import START, TRACKED, Run


def write_video(folder, frames):
    folder.mkdir(parents=True)
    video = cv2.VideoWriter(
        str(folder / "video.mp4"), cv2.VideoWriter_fourcc(*"mp4v"), 30, frames[0].shape[::-1], False
    )
    for frame in frames:
        video.write(frame)
    video.release()


@pytest.fixture
def data(tmp_path):
    frames, boxes = film(64, start=(10, 10, 12, 12))
    for part in "thermal", "moving":
        write_video(tmp_path / part / part, frames[:14])
        np.savetxt(tmp_path / part / part / "groundtruth.txt", boxes[:14], delimiter=",")
    write_video(tmp_path / "crowds/camel_07", frames)
    rows = [(n + 1, 1, x + 1, y + 1, w, h) for n, (x, y, w, h) in enumerate(boxes) if n != 2]
    rows += [(n + 1, 2, 1, 50, 12, 12) for n in range(64)]  # at the frame's edge
    rows += [(n + 1, 3, 50, 50, 7, 12) for n in range(64)]  # too thin
    rows += [(n + 1, 4, 50, 50, 12, 12) for n in range(59)]  # too short
    (tmp_path / "crowds/camel_07/gt").mkdir()
    np.savetxt(tmp_path / "crowds/camel_07/gt/gt.txt", np.pad(rows, [(0, 0), (0, 3)], constant_values=1), delimiter=",")
    return tmp_path


def test_a_crowd_gives_the_longest_stretch_of_each_usable_track(data):
    (clip,) = clips.load(data / "crowds")
    assert (clip.name, clip.scene, len(clip.frames)) == ("camel_07_001", "camel_07", 61)
    assert clip.truth[0] == (14.5, 12.25, 12, 12) and clip.frames[0][15:21, 17:23].min() > 100
    assert [len(clip.frames) for clip in clips.load(data / "crowds", length=5)] == [5]


def test_clips_of_one_recording_share_a_scene():
    names = "camel_person_11_01", "camelpan_car_11_30", "camel_11_004", "dsat_15b", "dsat_15", "ltir_horse"
    assert [clips.Clip(name, [], []).scene for name in names] == [*["camel_11"] * 3, *["dsat_15"] * 2, "ltir_horse"]


def runs(overlaps):
    states, unknown = np.r_[START, np.full(300, TRACKED)], np.full(301, np.nan)
    return [[Run(states, np.full(301, value), np.zeros((301, 4)), unknown, unknown)] for value in overlaps]


def judged(ours, theirs, scenes):
    ahead, interval = claims.lead(claims.Claim("A", "B"), {"A": runs(ours), "B": runs(theirs)}, list(scenes))
    return round(ahead, 3), claims.verdict(interval)


def test_a_small_steady_lead_shows_through_large_differences_between_scenes():
    overlaps = np.linspace(0.2, 0.9, 8)
    assert judged(overlaps + 0.01, overlaps, "abcdefgh") == (0.01, "holds")
    assert judged(overlaps, overlaps + 0.01, "abcdefgh") == (-0.01, "reversed")


def test_many_clips_of_one_scene_count_as_one_piece_of_evidence():
    ours, theirs = [0.6] * 8 + [0.4] * 2, [0.5] * 10
    assert judged(ours, theirs, "aaaaaaaabc") == (0.06, "undecided")
    assert judged(ours * 3, theirs * 3, map(str, range(30))) == (0.06, "holds")
    assert judged(ours, theirs, "a" * 10) == (0.06, "undecided")


@pytest.mark.parametrize("pair", [("DSST_IRS", "DSST_HOG"), ("SRDCF_HOG", "SRDCF_IRS"), ("OTCS", "OTBMR")])
def test_only_deep_irs_is_kept_from_the_scenes_that_it_learnt_from(pair):
    scenes = ["camel_05", "camel_03", "halmstad_drone_034", "halmstad_bird_022", "camel_14"]
    played = {pair[0]: runs([0.9, 0.5, 0.9, 0.5, 0.9]), pair[1]: runs([0.5] * 5)}
    claim = claims.Claim(*pair)
    fair_runs, fair_scenes = claims.fair_part(claim, played, scenes)
    expected = (scenes, 0.24) if "OTCS" in pair else (["camel_03", "halmstad_bird_022"], 0)
    assert (fair_scenes, round(claims.lead(claim, fair_runs, fair_scenes)[0], 3)) == expected


def test_the_local_weight_is_the_smallest_within_noise_of_the_best():
    best = np.linspace(0.2, 0.9, 8)
    overlaps = {"0": best - 0.01, "0.2": best + [0.05, -0.06] * 4, "0.4": best, "0.6": best - 0.1}
    assert local_weight.choose({weight: runs(each) for weight, each in overlaps.items()}, list("abcdefgh")) == "0.2"


def test_without_its_prefilter_gist_is_linear_in_contrast():
    patch, feature = texture((20, 30), 0), gist_alone.Gabor((12, 12))
    assert feature.maps(patch).max() > 0.005
    np.testing.assert_allclose(feature.maps(patch / 4 + 50), feature.maps(patch) / 4, atol=1e-6)


def test_the_command_gives_every_claim_a_verdict(data, capsys):
    (data / "crowds/camel_07").rename(data / "crowds/camel_05")
    claims.main([str(data)])
    lines = capsys.readouterr().out.splitlines()
    assert "3 clips of 3 scenes" in lines[-len(claims.CLAIMS) - 1]
    assert all(("2 scenes" if "_IRS" in line else "3 scenes") in line for line in lines[-len(claims.CLAIMS) :])
    assert {line.split()[-1] for line in lines[-len(claims.CLAIMS) :]} <= {"holds", "reversed", "undecided"}
