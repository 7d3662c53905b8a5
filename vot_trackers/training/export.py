"""A bank of first-layer filters as an ONNX file and as a picture. Needs onnx, but not torch."""

from collections.abc import Mapping
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike
from onnx import TensorProto, helper, numpy_helper

from vot_trackers import __version__
from vot_trackers.errors import InputError
from vot_trackers.features.deep_irs import FORMAT_VERSION

_OPSET, _IR_VERSION = 13, 7  # Old enough for every onnxruntime that runs on our Pythons.
_PER_ROW, _ZOOM = 10, 14


def write_model(path: str | Path, weights: ArrayLike, biases: ArrayLike) -> None:
    """Write (channels, side, side) weights and their biases as a file for the trackers' `model` option.

    An existing file is never replaced.
    """
    model = model_bytes(weights, biases, {})
    with open(path, "xb") as file:
        file.write(model)


def model_bytes(weights: ArrayLike, biases: ArrayLike, notes: Mapping[str, str]) -> bytes:
    """Convolution plus bias, with no padding and no activation. `notes` join the file's metadata."""
    filters, offsets = np.asarray(weights, np.float32), np.asarray(biases, np.float32)
    if filters.ndim == 4 and filters.shape[1] == 1:
        filters = filters[:, 0]
    if filters.ndim != 3 or filters.shape[1] != filters.shape[2] or filters.shape[1] % 2 == 0:
        raise InputError(f"the weights must be channels x side x side with an odd side, not {filters.shape}")
    if offsets.shape != filters.shape[:1]:
        raise InputError(f"{len(filters)} filters need as many biases, but their shape is {offsets.shape}")
    if not (np.isfinite(filters).all() and np.isfinite(offsets).all()):
        raise InputError("the weights or biases hold NaN or infinite values")
    graph = helper.make_graph(
        [helper.make_node("Conv", ["image", "weights", "biases"], ["maps"])],
        "deep_irs",
        [helper.make_tensor_value_info("image", TensorProto.FLOAT, ["n", 1, "rows", "cols"])],
        [helper.make_tensor_value_info("maps", TensorProto.FLOAT, ["n", len(filters), "map_rows", "map_cols"])],
        [numpy_helper.from_array(filters[:, None], "weights"), numpy_helper.from_array(offsets, "biases")],
    )
    model = helper.make_model(
        graph,
        opset_imports=[helper.make_opsetid("", _OPSET)],
        ir_version=_IR_VERSION,
        producer_name="vot-trackers",
        producer_version=__version__,
    )
    helper.set_model_props(model, {**notes, "format_version": FORMAT_VERSION})
    return bytes(model.SerializeToString())


def picture_bytes(weights: ArrayLike) -> bytes:
    """A PNG of (channels, side, side) filters, row by row. Zero is mid-grey, and each is scaled to its own peak."""
    filters = np.asarray(weights, np.float64)
    peaks = np.abs(filters).max((1, 2), keepdims=True).clip(1e-30)
    tiles = np.kron(127.5 + 127.5 * filters / peaks, np.ones((_ZOOM, _ZOOM)))
    gap = _ZOOM // 2, _ZOOM // 2
    tiles = np.pad(tiles, ((0, -len(tiles) % _PER_ROW), gap, gap), constant_values=255)
    sheet = np.vstack([np.hstack(list(row)) for row in np.split(tiles, len(tiles) // _PER_ROW)])
    return cv2.imencode(".png", sheet.round().astype(np.uint8))[1].tobytes()
