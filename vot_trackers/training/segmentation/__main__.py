"""`python -m vot_trackers.training.segmentation DATA --out FILE.onnx`."""

import argparse
import sys
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.training.segmentation.fit import fit, onnx_bytes


def main() -> None:
    parser = argparse.ArgumentParser(description="Train the network behind select and silhouette.")
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="the folder that holds objects/ and stills/")
    add("--out", type=Path, required=True, metavar="FILE.onnx", help="the model; FILE.pt lets a stopped run go on")
    add("--steps", type=int, default=8000, metavar="N", help="batches to train on (%(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="seed of the weights and the examples (%(default)s)")
    args = parser.parse_args()
    if args.out.suffix != ".onnx" or args.out.exists() or not args.out.parent.is_dir():
        parser.error(f"--out must name a new file that ends in .onnx, in a folder that exists, not {args.out}")
    try:
        args.out.write_bytes(onnx_bytes(fit(args.data, args.out.with_suffix(".pt"), args.steps, args.seed)))
    except (InputError, OSError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
