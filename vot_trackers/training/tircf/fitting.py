"""The training loop, its checkpoints, and the export."""

import time
import warnings
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from vot_trackers.trackers.tircf.geometry import INPUTS, OUTPUTS
from vot_trackers.training.tircf.loss import Loss
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.network import Network
from vot_trackers.training.tircf.optimiser import Muon
from vot_trackers.training.tircf.studio import Studio

_RATE, _BACKBONE_RATE = 0.002, 0.00032
_WARM_UP, _DECAY = 60, 0.6  # steps over which the rates rise, and the last share of all steps over which they fall
_TURN = 30  # steps from one frame of a run to its next. The fewer runs are under way, the more it learns them by heart.
_SAVE = 250  # steps between checkpoints


class Plan(NamedTuple):
    steps: int
    examples: int  # in each step, beside eight times as many frames of runs
    studios: int
    seed: int = 0


def fit(network: Network, material: Material, plan: Plan, checkpoint: Path) -> None:
    """Train up to the plan's last step, from the checkpoint if there is one."""
    stored: Any = torch.load(checkpoint, map_location="cpu") if checkpoint.exists() else {"step": 0, "states": []}
    done, started, sums = stored["step"], time.monotonic(), Counter[str]()
    with ExitStack() as stack:
        rngs, groups = np.random.default_rng([plan.seed, done]).spawn(plan.studios), max(_TURN // plan.studios, 1)
        studios = [stack.enter_context(closing(Studio(material, plan.examples, groups, rng))) for rng in rngs]
        device = "cuda" if torch.cuda.is_available() else "cpu"
        loss = Loss(network).to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        optimisers = _optimisers(network)
        saved: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimisers]
        for part, state in zip(saved, stored["states"], strict=False):
            part.load_state_dict(state)
        for step in range(done + 1, plan.steps + 1):
            share = min(step / _WARM_UP, 1, (plan.steps + 1 - step) / (_DECAY * plan.steps))
            sums.update(_learn(loss, optimisers, studios[step % len(studios)], share))
            if step % _SAVE == 0 or step == plan.steps:
                draft = checkpoint.with_suffix(".draft")
                torch.save({"step": step, "states": [part.state_dict() for part in saved]}, draft)
                draft.replace(checkpoint)
                means = "  ".join(f"{name} {total / (step - done):.3f}" for name, total in sums.items())
                print(f"step {step} of {plan.steps}  {(time.monotonic() - started) / 60:.1f} min  {means}", flush=True)
                sums, done = Counter(), step


def _learn(loss: Loss, optimisers: list[torch.optim.Optimizer], studio: Studio, share: float) -> dict[str, float]:
    """One step, at that share of the highest learning rates. The studio works on while the weights change."""
    with studio.delivery():
        rows = (torch.tensor(rows, device=loss.places.device) for rows in (studio.steps, studio.examples))
        parts, answers = loss(*rows)
        studio.answers[:] = answers.cpu().numpy()
    loss.zero_grad()
    torch.stack(list(parts.values())).sum().backward()
    torch.nn.utils.clip_grad_norm_(loss.parameters(), 3.0, error_if_nonfinite=True)
    for optimiser in optimisers:
        for group in optimiser.param_groups:
            group["lr"] = share * group["peak"]
        optimiser.step()
    return {name: value.item() for name, value in parts.items()}


def _optimisers(network: Network) -> list[torch.optim.Optimizer]:
    """Muon for the layers that mix channels, and Adam for all else."""
    groups: dict[tuple[bool, bool], list[torch.Tensor]] = {}
    for name, weight in network.named_parameters():
        if weight.requires_grad:
            mixes = weight.ndim in (2, 4) and weight.shape[1] > 1 and "out" not in name
            groups.setdefault((mixes, name.startswith("stride")), []).append(weight)
    muon, adam = (
        [
            {"params": groups[mixes, backbone], "peak": rate, "weight_decay": 0.05 * (mixes and not backbone)}
            for backbone, rate in ((False, _RATE), (True, _BACKBONE_RATE))
        ]
        for mixes in (True, False)
    )
    return [Muon(muon), torch.optim.AdamW(adam, betas=(0.9, 0.99), fused=True)]


def export(network: Network, path: Path) -> None:
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.cpu().eval(),
            tuple(torch.zeros(2, *shape) for shape in INPUTS.values()),
            path,
            input_names=list(INPUTS),
            output_names=list(OUTPUTS),
            dynamic_axes={name: {0: "crops"} for name in INPUTS | OUTPUTS},
            opset_version=17,
            dynamo=False,
        )
