"""`vot-trackers track`."""

import argparse
import os
import re
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from tqdm import tqdm

from vot_trackers import catalog
from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Estimate, Tracker
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.display.annotate import CODECS, AnnotatedVideo
from vot_trackers.footage.display.picker import pick_boxes
from vot_trackers.footage.sources.frames import IMAGES, STACKS, VIDEOS, open_frames
from vot_trackers.footage.sources.stream import Footage
from vot_trackers.tracking import follow

_PICTURES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
_FPS = 25.0


def configure(parser: argparse.ArgumentParser) -> None:
    # Otherwise argparse takes the box in `--box -5,20,30,40` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?[0-9]")
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a video, a folder of frames, a multi-page TIFF or a .npy stack")
    add(
        "--box",
        action="append",
        metavar="X,Y,W,H",
        help="the target in the start frame: its top-left corner, from 0, and its size, in pixels; "
        "repeat for several targets; leave out to draw it with the mouse",
    )
    add("--tracker", default=catalog.DEFAULT, metavar="ID", help="see `vot-trackers list` (default: %(default)s)")
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="see `vot-trackers list ID`; repeatable")
    add("--start", type=int, default=0, metavar="N", help="the frame that the box is in, counted from 0 (default: 0)")
    add("--end", type=int, metavar="N", help="the last frame to track (default: the source's last)")
    add("--out", type=Path, metavar="FILE.csv", help="where to write frame,x,y,w,h,confidence (default: stdout)")
    add("--video", type=Path, metavar="FILE.mp4", help=f"write the footage with the boxes drawn in: {' '.join(CODECS)}")
    add("--fps", type=float, help=f"the rate of --video (default: the source's, or {_FPS:g})")
    add("--view", type=Path, metavar="FILE.png", help="draw the tracker's channels and response")
    add("--view-frame", type=int, metavar="N", help="the frame of --view (default: the one after the start)")


def run(args: argparse.Namespace) -> int:
    boxes = [_box(text) for text in args.box or ()]
    options = catalog.parse_options(args.tracker, dict(map(_option, args.option)))
    _check_numbers(args)
    footage = open_frames(args.source)
    _check_outputs(args, footage, catalog.weight_files(args.tracker, options))
    frames = islice(footage.frames(args.start), None if args.end is None else args.end - args.start + 1)
    first = next(frames)
    if not boxes:
        boxes = pick_boxes(first)
        print("Tracking", *(f"--box {x:g},{y:g},{w:g},{h:g}" for x, y, w, h in boxes), file=sys.stderr)
    trackers = [catalog.create(args.tracker, **options) for _ in boxes]
    for tracker, box in zip(trackers, boxes, strict=True):
        tracker.init(first, box)
    # Only now is any output opened, so a mistyped command leaves an earlier result alone.
    try:
        _track(args, footage, first, frames, trackers, boxes)
    except BrokenPipeError:  # as under `| head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    return 0


def _track(
    args: argparse.Namespace,
    footage: Footage,
    first: Pixels,
    later: Iterator[Pixels],
    trackers: Sequence[Tracker],
    boxes: Sequence[Box],
) -> None:
    view_frame = args.start + 1 if args.view_frame is None else args.view_frame
    ends = [end for end in (footage.length, None if args.end is None else args.end + 1) if end]

    def viewed(frames: Iterator[Pixels], start: int) -> Iterator[Pixels]:
        for index, frame in enumerate(frames, start):
            if args.view and index == view_frame:
                from vot_trackers.footage.display.views import save_view  # matplotlib is slow to load

                save_view(args.view, f"{args.tracker}, frame {index}", frame, trackers)
            yield frame

    given = ((frame, [Estimate(box, 1.0) for box in boxes]) for frame in viewed(iter([first]), args.start))
    steps = chain(given, follow(viewed(later, args.start + 1), trackers))
    with ExitStack() as stack:
        for path in filter(None, (args.out, args.video, args.view)):
            path.parent.mkdir(parents=True, exist_ok=True)
        video = args.video and AnnotatedVideo(args.video, args.fps or footage.fps or _FPS, first, boxes[0])
        if video:
            stack.enter_context(closing(video))
        table = stack.enter_context(args.out.open("w", encoding="utf-8")) if args.out else sys.stdout
        print("frame,x,y,w,h,confidence" + ",target" * (len(boxes) > 1), file=table)
        # No bar in a log, or among rows that go to the terminal.
        total, hidden = min(ends) - args.start if ends else None, table.isatty() or None
        progress = stack.enter_context(tqdm(total=total, desc=args.tracker, unit="frame", disable=hidden))
        for index, (frame, estimates) in enumerate(steps, args.start):
            with _uninterrupted():
                _write_rows(table, index, estimates)
                if video:
                    video.add(index, frame, estimates)
            progress.update()
    if video:
        video.verify()
    if args.view and view_frame > index:
        raise InputError(f"--view needs frame {view_frame}, but the last is {index}; choose one with --view-frame")


def _write_rows(table: TextIO, index: int, estimates: Sequence[Estimate]) -> None:
    for target, (box, confidence) in enumerate(estimates):
        numbers = ",".join(f"{value:.3f}" for value in (*box, confidence))
        print(f"{index},{numbers}" + f",{target}" * (len(estimates) > 1), file=table)
    table.flush()


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back once, until the frame is done, so that the table and the video end together."""
    presses = []

    def hold(*_: object) -> None:
        presses.append(signal.signal(signal.SIGINT, usual))

    usual = signal.getsignal(signal.SIGINT)
    signal.signal(signal.SIGINT, hold)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
    if presses:
        signal.raise_signal(signal.SIGINT)


def _box(text: str) -> Box:
    try:
        return Box(*map(float, re.split(r"\s*[,;\s]\s*", text.strip(" ()[]"))))
    except (TypeError, ValueError):
        raise InputError(f"--box must be four numbers X,Y,W,H, not {text!r}") from None


def _option(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--option must be NAME=VALUE, not {text!r}")
    return name.strip(), value.strip()


def _check_numbers(args: argparse.Namespace) -> None:
    if args.start < 0:
        raise InputError(f"--start counts from 0, and cannot be {args.start}")
    for name, value in (("--end", args.end), ("--view-frame", args.view_frame)):
        if value is not None and value < args.start:
            raise InputError(f"{name} {value} comes before the start frame, {args.start}")
    if args.view_frame is not None and not args.view:
        raise InputError("--view-frame needs --view FILE.png")
    if args.fps is not None and not 0.1 <= args.fps <= 1000:
        raise InputError(f"--fps must be from 0.1 to 1000, not {args.fps:g}")


def _check_outputs(args: argparse.Namespace, footage: Footage, weights: Sequence[Path]) -> None:
    folder = args.source if args.source.is_dir() else args.source.parent
    inputs = [footage.path, *footage.files, *weights, *folder.glob("groundtruth*")]
    for name, path, endings in (
        ("--out", args.out, ()),
        ("--video", args.video, CODECS),
        ("--view", args.view, _PICTURES),
    ):
        if path is None:
            continue
        suffix = path.suffix.lower()
        if path.is_dir():
            raise InputError(f"{name} {path} is a folder; name a file")
        # resolve() first: `new/../clip.mp4` leads to the clip once `new` has been made.
        if path.resolve().exists() and any(file.exists() and file.samefile(path.resolve()) for file in inputs):
            raise InputError(f"{name} {path} would replace an input; choose another name")
        if endings and suffix not in endings:
            raise InputError(f"{name} {path} must end in one of {' '.join(endings)}")
        if not endings and suffix in {*IMAGES, *VIDEOS, *STACKS, *_PICTURES}:
            raise InputError(
                f"--out writes CSV, so {path} is the wrong name; for pictures there are --video and --view"
            )
        if suffix in IMAGES and path.resolve().parent == args.source.resolve():
            raise InputError(f"{name} {path} would lie among the frames; choose another folder")
