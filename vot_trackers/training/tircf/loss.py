"""What the network is asked to do with a batch of examples, and how far it falls short."""

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.geometry import CONTEXT, FINE_CELLS, PLACES
from vot_trackers.training.tircf.examples import Example
from vot_trackers.training.tircf.network import Network
from vot_trackers.training.tircf.scenes import MOMENTS, NEAR

_SPREAD = 0.13  # deviation, in boxes, of the cells that are to answer for the target


def losses(network: Network, examples: list[Example], rng: Generator) -> dict[str, Tensor]:
    device = network.out.weight.device

    def tensor(values: object) -> Tensor:
        return torch.from_numpy(np.array(values)).to(device)

    crops, boxes, beliefs, present = (np.array(part) for part in zip(*examples, strict=True))
    count = len(examples)
    features, motion, course, spectrum = (
        part.unflatten(0, (count, MOMENTS)) for part in network.describe(tensor(crops).flatten(0, 1))
    )
    first = features[:, 0].flatten(2)[:, :, geometry.FIRST_CELLS].transpose(1, 2)

    learned = beliefs[:, :NEAR]
    # Each later moment draws on the near ones other than itself, and now and then on the start frame alone.
    shares = rng.uniform(0.2, 1, (count, MOMENTS - 1, NEAR)) * (1 - np.eye(MOMENTS, NEAR)[1:])
    shares[:, :, 0] = 0.2 * rng.random((count, 1)) + 1e-3
    shares[rng.random((count, MOMENTS - 1)) < 0.08, 1:] = 0
    mix = tensor((shares / shares.sum(axis=2, keepdims=True)).astype(np.float32))
    sampling = tensor([[geometry.template_weights(*box) for box in own] for own in learned.tolist()])
    templates = sampling @ features[:, :NEAR].flatten(3).transpose(2, 3)
    samples = torch.view_as_complex(spectrum[:, :NEAR].unflatten(-1, (-1, 2)))
    peaks = tensor([[geometry.desired_peak(x, y) for x, y, _, _ in own] for own in learned.tolist()])
    power = torch.view_as_real(samples).square().sum((2, 5))[:, :, None]
    recent, correlation, power = (
        (mix.to(part.dtype) @ part.flatten(2)).view(-1, *part.shape[2:])
        for part in (templates, samples * peaks[:, :, None], power)
    )
    parts = torch.tensor([1, 1j], device=device).view(2, 1, 1, 1)
    weights = torch.view_as_real(geometry.solve_filter(correlation[:, None], power[:, None], parts)).flatten(-2)
    filtered = tensor(rng.random(len(weights)) > 0.08)  # The network must also do without the filter.

    features, motion, course, spectrum = (part[:, 1:].flatten(0, 1) for part in (features, motion, course, spectrum))
    first = first.repeat_interleave(MOMENTS - 1, 0)
    maps = network.locate(
        features, motion, course, spectrum, first, recent, weights * filtered[:, None, None, None, None]
    )
    truth, there = tensor(boxes[:, 1:].reshape(-1, 4)), tensor(present[:, 1:].ravel())
    fine = tensor(((np.arange(FINE_CELLS) / FINE_CELLS - 0.5) * CONTEXT).astype(np.float32))
    # The filter is to find again what it has learned, be that the target or not.
    believed = tensor(beliefs[:, 1:].reshape(-1, 4))
    shown = torch.maximum(there, 1.0 * ((believed - truth)[:, :2].abs().amax(1) > 0.6))
    misfit = (
        network.fourier.respond(spectrum, weights)[:, 0]
        - _gaussian(fine, believed, geometry.PEAK) * shown[:, None, None]
    )
    return {**_detection(maps, truth, there), "filter": 0.3 * misfit.square().sum((1, 2)).mean()}


def _gaussian(places: Tensor, truth: Tensor, spread: float) -> Tensor:
    across, down = (-0.5 * ((places - truth[:, axis, None]) / spread).square() for axis in (0, 1))
    return (down[:, :, None] + across[:, None]).exp()


def _detection(maps: Tensor, truth: Tensor, there: Tensor) -> dict[str, Tensor]:
    """The cells compete with each other, and with "absent" at log odds 0. So scores are odds, in any crop alike."""
    places = maps.new_tensor(PLACES)
    wanted = _gaussian(places, truth, _SPREAD) + 1e-12
    wanted = wanted / wanted.sum((1, 2), keepdim=True) * there[:, None, None]
    logits = maps[:, 0]
    normaliser = torch.nn.functional.softplus(logits.logsumexp((1, 2)))
    score = normaliser - (wanted * (logits - (wanted + 1e-12).log())).sum((1, 2))

    example, row, col = (wanted > 0.02).nonzero(as_tuple=True)
    share, values, truth = wanted[example, row, col] / there.sum().clamp(1), maps[example, :, row, col], truth[example]
    cell, sides = torch.stack([places[col], places[row]], 1), geometry.sides(values[:, 1:5])
    low, high, size = cell - sides[:, :2], cell + sides[:, 2:], truth[:, 2:]
    true_low, true_high = truth[:, :2] - size / 2, truth[:, :2] + size / 2
    shared = (torch.minimum(high, true_high) - torch.maximum(low, true_low)).clamp(0).prod(1)
    overlap = shared / ((high - low).clamp(0).prod(1) + size.prod(1) - shared)
    before, after = low - true_low, high - true_high
    # The errors of centre and size are taken to follow Laplace distributions, whose log scales the network gives.
    errors = (torch.stack([(before + after) / 2, after - before], 1).abs() / size[:, None]).mean(2).detach()
    scales = values[:, 5:] + geometry.USUAL_ERROR
    return {
        "score": score.mean(),
        "overlap": 3 * (share * (1 - overlap)).sum(),
        "sides": 2 * (share * (before.abs() + after.abs()).sum(1)).sum(),
        "errors": 0.15 * (share * (errors * (-scales).exp() + scales - geometry.USUAL_ERROR).sum(1)).sum(),
    }
