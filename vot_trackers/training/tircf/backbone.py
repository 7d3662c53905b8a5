"""Starting the network's backbone from MobileNetV2 as ImageNet has trained it."""

import os
from typing import Any

import scipy.linalg
import torch
from torch import Tensor
from torch.nn.functional import conv2d, relu6

from vot_trackers.training.tircf.network import Network

BACKBONE = "timm/mobilenetv2_100.ra_in1k"
# For the stem and each block, its three convolutions and their batch norms.
_LAYERS = [
    [("conv_stem", "bn1"), ("blocks.0.0.conv_dw", "blocks.0.0.bn1"), ("blocks.0.0.conv_pw", "blocks.0.0.bn2")],
    *(
        [(f"blocks.{name}.conv_{kind}", f"blocks.{name}.bn{n}") for n, kind in enumerate(("pw", "dw", "pwl"), 1)]
        for name in ("1.0", "1.1", "2.0", "2.1", "2.2", "3.0", "3.1", "3.2")
    ),
]


@torch.no_grad()
def start_backbone(network: Network, grey: Tensor) -> None:
    """Each block keeps the inner channels that best explain the others on these crops, and is fitted to do without."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"  # It is read as the library loads.
    from huggingface_hub import hf_hub_download
    from safetensors.torch import load_file

    stored = load_file(hf_hub_download(BACKBONE, "model.safetensors"))

    def folded(convolution: str, norm: str) -> tuple[Tensor, Tensor]:
        gain = stored[f"{norm}.weight"] * (stored[f"{norm}.running_var"] + 1e-5).rsqrt()
        weight = stored[f"{convolution}.weight"] * gain[:, None, None, None]
        bias = stored[f"{norm}.bias"] - gain * stored[f"{norm}.running_mean"]
        # Dead channels hold denormal numbers, which a CPU multiplies very slowly.
        return weight * (weight.abs() > 1e-12), bias * (bias.abs() > 1e-12)

    def load(layer: torch.nn.Module, weight: Tensor, bias: Tensor) -> None:
        layer.load_state_dict({"weight": weight, "bias": bias})

    whole = maps = grey
    blocks: list[Any] = [*network.stride4, network.down, *network.stride8, *network.stride16]
    for names, block in zip(_LAYERS, blocks, strict=True):
        widen, spread, narrow = (folded(*pair) for pair in names)
        if block[0].in_channels == 1:  # Grey stands for three equal colours.
            widen = widen[0].sum(1, keepdim=True), widen[1]
        true, inner = (
            relu6(conv2d(relu6(widened), *spread, block[2].stride, 1, 1, len(spread[1])))
            for widened in (conv2d(source, *widen, block[0].stride, block[0].padding) for source in (whole, maps))
        )
        whole = conv2d(true, *narrow) + (whole if block.residual else 0)
        samples, wanted = (
            m.movedim(1, 3).flatten(0, 2).double() for m in (inner, whole - (maps if block.residual else 0))
        )
        centred = samples - samples.mean(0)
        effect = centred * narrow[0].flatten(1).norm(dim=0)
        kept = scipy.linalg.qr(effect[:: 1 + len(effect) // 8000], mode="r", pivoting=True)[1][: block[0].out_channels]
        gram = centred[:, kept].T @ centred[:, kept]
        fit = torch.linalg.solve(gram + 1e-4 * gram.diag().mean() * torch.eye(len(gram)), centred[:, kept].T @ wanted)
        load(block[0], widen[0][kept], widen[1][kept])
        load(block[2], spread[0][kept], spread[1][kept])
        load(block[4], fit.T[:, :, None, None], wanted.mean(0) - samples.mean(0)[kept] @ fit)
        maps = block(maps)
