"""What the network is asked to do with a batch of steps and examples, and how far it falls short."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, softplus

from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.geometry import INPUTS
from vot_trackers.training.tircf.examples import MOMENTS, NEAR
from vot_trackers.training.tircf.gains import FINE_PLACES
from vot_trackers.training.tircf.lessons import EXAMPLE, STEP, TRUTH
from vot_trackers.training.tircf.network import Description, Located, Network
from vot_trackers.training.tircf.takes import HORIZONS

_SPREAD = 0.13  # deviation, in boxes, of the cells that are to answer for the target
_ON_TARGET, _FITS = 0.1, 0.5  # overlaps

Columns = dict[str, Tensor]


class Loss(nn.Module):
    places: Tensor
    fine_places: Tensor
    horizons: Tensor
    first_cells: Tensor

    def __init__(self, network: Network) -> None:
        super().__init__()
        self.network = network
        for name, values in {"places": geometry.PLACES, "fine_places": FINE_PLACES, "horizons": HORIZONS}.items():
            self.register_buffer(name, torch.tensor(values, dtype=torch.float32))
        self.register_buffer("first_cells", torch.tensor(geometry.FIRST_CELLS))

    def forward(self, step_rows: Tensor, example_rows: Tensor) -> tuple[Columns, Tensor]:
        """The parts of the loss, and the answers to the steps."""
        steps, examples = STEP.columns(step_rows), EXAMPLE.columns(example_rows)
        # The steps come first, then the examples' later moments, and last their start frames, which are not judged.
        own, judged = len(step_rows), len(step_rows) + (MOMENTS - 1) * len(example_rows)
        crops = examples["crops"]
        described = self.network.describe(torch.cat([steps["crops"], crops[:, 1:].flatten(0, 1), crops[:, 0]]))
        features, spectrum = (
            torch.cat([part[judged:, None], part[own:judged].unflatten(0, (-1, MOMENTS - 1))[:, : NEAR - 1]], 1)
            for part in (described.features, described.spectrum)
        )
        later = {**examples, **self._learned(features, spectrum, examples)}
        later["counted"] = torch.ones_like(later["present"])
        known = list(INPUTS)[1:]
        batch = {name: torch.cat([steps[name], later[name].flatten(0, 1)]) for name in (*known, *TRUTH, "counted")}
        description = Description(*(part[:judged] for part in described))
        located = self.network.locate(description, *(batch[name] for name in known))
        answers = [part[:own].detach().flatten(1) for part in (*located[:3], described.features, described.spectrum)]
        parts = {**self._detection(located, batch), **self._correction(located.reading, batch, own)}
        return {**parts, "filter": self._filter(located.response[own:, 0], examples)}, torch.cat(answers, 1)

    def _learned(self, features: Tensor, spectrum: Tensor, examples: Columns) -> Columns:
        """For each later moment, what the tracker would know of the target's looks."""

        def mixed(shares: str, part: Tensor) -> Tensor:
            return (examples[shares] @ part.flatten(2)).unflatten(2, part.shape[2:])

        cells, pairs = features.flatten(3).transpose(2, 3), spectrum.unflatten(-1, (-1, 2))
        (real, imaginary), (a, b) = pairs.unbind(-1), examples["peaks"][:, :, None].unbind(-1)
        correlations = torch.stack([real * a - imaginary * b, real * b + imaginary * a], -1)
        powers = pairs.square().sum((2, 5), keepdim=True)
        return {
            "first": cells[:, :1].index_select(2, self.first_cells).expand(-1, MOMENTS - 1, -1, -1),
            "recent": mixed("shares", examples["sampling"] @ cells),
            "last": mixed("latest", features),
            "labels": mixed("latest", examples["labels"]),
            "filter": geometry.solve_filter(mixed("shares", correlations), mixed("shares", powers)).flatten(-2),
        }

    def _detection(self, located: Located, truth: Columns) -> Columns:
        """The cells compete with each other, and with "absent" at log odds 0. So scores are odds, in any crop alike."""
        logits, boxes, present = located.scores, truth["box"].nan_to_num(), truth["present"] * truth["counted"]
        wanted = _gaussian(self.places, boxes, _SPREAD) + 1e-12
        wanted = wanted / wanted.sum((1, 2), keepdim=True) * present[:, None, None]
        score = softplus(logits.logsumexp((1, 2))) - (wanted * (logits - (wanted + 1e-12).log())).sum((1, 2))
        share = (wanted * (wanted > 0.02)).flatten(1) / present.sum().clamp(1)
        overlap, errors = _compared(located.boxes, boxes[:, :, None])
        box = (share * (2 * (1 - overlap) + 1.3 * errors)).sum()
        return {"score": 1.5 * (score * truth["counted"]).mean(), "box": box}

    def _correction(self, readings: Tensor, truth: Columns, steps: int) -> Columns:
        """The corrected box is to fit, its course is to hold for a while, and the network is to know when they do."""
        _, on_target, clear, _, change = readings.split([1, 1, 1, 4, 6], 1)
        box, counted = truth["box"].nan_to_num(9), truth["counted"]
        overlap, errors = _compared(change, box)
        # Nothing can be asked of a correction if the target is out of reach. An example's course is not known.
        weight = torch.cat([counted[:steps], 0.3 * truth["present"][steps:]]) * (box[:, :2].abs().amax(1) < 1.5)
        ahead = change[:, None, :2] + self.horizons[:, None] * (truth["cues"][:, :2] + change[:, 4:])[:, None]
        misses = (ahead - truth["ahead"].nan_to_num()).abs().sum(2) * truth["ahead"][:, :, 0].isfinite()
        right, good = 1.0 * (overlap > _ON_TARGET), (overlap > _FITS) * truth["visible"].square().clamp(max=1)
        odds, chances = torch.cat([on_target, clear.logit(1e-6)], 1), torch.stack([right, good], 1)
        surprise = (counted[:, None] * binary_cross_entropy_with_logits(odds, chances, reduction="none")).mean(0)
        return {
            "corrected": (weight * (3 * (1 - overlap) + 2 * errors.clamp(max=2))).mean(),
            "course": (weight * (misses.clamp(max=3) / self.horizons**0.2).sum(1)).mean(),
            "on target": 1.5 * surprise[0],
            "clear": 0.3 * surprise[1],
        }

    def _filter(self, responses: Tensor, examples: Columns) -> Tensor:
        """The filter is to find again what it has learned, be that the target or not."""
        believed, box, present = (examples[name].flatten(0, 1) for name in ("belief", "box", "present"))
        shown = torch.maximum(present, 1.0 * ((believed - box)[:, :2].abs().amax(1) > 0.6))
        wanted = _gaussian(self.fine_places, believed.nan_to_num(), geometry.PEAK) * shown[:, None, None]
        return 0.2 * (responses - wanted).square().sum((1, 2)).mean()


def _gaussian(places: Tensor, truth: Tensor, spread: float) -> Tensor:
    across, down = (-0.5 * ((places - truth[:, axis, None]) / spread).square() for axis in (0, 1))
    return (down[:, :, None] + across[:, None]).exp()


def _compared(change: Tensor, truth: Tensor) -> tuple[Tensor, Tensor]:
    """The overlap of the predicted box, so changed, with the true one; and the summed errors of its sides."""
    size, true_size = change[:, 2:4].clamp(-4, 2).exp(), truth[:, 2:]
    low, high = change[:, :2] - size / 2, change[:, :2] + size / 2
    true_low, true_high = truth[:, :2] - true_size / 2, truth[:, :2] + true_size / 2
    common = (torch.minimum(high, true_high) - torch.maximum(low, true_low)).clamp(0)
    shared, area, true_area = (sides[:, 0] * sides[:, 1] for sides in (common, size, true_size))
    return shared / (area + true_area - shared), ((low - true_low).abs() + (high - true_high).abs()).sum(1)
