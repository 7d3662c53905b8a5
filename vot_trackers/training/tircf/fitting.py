"""The training loop, its checkpoints, and the export."""

import time
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import torch

from vot_trackers.trackers.tircf.geometry import (
    CROP,
    CUES,
    FILTER_SHAPE,
    FIRST_CELLS,
    INPUTS,
    MEMORY_SHAPE,
    OUTPUTS,
    TEMPLATE_CELLS,
    WIDTH,
)
from vot_trackers.training.tircf.examples import example
from vot_trackers.training.tircf.loss import losses
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.network import Network
from vot_trackers.training.tircf.optimiser import Muon
from vot_trackers.training.tircf.runs import Run

_EXAMPLES, _RUNS = 3, 24  # in a step
_POOL = 160  # runs under way, from which each step draws its own
_RATE, _BACKBONE_RATE = 0.002, 0.00032
_WARM_UP, _DECAY = 60, 0.6  # steps over which the rates rise, and the last share of all steps over which they fall
_SAVE = 250  # steps between checkpoints


def fit(network: Network, material: Material, steps: int, checkpoint: Path, seed: int = 0) -> None:
    """Train up to step `steps`, from the checkpoint if there is one."""
    network.to("cuda" if torch.cuda.is_available() else "cpu", memory_format=torch.channels_last).train()  # type: ignore[call-overload]
    optimisers, done = _optimisers(network), 0
    saved: list[torch.nn.Module | torch.optim.Optimizer] = [network, *optimisers]
    if checkpoint.exists():
        stored = torch.load(checkpoint, map_location="cpu")
        for part, state in zip(saved, stored["states"], strict=True):
            part.load_state_dict(state)
        done = stored["step"]
    sums: Counter[str] = Counter()
    rng = np.random.default_rng([seed, done])
    pool = [Run(material, rng) for _ in range(_POOL)]
    for step in range(done + 1, steps + 1):
        pool = [Run(material, rng) if run.ended else run for run in pool]
        runs = [pool[number] for number in rng.choice(_POOL, _RUNS, replace=False)]
        parts = losses(network, [example(material, rng) for _ in range(_EXAMPLES)], runs, rng)
        network.zero_grad()
        torch.stack(list(parts.values())).sum().backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 5.0, error_if_nonfinite=True)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(step / _WARM_UP, 1, (steps + 1 - step) / (_DECAY * steps))
            optimiser.step()
        sums.update({name: value.item() for name, value in parts.items()})
        if step % _SAVE == 0 or step == steps:
            draft = checkpoint.with_suffix(".draft")
            torch.save({"step": step, "states": [part.state_dict() for part in saved]}, draft)
            draft.replace(checkpoint)
            means = "  ".join(f"{name} {total / (step - done):.3f}" for name, total in sums.items())
            print(f"step {step} of {steps}  {time.process_time() / 60:.1f} CPU minutes  {means}", flush=True)
            sums, done = Counter(), step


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
    shapes = (
        (3, CROP, CROP),
        (len(FIRST_CELLS), WIDTH),
        (TEMPLATE_CELLS**2, WIDTH),
        FILTER_SHAPE,
        (CUES,),
        MEMORY_SHAPE,
    )
    with torch.no_grad(), warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            network.cpu().eval(),
            tuple(torch.zeros(2, *shape) for shape in shapes),
            path,
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes={name: {0: "crops"} for name in INPUTS + OUTPUTS},
            opset_version=17,
            dynamo=False,
        )
