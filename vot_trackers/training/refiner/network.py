"""The refiner's network, its loss and its training."""

from pathlib import Path

import torch
from torch import Tensor, nn
from tqdm import trange

from vot_trackers.trackers.tircf.crops import SHAPE
from vot_trackers.training.refiner.examples import Examples

_BATCH, _FRESH, _POOL = 64, 16, 20_000  # examples in a step, new ones for each step, and all that are kept
_LAYERS = ((16, 4, 2), (32, 3, 2), (32, 3, 1), (64, 3, 2), (64, 3, 1), (64, 3, 2))  # channels, kernel, stride
_UNIT = 0.1  # the size of a usual correction
_ON_TARGET = 0.25  # overlap


class Network(nn.Module):
    """Three planes in; out come four corrections, the logarithms of their likely errors, and a logit of "on target"."""

    def __init__(self) -> None:
        super().__init__()
        layers: list[nn.Module] = []
        before = 3
        for channels, kernel, stride in _LAYERS:
            layers += [nn.Conv2d(before, channels, kernel, stride, 1, bias=False), nn.BatchNorm2d(channels), nn.ReLU()]
            before = channels
        self.layers = nn.Sequential(*layers, nn.Flatten(), nn.Linear(9 * before, 96), nn.ReLU(), nn.Linear(96, 9))

    def forward(self, planes: Tensor) -> Tensor:
        raw = self.layers(planes)
        return torch.cat([_UNIT * raw[:, :4], _UNIT * raw[:, 4:8].exp(), raw[:, 8:]], 1)


def losses(outputs: Tensor, answers: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    """The corrections' mean error, the Laplace likelihood of their stated errors, and the verdict's cross-entropy."""
    on = (answers[:, 4:] > _ON_TARGET).float()
    errors, spreads = (outputs[:, :4] - answers[:, :4]).abs(), outputs[:, 4:8]
    share = on / (4 * on.sum())
    likelihood = ((errors.detach() / spreads + spreads.log()) * share).sum()
    return (errors * share).sum(), likelihood, nn.functional.binary_cross_entropy_with_logits(outputs[:, 8:], on)


def train(examples: Examples, steps: int, seed: int) -> Network:
    torch.manual_seed(seed)
    network = Network().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.05, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps, pct_start=0.05)
    # Making an example takes longer than learning from it, so each stays in a pool for a while.
    pool, answers = map(torch.from_numpy, examples.batch(min(_POOL, _FRESH * steps + _BATCH)))
    for step in trange(steps, desc="training", unit="batch", disable=None):
        stale = torch.arange(step * _FRESH, (step + 1) * _FRESH) % len(pool)
        pool[stale], answers[stale] = map(torch.from_numpy, examples.batch(_FRESH))
        batch = torch.randint(len(pool), (_BATCH,))
        planes, wanted = pool[batch], answers[batch]
        if step % 2:
            planes, wanted = planes.flip(3), wanted * torch.tensor([-1, 1, 1, 1, 1])
        error, likelihood, verdict = losses(network(planes.contiguous(memory_format=torch.channels_last)), wanted)
        optimiser.zero_grad()
        (error / _UNIT + 0.2 * likelihood + 0.5 * verdict).backward()
        optimiser.step()
        schedule.step()
    return network.eval()


def export(network: Network, path: Path) -> None:
    example = (torch.zeros(1, 3, *SHAPE),)
    torch.onnx.export(network, example, path, input_names=["planes"], output_names=["answer"], dynamo=False)
