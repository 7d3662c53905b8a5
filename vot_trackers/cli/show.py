"""`vot-trackers show`."""

import argparse
from pathlib import Path

from vot_trackers.cli.signals import Stops
from vot_trackers.errors import InputError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the workspace")
    parser.add_argument("sequence", metavar="SEQUENCE", help="one of its sequences")
    parser.add_argument("trackers", nargs="*", metavar="ID", help="default: all that have results for it")
    parser.add_argument("--video", type=Path, required=True, metavar="FILE", help="the video to write, such as out.mp4")
    parser.add_argument("--experiment", metavar="NAME", help="of the stack (default: its first)")
    parser.add_argument("--force", action="store_true", help="replace a file that vot-trackers did not write")


def run(args: argparse.Namespace) -> int:
    # Here, so that --help need not load the toolkit.
    from vot_trackers.toolkit.report.showing import show
    from vot_trackers.tracking.drawing.recorder import CODECS
    from vot_trackers.tracking.outputs.guard import spare_foreign, spare_inputs

    if args.video.suffix.lower() not in CODECS:
        raise InputError(f"--video must end in one of {', '.join(CODECS)}")
    spare_inputs("--video", args.video, ())
    if not args.force:
        spare_foreign("--video", args.video)
    with Stops():
        shown = show(args.folder, args.sequence, args.trackers, args.video, args.experiment)
    print(f"Wrote {args.video}: {', '.join(shown)} on {args.sequence}.")
    return 0
