"""Training of TIRCF's judge on the tracker's own runs, so that it also learns to recover from its own mistakes."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from vot_trackers.core.box import Box
from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf.candidates import Candidate, Kind
from vot_trackers.trackers.tircf.judge import Judge
from vot_trackers.training.tracks import ON_TARGET

_MOST = 9  # candidates in a frame
_HIDDEN = 64, 32
_WAITING = 0.3  # what coasting is worth while the target is elsewhere: more than a leap onto something else
_SEEING = 0.02  # added to a peak's worth; a guess that is as good for one frame would drift over many
_BATCH = 512
_CALM = 0.7  # added to the log odds of "on target", for the calm frames that never reach the judge


class Lessons(NamedTuple):
    """Each array has a row for each frame."""

    frames: Floats
    rows: Floats  # (frames, candidates, evidence)
    worth: Floats  # of each candidate; NaN where there is none
    on: Floats  # 1 for a candidate on the target


class Pupil(Judge):
    """A judge that notes what each candidate was really worth. Without weights, it follows a rule of thumb."""

    def __init__(self, weights: Mapping[str, Floats] | None) -> None:
        super().__init__(weights or {})
        self.truth: Box | None = None
        self._notes: list[tuple[Floats, ...]] = []

    def weigh(self, candidates: Sequence[Candidate], frame: list[float], rows: list[list[float]]) -> list[list[float]]:
        padded, (worth, on) = np.zeros((_MOST, len(rows[0])), np.float32), np.full((2, _MOST), np.nan, np.float32)
        padded[: len(rows)] = rows
        for n, candidate in enumerate(candidates):
            worth[n], on[n] = (
                self._worth(candidate),
                self.truth is not None and candidate.box.overlap(self.truth) > ON_TARGET,
            )
        self._notes.append((np.array(frame, np.float32), padded, worth, on))
        if self._weights:
            return super().weigh(candidates, frame, rows)
        return [[20 * worth[n] + 6 * row[len(Kind)], 8 * row[len(Kind)] - 3] for n, row in enumerate(rows)]

    def lessons(self) -> Lessons:
        return Lessons(*map(np.array, zip(*self._notes, strict=True)))

    def _worth(self, candidate: Candidate) -> float:
        """The overlap that a box of the true size would have there."""
        place, truth = candidate.place, self.truth
        overlap = Box.around(place.real, place.imag, *truth.size).overlap(truth) if truth else 0.0
        if candidate.kind == Kind.COAST:
            return max(overlap, _WAITING * (1 - overlap / _WAITING) ** 2) if overlap < _WAITING else overlap
        if candidate.kind == Kind.FAR and truth and overlap > _WAITING:
            overlap = (overlap + candidate.box.overlap(truth)) / 2
        return overlap + _SEEING * (candidate.kind >= Kind.PEAK)


class _Network(nn.Module):
    def __init__(self, shared: int, own: int) -> None:
        super().__init__()
        self.shared, self.own = nn.Linear(shared, _HIDDEN[0]), nn.Linear(own, _HIDDEN[0], bias=False)
        self.middle, self.last = nn.Linear(*_HIDDEN), nn.Linear(_HIDDEN[1], 2)

    def forward(self, frames: Tensor, rows: Tensor) -> Tensor:
        return self.last(self.middle((self.own(rows) + self.shared(frames)[:, None]).relu()).relu())


def train(lessons: Lessons, steps: int, seed: int, members: int = 1) -> dict[str, Floats]:
    """Several networks side by side in one, which gives the mean of their answers."""
    each = [_train_one(lessons, steps, seed * members + number) for number in range(members)]
    parts = {name: [weights[name] for weights in each] for name in each[0]}
    joined = {name: torch.cat(parts[name], -1) for name in ("shared", "own", "middle_bias")}
    joined |= {"middle": torch.block_diag(*parts["middle"]), "last": torch.cat(parts["last"]) / members}
    joined["last_bias"] = torch.stack(parts["last_bias"]).mean(0)
    return {name: value.detach().numpy() for name, value in joined.items()}


def _train_one(lessons: Lessons, steps: int, seed: int) -> dict[str, Tensor]:
    """Merits follow the candidates' worth. Logits are fitted as if on and off the target were equally common."""
    torch.manual_seed(seed)
    frames, rows, worth, on = map(torch.from_numpy, lessons)
    real = worth.isfinite()
    worth, on = worth.nan_to_num(-1), on.nan_to_num(0)
    (frame_mean, frame_spread), (row_mean, row_spread) = ((x.mean(0), x.std(0) + 0.1) for x in (frames, rows[real]))
    frames, rows = (frames - frame_mean) / frame_spread, (rows - row_mean) / row_spread
    network = _Network(frames.shape[1], rows.shape[2])
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.1, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, total_steps=steps, pct_start=0.1)
    share_on = on.gather(1, worth.argmax(1, keepdim=True)).mean()
    for _ in range(steps):
        batch = torch.randint(len(frames), (_BATCH,))
        # Noise keeps the network from telling the training scenes apart by their records.
        outputs = network(frames[batch] + 0.25 * torch.randn(_BATCH, frames.shape[1]), rows[batch])
        merits = outputs[..., 0].masked_fill(~real[batch], -1e4)
        choice, regrets = merits.softmax(1), worth[batch].amax(1, keepdim=True) - worth[batch]
        # The first term is the expected loss of overlap. The second keeps the choice soft among equals.
        loss = 10 * (choice * regrets).sum(1).mean() + 0.08 * (choice * merits.log_softmax(1)).sum(1).mean()
        loss += 0.15 * nn.functional.cross_entropy(merits, (worth[batch] * 25).softmax(1))
        errors = nn.functional.binary_cross_entropy_with_logits(outputs[..., 1], on[batch], reduction="none")
        loss += 1.5 * ((choice.detach() + 0.03 * real[batch]) * errors).sum(1).mean()
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    with torch.no_grad():
        shared, own = network.shared.weight.T / frame_spread[:, None], network.own.weight.T / row_spread[:, None]
        bias = network.shared.bias - frame_mean @ shared - row_mean @ own
        return {
            "shared": torch.cat([shared, bias[None]]),
            "own": own,
            "middle": network.middle.weight.T,
            "middle_bias": network.middle.bias,
            "last": network.last.weight.T,
            "last_bias": network.last.bias - torch.tensor([0, share_on.logit() + _CALM]),
        }
