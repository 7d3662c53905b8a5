"""Write a control for deep-IRS: seeded Gaussian filters, each with a trained filter's norm and bias."""

import argparse
from pathlib import Path

import numpy as np
import onnx

from vot_trackers.resources import MODELS
from vot_trackers.training.export import write_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, help="the ONNX file to write")
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    weights, biases = map(onnx.numpy_helper.to_array, onnx.load(MODELS / "deep_irs.onnx").graph.initializer)
    noise = np.random.default_rng(args.seed).standard_normal(weights.shape)
    trained, drawn = (np.linalg.norm(filters, axis=(2, 3), keepdims=True) for filters in (weights, noise))
    write_model(args.out, noise * (trained / drawn), biases)


if __name__ == "__main__":
    main()
