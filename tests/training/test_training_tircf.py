"""The command that trains TIRCF's two networks, on a few synthetic tracks."""

import numpy as np
import onnxruntime
import pytest
import torch

from benchmarks.quality import recordings, train_tircf
from benchmarks.quality.conditions import Take
from benchmarks.quality.mishaps import MISHAPS
from tests.support.scenes import film, follow
from vot_trackers import Box
from vot_trackers.trackers.tircf import Tircf, TircfOptions
from vot_trackers.trackers.tircf.judge import Judge
from vot_trackers.training import judge
from vot_trackers.training.refiner.examples import Examples
from vot_trackers.training.tracks import Track


@pytest.fixture
def tracks(monkeypatch):
    films = (film(60, seed, start=(20, 30, 14 + 4 * seed, 24)) for seed in range(3))
    tracks = [Track(f"scene {n}", frames, np.array(boxes)) for n, (frames, boxes) in enumerate(films)]
    monkeypatch.setattr(recordings, "for_training", lambda _: tracks)
    return tracks


def test_an_examples_answer_leads_from_its_box_to_the_target(tracks):
    _, answers = Examples(tracks, 0).batch(200)
    for dx, dy, across, down, overlap in answers[answers[:, 4] > 0].tolist():
        truth = Box.around(dx, dy, np.exp(across), np.exp(down))
        assert Box.around(0, 0, 1, 1).overlap(truth) == pytest.approx(overlap, abs=1e-4)
    assert 0.05 < (answers[:, 4] == 0).mean() < 0.3


@pytest.mark.parametrize("mishap", MISHAPS)
def test_a_mishap_changes_the_film_and_leaves_the_recording_alone(tracks, mishap):
    _, frames, boxes = tracks[0]
    kept, changed = np.array(frames), 0
    for seed in range(6):
        mishap(take := Take.of(frames, boxes), random := np.random.default_rng(seed))
        pictures, truth = take.film(random)
        assert len(pictures) == len(truth) and np.isfinite(truth[0]).all()
        changed += not np.array_equal(pictures, kept)
    assert changed >= 3 and np.array_equal(frames, kept) and np.isfinite(boxes).all()


def test_the_refiner_learns_and_is_exported(tracks, tmp_path):
    train_tircf.main(["data", "refiner", "--out", str(tmp_path / "new.onnx"), "--steps", "120"])
    session, (planes, answers) = onnxruntime.InferenceSession(tmp_path / "new.onnx"), Examples(tracks, 1).batch(200)
    outputs, on = np.concatenate([session.run(None, {"planes": p[None]})[0] for p in planes]), answers[:, 4] > 0.25
    assert np.abs(outputs[on, :2] - answers[on, :2]).mean() < 0.8 * np.abs(answers[on, :2]).mean()
    with pytest.raises(SystemExit):
        train_tircf.main(["data", "refiner", "--out", str(tmp_path / "new.onnx")])


def test_a_new_judge_can_track(tracks, tmp_path):
    train_tircf.main(["data", "judge", "--out", str(tmp_path / "new.npz"), "--steps", "300", "--rounds", "800", "800"])
    frames, boxes = film(40, 5)
    tracker = Tircf(TircfOptions(), judge=Judge(dict(np.load(tmp_path / "new.npz"))))
    assert follow(tracker, frames, boxes[0])[-1].box.overlap(boxes[-1]) > 0.7


def test_the_exported_judge_ranks_candidates_by_what_they_were_worth():
    torch.set_num_threads(1)
    random = np.random.default_rng(0)
    frames, rows = random.normal(5, 2, (2000, 3)).astype("f"), random.normal(-3, 4, (2000, 4, 5)).astype("f")
    worth = 1 / (1 + np.exp(-(rows[..., 2] + 3) / 4))
    taught = Judge(judge.train(judge.Lessons(frames, rows, worth, (worth > 0.7).astype("f")), 300, 0))
    weighed = np.array([taught.weigh([], list(frame), own.tolist()) for frame, own in zip(frames, rows, strict=True)])
    assert (weighed[..., 0].argmax(1) == worth.argmax(1)).mean() > 0.9
    assert np.corrcoef(weighed[..., 1].ravel(), worth.ravel())[0, 1] > 0.8
