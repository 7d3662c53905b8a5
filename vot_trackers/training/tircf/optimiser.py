"""Muon (Jordan and others, 2024) for convolutions. Torch's own takes only matrices, and computes in bfloat16."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_MOMENTUM = 0.93
_NEWTON_SCHULZ = 3.4445, -4.775, 2.0315


class Muon(torch.optim.Optimizer):
    """Steps along the momentum with all its singular values set to about 1, scaled to the length of Adam's step."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "weight_decay": 0.0})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                momentum = self.state[weight].setdefault("momentum", torch.zeros_like(weight))
                momentum.lerp_(weight.grad, 1 - _MOMENTUM)
                matrix = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
                change = _orthogonal(matrix) if len(matrix) <= matrix.shape[1] else _orthogonal(matrix.T).T
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(change.reshape(weight.shape), alpha=group["lr"] * 0.2 * max(matrix.shape) ** 0.5)


def _orthogonal(wide: Tensor) -> Tensor:
    (a, b, c), wide = _NEWTON_SCHULZ, wide / (wide.norm() + 1e-9)
    for _ in range(5):
        square = wide @ wide.T
        wide = torch.addmm(wide, torch.addmm(square, square, square, beta=b, alpha=c), wide, beta=a)
    return wide
