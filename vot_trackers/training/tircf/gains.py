"""The part of TIRCF's network that weighs what a crop shows against the prediction, as a Kalman filter would.

It keeps running means of its own readings as its memory, and learns its gains on the tracker's own runs.
"""

import math

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import softsign

from vot_trackers.trackers.tircf.geometry import CELLS, CONTEXT, CUES, FINE_CELLS, MEMORY_SHAPE, PLACES, WIDTH

PRIOR_WIDTH = 16  # maps of where the target is expected
FINE_PLACES = (np.arange(FINE_CELLS) / FINE_CELLS - 0.5) * CONTEXT
MOST_ODDS = 30.0  # either way
_OBSERVED, STATE, _HIDDEN = 14, 48, 64  # channels
_RATES = 1.0, 0.2, 0.03  # per reading, of the memory's means
_CUE_SCALES = 20, 20, 10, 10, 1.5, 1.5, 1  # that bring usual cues to about 1
# Before training: the logits of the gains on the measured change (6), the filter's peak (6) and the velocity (6).
_GAINS = [0, 0, -1.5, -1.5, -2.5, -2.5, -1, -1, -9, -9, -3, -3, -9, -9, -9, -9, -5, -5]


class Gains(nn.Module):
    shapes: Tensor
    around: Tensor
    corners: Tensor
    fine: Tensor
    near: Tensor
    rates: Tensor
    scales: Tensor
    spread: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.state = nn.Sequential(nn.Linear(CUES + math.prod(MEMORY_SHAPE), STATE), nn.ReLU(True))
        self.prior = nn.Linear(STATE, 6 * PRIOR_WIDTH)
        self.hidden = nn.Sequential(
            nn.Linear(WIDTH + STATE + _OBSERVED + 2, _HIDDEN),
            nn.ReLU(True),
            nn.Linear(_HIDDEN, _HIDDEN),
            nn.ReLU(True),
        )
        self.out = nn.Linear(_HIDDEN, len(_GAINS) + 8)
        self.out.load_state_dict({"weight": 0 * self.out.weight, "bias": torch.tensor([*_GAINS, *8 * [0.0]])})
        x, y = (axis.ravel() for axis in np.meshgrid(PLACES, PLACES))
        fine = np.array([axis.ravel() for axis in np.meshgrid(FINE_PLACES, FINE_PLACES)])
        # Which of the measured change (4), the filter's peak (2) and the velocity (2) each gain applies to.
        sources = [0, 1, 2, 3, 0, 1, 4, 5, 8, 8, 4, 5, 8, 8, 8, 8, 6, 7]
        for name, values in {
            "shapes": [np.ones_like(x), x, y, *(np.exp(-(x * x + y * y) / (2 * s * s)) for s in (0.15, 0.35, 0.8))],
            "around": np.maximum(np.abs(x[:, None] - x), np.abs(y[:, None] - y)) < 1.5 * CONTEXT / CELLS,
            "corners": [x, y, 0 * x, 0 * x],
            "fine": fine.T,
            "near": -(fine**2).sum(0) / (2 * 0.35**2),
            "rates": np.array(_RATES)[:, None],
            "scales": _CUE_SCALES,
            "spread": np.diag([1, 1, 1, 1, 1, 1, -1, -1, 0])[:8, sources],
        }.items():
            self.register_buffer(name, torch.tensor(np.array(values), dtype=torch.float32), persistent=False)

    def expect(self, cues: Tensor, memory: Tensor) -> tuple[Tensor, Tensor]:
        """A summary of the track so far, and maps of where it leads."""
        state = self.state(torch.cat([softsign(cues * self.scales), memory.flatten(1)], 1))
        return state, (self.prior(state).view(-1, PRIOR_WIDTH, 6) @ self.shapes).view(-1, PRIOR_WIDTH, CELLS, CELLS)

    def boxes(self, outputs: Tensor) -> Tensor:
        """Each cell's box, as its centre and the logarithms of its sides, in the predicted box."""
        return outputs.flatten(2) + self.corners

    def forward(
        self, scores: Tensor, boxes: Tensor, maps: Tensor, response: Tensor, state: Tensor, cues: Tensor, memory: Tensor
    ) -> tuple[Tensor, Tensor]:
        """The values of a `Reading`, and the next memory. The best cell and its neighbours speak for the crop."""
        weights = scores.flatten(1).clamp(-MOST_ODDS, MOST_ODDS).exp()
        weights = weights * self.around[weights.argmax(1)]
        total = weights.sum(1, keepdim=True)
        pooled = (torch.cat([boxes, maps.flatten(2)], 1) @ (weights / total)[:, :, None]).flatten(1)
        measured, looks = pooled.split([4, WIDTH], 1)
        odds, response = total.log(), response.flatten(1)
        shares = (12 * response + self.near).softmax(1)
        peak, height = shares @ self.fine, (shares * response).sum(1, keepdim=True)

        offsets, seen = torch.cat([measured, peak], 1), odds.sigmoid()
        signed = softsign(10 * offsets) * seen
        observed = torch.cat([signed, signed.abs(), 2 * height, odds / 8], 1)
        hidden = self.hidden(torch.cat([looks / 4, state, observed, softsign(10 * (peak - measured[:, :2])).abs()], 1))
        gains, nudge, on_target, clear = self.out(hidden).split([len(_GAINS), 6, 1, 1], 1)
        parts = gains.sigmoid() * (torch.cat([offsets, cues[:, :2]], 1) @ self.spread)
        change = (parts.view(-1, 3, 6).sum(1) + 0.01 * nudge) * (odds + 5).sigmoid()

        latest = torch.cat([observed, on_target / 8, 100 * change[:, 2:], 0 * peak], 1)[:, None].clamp(-3, 3)
        reading = torch.cat([odds, on_target, clear.sigmoid(), measured, change], 1)
        return reading, memory + self.rates * (latest - memory)
