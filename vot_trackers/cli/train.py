"""`vot-trackers train`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from vot_trackers.errors import InputError
from vot_trackers.training.patches import read_patches, split


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("data", type=Path, metavar="DATA", help="an .npz of images, labels and groups, or a folder for each class")
    add("--out", type=Path, default=Path("deep_irs.onnx"), metavar="FILE.onnx", help="the model (%(default)s)")
    add("--picture", type=Path, metavar="FILE.png", help="also draw the 20 filters")
    add("--force", action="store_true", help="replace output files that exist")
    add("--epochs", type=int, default=16, metavar="N", help="passes over the training patches (%(default)s)")
    add("--validation", type=float, default=0.2, metavar="SHARE", help="share of each class held out (%(default)s)")
    add("--seed", type=int, default=0, metavar="N", help="seed of the split and of training (%(default)s)")
    add("--threads", type=int, default=1, metavar="N", help="CPU threads; the weights depend on it (%(default)s)")


def run(args: argparse.Namespace) -> int:
    _check_numbers(args)
    for path, ending in (args.out, ".onnx"), (args.picture, ".png"):
        if path is not None:
            _check_output(path, ending, args.data, args.force)
    try:
        from vot_trackers.training.export import model_bytes, picture_bytes
        from vot_trackers.training.network import train
    except ImportError as error:
        raise InputError(f"training needs PyTorch and onnx ({error}); install the extra vot-trackers[train]") from None

    patches = read_patches(args.data)
    training, validation = split(patches, args.validation, args.seed)
    groups = patches.groups.max() + 1
    print(f"{len(patches.images)} patches of {len(patches.classes)} classes in {groups} groups", file=sys.stderr)
    if groups == len(patches.images):
        print("Each patch is its own group, so near copies will flatter the validation accuracy.", file=sys.stderr)

    network = train(training, validation, args.epochs, args.seed, args.threads)
    weights, biases = network.first.folded()
    notes = {"classes": "\n".join(patches.classes), "epochs": str(args.epochs), "seed": str(args.seed)}
    saved = [_save(args.out, model_bytes(weights, biases, notes), args.force)]
    if args.picture is not None:
        saved.append(_save(args.picture, picture_bytes(weights), args.force))

    accuracies, width = network.accuracies(validation), max(map(len, (*patches.classes, "class")))
    print(f"{'class':{width}}  training  validation  accuracy")
    for name, *row in zip(patches.classes, training.counts(), validation.counts(), accuracies, strict=True):
        print(f"{name:{width}}  {row[0]:8}  {row[1]:10}  {row[2]:8.1%}")
    print(f"{'mean':{width + 22}}  {accuracies.mean():8.1%}")
    print("Wrote", " and ".join(map(str, saved)))
    return 0


def _check_numbers(args: argparse.Namespace) -> None:
    limits = {"epochs": (1, 100_000), "validation": (0.01, 0.9), "seed": (0, 2**32 - 1), "threads": (1, 256)}
    for name, (low, high) in limits.items():
        if not low <= getattr(args, name) <= high:
            raise InputError(f"--{name} must be from {low} to {high}, not {getattr(args, name)}")


def _check_output(path: Path, ending: str, data: Path, force: bool) -> None:
    """Find out now, and not after the training, that its result has nowhere to go."""
    if path.is_dir() or path.suffix.lower() != ending:
        raise InputError(f"{path} must name a file that ends in {ending}")
    if path.resolve() == data.resolve() or data.resolve() in path.resolve().parent.parents:
        raise InputError(f"{path} lies among the training data; choose another place")
    if os.path.lexists(path) and not force:
        raise InputError(f"{path} exists; choose another name, or give --force to replace it")
    try:
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise InputError(f"cannot write in {path.parent}: {error.strerror}") from None


def _save(path: Path, content: bytes, force: bool) -> Path:
    """Write the file whole or not at all. If its name was taken during the training, it gets another."""
    spare = path.with_stem(f"{path.stem}-{os.urandom(4).hex()}")
    try:
        spare.write_bytes(content)
    except OSError:
        spare.unlink(missing_ok=True)
        raise
    if os.path.lexists(path) and not force:
        print(f"{path} appeared during the training, and is left as it is.", file=sys.stderr)
        return spare
    return spare.replace(path)
