"""`vot-trackers show`."""

import argparse
from pathlib import Path

from vot_trackers.cli import figures
from vot_trackers.cli.signals import Stops
from vot_trackers.errors import InputError
from vot_trackers.toolkit import releases

_MOST_STILLS = 64


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", type=Path, metavar="DIR", help="the workspace")
    parser.add_argument("sequence", metavar="SEQUENCE", help="one of its sequences")
    parser.add_argument("trackers", nargs="*", metavar="ID", help="default: all that have results for it")
    parser.add_argument("--video", type=Path, metavar="FILE", help="the video to write, such as out.mp4")
    parser.add_argument("--frames", type=_frames, metavar="N,N,...", help="the frames of a strip of stills, from 1")
    parser.add_argument("--out", type=Path, metavar="FILE", help="the strip, as .pdf or .png; a .csv goes beside it")
    parser.add_argument("--zoom", type=float, default=1, metavar="F", help="magnify the stills around the target")
    parser.add_argument("--wide", action="store_true", help="make the strip as wide as both columns of a paper")
    parser.add_argument("--experiment", metavar="NAME", help="of the stack (default: its first)")
    parser.add_argument("--force", action="store_true", help="replace a file that vot-trackers did not write")
    figures.add_arguments(parser, ranked=False)


def _frames(text: str) -> list[int]:
    try:
        frames = [int(word) for word in text.replace(",", " ").split()]
    except ValueError:
        frames = []
    if not 1 <= len(frames) <= _MOST_STILLS:
        raise argparse.ArgumentTypeError(f"write 1 to {_MOST_STILLS} frame numbers, as in 1,50,120")
    return frames


def run(args: argparse.Namespace) -> int:
    releases.require()
    # Here, so that --help need not load the toolkit.
    from vot_trackers.atomic import write_whole
    from vot_trackers.toolkit.report.showing import load_show
    from vot_trackers.tracking.drawing.recorder import CODECS
    from vot_trackers.tracking.outputs.guard import remember, spare_foreign, spare_inputs

    if bool(args.frames) != bool(args.out) or not (args.video or args.out):
        raise InputError("give --video FILE for a video, or both --frames N,N,... and --out FILE for stills")
    if args.video and args.video.suffix.lower() not in CODECS:
        raise InputError(f"--video must end in one of {', '.join(CODECS)}")
    if args.out and args.out.suffix.lower() not in (".pdf", ".png"):
        raise InputError("--out must end in .pdf or .png")
    if not 1 <= args.zoom <= 100:
        raise InputError(f"--zoom must be from 1 to 100, not {args.zoom:g}")
    strip = [args.out, args.out.with_suffix(".csv")] if args.out else []
    for option, path in [("--video", args.video)] * bool(args.video) + [("--out", path) for path in strip]:
        spare_inputs(option, path, ())
        if not args.force:
            spare_foreign(option, path)
    with Stops():
        show = load_show(args.folder, args.sequence, args.trackers, args.experiment, figures.settings(args))
        shown = f"{', '.join(course.look.label for course in show.courses)} on {args.sequence}"
        if strip:
            chart = show.stills(args.frames, args.zoom, args.wide)
            for path in strip:
                write_whole(path, chart.rendered(path.suffix[1:].lower()))
                remember(path)
            print(f"Wrote {strip[0]} and {strip[1]}: {shown}.")
        if args.video:
            show.write_video(args.video)
            remember(args.video)
            print(f"Wrote {args.video}: {shown}.")
    return 0
