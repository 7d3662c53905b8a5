"""The training loop. Each step's examples depend on the seed and the step alone, so a resumed run ends the same."""

import io
import sys
import time
import warnings
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor

from vot_trackers.errors import InputError
from vot_trackers.segmentation.inputs import INPUTS, OUTPUTS, SIDE
from vot_trackers.training.segmentation.examples import Examples
from vot_trackers.training.segmentation.network import Segmenter, loss

_BATCH = 32
_MUON_RATE, _ADAM_RATE, _MOMENTUM, _DECAY = 0.012, 0.004, 0.9, 0.02
_WARM_UP = 30  # steps


def fit(data: Path, checkpoint: Path, steps: int, seed: int, save_every: int = 200) -> Segmenter:
    """Train, going on from the checkpoint if there is one."""
    torch.set_num_threads(1)
    cv2.setNumThreads(1)
    torch.manual_seed(seed)
    examples, network = Examples(data), Segmenter().to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    filters = [weight for weight in network.parameters() if weight.ndim == 4 and weight.shape[-1] > 1]
    others = [weight for weight in network.parameters() if weight.ndim != 4 or weight.shape[-1] == 1]
    adam = torch.optim.AdamW(others, _ADAM_RATE, (0.9, 0.98), weight_decay=0.0, fused=True)
    momenta, done = [torch.zeros_like(weight) for weight in filters], 0
    if checkpoint.exists():
        saved = torch.load(checkpoint)
        if (saved["steps"], saved["seed"]) != (steps, seed):
            raise InputError(f"{checkpoint} belongs to a run with --steps {saved['steps']} --seed {saved['seed']}")
        network.load_state_dict(saved["network"])
        adam.load_state_dict(saved["adam"])
        momenta, done = saved["momenta"], saved["done"]

    overlaps = []
    for step in range(done, steps):
        rng = np.random.default_rng([seed, step])
        batch = zip(*(examples.draw(rng) for _ in range(_BATCH)), strict=True)
        image, prompt, *truth = (torch.from_numpy(np.stack(field)) for field in batch)
        error, overlap = loss(*network(image, prompt), *truth)
        network.zero_grad()
        error.backward()
        pace = min((step + 1) / _WARM_UP, 1.0, (1 - step / steps) / 0.7)
        adam.param_groups[0]["lr"] = _ADAM_RATE * pace
        adam.step()
        _muon_step(filters, momenta, _MUON_RATE * pace)
        overlaps.append(float(overlap))
        if (step + 1) % save_every == 0 or step + 1 == steps:
            state = {"network": network.state_dict(), "adam": adam.state_dict(), "momenta": momenta}
            spare = checkpoint.with_name(f"{checkpoint.name}.part")
            torch.save({**state, "done": step + 1, "steps": steps, "seed": seed}, spare)
            spare.replace(checkpoint)
            print(f"step {step + 1}: overlap {np.mean(overlaps):.3f}, {time.process_time():.0f} CPU s", file=sys.stderr)
            overlaps.clear()
    return network


@torch.no_grad()
def _muon_step(filters: list[Tensor], momenta: list[Tensor], rate: float) -> None:
    """Momentum, made orthogonal by Newton-Schulz steps (Jordan and others, Muon, 2024).

    PyTorch's own Muon takes no convolutions, and computes in bfloat16, which is slow on most CPUs.
    """
    for weight, momentum in zip(filters, momenta, strict=True):
        assert weight.grad is not None
        momentum.lerp_(weight.grad, 1 - _MOMENTUM)
        update = weight.grad.lerp(momentum, _MOMENTUM).flatten(1)
        update = update / (update.norm() + 1e-7)
        for _ in range(5):
            gram = update @ update.T
            update = torch.addmm(update, torch.addmm(gram, gram, gram, beta=-4.775, alpha=2.0315), update, beta=3.4445)
        weight.mul_(1 - rate * _DECAY).sub_(update.view(weight.shape), alpha=rate)


def onnx_bytes(network: Segmenter) -> bytes:
    file, blank = io.BytesIO(), (torch.zeros(1, 1, SIDE, SIDE), torch.zeros(1, 2, SIDE, SIDE))
    batched = {name: {0: "batch"} for name in (*INPUTS, *OUTPUTS)}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # The newer exporter needs another package, onnxscript.
        torch.onnx.export(
            network.eval(),
            blank,
            file,  # type: ignore[arg-type]
            input_names=INPUTS,
            output_names=OUTPUTS,
            dynamic_axes=batched,
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
