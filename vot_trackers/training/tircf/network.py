"""TIRCF's network: features of a crop, their match with two templates and a correlation filter, and a head."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vot_trackers.trackers.tircf.geometry import CELLS, FILTER_WIDTH, FIRST_CELLS, TEMPLATE_CELLS, WIDTH
from vot_trackers.training.tircf.fourier import Fourier

_NOISE = 4.0  # grey levels; a crop with less contrast than this is not amplified further
_INNER = TEMPLATE_CELLS**2


class Block(nn.Sequential):
    """MobileNetV2's inverted residual, with two thirds of its inner channels and no batch norms."""

    def __init__(self, inputs: int, outputs: int, stride: int = 1) -> None:
        wide = 4 * inputs
        depthwise = nn.Conv2d(wide, wide, 3, stride, 1, groups=wide)
        super().__init__(
            nn.Conv2d(inputs, wide, 1), nn.ReLU6(True), depthwise, nn.ReLU6(True), nn.Conv2d(wide, outputs, 1)
        )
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


def _course_cues(changes: Tensor) -> Tensor:
    """How much each place has changed over the ground and along the target's course, and which of them fits better."""
    energies = functional.avg_pool2d(changes.abs(), 4)
    ground, course = energies.split([1, 1], 1)
    return torch.cat([energies / (energies + 0.5), (ground - course) / (ground + course + 0.15)], 1)


class Network(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        stem = nn.Conv2d(1, 32, 3, 2, 1), nn.ReLU6(True), nn.Conv2d(32, 32, 3, 1, 1, groups=32), nn.ReLU6(True)
        self.stride4 = nn.Sequential(*stem, nn.Conv2d(32, 16, 1), Block(16, 24, 2), Block(24, 24)).requires_grad_(False)
        self.down = Block(24, 32, 2).requires_grad_(False)
        self.stride8 = nn.Sequential(Block(32, 32), Block(32, 32))
        self.stride16 = nn.Sequential(Block(32, 64, 2), Block(64, 64), Block(64, 64))
        self.motion = _layer(2, 16, 7, 4)
        self.join = nn.Sequential(nn.Conv2d(96, WIDTH, 1, bias=False), nn.BatchNorm2d(WIDTH))
        self.hint = nn.Conv2d(WIDTH, FILTER_WIDTH, 1)
        self.fine = nn.Conv2d(24 + 16, FILTER_WIDTH, 1)
        self.detail = _layer(16 + 1, 16, 3, 2)
        self.course = _layer(3, 16, 5, 2)
        self.mix = _layer(2 * WIDTH + 2 * _INNER + 4 + 16 + 16, WIDTH, 1)
        self.head = nn.ModuleList([_layer(WIDTH, WIDTH, 3, 1, dilation) for dilation in (1, 2, 1)])
        self.out = nn.Conv2d(WIDTH, 7, 1)
        self.fourier = Fourier()

    def forward(self, crops: Tensor, first: Tensor, recent: Tensor, weights: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        features, motion, course, spectrum = self.describe(crops)
        return self.locate(features, motion, course, spectrum, first, recent, weights), features, spectrum

    def describe(self, crops: Tensor) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Each cell's features, of length 1; maps of motion and of the course; and the spectrum for the filter."""
        grey, changes = standardised(crops)
        motion = self.motion(torch.cat([grey, changes[:, :1]], 1))
        course = self.course(_course_cues(changes))
        early, middle = self._frozen(grey)
        middle = self.stride8(middle)
        features = self.join(torch.cat([middle, functional.interpolate(self.stride16(middle), scale_factor=2)], 1))
        fine = self.fine(torch.cat([early * 0.1, motion], 1)) + functional.interpolate(
            self.hint(features), scale_factor=2
        )
        spectrum = self.fourier(fine.relu())
        return features / ((features * features).sum(1, keepdim=True) + 1e-6).sqrt(), motion, course, spectrum

    def _frozen(self, grey: Tensor) -> tuple[Tensor, Tensor]:
        """The maps at strides 4 and 8. A few crops at a time stay in a CPU's cache, which doubles the speed."""
        if not self.training or grey.is_cuda:
            return (early := self.stride4(grey)), self.down(early)
        parts = [self.stride4(part) for part in grey.split(4)]
        return torch.cat(parts), torch.cat([self.down(part) for part in parts])

    def locate(
        self,
        features: Tensor,
        motion: Tensor,
        course: Tensor,
        spectrum: Tensor,
        first: Tensor,
        recent: Tensor,
        weights: Tensor,
    ) -> Tensor:
        """For each cell: the log odds of the target's centre, the distances to its four sides, and two errors."""
        counts = [_INNER, len(FIRST_CELLS) - _INNER, _INNER]
        cosines = torch.cat([first, recent], 1) @ features.reshape(-1, WIDTH, CELLS**2)
        inner, outer, later = cosines.view(-1, sum(counts), CELLS, CELLS).split(counts, 1)
        response = self.fourier.respond(spectrum, weights)
        matches = [inner, later, *(match.amax(1, keepdim=True) for match in (inner, outer, later))]
        alike = features * (first[:, :_INNER].mean(1).view(-1, WIDTH, 1, 1) * WIDTH**0.5)
        detail = self.detail(_laid_out(torch.cat([motion, 4 * response], 1))) / 4
        peaks = functional.max_pool2d(response, 3, 2, 1)
        maps = self.mix(_laid_out(torch.cat([features, alike, *matches, peaks, detail, course / 4], 1)))
        for layer in self.head:
            maps = maps + layer(maps)
        return self.out(maps)


def _laid_out(maps: Tensor) -> Tensor:
    """With the channels last, which trains faster on a CPU."""
    return maps.contiguous(memory_format=torch.channels_last) if maps.requires_grad else maps
