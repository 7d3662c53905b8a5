"""What the network is asked to do with a batch of examples and runs, and how far it falls short."""

from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor
from torch.nn.functional import binary_cross_entropy, binary_cross_entropy_with_logits, softplus

from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.geometry import PLACES
from vot_trackers.trackers.tircf.network import Reading
from vot_trackers.training.tircf.examples import MOMENTS, NEAR, Example
from vot_trackers.training.tircf.gains import FINE_PLACES
from vot_trackers.training.tircf.network import Description, Located, Network
from vot_trackers.training.tircf.runs import Run
from vot_trackers.training.tircf.takes import HORIZONS

_SPREAD = 0.13  # deviation, in boxes, of the cells that are to answer for the target
_ON_TARGET, _FITS = 0.1, 0.5  # overlaps


class _Truth(NamedTuple):
    """The labels of a batch of `Sample`s."""

    box: Tensor
    ahead: Tensor
    present: Tensor
    visible: Tensor


def losses(network: Network, examples: list[Example], runs: list[Run], rng: Generator) -> dict[str, Tensor]:
    """Each run also moves on by a frame."""

    def tensor(values: object) -> Tensor:
        return torch.from_numpy(np.array(values, np.float32)).to(network.out.weight.device)

    # The runs come first, then the examples' later moments, and last their start frames, which are not judged.
    queries, samples = map(list, zip(*(run.ask() for run in runs), strict=True))
    samples += [sample for example in examples for sample in example.samples[1:]]
    described = network.describe(tensor([s.crops for s in samples + [example.samples[0] for example in examples]]))
    own, judged = len(runs), len(samples)
    features, spectrum = (
        torch.cat([part[judged:, None], part[own:judged].unflatten(0, (len(examples), -1))], 1)[:, :NEAR]
        for part in (described.features, described.spectrum)
    )
    priors = [(prior, example.priors[0].box) for example in examples for prior in example.priors[1:]]
    known = (
        *_learned(features, spectrum, examples, rng),
        tensor([prior.cues(start) for prior, start in priors]),
        tensor([prior.memory for prior, _ in priors]),
    )
    columns = zip(list(zip(*queries, strict=True))[1:], known, strict=True)
    described = Description(*(part[:judged] for part in described))
    located = network.locate(described, *(torch.cat([tensor(first), second]) for first, second in columns))

    counted = tensor([run.started for run in runs] + len(priors) * [1])
    outputs = (part[:own].detach().cpu().numpy() for part in (*located[:3], described.features, described.spectrum))
    for run, reading in zip(runs, map(Reading.of, *outputs), strict=True):
        run.take_in(reading)
    truth = _Truth(*map(tensor, zip(*(sample[1:] for sample in samples), strict=True)))
    velocities = torch.cat([tensor([query.cues for query in queries]), known[3]])[:, :2]
    parts = {**_detection(located, truth, counted), **_correction(located.reading, velocities, truth, counted, own)}

    # The filter is to find again what it has learned, be that the target or not.
    believed = torch.cat([truth.box[:own], tensor([example.beliefs[1:] for example in examples]).flatten(0, 1)])
    shown = torch.maximum(truth.present, 1.0 * ((believed - truth.box)[:, :2].abs().amax(1) > 0.6))
    wanted = _gaussian(tensor(FINE_PLACES), believed.nan_to_num(), geometry.PEAK) * shown[:, None, None]
    return {**parts, "filter": 0.2 * (located.response[own:, 0] - wanted[own:]).square().sum((1, 2)).mean()}


def _learned(features: Tensor, spectrum: Tensor, examples: list[Example], rng: Generator) -> list[Tensor]:
    """For each later moment, the two templates and the filter. They draw on the near moments other than itself."""

    def tensor(values: object) -> Tensor:
        return torch.from_numpy(np.array(values)).to(features.device)

    count, learned = len(examples), [example.beliefs[:NEAR].tolist() for example in examples]
    first = features[:, 0].flatten(2)[:, :, geometry.FIRST_CELLS].transpose(1, 2)
    shares = rng.uniform(0.2, 1, (count, MOMENTS - 1, NEAR)) * (1 - np.eye(MOMENTS, NEAR)[1:])
    shares[:, :, 0] = 0.2 * rng.random((count, 1)) + 1e-3
    shares[rng.random((count, MOMENTS - 1)) < 0.15, 1:] = 0  # the start frame alone
    mix = tensor((shares / shares.sum(axis=2, keepdims=True)).astype(np.float32))
    sampling = tensor([[geometry.template_weights(*box) for box in own] for own in learned])
    peaks = tensor([[geometry.desired_peak(x, y) for x, y, _, _ in own] for own in learned])
    pairs = spectrum.unflatten(-1, (-1, 2))
    correlations = torch.view_as_real(torch.view_as_complex(pairs) * peaks[:, :, None]).flatten(-2)
    powers = pairs.square().sum((2, 5)).repeat_interleave(2, 3)[:, :, None]
    recent, correlation, power = (
        (mix @ part.flatten(2)).view(-1, *part.shape[2:])
        for part in (sampling @ features.flatten(3).transpose(2, 3), correlations, powers)
    )
    return [first.repeat_interleave(MOMENTS - 1, 0), recent, geometry.solve_filter(correlation, power)]


def _gaussian(places: Tensor, truth: Tensor, spread: float) -> Tensor:
    across, down = (-0.5 * ((places - truth[:, axis, None]) / spread).square() for axis in (0, 1))
    return (down[:, :, None] + across[:, None]).exp()


def _compared(change: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """The overlap of the predicted box, so changed, with the true one; and the summed errors of its sides."""
    size, true_size = change[:, 2:4].clamp(max=2).exp(), truth[:, 2:]
    low, high = change[:, :2] - size / 2, change[:, :2] + size / 2
    true_low, true_high = truth[:, :2] - true_size / 2, truth[:, :2] + true_size / 2
    shared = (torch.minimum(high, true_high) - torch.maximum(low, true_low)).clamp(0).prod(1)
    errors = (low - true_low).abs() + (high - true_high).abs()
    return shared / (size.prod(1) + true_size.prod(1) - shared), errors.sum(1)


def _detection(located: Located, truth: _Truth, counted: Tensor) -> dict[str, Tensor]:
    """The cells compete with each other, and with "absent" at log odds 0. So scores are odds, in any crop alike."""
    logits, boxes, present = located.scores, truth.box.nan_to_num(), truth.present * counted
    wanted = _gaussian(logits.new_tensor(PLACES), boxes, _SPREAD) + 1e-12
    wanted = wanted / wanted.sum((1, 2), keepdim=True) * present[:, None, None]
    score = softplus(logits.logsumexp((1, 2))) - (wanted * (logits - (wanted + 1e-12).log())).sum((1, 2))
    example, cell = (wanted.flatten(1) > 0.02).nonzero(as_tuple=True)
    share = wanted.flatten(1)[example, cell] / present.sum().clamp(1)
    overlap, errors = _compared(located.boxes[example, :, cell], boxes[example])
    return {"score": 1.5 * (score * counted).mean(), "box": (share * (2 * (1 - overlap) + 1.3 * errors)).sum()}


def _correction(readings: Tensor, velocities: Tensor, truth: _Truth, counted: Tensor, runs: int) -> dict[str, Tensor]:
    """The corrected box is to fit now, its course is to hold for a while, and the network is to know when they do."""
    _, on_target, clear, _, change = readings.split([1, 1, 1, 4, 6], 1)
    overlap, errors = _compared(change, truth.box.nan_to_num(9))
    # Nothing can be asked of a correction if the target is out of reach. An example's course is not known.
    followed = torch.arange(len(change), device=change.device) < runs
    weight = counted * (truth.box[:, :2].abs().amax(1) < 1.5) * torch.where(followed, 1, 0.3 * truth.present)
    horizons = change.new_tensor(HORIZONS)
    ahead = change[:, None, :2] + horizons[:, None] * (velocities + change[:, 4:])[:, None]
    misses = (ahead - truth.ahead.nan_to_num()).abs().sum(2) * truth.ahead[:, :, 0].isfinite()
    fit = overlap.detach().nan_to_num() * truth.box[:, 0].isfinite()
    right, good = 1.0 * (fit > _ON_TARGET), (fit > _FITS) * truth.visible.square().clamp(max=1)
    return {
        "corrected": (weight * (3 * (1 - overlap) + 2 * errors.clamp(max=2))).mean(),
        "course": (weight * (misses.clamp(max=3) / horizons**0.2).sum(1)).mean(),
        "on target": (counted * binary_cross_entropy_with_logits(on_target[:, 0], right, reduction="none")).mean(),
        "clear": 0.3 * (counted * binary_cross_entropy(clear[:, 0], good, reduction="none")).mean(),
    }
