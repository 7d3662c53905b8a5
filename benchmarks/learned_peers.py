"""Two Siamese trackers that were trained on large visible-light sets, from their published ONNX weights."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from vot_trackers import Box
from vot_trackers.core.types import Floats, Pixels
from vot_trackers.numerics.networks import open_network

_MEANS, _DEVIATIONS = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32).reshape(2, 1, 3, 1, 1)
_CELLS = 16  # along the side of LightFC's maps
_WINDOW = np.outer(*2 * [np.hanning(_CELLS + 2)[1:-1]])


class LightFc:
    """LightFC (Li and others): a template of 128 pixels over 2 sizes, and a search of 256 over 4."""

    def __init__(self, weights: Path) -> None:
        self._backbone, self._head = (open_network(weights / f"lightfc/{n}.onnx") for n in ("backbone", "tracking"))

    def init(self, frame: Pixels, box: Sequence[float]) -> None:
        self._box, self.score = Box(*box), 1.0
        (self._template,) = self._backbone.run(None, {"template": self._crop(frame, 2 * self._box.side, 128)})

    def update(self, frame: Pixels) -> Sequence[float]:
        side, limits = 4 * self._box.side, frame.shape[::-1]
        inputs = {"template_features": self._template, "search": self._crop(frame, side, 256)}
        scores, sizes, offsets = (maps[0] for maps in self._head.run(None, inputs))
        row, col = np.unravel_index((scores[0] * _WINDOW).argmax(), _WINDOW.shape)
        centre = self._box.centre + side * ((offsets[:, row, col] + (col, row)) / _CELLS - 0.5)
        self._box = Box.around(*centre.clip(0, limits), *(side * sizes[:, row, col]).clip(4, limits))
        self.score = float(scores[0, row, col])
        return self._box

    def _crop(self, frame: Pixels, side: float, pixels: int) -> Floats:
        gain, (x, y) = pixels / side, self._box.centre
        matrix = np.array([[gain, 0, (0.5 - x) * gain], [0, gain, (0.5 - y) * gain]])
        matrix[:, 2] += (pixels - 1) / 2
        return (cv2.warpAffine(frame, matrix, (pixels, pixels)) / np.float32(255) - _MEANS) / _DEVIATIONS


class NanoTrack:
    """NanoTrack v2 (Chu), as OpenCV runs it."""

    COLOUR = True

    def __init__(self, weights: Path) -> None:
        self._settings = cv2.TrackerNano.Params()
        self._settings.backbone = str(weights / "nanotrackv2/nanotrack_backbone_sim.onnx")
        self._settings.neckhead = str(weights / "nanotrackv2/nanotrack_head_sim.onnx")

    def init(self, frame: Pixels, box: Sequence[float]) -> None:
        self._tracker, self.score = cv2.TrackerNano.create(self._settings), 1.0
        self._tracker.init(frame, [round(value) for value in box])

    def update(self, frame: Pixels) -> Sequence[float]:
        box = self._tracker.update(frame)[1]
        self.score = self._tracker.getTrackingScore()
        return box
