import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import correlate

import vot_trackers
from tests.support.plain import lanes_of, texture
from vot_trackers.errors import InputError
from vot_trackers.features.deep_irs import DeepIrs
from vot_trackers.resources import MODELS

SHIPPED = MODELS / "deep_irs.onnx"


@pytest.fixture(scope="module")
def onnx():
    return pytest.importorskip("onnx", reason="needs the extra `train`")


def plain_maps(patch, weights, biases):
    maps = np.dstack([correlate(patch.astype(float) / 255 - 0.5, one, mode="nearest") for one in weights])
    return lanes_of(np.maximum(maps + biases, 0))


def convolution(onnx, path, weights, shape=("n", 1, "h", "w"), then="Identity", **attributes):
    """Write a model that did not come from `vot-trackers train`."""
    make, floats = onnx.helper, onnx.TensorProto.FLOAT
    graph = make.make_graph(
        [make.make_node("Conv", ["x", "k"], ["c"], **attributes), make.make_node(then, ["c"], ["y"])],
        "other",
        [make.make_tensor_value_info("x", floats, shape)],
        [make.make_tensor_value_info("y", floats, None)],
        [onnx.numpy_helper.from_array(weights.astype(np.float32), "k")],
    )
    onnx.save(make.make_model(graph, opset_imports=[make.make_opsetid("", 13)], ir_version=7), path)
    return path


@given(st.integers(8, 40), st.integers(8, 40), st.integers(0, 999))
def test_the_shipped_model_gives_the_rectified_convolution(onnx, rows, cols, seed):
    weights, biases = map(onnx.numpy_helper.to_array, onnx.load(SHIPPED).graph.initializer)
    patch = texture((rows, cols), seed)
    np.testing.assert_allclose(DeepIrs(SHIPPED).maps(patch), plain_maps(patch, weights[:, 0], biases), atol=5e-5)


@pytest.mark.parametrize(("channels", "side"), [(20, 5), (1, 1), (7, 3), (64, 9)])
def test_a_users_filters_may_have_another_number_and_size(onnx, tmp_path, channels, side):
    from vot_trackers.training.export import write_model

    random, patch = np.random.default_rng(0), texture((16, 24), 0)
    weights, biases = random.normal(size=(channels, side, side)), random.normal(size=channels)
    write_model(tmp_path / "mes filtres é.onnx", weights, biases)
    feature = DeepIrs(tmp_path / "mes filtres é.onnx")
    assert feature.channels == channels
    np.testing.assert_allclose(feature.maps(patch), plain_maps(patch, weights, biases), atol=2e-5)


@pytest.mark.parametrize("name", ["DSST_IRS", "SRDCF_IRS"])
def test_a_missing_model_is_named(tmp_path, name):
    for path in tmp_path / "absent.onnx", tmp_path:
        with pytest.raises(InputError, match=f"{path.name} does not exist or is not a file"):
            vot_trackers.create(name, model=path)


@pytest.mark.parametrize("kind", ["empty", "text", "cut"])
def test_a_damaged_model_is_refused_in_one_line(tmp_path, capfd, kind):
    (tmp_path / "bad.onnx").write_bytes({"empty": b"", "text": b"version 1\n", "cut": SHIPPED.read_bytes()[:900]}[kind])
    with pytest.raises(InputError, match=r"bad\.onnx is not an ONNX model") as error:
        DeepIrs(tmp_path / "bad.onnx")
    assert "\n" not in str(error.value) and capfd.readouterr() == ("", "")


@pytest.mark.parametrize(
    ("weights", "settings", "cause"),
    [
        (np.ones((20, 3, 5, 5)), {"shape": ("n", 3, "h", "w")}, "grey images of any size"),
        (np.ones((20, 1, 5, 5)), {"shape": (1, 1, 64, 64)}, "grey images of any size"),
        (np.ones((20, 1, 5, 5)), {"strides": (2, 2)}, "at the image's resolution"),
        (np.ones((20, 1, 5, 5)), {"then": "Flatten"}, "at the image's resolution"),
        (np.ones((20, 1, 5, 5)), {"then": "GlobalMaxPool"}, "at the image's resolution"),
        (np.ones((20, 1, 4, 4)), {}, "at the image's resolution"),
        (np.ones((65, 1, 5, 5)), {}, "up to 64 maps"),
        (np.full((20, 1, 5, 5), np.nan), {}, "NaN or infinite"),
        (np.ones((20, 1, 5, 5)), {"then": "Tanh"}, "no activation"),
        (np.ones((20, 1, 5, 5)), {"pads": (2, 2, 2, 2)}, "no padding"),
    ],
)
def test_a_model_of_another_kind_is_refused(onnx, tmp_path, weights, settings, cause):
    with pytest.raises(InputError, match=cause):
        DeepIrs(convolution(onnx, tmp_path / "other.onnx", weights, **settings))


def test_a_model_of_a_later_format_is_refused(onnx, tmp_path):
    model = onnx.load(SHIPPED)
    onnx.helper.set_model_props(model, {"format_version": "2"})
    onnx.save(model, tmp_path / "later.onnx")
    with pytest.raises(InputError, match="format version 2"):
        DeepIrs(tmp_path / "later.onnx")
