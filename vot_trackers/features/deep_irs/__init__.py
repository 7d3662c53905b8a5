"""Deep infrared signatures: the first layer of a network trained on thermal images (Gundogdu et al. 2016, 4.2)."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

from vot_trackers.core.feature import PixelFeature
from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError
from vot_trackers.features.deep_irs.convolution import Convolution
from vot_trackers.features.intensity import GAIN, OFFSET
from vot_trackers.numerics.networks import open_network

FORMAT_VERSION = "1"  # of a model file; one from elsewhere, with no version, counts as this
_MOST_CHANNELS = 64
_PROBE = 1, 1, 96, 128


class DeepIrs(PixelFeature):
    def __init__(self, model: str | Path) -> None:
        """`model` is an ONNX file of one convolution, as `read_filters` takes it."""
        weights, biases = read_filters(model)
        self.channels, self._layer = len(weights), Convolution(weights, biases)

    def slabs(self, patch: Floats) -> Iterator[Floats]:
        return self._layer.rectified(patch, GAIN, OFFSET)


def read_filters(model: str | Path) -> tuple[Floats, Floats]:
    """The (channels, side, side) weights and the biases of an ONNX model that is one unpadded convolution.

    They are read from the model's answer to a single bright pixel. Our own kernel then applies them several times as
    fast as onnxruntime does, since it writes the channels in the order that the trackers need.
    """
    if not Path(model).is_file():
        raise InputError(f"the deep-IRS model {model} does not exist or is not a file")
    spot, noise = np.zeros(_PROBE, np.float32), np.random.default_rng(0).standard_normal(_PROBE, np.float32)
    row, col = _PROBE[2] // 2, _PROBE[3] // 2
    spot[0, 0, row, col] = 1
    try:
        session = open_network(model)
        name = session.get_inputs()[0].name
        dark, maps, noisy = (np.asarray(session.run(None, {name: x})[0], np.float32) for x in (0 * spot, spot, noise))
    except Exception as error:  # onnxruntime's errors have no narrower base class.
        cause = " ".join(str(error).split())
        raise InputError(f"{model} is not an ONNX model that takes grey images of any size: {cause}") from None
    version = session.get_modelmeta().custom_metadata_map.get("format_version", FORMAT_VERSION)
    if version != FORMAT_VERSION:
        raise InputError(f"{model} has format version {version}, which needs a later release of vot-trackers")
    lost = {side - kept for side, kept in zip(_PROBE[2:], maps.shape[2:], strict=False)}
    if maps.ndim != 4 or len(lost) != 1 or min(lost) not in range(0, row, 2) or maps.shape[1] > _MOST_CHANNELS:
        raise InputError(
            f"{model} must give up to {_MOST_CHANNELS} maps at the image's resolution, as `vot-trackers train` "
            f"exports them, but it turns {_PROBE} into {maps.shape}"
        )
    if not np.isfinite(maps).all():
        raise InputError(f"{model} gives NaN or infinite values")
    side, biases = min(lost) + 1, dark[0, :, 0, 0]
    weights = (maps - dark)[0, :, row::-1, col::-1][:, :side, :side]
    windows = np.lib.stride_tricks.sliding_window_view(noise[0, 0], (side, side))[::8, ::8]
    expected = np.einsum("yxij,cij->cyx", windows, weights) + biases[:, None, None]
    if not np.allclose(noisy[0, :, ::8, ::8], expected, atol=1e-3 * np.abs(expected).max()):
        raise InputError(f"{model} must be one convolution with no padding and no activation, but it does more")
    return weights, biases
