"""The options that shape figures, for the commands that draw them."""

import argparse

from vot_trackers.toolkit.report.settings import Settings


def add_arguments(parser: argparse.ArgumentParser, ranked: bool = True) -> None:
    group = parser.add_argument_group("figures")
    if ranked:
        group.add_argument("--top", type=int, metavar="N", help="show the N best trackers by each figure's measure")
    group.add_argument("--highlight", metavar="NAME", help="always show this tracker, and draw it in bold")
    group.add_argument(
        "--colour", type=_colour, action="append", default=[], metavar="NAME=COLOUR", help="as in TIRCF=red; repeatable"
    )


def settings(args: argparse.Namespace) -> Settings:
    return Settings(getattr(args, "top", None), args.highlight, dict(args.colour))


def _colour(text: str) -> tuple[str, str]:
    name, _, colour = text.rpartition("=")
    if not name:
        raise argparse.ArgumentTypeError(f"write a tracker and its colour, as in TIRCF=red, not {text!r}")
    return name.strip(), colour.strip()
