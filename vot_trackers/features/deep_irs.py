"""Deep infrared signatures: the first layer of a network trained on thermal images (Gundogdu et al. 2016, 4.2)."""

from pathlib import Path

import numpy as np

from vot_trackers.core.feature import pooled
from vot_trackers.core.simd import padded, zeros
from vot_trackers.core.types import Floats
from vot_trackers.errors import InputError
from vot_trackers.features.intensity import centred

FORMAT_VERSION = "1"  # of a model file; one from elsewhere, with no version, counts as this
_MOST_CHANNELS = 64
_PROBE = 1, 1, 32, 48


class DeepIrs:
    def __init__(self, model: str | Path) -> None:
        """`model` is an ONNX file that maps (N, 1, H, W) images to (N, C, H - 2m, W - 2m) maps, for any H and W."""
        import onnxruntime  # Slow to load, and no other feature needs it.

        if not Path(model).is_file():
            raise InputError(f"the deep-IRS model {model} does not exist or is not a file")
        settings = onnxruntime.SessionOptions()
        settings.intra_op_num_threads = settings.inter_op_num_threads = 1
        settings.log_severity_level = 4
        # A pattern is stored for every patch size ever seen.
        settings.enable_mem_pattern = False
        try:
            self._session = onnxruntime.InferenceSession(str(model), settings, providers=["CPUExecutionProvider"])
            self._input = self._session.get_inputs()[0].name
            maps = self._run(np.zeros(_PROBE, np.float32))
        except Exception as error:  # onnxruntime's errors have no narrower base class.
            cause = " ".join(str(error).split())
            raise InputError(f"{model} is not an ONNX model that takes grey images of any size: {cause}") from None
        version = self._session.get_modelmeta().custom_metadata_map.get("format_version", FORMAT_VERSION)
        if version != FORMAT_VERSION:
            raise InputError(f"{model} has format version {version}, which needs a later release of vot-trackers")
        lost = {side - kept for side, kept in zip(_PROBE[2:], maps.shape[2:], strict=False)}
        if maps.ndim != 4 or len(lost) != 1 or min(lost) < 0 or min(lost) % 2 or maps.shape[1] > _MOST_CHANNELS:
            raise InputError(
                f"{model} must give up to {_MOST_CHANNELS} maps at the image's resolution, as `vot-trackers train` "
                f"exports them, but it turns {_PROBE} into {maps.shape}"
            )
        if not np.isfinite(maps).all():
            raise InputError(f"{model} gives NaN or infinite values")
        self.channels, self._margin = maps.shape[1], min(lost) // 2

    def __call__(self, patches: Floats, cell: int) -> Floats:
        border = (0, 0), (self._margin, self._margin), (self._margin, self._margin)
        images = np.pad(centred(patches), border, "edge")[:, None, None]
        if len(images) == 1:
            return pooled(self._run(images[0]), cell, floor=0.0)
        # One image at a time, so that its full-size maps are still in the CPU's cache when they are pooled.
        count, rows, cols = patches.shape
        cells = zeros(count, rows // cell, cols // cell, padded(self.channels))
        for n, image in enumerate(images):
            cells[n] = pooled(self._run(image), cell, floor=0.0)[0]
        return cells

    def _run(self, image: Floats) -> Floats:
        return np.asarray(self._session.run(None, {self._input: image})[0], np.float32)
