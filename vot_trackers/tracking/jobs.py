"""What `vot-trackers track` does: taking one recording or many from their prompts to their outputs."""

import logging
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import Any

from vot_trackers import catalog
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.live.addresses import redacted
from vot_trackers.footage.opening import is_stream, recordings_in
from vot_trackers.footage.stream import Exposure, Footage
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.loop import Boxes, check_range, follow, prompts_within, track, with_boxes
from vot_trackers.tracking.multi import MultiTracker
from vot_trackers.tracking.outputs.choices import NAME, Outputs, own_path
from vot_trackers.tracking.outputs.writer import Holder, Writer, prepare
from vot_trackers.tracking.prompts import check_ends, prompts_beside, read_prompts
from vot_trackers.tracking.sources import connect, names_of, read_mask

Progress = Callable[[str, int | None], AbstractContextManager[Callable[[], Any]]]  # from a title and a total, a counter
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Job:
    """Named after the options of `vot-trackers track`."""

    sources: Sequence[str]
    outputs: Outputs
    choose: Callable[..., Boxes]  # asks the user for the start boxes, as `review.choose_boxes` does
    opening: Mapping[str, Any] = field(default_factory=dict)  # the keywords of `open_frames`
    boxes: Sequence[tuple[float, ...]] = ()  # and clicks
    tighten: bool = False
    prompts: Path | None = None
    both_ways: bool = False
    tracker: str = catalog.DEFAULT
    options: Mapping[str, Any] = field(default_factory=dict)
    mask: Path | None = None
    start: int = 0
    end: int | None = None
    view_frame: int | None = None
    held: Holder = nullcontext
    progress: Progress = lambda title, total: nullcontext(lambda: None)

    def __post_init__(self) -> None:
        check_range(self.start, self.end)
        outputs = self.outputs
        if self.view_frame is not None and self.view_frame < self.start:
            raise InputError(f"--view-frame {self.view_frame} comes before the start frame, {self.start}")
        if self.view_frame is not None and not outputs.view:
            raise InputError("--view-frame needs --view FILE.png")
        if outputs.view and self.both_ways:
            raise InputError("--view shows one run of a tracker, so it does not go with --both-ways")
        if outputs.scale and not (outputs.summary or outputs.paths or "speed" in outputs.columns):
            raise InputError("--scale applies to --columns speed, --summary and --paths; add one of them")
        if self.tighten and not self.boxes:
            raise InputError("--tighten needs a --box")

    def run(self) -> None:
        """A fault in one of several recordings is reported, and ends the job only after the others."""
        sources = [str(path) for source in self.sources for path in _recordings(source)]
        with Writer(self.outputs, self.held) as writer:
            if sources == list(self.sources[:1]):
                name = names_of(sources)[0]
                prompts = own_path("--prompts", self.prompts, name, "", False)
                self._track(writer, sources[0], name, self.outputs.of(name, False), prompts, [])
            else:
                self._track_all(writer, sources)

    def _track_all(self, writer: Writer, sources: Sequence[str]) -> None:
        outputs = self.outputs
        if any(map(is_stream, sources)):
            raise InputError("a live source or a pipe must be the only source")
        if outputs.format == "sequence":
            raise InputError("the format sequence takes one recording at a time")
        if not outputs.out:
            if outputs.columns or outputs.format != "csv" or not outputs.files:
                raise InputError("several recordings need --out FOLDER for their boxes, or --summary FILE.csv")
            outputs = replace(outputs, format=None)
        names = names_of(sources)
        files = [self._prompts_of(source, name) for source, name in zip(sources, names, strict=True)]
        if self.prompts and not any(files):
            raise InputError(f"--prompts {self.prompts} has no file for any recording, such as {names[0]}")
        planned = [outputs.of(name, True) for name in names]
        writer.spare_foreign(Outputs(summary=outputs.summary, force=outputs.force))  # what all recordings share
        inputs, failed = [*map(Path, sources), *filter(None, files)], 0
        for source, name, own, prompts in zip(sources, names, planned, files, strict=True):
            try:
                if prompts or self.boxes or not any(files):
                    self._track(writer, source, name, own, prompts, inputs)
                else:
                    raise _NoTargetError
            except _NoTargetError:
                _log.warning("%s is left out: it has no prompts", redacted(source))
            except InputError as error:
                _log.error("%s: %s", redacted(source), error)
                failed += 1
        if failed:
            raise InputError(f"{failed} of {len(sources)} recordings could not be tracked to their end")

    def _prompts_of(self, source: str, name: str) -> Path | None:
        """One of several recordings may have none."""
        if self.prompts and NAME not in str(self.prompts) and not self.prompts.is_dir():
            return self.prompts
        if self.prompts is None:
            return beside if not self.boxes and (beside := prompts_beside(source)).is_file() else None
        named = (own_path("--prompts", self.prompts, name, ending, True) for ending in (".csv", ".xml", ".txt"))
        return next(
            (path for path in (*named, self.prompts / prompts_beside(source).name) if path and path.is_file()), None
        )

    @cached_property
    def _mask(self) -> Pixels | None:
        return read_mask(self.mask)

    def _track(
        self, writer: Writer, source: str, name: str, outputs: Outputs, file: Path | None, inputs: Sequence[Path]
    ) -> None:
        targets = MultiTracker(self.tracker, mask=self._mask, **self.options)
        if file and not file.is_file():  # said before a camera is dialled
            raise InputError(f"the prompts {file} are not a file")
        if is_stream(source):
            prepare(outputs, bool(file or self.tighten or any(len(box) == 2 for box in self.boxes)))
        footage = connect(source, self.tracker, **self.opening)
        weights = catalog.weight_files(self.tracker, self.options)
        writer.spare_inputs(outputs, footage, [*inputs, *weights, *filter(None, (file, self.mask))])
        check_ends(rows := read_prompts(file, footage) if file else [])
        prompts = prompts_within(rows, self.start, self.end)
        if file and not self.boxes and not any(prompt.box for prompt in prompts):
            raise _NoTargetError(f"there is no target to track: {file} has no box or click before the end")
        boxes = self._tightened if self.tighten else self.boxes if self.boxes or file else self.choose
        view = _View(outputs.view, self.start + 1 if self.view_frame is None else self.view_frame, targets)
        if self.both_ways:
            writer.spare_foreign(outputs)  # before the long wait, too
            engine = BothWays(footage, self.tracker, start=self.start, end=self.end, mask=self._mask, **self.options)
            prompts = with_boxes(prompts, boxes, engine.first)
            with self.progress(f"{name}, both ways", engine.plan(prompts)) as count:
                engine.compute(prompts, stepped=count)
            steps = engine.replay(prompts, writer.needs_frames)
        elif footage.live and boxes == self.choose:
            steps = self._chosen_live(footage, targets, view)
        else:
            steps = track(footage, boxes, targets, prompts=prompts, start=self.start, end=self.end, before=view.offer)
        with closing(steps), closing(self._watched(steps, name, footage, view)) as watched:
            writer.write(outputs, name, footage, prompts, watched, self.both_ways)
        view.verify()

    def _chosen_live(self, footage: Footage, targets: MultiTracker, view: "_View") -> Generator[Estimates, None, None]:
        """The user watches the camera until a target comes, and tracking starts on the frame that was shown last."""

        with closing(footage.exposures(self.start, {self.end or self.start})) as exposures:
            shown = next(exposures)

            def newest() -> Pixels:
                nonlocal shown
                shown = next(exposures, shown)
                return shown.pixels

            boxes = self.choose(shown.pixels, newest)
            if self.end is not None and shown.number > self.end:
                raise InputError(f"the targets were chosen on frame {shown.number}, which is past --end {self.end}")
            onwards = (exposure for exposure in chain([shown], exposures))
            yield from follow(onwards, footage, targets, boxes, (), self.start, self.end, view.offer)

    def _tightened(self, frame: Pixels) -> Boxes:
        from vot_trackers.segmentation import select

        return [select(frame, box) for box in self.boxes]

    def _watched(
        self, steps: Iterator[Estimates], name: str, footage: Footage, view: "_View"
    ) -> Generator[Estimates, None, None]:
        ends = [end for end in (footage.length, None if self.end is None else self.end + 1) if end]
        first = next(steps)
        yield first
        view.offer(first.exposure)
        with self.progress(name, min(ends) - self.start - 1 if ends else None) as count:
            for estimates in steps:
                yield estimates
                view.offer(estimates.exposure)
                count()


class _NoTargetError(InputError):
    """A recording in which nothing was marked."""


class _View:
    """Saves `--view` at the first frame that is due and has a target."""

    def __init__(self, path: Path | None, due: int, targets: MultiTracker) -> None:
        self._path, self._due, self._targets, self._last = path, due, targets, 0

    def offer(self, exposure: Exposure) -> None:
        self._last = exposure.number
        if self._path and exposure.number >= self._due and self._targets.trackers:
            from vot_trackers.tracking.drawing.views import save_view  # matplotlib is slow to load

            save_view(self._path, f"{self._targets.name}, frame {self._last}", exposure, self._targets.trackers)
            self._path = None

    def verify(self) -> None:
        if self._path:
            raise InputError(
                f"--view needs frame {self._due}, but the last is {self._last}; choose one with --view-frame"
            )


def _recordings(source: str) -> Sequence[Path | str]:
    """A folder without frames of its own stands for the recordings in it."""
    return (not is_stream(source) and Path(source).is_dir() and recordings_in(Path(source))) or [source]
