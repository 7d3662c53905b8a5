"""Train TIRCF's network, on a GPU if there is one. The same command resumes from the last checkpoint."""

import argparse
from pathlib import Path

import cv2
import numpy as np
import torch

from vot_trackers.training.tircf import fitting
from vot_trackers.training.tircf.backbone import start_backbone
from vot_trackers.training.tircf.examples import example
from vot_trackers.training.tircf.material import read_material
from vot_trackers.training.tircf.network import Network, standardised


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m vot_trackers.training.tircf", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of data sets; see models/tircf.md")
    parser.add_argument("--out", type=Path, default=Path("tircf.onnx"), help="the checkpoint lies beside it, as .pt")
    parser.add_argument("--steps", type=int, default=100_000)
    parser.add_argument("--batch", type=int, default=3, help="each unit adds 13 crops to a step")
    parser.add_argument("--studios", type=int, default=1, help="processes that stage scenes; a GPU needs many")
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    if min(args.steps, args.batch, args.studios, args.threads) < 1:
        parser.error("--steps, --batch, --studios and --threads must be at least 1")
    checkpoint = args.out.with_suffix(".pt")
    if args.out.exists() and not checkpoint.exists():
        parser.exit(1, f"error: {args.out} exists, and is not from a training that can be resumed\n")
    cv2.setNumThreads(1)
    torch.set_num_threads(args.threads)
    torch.set_flush_denormal(True)
    torch.manual_seed(args.seed)
    try:
        material = read_material(args.data)
    except OSError as error:
        parser.exit(1, f"error: {error}\n")
    network = Network()
    if not checkpoint.exists():
        rng = np.random.default_rng(args.seed)
        crops = torch.from_numpy(np.array([example(material, rng).samples[-1].crops for _ in range(200)]))
        start_backbone(network, standardised(crops)[0])
    fitting.fit(network, material, fitting.Plan(args.steps, args.batch, args.studios, args.seed), checkpoint)
    fitting.export(network, args.out)


if __name__ == "__main__":
    main()
