"""`vot-trackers track`."""

import argparse
import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from vot_trackers import catalog
from vot_trackers.cli.signals import Stops
from vot_trackers.core.box import Box
from vot_trackers.core.grey import to_grey
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.files.images import read_image
from vot_trackers.footage.opening import IMAGES, RECORDINGS, TIMEOUT
from vot_trackers.footage.stream import Exposure, Footage
from vot_trackers.tracking.loop import Estimates, connect, track
from vot_trackers.tracking.multi import MultiTracker
from vot_trackers.tracking.outputs.columns import NAMES, Columns, parse_columns
from vot_trackers.tracking.outputs.guard import spare_foreign, spare_inputs
from vot_trackers.tracking.outputs.tables import FORMATS, CsvTable, CvatTable, MotTable
from vot_trackers.tracking.prompts import Prompt, read_prompts

if TYPE_CHECKING:  # Loaded only with --video.
    from vot_trackers.tracking.drawing.annotate import AnnotatedVideo

_PICTURES = (".png", ".jpg", ".jpeg", ".pdf", ".svg")
_FPS = 25.0


def configure(parser: argparse.ArgumentParser) -> None:
    # Otherwise argparse takes the box in `--box -5,20,30,40` for an option.
    parser._negative_number_matcher = re.compile(r"-\.?[0-9]")
    add = parser.add_argument
    add(
        "source",
        metavar="SOURCE",
        help="a video, a FLIR or CPTV file, a folder of frames, a TIFF or .npy stack, a camera's index or device, "
        "- for a pipe, a FIFO, or an RTSP or HTTP URL",
    )
    add(
        "--box",
        action="append",
        metavar="X,Y,W,H",
        help="the target in the start frame: its top-left corner, from 0, and its size, in pixels; "
        "repeat for several targets; leave out to draw it with the mouse",
    )
    add("--prompts", type=Path, metavar="FILE.csv", help="rows of frame,x,y,w,h[,target] that start or correct targets")
    add("--tracker", default=catalog.DEFAULT, metavar="ID", help="see `vot-trackers list` (default: %(default)s)")
    add("--option", action="append", default=[], metavar="NAME=VALUE", help="see `vot-trackers list ID`; repeatable")
    add("--mask", type=Path, metavar="FILE.png", help="an image of the frame's size: black, but for burnt-in graphics")
    add("--raw", metavar="WxH:TYPE", help="the size and type of headerless frames, such as 160x120:uint16")
    add("--start", type=int, default=0, metavar="N", help="the frame that the box is in, counted from 0 (default: 0)")
    add("--end", type=int, metavar="N", help="the last frame to track (default: the source's last)")
    add("--timeout", type=float, default=TIMEOUT, metavar="SECONDS", help="for a stalled stream (default: %(default)g)")
    add("--out", type=Path, metavar="FILE.csv", help="where to write frame,x,y,w,h,confidence (default: stdout)")
    add("--columns", action="append", default=[], metavar="NAME,...", help=f"add any of {', '.join(NAMES)} to the CSV")
    add("--format", choices=FORMATS, type=str.lower, help="of the boxes (default: csv, or cvat for --out FILE.xml)")
    add("--video", type=Path, metavar="FILE.mp4", help="write the footage with the boxes drawn in")
    add("--fps", type=float, help=f"the rate of --video (default: the source's, or {_FPS:g}), and of untimed frames")
    add("--view", type=Path, metavar="FILE.png", help="draw the tracker's channels and response")
    add("--view-frame", type=int, metavar="N", help="the frame of --view (default: the one after the start)")
    add("--force", action="store_true", help="replace files that this command did not write")


def run(args: argparse.Namespace) -> int:
    args.columns = parse_columns(args.columns)
    args.format = args.format or ("cvat" if args.out and args.out.suffix.lower() == ".xml" else "csv")
    _check_options(args)
    boxes, prompts = [_box(text) for text in args.box or ()], read_prompts(args.prompts) if args.prompts else []
    options = catalog.parse_options(args.tracker, dict(map(_option, args.option)))
    mask = to_grey(read_image(args.mask)) if args.mask else None
    targets = MultiTracker(args.tracker, mask=mask, **options)
    view = _View(args, targets)
    with Stops() as stops:
        footage = connect(args.source, args.tracker, args.raw, args.timeout)
        _check_outputs(args, footage, catalog.weight_files(args.tracker, options))
        given = boxes if boxes or prompts else _pick
        steps = track(footage, given, targets, prompts=prompts, start=args.start, end=args.end, before=view.offer)
        try:
            with closing(steps):
                _write(args, footage, steps, prompts, view, stops)
        except BrokenPipeError:  # as under `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
    view.verify()
    return 0


def _write(
    args: argparse.Namespace,
    footage: Footage,
    steps: Iterator[Estimates],
    prompts: Sequence[Prompt],
    view: "_View",
    stops: Stops,
) -> None:
    # No output is opened before the trackers have started, so a mistyped command leaves an earlier result alone.
    first, outputs = next(steps), ExitStack()
    for name, path in _outputs(args).items():
        if not args.force:
            spare_foreign(name, path)
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with stops.held():
            video = args.video and outputs.enter_context(_video(args, footage, first, prompts))
            file = outputs.enter_context(args.out.open("w", encoding="utf-8", newline="")) if args.out else sys.stdout
            table = outputs.enter_context(closing(_table(args, file, footage, first, prompts)))
        for estimates in _with_progress(chain([first], steps), args, footage, file):
            with stops.held():  # so that the table and the video end together
                table.add(estimates)
                if video:
                    video.add(estimates.number, estimates.frame, estimates)
            view.offer(estimates.exposure)
    finally:
        with stops.held():
            outputs.close()


def _table(
    args: argparse.Namespace, file: TextIO, footage: Footage, first: Estimates, prompts: Sequence[Prompt]
) -> CsvTable | MotTable | CvatTable:
    targets = list(dict.fromkeys([*first, *(prompt.target for prompt in prompts)]))
    if args.format == "mot":
        return MotTable(file, targets)
    if args.format == "cvat":
        return CvatTable(file, targets, None if footage.is_video and args.end is None else footage.length)
    return CsvTable(file, targets, Columns(args.columns, first.exposure, args.fps))


def _video(args: argparse.Namespace, footage: Footage, first: Estimates, prompts: Sequence[Prompt]) -> "AnnotatedVideo":
    from vot_trackers.tracking.drawing.annotate import AnnotatedVideo

    box = next(iter(first.values())).box if first else Box(*prompts[0].box)
    return AnnotatedVideo(args.video, args.fps or footage.fps or _FPS, first.frame, box)


def _with_progress(
    steps: Iterator[Estimates], args: argparse.Namespace, footage: Footage, table: TextIO
) -> Iterable[Estimates]:
    if table.isatty() or not sys.stderr.isatty():  # No bar in a log, or among rows that go to the terminal.
        return steps
    from tqdm import tqdm

    ends = [end for end in (footage.length, None if args.end is None else args.end + 1) if end]
    return tqdm(steps, args.tracker, min(ends) - args.start if ends else None, unit="frame")


class _View:
    """Saves `--view` at the first frame that is due and has a target."""

    def __init__(self, args: argparse.Namespace, targets: MultiTracker) -> None:
        self._path, self._targets, self._last = args.view, targets, args.start
        self._due = args.start + 1 if args.view_frame is None else args.view_frame

    def offer(self, exposure: Exposure) -> None:
        self._last = exposure.number
        if self._path and exposure.number >= self._due and self._targets.trackers:
            from vot_trackers.tracking.drawing.views import save_view  # matplotlib is slow to load

            save_view(self._path, f"{self._targets.name}, frame {self._last}", exposure.pixels, self._targets.trackers)
            self._path = None

    def verify(self) -> None:
        if self._path:
            raise InputError(
                f"--view needs frame {self._due}, but the last is {self._last}; choose one with --view-frame"
            )


def _pick(frame: Pixels) -> list[Box]:
    from vot_trackers.tracking.drawing.picker import pick_boxes

    boxes = pick_boxes(frame)
    print("Tracking", *(f"--box {x:g},{y:g},{w:g},{h:g}" for x, y, w, h in boxes), file=sys.stderr)
    return boxes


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


def _check_options(args: argparse.Namespace) -> None:
    if args.view_frame is not None and args.view_frame < args.start:
        raise InputError(f"--view-frame {args.view_frame} comes before the start frame, {args.start}")
    if args.view_frame is not None and not args.view:
        raise InputError("--view-frame needs --view FILE.png")
    if args.fps is not None and not 0.1 <= args.fps <= 1000:
        raise InputError(f"--fps must be from 0.1 to 1000, not {args.fps:g}")
    if args.columns and args.format != "csv":
        raise InputError(f"--columns adds to the CSV, and the format {args.format} has no place for them")


def _outputs(args: argparse.Namespace) -> dict[str, Path]:
    return {name: path for name, path in (("--out", args.out), ("--video", args.video), ("--view", args.view)) if path}


def _check_outputs(args: argparse.Namespace, footage: Footage, weights: Sequence[Path]) -> None:
    source = Path(footage.path)
    inputs = [source, *footage.files, *weights, *filter(None, (args.prompts, args.mask))]
    for name, path in _outputs(args).items():
        suffix = path.suffix.lower()
        if suffix in IMAGES and footage.files and path.resolve().parent == source.resolve():
            raise InputError(f"{name} {path} would lie among the frames; choose another folder")
        if name == "--out" and suffix in {*IMAGES, *RECORDINGS, *_PICTURES}:
            raise InputError(
                f"--out writes text, so {path} is the wrong name; for pictures there are --video and --view"
            )
        if name != "--out" and suffix not in (endings := _endings(name)):
            raise InputError(f"{name} {path} must end in one of {' '.join(endings)}")
        spare_inputs(name, path, inputs)


def _endings(option: str) -> Sequence[str]:
    if option == "--view":
        return _PICTURES
    from vot_trackers.tracking.drawing.recorder import CODECS

    return list(CODECS)
