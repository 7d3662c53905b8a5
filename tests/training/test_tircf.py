"""Training TIRCF's network, on a small synthetic data folder."""

import multiprocessing

import cv2
import numpy as np
import pytest
import torch

from tests.support.footage import encode
from tests.support.scenes import film, render
from vot_trackers import Box
from vot_trackers.core.camera import Warp
from vot_trackers.numerics.networks import open_network
from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.appearance import crops_around
from vot_trackers.trackers.tircf.motion import Motion
from vot_trackers.training.tircf import fitting, takes
from vot_trackers.training.tircf.camera import Camera
from vot_trackers.training.tircf.examples import example
from vot_trackers.training.tircf.fourier import Fourier
from vot_trackers.training.tircf.lessons import EXAMPLE, STEP, example_row, step_row, take_answer
from vot_trackers.training.tircf.loss import Loss
from vot_trackers.training.tircf.material import read_material
from vot_trackers.training.tircf.mining import mine_tracks
from vot_trackers.training.tircf.network import Network
from vot_trackers.training.tircf.recordings import SETS, is_validation
from vot_trackers.training.tircf.runs import Run
from vot_trackers.training.tircf.script import Scene
from vot_trackers.training.tircf.takes import HORIZONS, Take


@pytest.fixture(scope="module")
def material(tmp_path_factory):
    data, (frames, boxes) = tmp_path_factory.mktemp("data"), film(40)
    for folder in (data / name / scene for name in SETS for scene in ("walk", "ltir_walk")):
        folder.mkdir(parents=True)
        encode(folder / "video.mkv", np.array(frames))
        np.savetxt(folder / "groundtruth.txt", boxes, delimiter=",")
    (data / "objects").mkdir(), (data / "stills").mkdir()
    mask = np.tile(cv2.ellipse(np.zeros((144, 144), np.uint8), (72, 72), (28, 44), 0, 0, 360, 1, -1), (2, 2))
    cv2.imwrite(data / "objects/0_masks.png", mask), cv2.imwrite(data / "objects/0.webp", 60 + 150 * mask)
    cv2.imwrite(data / "stills/a.webp", frames[0])
    (data / "stills/boxes.csv").write_text("file,x,y,w,h,class\na.webp,40,40,24,30,box\n")
    return read_material(data)


def test_no_validation_scene_is_read(material):
    assert {film.scene for films in material.films.values() for film in films} == {"walk"}
    held = "ltir_x", "ptb_x", "rgbt234_x", "antiuav_1", "otb_x", "camel_person_05_07", "camel_12_003", "uav123_car16_2"
    assert all(map(is_validation, held)) and not any(map(is_validation, ["camel_person_19_05", "camelpan_car_11_12"]))


def test_the_examples_boxes_are_on_their_targets(material):
    samples = [sample for seed in range(60) for sample in example(material, np.random.default_rng(seed)).samples]
    hits = []
    for (crop, *_), (x, y, w, h) in ((sample.crops, 32 * sample.box) for sample in samples if sample.present == 1):
        inside = crop[Box.around(48 + x, 48 + y, w / 3, h / 3).slices()]
        hits.append(abs(inside.mean() - np.median(crop)) > crop.std())
    assert np.mean(hits) > 0.7 and 0.7 < len(hits) / len(samples) < 0.95


def test_a_transposed_film_keeps_its_boxes_and_its_camera(material):
    film = material.films["visible"][0]._replace(poses=[Warp(1.1 + 0.2j, 3 - 5j)])
    turned = film.transposed()
    own, other = (f.frames[9].patch(Box(*f.tracks[0][9]), (9, 9)) for f in (film, turned))
    assert np.allclose(own, other.T, atol=0.01)
    moved = film.poses[0].point(2 + 7j)
    assert turned.poses[0].point(7 + 2j) == pytest.approx(complex(moved.imag, moved.real))


@pytest.mark.parametrize("side", [7.3, 30.0, 55.5])
def test_training_cuts_the_crops_that_the_tracker_cuts(material, monkeypatch, side):
    film = material.films["crowds"][0]
    scene = Scene(film, np.arange(40), film.tracks[0], film.covers[0], 20, [])
    monkeypatch.setattr(takes, "draw_scene", lambda *_: scene)
    monkeypatch.setattr(Camera, "expose", lambda _, canvas, *__: canvas)
    monkeypatch.setattr(Camera, "draw_graphics", lambda *_: None)
    take = Take(material, np.random.default_rng(0))
    prior = Motion(Box.around(*take.box(20).centre, side, 0.8 * side), 1.3 - 0.4j)
    expected = crops_around(prior.box, film.frames[20], film.frames[17], take.warp(20, 17), -3 * prior.velocity)
    assert np.allclose(take.sample(20, 17, prior).crops, expected, atol=0.01)


def test_a_mirrored_film_keeps_its_boxes_on_their_target(material):
    film, mirrored = material.films["crowds"]
    for number in 0, 39:
        own, other = (f.frames[number].patch(Box(*f.tracks[0][number]), (9, 9)) for f in (film, mirrored))
        assert np.allclose(own, other[:, ::-1], atol=0.01)


@pytest.mark.parametrize("seed", range(20))
def test_the_course_that_is_taught_leads_to_the_target_by_the_measured_camera(material, seed):
    take = Take(material, np.random.default_rng(seed))
    now, later = 0, HORIZONS[1]
    here, there = (Box(*take.scene.path[time]) for time in (now, later))
    motion = Motion(here, take.step(now, later) / later).predict(take.warp(now, later), later)
    assert motion.box.centre == pytest.approx(there.centre)


def test_a_body_that_moves_alone_is_mined():
    boxes = [Box(10 + 2 * time, 40, 12, 30) for time in range(60)]
    (track,) = mine_tracks(render(boxes))
    assert np.abs(track - boxes).max() <= 1


def test_the_filter_is_a_windowed_ridge_regression():
    maps = 9 * torch.randn(2, geometry.FILTER_WIDTH, 24, 24, generator=torch.Generator().manual_seed(0))
    fourier, taper = Fourier(), np.sin(np.pi * (np.arange(24) + 0.01) / 24) / 24
    spectra, whole = fourier(maps), np.fft.fft2(maps.numpy() * np.outer(taper, taper))
    sample = spectra[0].numpy().view(np.complex64)
    assert np.allclose(sample, whole[0, :, : geometry.HALF], atol=1e-4)
    weights = geometry.solve_filter(sample * geometry.desired_peak(0.5, -0.25), (np.abs(sample) ** 2).sum(axis=0))
    responses = fourier.respond(spectra, torch.from_numpy(weights.view(np.float32))[None])[:, 0].detach().numpy()
    window = np.roll(np.pad(fourier.window.detach().numpy(), ((0, 0), (0, 13), (0, 13))), (-5, -5), (1, 2))
    template = np.fft.irfft2(weights, axes=(2, 1)) * window
    assert np.allclose(responses, np.fft.ifft2((whole * np.fft.fft2(template).conj()).sum(1)).real, atol=1e-4)
    assert divmod(responses[0].argmax(), 24) == (10, 16)


def test_training_lowers_the_loss_resumes_and_exports(material, tmp_path):
    def loss(network):
        rng, steps, examples = np.random.default_rng(9), torch.empty(8, STEP.size), torch.empty(8, EXAMPLE.size)
        runs = [Run(material, rng) for _ in steps]
        for row in examples.numpy():
            example_row(material, rng, row)
        for _ in range(3):
            for run, row in zip(runs, steps.numpy(), strict=True):
                step_row(run, row)
            with torch.no_grad():
                parts, answers = Loss(network)(steps, examples)
            for run, answer in zip(runs, answers.numpy(), strict=True):
                take_answer(run, answer)
        return sum(parts.values()).item()

    torch.set_num_threads(1), torch.manual_seed(0)
    first, second, plan = Network(), Network(), fitting.Plan(steps=30, examples=1, studios=2)
    before = loss(first)
    fitting.fit(first, material, plan, tmp_path / "a.pt")
    assert loss(first) < before and not multiprocessing.active_children()
    fitting.fit(second, material, plan, tmp_path / "a.pt")
    assert loss(second) == pytest.approx(loss(first))

    fitting.export(second, tmp_path / "a.onnx")
    session, random = open_network(tmp_path / "a.onnx"), np.random.default_rng(0)
    inputs = {node.name: random.random((3, *node.shape[1:]), np.float32) for node in session.get_inputs()}
    assert {name: values.shape[1:] for name, values in inputs.items()} == geometry.INPUTS
    for ours, exported in zip(second(*map(torch.from_numpy, inputs.values())), session.run(None, inputs), strict=True):
        assert np.allclose(ours.detach(), exported, atol=1e-3)
