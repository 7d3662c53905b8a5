"""Training TIRCF's network, on a small synthetic data folder."""

import cv2
import numpy as np
import pytest
import torch

from tests.support.footage import encode
from tests.support.scenes import film, render
from vot_trackers import Box
from vot_trackers.numerics.networks import open_network
from vot_trackers.trackers.tircf import geometry
from vot_trackers.training.tircf import fitting
from vot_trackers.training.tircf.examples import example
from vot_trackers.training.tircf.fourier import Fourier
from vot_trackers.training.tircf.loss import losses
from vot_trackers.training.tircf.material import read_material
from vot_trackers.training.tircf.mining import mine_tracks
from vot_trackers.training.tircf.network import Network
from vot_trackers.training.tircf.recordings import SETS, is_validation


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
    hits = []
    for seed in range(60):
        crops, boxes, _, present = example(material, np.random.default_rng(seed))
        for crop, (x, y, w, h) in zip(crops[present > 0, 0], 32 * boxes[present > 0], strict=True):
            inside = crop[Box.around(48 + x, 48 + y, w / 3, h / 3).slices()]
            hits.append(abs(inside.mean() - np.median(crop)) > crop.std())
    assert np.mean(hits) > 0.7 and 0.8 < len(hits) / 300 < 0.95


def test_a_body_that_moves_alone_is_mined():
    boxes = [Box(10 + 2 * time, 40, 12, 30) for time in range(60)]
    (track,) = mine_tracks(render(boxes))
    assert np.abs(track - boxes).max() <= 1


def test_the_filter_answers_its_own_sample_with_the_desired_peak():
    maps = 9 * torch.randn(1, geometry.FILTER_WIDTH, 24, 24, generator=torch.Generator().manual_seed(0))
    spectrum = Fourier()(maps)
    sample, taper = spectrum[0].numpy().view(np.complex64), np.sin(np.pi * (np.arange(24) + 0.01) / 24) / 24
    assert np.allclose(sample, np.fft.fft2(maps[0].numpy() * np.outer(taper, taper))[:, : geometry.HALF], atol=1e-4)
    weights = geometry.solve_filter(sample * geometry.desired_peak(0.5, -0.25), (np.abs(sample) ** 2).sum(axis=0))
    response = Fourier().respond(spectrum, torch.from_numpy(weights.view(np.float32))[None])[0, 0]
    assert divmod(response.argmax().item(), 24) == (10, 16) and response.max() == pytest.approx(1, abs=0.15)


def test_training_lowers_the_loss_resumes_and_exports(material, tmp_path):
    def loss(network):
        rng = np.random.default_rng(9)
        return sum(losses(network, [example(material, rng) for _ in range(8)], rng).values()).item()

    torch.set_num_threads(1), torch.manual_seed(0)
    first, second = Network(), Network()
    before = loss(first)
    fitting.fit(first, material, 20, tmp_path / "a.pt")
    assert loss(first) < before
    fitting.fit(second, material, 20, tmp_path / "a.pt")
    assert loss(second) == pytest.approx(loss(first))

    fitting.export(second, tmp_path / "a.onnx")
    session, random = open_network(tmp_path / "a.onnx"), np.random.default_rng(0)
    inputs = {node.name: random.random((3, *node.shape[1:]), np.float32) for node in session.get_inputs()}
    assert tuple(inputs) == geometry.INPUTS
    for ours, exported in zip(second(*map(torch.from_numpy, inputs.values())), session.run(None, inputs), strict=True):
        assert np.allclose(ours.detach(), exported, atol=1e-3)
