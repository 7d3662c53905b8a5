"""The classifier of Gundogdu et al. 2016, section 4.2, and its training."""

import math
import sys

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from vot_trackers.core.simd import Floats
from vot_trackers.features.intensity import centred
from vot_trackers.training.patches import Patches

_BATCH = 32
_PEAK_RATE = 0.02
_MOMENTUM = 0.9
_WEIGHT_DECAY = 5e-4
_LONGEST_GRADIENT = 5.0
# Thermal patches are smooth, so training never corrects the fine detail of the first filters' starting noise.
# They start near zero, which leaves only what was learned.
_FIRST_DEVIATION = 0.005
_CONTRAST, _BRIGHTNESS = 1.5, 0.2  # Augmentation: the largest factor, and the largest shift in input units.


class Network(nn.Sequential):
    """64x64 -> 5x5x20 -> 5x5x40 -> 4x4x80 -> 5x5x512 -> 512 -> classes."""

    def __init__(self, classes: int) -> None:
        layers: list[nn.Module] = []
        for before, after, side in (1, 20, 5), (20, 40, 5), (40, 80, 4), (80, 512, 5):
            # The last block's maps are 1x1, which `ceil_mode` lets through its pooling.
            layers += [nn.Conv2d(before, after, side), nn.ReLU(True), nn.Dropout(0.5), nn.MaxPool2d(2, ceil_mode=True)]
        super().__init__(*layers, nn.Flatten(), nn.Linear(512, 512), nn.ReLU(True), nn.Linear(512, classes))
        weighted = [layer for layer in self if isinstance(layer, nn.Conv2d | nn.Linear)]
        for layer in weighted:
            nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
            nn.init.zeros_(layer.get_parameter("bias"))
        nn.init.normal_(weighted[0].weight, std=_FIRST_DEVIATION)
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def first_layer(self) -> tuple[Floats, Floats]:
        """Weights (20, 5, 5) and biases (20,)."""
        weights, biases = (self.get_parameter(name).detach().numpy().copy() for name in ("0.weight", "0.bias"))
        return weights[:, 0], biases

    @torch.no_grad()
    def accuracies(self, patches: Patches) -> NDArray[np.float64]:
        """The share of each class's patches that is classified correctly."""
        self.eval()
        batches = np.array_split(patches.images, math.ceil(len(patches.images) / _BATCH))
        guesses = torch.cat([self(_inputs(batch)).argmax(1) for batch in batches]).numpy()
        return np.bincount(patches.labels, guesses == patches.labels) / patches.counts()


def train(training: Patches, validation: Patches, epochs: int, seed: int, threads: int = 1) -> Network:
    """The network after the last epoch. `validation` is only reported on, and never steers training."""
    torch.set_num_threads(threads)
    torch.manual_seed(seed)
    network, count = Network(len(training.classes)), len(training.images)
    steps = math.ceil(count / _BATCH)
    optimiser = torch.optim.SGD(network.parameters(), _PEAK_RATE, _MOMENTUM, weight_decay=_WEIGHT_DECAY, nesterov=True)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimiser, lambda step: _rate_share((step + 0.5) / (epochs * steps)))
    with tqdm(total=epochs * steps, desc="training", unit="batch", disable=None) as progress:
        for epoch in range(1, epochs + 1):
            network.train()
            mean_loss = 0.0
            for batch in np.array_split(torch.randperm(count).numpy(), steps):
                scores = network(_augmented(_inputs(training.images[batch])))
                loss = nn.functional.cross_entropy(scores, torch.from_numpy(training.labels[batch]))
                optimiser.zero_grad()
                loss.backward()
                nn.utils.clip_grad_norm_(network.parameters(), _LONGEST_GRADIENT)
                optimiser.step()
                schedule.step()
                mean_loss += loss.item() / steps
                progress.update()
            accuracy = network.accuracies(validation).mean()
            progress.write(f"epoch {epoch}/{epochs}: loss {mean_loss:.3f}, validation {accuracy:.1%}", sys.stderr)
    return network


def _rate_share(done: float) -> float:
    """A linear rise over the first twentieth of training, and a cosine fall to zero."""
    return min(20 * done, 1.0) * (1 + math.cos(math.pi * done)) / 2


def _inputs(images: NDArray[np.uint8]) -> Tensor:
    return torch.from_numpy(centred(images.astype(np.float32)))[:, None]


def _augmented(images: Tensor) -> Tensor:
    """Mirrored at random, and at another contrast and brightness, so that a camera's levels do not tell the class."""
    mirror, contrast, brightness = 2 * torch.rand(3, len(images), 1, 1, 1) - 1
    images = torch.where(mirror > 0, images.flip(3), images)
    mean = images.mean((2, 3), keepdim=True)
    return (images - mean) * _CONTRAST**contrast + mean + _BRIGHTNESS * brightness
