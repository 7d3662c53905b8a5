"""Carrying the box over from the last crop, by the likeness of cells. This follows a body as it turns."""

import torch
from torch import Tensor, nn
from torch.nn.functional import softplus

from vot_trackers.trackers.tircf.geometry import CELLS, LABELS, PLACES, WIDTH
from vot_trackers.training.tircf.gains import STATE


class Propagation(nn.Module):
    """Each cell takes the labels of the last crop's cells that resemble it. The state says how near those must lie."""

    distances: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.sharpness, self.out = nn.Parameter(torch.tensor(2.7)), nn.Linear(STATE, 1)
        places = torch.cartesian_prod(*2 * [torch.from_numpy(PLACES)])
        self.register_buffer("distances", 3 * (places[:, None] - places).square().sum(2), persistent=False)

    def forward(self, cells: Tensor, last: Tensor, labels: Tensor, state: Tensor) -> Tensor:
        likeness = cells.transpose(1, 2) @ (last.reshape(-1, WIDTH, CELLS**2) * self.sharpness.exp())
        shares = (likeness - softplus(self.out(state))[:, :, None] * self.distances).softmax(2)
        return 3 * (labels.reshape(-1, LABELS, CELLS**2) @ shares.transpose(1, 2)).view(-1, LABELS, CELLS, CELLS)
