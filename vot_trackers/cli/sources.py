"""The options that say how a source is read and which tracker follows it. `track` and `review` share them."""

import argparse
import re
from pathlib import Path
from typing import Any

from vot_trackers import catalog
from vot_trackers.errors import InputError


def add_source_options(parser: argparse.ArgumentParser) -> None:
    # Otherwise argparse takes the values in `--celsius -0.1,20` and `--box -5,20,30,40` for options.
    parser._negative_number_matcher = re.compile(r"-\.?[0-9]")
    add = parser.add_argument
    add("--tracker", default=catalog.DEFAULT, metavar="ID", help="see `vot-trackers list` (default: %(default)s)")
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="see `vot-trackers list ID`; repeatable")
    add("--mask", type=Path, metavar="FILE.png", help="an image of the frame's size: black, but for burnt-in graphics")
    add(
        "--raw",
        metavar="WxH:TYPE[+FILE_HEADER[+FRAME_HEADER]]",
        help="the form of raw frames, such as 160x120:uint16, and the bytes to skip before all and before each",
    )
    add(
        "--stream",
        type=int,
        metavar="N",
        help="which of a file's pictures to read, from 0 (default: the one with counts)",
    )
    add("--celsius", metavar="GAIN,OFFSET", help="turn counts into degrees: GAIN * counts + OFFSET")


def opening(args: argparse.Namespace) -> dict[str, Any]:
    """The keywords for `open_frames`."""
    return {"raw": args.raw, "stream": args.stream, "celsius": args.celsius}


def tracker_options(args: argparse.Namespace) -> dict[str, Any]:
    return catalog.parse_options(args.tracker, dict(map(_option, args.option)))


def _option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--option must be NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()
