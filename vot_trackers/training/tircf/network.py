"""TIRCF's network: features of a crop, their match with what is known of the target, and a head."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from vot_trackers.trackers.tircf.geometry import CELLS, FILTER_WIDTH, FIRST_CELLS, LABELS, TEMPLATE_CELLS, WIDTH
from vot_trackers.training.tircf.fourier import Fourier
from vot_trackers.training.tircf.gains import PRIOR_WIDTH, Gains
from vot_trackers.training.tircf.propagation import Propagation

_NOISE = 4.0  # grey levels; a crop with less contrast than this is not amplified further
_INNER = TEMPLATE_CELLS**2


class Block(nn.Sequential):
    """MobileNetV2's inverted residual, with fewer inner channels and no batch norms. With one input, it is its stem."""

    def __init__(self, inputs: int, wide: int, outputs: int, stride: int = 1) -> None:
        widen = nn.Conv2d(inputs, wide, 1) if inputs > 1 else nn.Conv2d(1, wide, 3, 2, 1)
        depthwise = nn.Conv2d(wide, wide, 3, stride, 1, groups=wide)
        super().__init__(widen, nn.ReLU6(True), depthwise, nn.ReLU6(True), nn.Conv2d(wide, outputs, 1))
        self.residual = inputs == outputs

    def forward(self, maps: Tensor) -> Tensor:
        return maps + super().forward(maps) if self.residual else super().forward(maps)


def _layer(inputs: int, outputs: int, side: int, stride: int = 1, dilation: int = 1) -> nn.Sequential:
    convolution = nn.Conv2d(inputs, outputs, side, stride, dilation * (side // 2), dilation, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(outputs), nn.ReLU(True))


def standardised(crops: Tensor) -> tuple[Tensor, Tensor]:
    """The frame's crop at zero mean and about unit deviation, and how it differs from the two earlier ones."""
    now, earlier = (crops - crops.mean((2, 3), keepdim=True)).split([1, 2], 1)
    gain = 1 / ((now * now).mean((2, 3), keepdim=True).sqrt() + _NOISE)
    return now * gain, (now - earlier) * (2 * gain)


def _course_cues(grey: Tensor, changes: Tensor, slopes: Tensor) -> Tensor:
    """Each place's change over the ground and along the course, which fits better, and its flow off the course."""
    halves = functional.avg_pool2d(torch.cat([grey, changes[:, 1:]], 1), 2)
    gradients, change = functional.conv2d(halves[:, :1], slopes, padding=1), halves[:, 1:]
    flow, edges = (functional.avg_pool2d(gradients * other, 2) for other in (change, gradients))
    energies = functional.avg_pool2d(changes.abs(), 4)
    ground, course = energies.split([1, 1], 1)
    better = (ground - course) / (ground + course + 0.15)
    return torch.cat([energies / (energies + 0.5), better, functional.softsign(flow / (edges + 0.03))], 1)


class Description(NamedTuple):
    features: Tensor  # of length 1 in each cell
    motion: Tensor
    course: Tensor
    spectrum: Tensor  # for the filter


class Located(NamedTuple):
    reading: Tensor
    memory: Tensor
    scores: Tensor  # for each cell, the log odds of the target's centre
    boxes: Tensor
    response: Tensor  # the filter's


class Network(nn.Module):
    slopes: Tensor

    def __init__(self) -> None:
        super().__init__()
        self.stride4 = nn.Sequential(Block(1, 16, 16), Block(16, 56, 24, 2), Block(24, 72, 24)).requires_grad_(False)
        self.down = Block(24, 88, 32, 2).requires_grad_(False)
        self.stride8 = nn.Sequential(Block(32, 128, 32), Block(32, 128, 32))
        self.stride16 = nn.Sequential(Block(32, 128, 64, 2), Block(64, 256, 64), Block(64, 256, 64))
        self.motion = _layer(2, 16, 7, 4)
        self.join = nn.Sequential(nn.Conv2d(96, WIDTH, 1, bias=False), nn.BatchNorm2d(WIDTH))
        self.hint = nn.Conv2d(WIDTH, FILTER_WIDTH, 1)
        self.fine = nn.Conv2d(24 + 16, FILTER_WIDTH, 1)
        self.detail, self.peaks = (nn.Conv2d(inputs, 16, 3, 2, 1, bias=False) for inputs in (16, 1))
        self.detail_norm = nn.BatchNorm2d(16)
        self.course = _layer(5, 16, 5, 2)
        self.mix = _layer(2 * WIDTH + 2 * _INNER + 4 + 16 + 16 + PRIOR_WIDTH + LABELS, WIDTH, 1)
        self.head = nn.ModuleList([_layer(WIDTH, WIDTH, 3, 1, dilation) for dilation in (1, 2, 1)])
        self.out = nn.Conv2d(WIDTH, 5, 1)
        self.propagation, self.fourier, self.gains = Propagation(), Fourier(), Gains()
        slope = torch.outer(torch.tensor([1.0, 2, 1]), torch.tensor([-1.0, 0, 1])) / 8
        self.register_buffer("slopes", torch.stack([slope, slope.T])[:, None], persistent=False)

    def forward(self, crops: Tensor, *known: Tensor) -> tuple[Tensor, ...]:
        description = self.describe(crops)
        return *self.locate(description, *known)[:3], description.features, description.spectrum

    def describe(self, crops: Tensor) -> Description:
        grey, changes = standardised(crops)
        motion = self.motion(torch.cat([grey, changes[:, :1]], 1))
        course = self.course(_course_cues(grey, changes, self.slopes))
        early, middle = self._frozen(grey)
        middle = self.stride8(middle)
        features = self.join(torch.cat([middle, functional.interpolate(self.stride16(middle), scale_factor=2)], 1))
        fine = self.fine(torch.cat([early * 0.1, motion], 1)) + functional.interpolate(
            self.hint(features), scale_factor=2
        )
        features = features / ((features * features).sum(1, keepdim=True) + 1e-6).sqrt()
        return Description(features, motion, course, self.fourier(fine.relu()))

    def _frozen(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        """The maps at strides 4 and 8. A few crops at a time stay in a CPU's cache, which doubles the speed."""
        if not self.training or grey.is_cuda:
            return (early := self.stride4(grey)), self.down(early)
        parts = [self.stride4(part) for part in grey.split(4)]
        return torch.cat(parts), torch.cat([self.down(part) for part in parts])

    def locate(self, description: Description, *known: Tensor) -> Located:
        (features, motion, course, spectrum), (first, recent, last, labels, weights, cues, memory) = description, known
        state, prior = self.gains.expect(cues, memory)
        cells, counts = features.reshape(-1, WIDTH, CELLS**2), [_INNER, len(FIRST_CELLS) - _INNER, _INNER]
        cosines = torch.cat([first, recent], 1) @ cells
        inner, outer, later = cosines.view(-1, sum(counts), CELLS, CELLS).split(counts, 1)
        response = self.fourier.respond(spectrum, weights)
        matches = [inner, later, *(match.amax(1, keepdim=True) for match in (inner, outer, later))]
        alike = features * (first[:, :_INNER].mean(1).view(-1, WIDTH, 1, 1) * WIDTH**0.5)
        detail = self.detail_norm(self.detail(motion) + self.peaks(4 * response)).relu() / 4
        peaks, carried = functional.max_pool2d(response, 3, 2, 1), self.propagation(cells, last, labels, state)
        maps = torch.cat([features, alike, *matches, peaks, detail, course / 4, prior, carried], 1)
        maps = self.mix(_laid_out(maps))
        for layer in self.head:
            maps = maps + layer(maps)
        scores, boxes = self.out(maps).split([1, 4], 1)
        scores, boxes = scores + 4 * prior[:, :1], self.gains.boxes(boxes / 4)
        reading, memory = self.gains(scores, boxes, maps, response, state, cues, memory)
        return Located(reading, memory, scores[:, 0], boxes, response)


def _laid_out(maps: Tensor) -> Tensor:
    """With the channels last, which trains faster on a CPU."""
    return maps.contiguous(memory_format=torch.channels_last) if maps.requires_grad else maps
