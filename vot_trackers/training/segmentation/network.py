"""A small U-Net that gives the mask of the prompted object, and how well it expects the mask's box to fit."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from vot_trackers.segmentation.inputs import SIDE

_WIDTHS = (16, 32, 48, 64)  # channels at strides 2, 4, 8 and 16


def _layer(before: int, after: int, size: int = 3, stride: int = 1) -> nn.Module:
    convolution = nn.Conv2d(before, after, size, stride, (size - 1) // 2, bias=False)
    return nn.Sequential(convolution, nn.BatchNorm2d(after), nn.ReLU(inplace=True))


class _Residual(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.layer = _layer(width, width)

    def forward(self, features: Tensor) -> Tensor:
        return features + self.layer(features)


class Segmenter(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        a, b, c, d = _WIDTHS
        self.down = nn.ModuleList(
            [
                _layer(3, a, 4, 2),
                nn.Sequential(_layer(a, b, 3, 2), _Residual(b)),
                nn.Sequential(_layer(b, c, 3, 2), _Residual(c)),
                nn.Sequential(_layer(c, d, 3, 2), _Residual(d), _Residual(d)),
            ]
        )
        self.narrow = nn.ModuleList(nn.Conv2d(wide, slim, 1) for wide, slim in ((d, c), (c, b), (b, a)))
        self.up = nn.ModuleList([nn.Sequential(_layer(c, c), _Residual(c)), _layer(b, b), _layer(a, a)])
        self.mask = nn.Sequential(nn.Conv2d(a, 4, 1), nn.PixelShuffle(2))
        self.overlap = nn.Sequential(nn.Linear(d + c, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(self, image: Tensor, prompt: Tensor) -> tuple[Tensor, Tensor]:
        """Both outputs are logits."""
        features, skips = torch.cat([image, prompt], 1).contiguous(memory_format=torch.channels_last), []
        for stage in self.down:
            features = stage(features)
            skips.append(features)
        pooled = [skips.pop()[:, :, 1:3, 1:3].mean((2, 3))]
        for narrow, stage in zip(self.narrow, self.up, strict=True):
            features = stage(functional.interpolate(narrow(features), scale_factor=2.0) + skips.pop())
            if len(pooled) == 1:
                pooled.append(features.mean((2, 3)))
        return self.mask(features)[:, 0], self.overlap(torch.cat(pooled, 1))[:, 0]


def loss(logits: Tensor, expected: Tensor, mask: Tensor, box: Tensor, outlined: Tensor) -> tuple[Tensor, Tensor]:
    """The loss, and the mean overlap of the masks' boxes with the true ones.

    The mask's shadows on the two axes must be the box's, which is all that an object without an outline can teach
    (Tian and others, BoxInst, CVPR 2021).
    """
    known = torch.maximum(outlined[:, None, None], (mask == 0).float())
    chance = logits.sigmoid()
    total = 3 * functional.binary_cross_entropy_with_logits(logits, mask, known)
    total = total + (outlined * _dice(chance.flatten(1), mask.flatten(1))).mean()
    edges, spans = torch.arange(SIDE + 1.0), []
    for axis in (0, 1):
        shadow = logits.max(1 + axis).values
        true = edges.clamp(box[:, axis, None], box[:, 2 + axis, None]).diff()
        total = total + 0.5 * (functional.binary_cross_entropy_with_logits(shadow, true))
        total = total + 0.5 * _dice(shadow.sigmoid(), true).mean()
        spans.append((torch.where(shadow > 0, edges[:-1], SIDE).amin(1), torch.where(shadow > 0, edges[1:], 0).amax(1)))
    low, high = (torch.stack(ends, 1) for ends in zip(*spans, strict=True))
    shared = (torch.minimum(high, box[:, 2:]) - torch.maximum(low, box[:, :2])).clamp(min=0).prod(1)
    overlap = shared / ((high - low).clamp(min=0).prod(1) + (box[:, 2:] - box[:, :2]).prod(1) - shared)
    return total + functional.binary_cross_entropy_with_logits(expected, overlap), overlap.mean()


def _dice(found: Tensor, true: Tensor) -> Tensor:
    return 1 - (2 * (found * true).sum(1) + 1) / (found.sum(1) + true.sum(1) + 1)
