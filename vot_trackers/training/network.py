"""The classifier of Gundogdu et al. 2016, section 4.2, and its training."""

import math
import sys
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from tqdm import tqdm

from vot_trackers.core.types import Floats
from vot_trackers.features.intensity import centred
from vot_trackers.training.patches import Patches

_BATCH = 32
_PEAK_RATE = 0.02
_MOMENTUM = 0.9
_WEIGHT_DECAY = 5e-4
_LONGEST_GRADIENT = 5.0
# Thermal patches are smooth, so gradients never correct the fine detail of the first filters' starting noise.
# They start small and decay fast, so that only what is learned remains.
_FIRST_DEVIATION, _FIRST_DECAY = 0.02, 0.01
_VARIANCE_FLOOR = 0.02  # Detail with less variance than this, in input units, is not evened out: much of it is noise.
_CONTRAST, _BRIGHTNESS = 1.5, 0.2  # Augmentation: the largest factor, and the largest shift in input units.


class FirstLayer(nn.Module):
    """A 5x5 convolution with biases, in a form that makes all 20 filters learn.

    Trained plainly, half of them fade away and most others become copies of the local mean, which holds nearly all of
    a thermal patch's variance. So the filters are learned in a basis that evens out that variance, and each map is
    standardised. Both steps are linear, and `folded` turns them into ordinary weights and biases.
    """

    def __init__(self, examples: Tensor) -> None:
        super().__init__()
        windows = examples.unfold(2, 5, 4).unfold(3, 5, 4).reshape(-1, 25)
        variances, axes = torch.linalg.eigh(torch.cov(windows.T.double()))
        self.basis = (axes * (_VARIANCE_FLOOR / (variances + _VARIANCE_FLOOR)).sqrt() @ axes.T).float()
        self.coefficients = nn.Parameter(_FIRST_DEVIATION * torch.randn(20, 25))
        self.standardise = nn.BatchNorm2d(20, momentum=None, affine=False)

    def forward(self, images: Tensor) -> Tensor:
        maps = nn.functional.conv2d(images, self._filters()[:, None])
        return self.standardise(maps.contiguous(memory_format=torch.channels_last))

    @torch.no_grad()
    def calibrate(self, examples: Tensor) -> None:
        """Measure the present filters' means and variances; a running mean would lag behind in a short run."""
        self.train().standardise.reset_running_stats()
        for batch in examples.tensor_split(math.ceil(len(examples) / _BATCH)):
            self(batch)

    @torch.no_grad()
    def folded(self) -> tuple[Floats, Floats]:
        """Weights (20, 5, 5) and biases (20,) that give the same maps as this layer does after training."""
        gains = (self.standardise.get_buffer("running_var") + self.standardise.eps).rsqrt()
        biases = -gains * self.standardise.get_buffer("running_mean")
        return (gains[:, None, None] * self._filters()).numpy(), biases.numpy()

    def _filters(self) -> Tensor:
        return (self.coefficients @ self.basis).reshape(20, 5, 5)


class Network(nn.Module):
    """64x64 -> 5x5x20 -> 5x5x40 -> 4x4x80 -> 5x5x512 -> 512 -> classes."""

    def __init__(self, patches: Patches) -> None:
        super().__init__()
        self.first = FirstLayer(_examples(patches))
        self.layers = nn.Sequential()
        for convolution in self.first, nn.Conv2d(20, 40, 5), nn.Conv2d(40, 80, 4), nn.Conv2d(80, 512, 5):
            # The last block's maps are 1x1, which `ceil_mode` lets through its pooling.
            self.layers.extend([convolution, nn.ReLU(True), nn.Dropout(0.5), nn.MaxPool2d(2, ceil_mode=True)])
        self.layers.extend([nn.Flatten(), nn.Linear(512, 512), nn.ReLU(True), nn.Linear(512, len(patches.classes))])
        for layer in self.layers:
            if isinstance(layer, nn.Conv2d | nn.Linear):
                nn.init.kaiming_normal_(layer.weight, nonlinearity="linear")
                nn.init.zeros_(layer.get_parameter("bias"))
        self.to(memory_format=torch.channels_last)  # type: ignore[call-overload]

    def forward(self, images: Tensor) -> Tensor:
        return self.layers(images)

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
    network, count = Network(training), len(training.images)
    steps = math.ceil(count / _BATCH)
    first: dict[str, Any] = {"params": network.first.parameters(), "weight_decay": _FIRST_DECAY}
    others = {"params": network.layers[1:].parameters()}
    optimiser = torch.optim.SGD([first, others], _PEAK_RATE, _MOMENTUM, weight_decay=_WEIGHT_DECAY, nesterov=True)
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
            network.first.calibrate(_augmented(_examples(training)))
            accuracy = network.accuracies(validation).mean()
            progress.write(f"epoch {epoch}/{epochs}: loss {mean_loss:.3f}, validation {accuracy:.1%}", sys.stderr)
    return network


def _rate_share(done: float) -> float:
    """A linear rise over the first twentieth of training, and a cosine fall to zero."""
    return min(20 * done, 1.0) * (1 + math.cos(math.pi * done)) / 2


def _inputs(images: NDArray[np.uint8]) -> Tensor:
    return torch.from_numpy(centred(images.astype(np.float32)))[:, None]


def _examples(patches: Patches) -> Tensor:
    """Enough patches, drawn at random, to measure statistics on."""
    return _inputs(patches.images[torch.randperm(len(patches.images))[:2048].numpy()])


def _augmented(images: Tensor) -> Tensor:
    """Mirrored at random, and at another contrast and brightness, so that a camera's levels do not tell the class."""
    mirror, contrast, brightness = 2 * torch.rand(3, len(images), 1, 1, 1) - 1
    images = torch.where(mirror > 0, images.flip(3), images)
    mean = images.mean((2, 3), keepdim=True)
    return (images - mean) * _CONTRAST**contrast + mean + _BRIGHTNESS * brightness
