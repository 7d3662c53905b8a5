import subprocess
import sys
import zipfile

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vot_trackers
from vot_trackers.cli import main
from vot_trackers.errors import InputError
from vot_trackers.resources import MODELS
from vot_trackers.training import patches as reading
from vot_trackers.training.patches import Patches, read_patches, split

EXTRA = "needs the extra `train`"


def stripes(count):
    """Noisy horizontal and vertical stripes, in four groups."""
    random = np.random.default_rng(0)
    labels = np.arange(count) % 2
    waves = 50 * np.sin(np.arange(64) * 0.7 + random.uniform(0, 7, (count, 1)))
    images = np.where(labels[:, None, None], waves[:, None, :], waves[:, :, None]) + random.normal(
        128, 5, (count, 64, 64)
    )
    classes = np.array(["lying", "standing"])
    return {
        "images": images.astype(np.uint8),
        "labels": labels,
        "classes": classes,
        "groups": np.arange(count) // 2 % 4,
    }


def saved(folder, count=16, **changes):
    arrays = {**stripes(count), **changes}
    np.savez(folder / "data.npz", **{name: array for name, array in arrays.items() if array is not None})
    return folder / "data.npz"


def put(path, image):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(cv2.imencode(path.suffix.lower(), image)[1].tobytes())


def train(*words):
    return main(["train", *map(str, words)])


def session(path):
    import onnxruntime

    return onnxruntime.InferenceSession(str(path))


@pytest.fixture
def network():
    pytest.importorskip("torch", reason=EXTRA)
    from vot_trackers.training import network

    return network


@pytest.fixture
def export():
    pytest.importorskip("onnx", reason=EXTRA)
    from vot_trackers.training import export

    return export


def test_a_tiny_run_learns_and_its_model_tracks(tmp_path, capsys, network, export):
    out, picture = tmp_path / "mon modèle.onnx", tmp_path / "filters.png"
    assert train(saved(tmp_path, 128), "--out", out, "--picture", picture, "--epochs", 10) == 0
    printed = capsys.readouterr()
    assert "epoch 10/10" in printed.err
    assert printed.out.splitlines()[1].split() == ["lying", "48", "16", "100.0%"]
    assert printed.out.splitlines()[2].split() == ["standing", "48", "16", "100.0%"]
    assert {path.name for path in tmp_path.iterdir()} == {"data.npz", out.name, picture.name}
    assert cv2.imread(str(picture)).shape == (168, 840, 3)
    assert session(out).get_modelmeta().custom_metadata_map["format_version"] == "1"

    frame = cv2.GaussianBlur(np.random.default_rng(0).integers(0, 256, (90, 120), np.uint8), (0, 0), 1.5)
    tracker = vot_trackers.create("DSST_IRS", model=out)
    tracker.init(frame, (40, 30, 24, 24))
    assert tracker.update(np.roll(frame, (2, -3), (0, 1))).box.centre == pytest.approx((49, 44), abs=0.6)


def test_the_seed_decides_the_model(tmp_path, network, export):
    data, maps = saved(tmp_path), []
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        assert train(data, "--out", tmp_path / f"{name}.onnx", "--epochs", 1, "--seed", seed) == 0
        maps.append(session(tmp_path / f"{name}.onnx").run(None, {"image": np.eye(5, dtype=np.float32)[None, None]}))
    assert (tmp_path / "a.onnx").read_bytes() == (tmp_path / "b.onnx").read_bytes()
    assert not np.allclose(maps[0], maps[2])


def test_the_network_is_the_papers(tmp_path, network):
    import torch

    five = read_patches(saved(tmp_path, 10, labels=np.arange(10) % 5, classes=None))
    values, seen = torch.zeros(2, 1, 64, 64), []
    for layer in network.Network(five).layers:
        values = layer(values)
        seen.append((type(layer).__name__, *values.shape[1:3]))
        assert getattr(layer, "p", 0.5) == 0.5
    blocks = ("FirstLayer", 20, 60, 30), ("Conv2d", 40, 26, 13), ("Conv2d", 80, 10, 5), ("Conv2d", 512, 1, 1)
    expected = []
    for name, maps, side, pooled in blocks:
        expected += [(name, maps, side), ("ReLU", maps, side), ("Dropout", maps, side), ("MaxPool2d", maps, pooled)]
    assert seen == [*expected, ("Flatten", 512), ("Linear", 512), ("ReLU", 512), ("Linear", 5)]


def test_the_file_computes_the_trained_first_layer(tmp_path, network, export):
    import torch

    trained = network.train(*split(read_patches(saved(tmp_path)), 0.25, 0), epochs=2, seed=0).eval()
    export.write_model(tmp_path / "model.onnx", *trained.first.folded())
    images = np.random.default_rng(0).uniform(-0.5, 0.5, (3, 1, 17, 31)).astype(np.float32)
    (maps,) = session(tmp_path / "model.onnx").run(None, {"image": images})
    assert maps.shape == (3, 20, 13, 27) and maps.min() < 0
    np.testing.assert_allclose(maps, trained.first(torch.from_numpy(images)).detach(), atol=1e-4)


def test_even_a_short_run_gives_standardised_maps(tmp_path, network):
    training, validation = split(read_patches(saved(tmp_path, 64)), 0.25, 0)
    layer = network.train(training, validation, epochs=1, seed=0).first
    maps = layer(network._augmented(network._examples(training))).detach()
    assert maps.mean((0, 2, 3)).abs().max() < 0.3
    np.testing.assert_allclose(maps.std((0, 2, 3)), 1, atol=0.4)


def test_the_shipped_filters_are_all_alive_and_smoother_than_noise():
    impulse = np.zeros((2, 1, 9, 9), np.float32)
    impulse[1, 0, 4, 4] = 1
    model = session(MODELS / "deep_irs.onnx")
    biases, responses = model.run(None, {"image": impulse})[0]
    filters = responses - biases
    assert filters.shape == (20, 5, 5) and model.get_modelmeta().custom_metadata_map["format_version"] == "1"
    assert np.linalg.norm(filters, axis=(1, 2)).min() > 0.5
    # Neighbouring weights of random filters are uncorrelated.
    assert np.corrcoef(filters[:, :, 1:].ravel(), filters[:, :, :-1].ravel())[0, 1] > 0.4


def test_without_torch_filters_can_be_written_and_training_says_what_to_install(tmp_path, export):
    script = """
import sys
sys.modules["torch"] = None
import numpy as np
from vot_trackers.cli import main
from vot_trackers.training.export import write_model
write_model("given.onnx", np.ones((20, 5, 5)), np.arange(20))
sys.exit(main(["train", "data.npz"]))
"""
    saved(tmp_path)
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 1 and "vot-trackers[train]" in done.stderr and "Traceback" not in done.stderr
    (maps,) = session(tmp_path / "given.onnx").run(None, {"image": np.ones((1, 1, 5, 5), np.float32)})
    np.testing.assert_array_equal(maps.ravel(), 25 + np.arange(20))


def test_write_model_refuses_bad_weights_and_existing_files(tmp_path, export):
    path = tmp_path / "model.onnx"
    for weights, biases, cause in (
        (np.ones((20, 4, 4)), np.zeros(20), "odd side"),
        (np.ones((20, 5, 5)), np.zeros(19), "as many biases"),
        (np.full((20, 5, 5), np.nan), np.zeros(20), "NaN"),
    ):
        with pytest.raises(InputError, match=cause):
            export.write_model(path, weights, biases)
    assert not path.exists()
    path.write_text("mine")
    with pytest.raises(FileExistsError):
        export.write_model(path, np.ones((20, 1, 5, 5)), np.zeros(20))
    assert path.read_text() == "mine"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "deep_irs.onnx exists"),
        (["--out", "new.onnx", "--picture", "data/a/1.png", "--force"], "among the training data"),
        (["--out", "data", "--force"], "ends in .onnx"),
        (["--out", "absent/new.onnx"], "cannot write in absent"),
        (["--out", "new.onnx", "--epochs", "0"], "--epochs must be from 1"),
        (["--out", "new.onnx", "--validation", "20"], "--validation must be from"),
        (["--out", "new.onnx", "--seed", "-1"], "--seed must be from 0"),
    ],
)
def test_bad_arguments_are_refused_and_nothing_changes(tmp_path, monkeypatch, capsys, words, cause):
    monkeypatch.chdir(tmp_path)
    put(tmp_path / "data/a/1.png", np.zeros((8, 8), np.uint8))
    (tmp_path / "deep_irs.onnx").write_text("mine")
    before = {path: path.read_bytes() for path in tmp_path.rglob("*.*")}
    assert train("data", *words) == 1
    assert cause in capsys.readouterr().err
    assert {path: path.read_bytes() for path in tmp_path.rglob("*.*")} == before


def test_a_file_is_replaced_only_on_request_and_only_by_a_finished_run(tmp_path, monkeypatch, network, export):
    data, out, real = saved(tmp_path), tmp_path / "model.onnx", network.train

    def overtaken(*args):
        out.write_text("mine")
        return real(*args)

    def interrupted(*args):
        raise KeyboardInterrupt

    monkeypatch.setattr(network, "train", overtaken)
    assert train(data, "--out", out, "--epochs", 1) == 0
    (spare,) = tmp_path.glob("model-*.onnx")
    monkeypatch.setattr(network, "train", interrupted)
    assert train(data, "--out", out, "--force") == 130
    assert out.read_text() == "mine"
    monkeypatch.setattr(network, "train", real)
    assert train(data, "--out", out, "--epochs", 1, "--force") == 0
    assert out.read_bytes() == spare.read_bytes()


def test_a_folder_reads_as_the_npz_does(tmp_path):
    expected = read_patches(saved(tmp_path))
    root = tmp_path / "données 100%"
    for index, (image, label, group) in enumerate(zip(expected.images, expected.labels, expected.groups, strict=True)):
        stored = cv2.cvtColor(image, cv2.COLOR_GRAY2BGR) if index % 3 else image
        put(root / expected.classes[label] / f"clip {group}" / f"{index}.{'PNG' if index % 2 else 'tif'}", stored)
    for clutter in "lying/Thumbs.db", "lying/._0.png", "notes.txt", ".cache/a.png", "__MACOSX/a.png":
        (root / clutter).parent.mkdir(exist_ok=True)
        (root / clutter).write_text("not an image")
    found, order = read_patches(root), np.lexsort((expected.groups, expected.labels))
    assert found.classes == ("lying", "standing")
    for name in "images", "labels", "groups":
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name)[order])


def test_loose_images_of_any_size_are_groups_of_their_own(tmp_path):
    for name in "a/1.png", "a/2.png", "b/1.png", "b/2.png":
        put(tmp_path / name, np.full((200, 90) if "1" in name else (9, 7), 77, np.uint8))
    found = read_patches(tmp_path)
    assert found.images.shape == (4, 64, 64) and (found.images == 77).all()
    assert len(set(found.groups)) == 4


@pytest.mark.parametrize(
    "changes",
    [
        {"images": stripes(16)["images"].astype(np.float64)},
        {"images": stripes(16)["images"][:, None]},
        {"images": np.repeat(stripes(16)["images"][..., None], 3, axis=3)},
        {"labels": np.array(["lying", "standing"] * 8), "classes": None},
        {"labels": stripes(16)["labels"][:, None].astype(float)},
        {"labels": 2 * stripes(16)["labels"], "classes": np.array([b"lying", b"unused", b"standing"])},
        {"groups": np.array(list("aabbccdd" * 2))},
        {"notes": np.array([{}], object)},
    ],
)
def test_other_ways_to_store_the_arrays_read_alike(tmp_path, changes):
    expected, found = read_patches(saved(tmp_path)), read_patches(saved(tmp_path, **changes))
    assert found.classes == expected.classes
    for name in "images", "labels", "groups":
        np.testing.assert_array_equal(getattr(found, name), getattr(expected, name))


def test_counts_and_temperatures_are_stretched_alike(tmp_path):
    images = stripes(16)["images"]
    counts = read_patches(saved(tmp_path, images=images.astype(np.uint16) * 2 + 7000)).images
    degrees = read_patches(saved(tmp_path, images=images * 0.03 + 18.5)).images
    assert np.abs(counts.astype(int) - degrees).max() <= 1
    assert counts.min((1, 2)).max() == 0 and counts.max((1, 2)).min() == 255
    assert np.corrcoef(counts[0].ravel(), images[0].ravel())[0, 1] > 0.99


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"labels": None}, "no array 'labels'; it holds images, classes, groups"),
        ({"images": np.zeros((16, 4096))}, r"its shape is \(16, 4096\)"),
        ({"images": np.zeros((0, 64, 64))}, "must be 1 to"),
        ({"images": np.zeros((16, 3, 64, 64))}, "image 0.*channels last"),
        ({"images": np.full((16, 64, 64), np.nan)}, "image 0 holds NaN"),
        ({"labels": np.zeros(15, int)}, "16 images, but the shape of 'labels'"),
        ({"groups": np.zeros(3, int)}, "16 images, but the shape of 'groups'"),
        ({"labels": np.arange(16) % 2 + 1}, "labels 0 to 1, but 'labels' runs from 1 to 2"),
        ({"labels": np.full(16, np.nan)}, "whole numbers or names"),
        ({"labels": np.zeros(16, int)}, "at least two classes"),
        ({"labels": np.array(["a", "b"] * 8, object)}, "cannot be read as an .npz of numbers and strings"),
        ({"groups": np.arange(16) % 2}, "'lying' cannot be split"),
    ],
)
def test_a_bad_npz_is_refused_with_the_cause(tmp_path, changes, cause):
    with pytest.raises(InputError, match=cause):
        split(read_patches(saved(tmp_path, **changes)), 0.2, 0)


def test_damaged_and_oversized_files_are_refused(tmp_path, monkeypatch):
    path = saved(tmp_path)
    with monkeypatch.context() as patch, pytest.raises(InputError, match="more than the limit"):
        patch.setattr(reading, "_MOST_BYTES", 1000)
        read_patches(path)
    whole = path.read_bytes()
    for content in b"", b"images,labels", whole[:-500], whole[:999] + b"\0\0" + whole[1001:]:
        path.write_bytes(content)
        with pytest.raises(InputError, match="cannot be read"):
            read_patches(path)
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("car/1.png", "")
    with pytest.raises(InputError, match="no array 'images'"):
        read_patches(path)


def test_a_bad_folder_is_refused_with_the_cause(tmp_path):
    with pytest.raises(InputError, match="does not exist"):
        read_patches(tmp_path / "absent")
    with pytest.raises(InputError, match="one folder of images for each class"):
        read_patches(tmp_path)
    put(tmp_path / "a/1.png", np.zeros((8, 8), np.uint8))
    (tmp_path / "b").mkdir()
    with pytest.raises(InputError, match="b holds no images"):
        read_patches(tmp_path)
    (tmp_path / "b/cut.png").write_bytes((tmp_path / "a/1.png").read_bytes()[:30])
    with pytest.raises(InputError, match=r"cut\.png"):
        read_patches(tmp_path)


@given(st.integers(2, 5), st.integers(8, 40), st.booleans(), st.floats(0.1, 0.5), st.integers(0, 999))
def test_the_split_keeps_groups_whole_and_comes_near_the_share(classes, count, shared, share, seed):
    labels, groups = np.divmod(np.arange(classes * count).repeat(3), count)
    groups = groups if shared else groups + count * labels
    patches = Patches(np.zeros((len(labels), 1, 1), np.uint8), labels, tuple("abcde"[:classes]), groups)
    training, validation = split(patches, share, seed)
    assert not set(training.groups) & set(validation.groups)
    np.testing.assert_array_equal(training.counts() + validation.counts(), patches.counts())
    np.testing.assert_allclose(validation.counts() / patches.counts(), share, atol=0.51 / count)
