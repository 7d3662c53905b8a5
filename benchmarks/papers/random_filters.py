"""Write a control for deep-IRS: seeded Gaussian filters, each with a shipped filter's norm and bias."""

import argparse
from pathlib import Path

import numpy as np

from vot_trackers.features.deep_irs import read_filters
from vot_trackers.resources import MODELS
from vot_trackers.training.export import write_model


def write_control(path: Path, seed: int) -> Path:
    weights, biases = read_filters(MODELS / "deep_irs.onnx")
    noise = np.random.default_rng(seed).standard_normal(weights.shape)
    trained, drawn = (np.linalg.norm(filters, axis=(1, 2), keepdims=True) for filters in (weights, noise))
    write_model(path, noise * (trained / drawn), biases)
    return path


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    write_control(args.out, args.seed)


if __name__ == "__main__":
    main()
