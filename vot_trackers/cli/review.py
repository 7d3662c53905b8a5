"""`vot-trackers review`."""

import argparse
import sys
from contextlib import closing, suppress
from pathlib import Path

from vot_trackers.cli.signals import Stops
from vot_trackers.cli.sources import add_source_options, opening, tracker_options
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import is_stream, open_frames
from vot_trackers.review.browser import open_browser
from vot_trackers.review.recording import Review
from vot_trackers.review.server import serving
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.sources import read_mask


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("source", metavar="SOURCE", help="a video, a FLIR or CPTV file, a folder of frames, or a TIFF or .npy stack")
    add(
        "--prompts",
        type=Path,
        metavar="FILE.csv",
        help="the file to edit (default: SOURCE.prompts.csv), or a CVAT or MOT file to start from",
    )
    add("--port", type=int, default=0, metavar="N", help="on 127.0.0.1 (default: any free one)")
    add("--no-browser", action="store_true", help="only print the address")
    add_source_options(parser)


def run(args: argparse.Namespace) -> int:
    if is_stream(args.source):
        raise InputError("review needs a recording; `track` without a box opens the page on a camera or a stream")
    footage = open_frames(args.source, **opening(args))
    engine = BothWays(footage, args.tracker, mask=read_mask(args.mask), **tracker_options(args))
    with Stops(), closing(Review(engine, args.prompts)) as review, serving(review, args.port) as address:
        print(f"Changes are saved in {review.path}. Ctrl-C stops the server. The page is at", file=sys.stderr)
        with suppress(KeyboardInterrupt):  # the usual way to stop, and so no error
            print(address, flush=True)
            if not args.no_browser:
                open_browser(address)
            review.wait()
    return 0
