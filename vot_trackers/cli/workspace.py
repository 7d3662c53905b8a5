"""`vot-trackers workspace`."""

import argparse
import shlex
from pathlib import Path

from vot_trackers.resources import templates


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="where to make it")
    parser.add_argument("--template", choices=templates(), help="default: custom with --data, else demo")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--data", type=Path, metavar="PATH", help="one sequence, a folder of them or a zip")
    source.add_argument("--url", help="download the template's data set from this address, not the official one")
    parser.add_argument("--raw", metavar="WxH:TYPE", help="the frames of headerless recordings, such as 160x120:uint16")
    parser.add_argument(
        "--stream", type=int, metavar="N", help="which of each file's pictures to import (default: the one with counts)"
    )


def run(args: argparse.Namespace) -> int:
    # Here, so that --help need not load them.
    from vot_trackers.datasets.layouts.channels import Reading
    from vot_trackers.toolkit.workspace.creating import make_workspace

    template = args.template or ("custom" if args.data else "demo")
    fresh = make_workspace(args.folder, template, args.data, args.url, Reading(args.raw, args.stream))
    count = len((args.folder / "sequences" / "list.txt").read_bytes().splitlines())
    state = "ready" if fresh else "already made"
    print(f"{args.folder} is {state}: {template} template, {count} sequence{'s' * (count != 1)}.")
    print(f"Next: vot-trackers run {shlex.quote(str(args.folder))}")
    return 0
