"""`vot-trackers track`."""

import argparse
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any

from vot_trackers.cli.signals import Stops
from vot_trackers.cli.sources import add_source_options, opening, tracker_options
from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import TIMEOUT
from vot_trackers.tracking.jobs import Job
from vot_trackers.tracking.outputs.choices import FORMATS, Outputs, format_of
from vot_trackers.tracking.outputs.columns import NAMES, parse_columns
from vot_trackers.tracking.sources import USUAL_FPS

_SHAPES = {"--box": "four numbers X,Y,W,H", "--point": "two numbers X,Y"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="a video, a FLIR or CPTV file, a folder of frames, a TIFF or .npy stack, a camera's index or device, "
        "- for a pipe, a FIFO, or an RTSP or HTTP URL; or several recordings, or a folder of them",
    )
    add = parser.add_argument_group("targets", "Without any, a page opens on which to choose them.").add_argument
    for option, metavar, meaning in (
        ("--box", "X,Y,W,H", "a target in the start frame: its top-left corner, from 0, and its size; repeatable"),
        ("--point", "X,Y", "a target in the start frame, as a point on it; repeatable"),
    ):
        add(option, dest="boxes", action="append", type=partial(_tagged, option), metavar=metavar, help=meaning)
    add("--tighten", action="store_true", help="fit each --box to the object in it")
    add("--prompts", type=Path, metavar="FILE", help="a CSV, CVAT or MOT file that starts, corrects and ends targets")
    add("--both-ways", action="store_true", help="track from each prompt forwards and backwards, and join the two")
    add = parser.add_argument
    add_source_options(parser)
    add("--start", type=int, default=0, metavar="N", help="the frame that the box is in, counted from 0 (default: 0)")
    add("--end", type=int, metavar="N", help="the last frame to track (default: the source's last)")
    add("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="to wait for a stream (default: %(default)g)")
    add = parser.add_argument_group(
        "outputs", "For several recordings, give a folder or a path with {name}."
    ).add_argument
    add("--out", type=Path, metavar="FILE.csv", help="where to write frame,x,y,w,h,confidence (default: stdout)")
    add("--format", choices=FORMATS, type=str.lower, help="of the boxes (default: csv; cvat for .xml, coco for .json)")
    add("--columns", action="append", default=[], metavar="NAME,...", help=f"add any of {', '.join(NAMES)} to the CSV")
    add("--all-keyframes", action="store_true", help="make every box a keyframe, so that CVAT imports them all")
    add("--scale", type=float, metavar="METRES_PER_PIXEL", help="give speeds and distances in metres")
    add("--summary", type=Path, metavar="FILE.csv", help="write each target's times, distance, speeds and temperatures")
    add("--paths", type=Path, metavar="FILE.png", help="draw the targets' paths on a still")
    add("--video", type=Path, metavar="FILE.mp4", help="write the footage with the boxes drawn in")
    add(
        "--fps",
        type=float,
        help=f"the rate of --video (default: the source's, or {USUAL_FPS:g}), and of untimed frames",
    )
    add("--view", type=Path, metavar="FILE.png", help="draw the tracker's channels and response")
    add("--view-frame", type=int, metavar="N", help="the frame of --view (default: the one after the start)")
    add("--force", action="store_true", help="replace files that are not exactly as this command wrote them")


def run(args: argparse.Namespace) -> int:
    def taken(*names: str) -> dict[str, Any]:
        return {name: getattr(args, name) for name in names}

    outputs = Outputs(
        format=args.format or format_of(args.out),
        columns=parse_columns(args.columns),
        **taken("out", "all_keyframes", "video", "summary", "paths", "view", "fps", "scale", "force"),
    )
    with Stops() as stops:
        job = Job(
            args.sources,
            outputs,
            _choose,
            opening=opening(args) | taken("timeout"),
            boxes=[_numbers(*given) for given in args.boxes or ()],
            options=tracker_options(args),
            held=stops.held,
            progress=partial(_progress, args.out is None and sys.stdout.isatty()),
            **taken("tighten", "prompts", "both_ways", "tracker", "mask", "start", "end", "view_frame"),
        )
        try:
            job.run()
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
    return 0


@contextmanager
def _progress(rows_on_screen: bool, title: str, total: int | None) -> Iterator[Callable[[], Any]]:
    if rows_on_screen or not sys.stderr.isatty():  # No bar in a log, or among the rows.
        yield lambda: None
        return
    from tqdm import tqdm

    with tqdm(desc=title, total=total, unit="frame") as bar:
        yield bar.update


def _choose(frame: Pixels, newest: Callable[[], Pixels] | None = None) -> list[Box]:
    from vot_trackers.review import choose_boxes

    boxes = choose_boxes(frame, newest)
    print("Tracking", *(f"--box {x:g},{y:g},{w:g},{h:g}" for x, y, w, h in boxes), file=sys.stderr)
    return boxes


def _tagged(option: str, text: str) -> tuple[str, str]:
    return option, text


def _numbers(option: str, text: str) -> tuple[float, ...]:
    try:
        numbers = tuple(map(float, re.split(r"\s*[,;\s]\s*", text.strip(" ()[]"))))
    except ValueError:
        numbers = ()
    if len(numbers) != _SHAPES[option].count(",") + 1:
        raise InputError(f"{option} must be {_SHAPES[option]}, not {text!r}")
    return numbers
