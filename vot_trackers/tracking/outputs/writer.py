"""Sending each frame's estimates to all outputs, so that they end on the same frame however the tracking ends.

What draws or writes images is imported only when it is asked for: those libraries take most of a second to load.
"""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from importlib import import_module
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Self

import numpy as np

from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Estimate
from vot_trackers.errors import InputError
from vot_trackers.footage.stream import Exposure, Footage
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import TEMPERATURES, Meter
from vot_trackers.tracking.outputs.choices import Outputs
from vot_trackers.tracking.outputs.columns import FLAGS, Columns
from vot_trackers.tracking.outputs.film import Film, Output
from vot_trackers.tracking.outputs.guard import remember, remove_unchanged, spare_foreign, spare_inputs
from vot_trackers.tracking.outputs.summary import MEASURED, Summary
from vot_trackers.tracking.outputs.tables import CsvTable, MotTable
from vot_trackers.tracking.prompts import Prompt
from vot_trackers.tracking.sources import USUAL_FPS

if TYPE_CHECKING:
    from vot_trackers.tracking.outputs.folders import Folder

Holder = Callable[[], AbstractContextManager[None]]


class Writer:
    """The outputs of one or more films. `held` makes a block that a signal does not interrupt."""

    def __init__(self, outputs: Outputs, held: Holder = nullcontext) -> None:
        self._held, self._begun = held, False
        self._summary = Summary(outputs.summary) if outputs.summary else None
        self._folder: Folder | None = None
        if outputs.out and outputs.format and outputs.is_folder:
            from vot_trackers.tracking.outputs.folders import FOLDERS

            self._folder = FOLDERS[outputs.format](outputs.out)
        # Whether any output looks at the frames' pixels or times.
        self.needs_frames = bool(self._folder or outputs.video or _measured(outputs) or "time" in outputs.columns)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if not self._begun:
            return
        with self._held(), ExitStack() as finishing:
            if folder := self._folder:
                finishing.callback(remember, folder.index, folder.written)
                finishing.callback(folder.finish)
            if summary := self._summary:
                finishing.callback(remember, summary.path)
                finishing.callback(summary.finish)

    def spare_inputs(self, outputs: Outputs, footage: Footage, inputs: Sequence[Path]) -> None:
        outputs.check(footage, inputs)
        if folder := self._folder:
            inputs = [Path(footage.path), *footage.files[:1], *inputs]
            spare_inputs("--out", folder.index, inputs)
            if {path.resolve() for path in folder.folders} & {path.resolve().parent for path in inputs}:
                raise InputError(f"--out {outputs.out} would lie among the inputs; choose another folder")

    def spare_foreign(self, outputs: Outputs) -> None:
        if outputs.force:
            return
        for option, path in outputs.files.items():
            spare_foreign(option, path)
        if self._folder and not self._begun:
            spare_foreign("--out", self._folder.index, self._folder.occupants())

    def write(
        self,
        outputs: Outputs,
        name: str,
        footage: Footage,
        prompts: Sequence[Prompt],
        steps: Iterator[Estimates],
        joined: bool,
    ) -> None:
        """Write one film. Nothing is opened before the trackers have started, so a mistake spares an earlier result."""
        film, opened = Film(name, footage, prompts, next(steps), joined), ExitStack()
        self.spare_foreign(outputs)
        meter = Meter(_measured(outputs), film.first.exposure, outputs.fps, outputs.scale, joined)
        try:
            with self._held():
                parts = [opened.enter_context(closing(part)) for part in self._open(outputs, film, meter, opened)]
            for estimates in chain([film.first], steps):
                measured = meter.measure(estimates)
                with self._held():
                    for part in parts:
                        part.add(estimates, measured)
        finally:
            with self._held():
                opened.close()

    def _open(self, outputs: Outputs, film: Film, meter: Meter, opened: ExitStack) -> Iterator[Output]:
        for path in outputs.files.values():
            path.parent.mkdir(parents=True, exist_ok=True)
        if outputs.video:
            from vot_trackers.tracking.drawing.video import AnnotatedVideo

            video = AnnotatedVideo(outputs.video, outputs.fps or film.footage.fps or USUAL_FPS, film)
            opened.callback(remember, outputs.video)
            yield video
        if outputs.paths:
            from vot_trackers.tracking.drawing.paths import PathsPicture

            yield PathsPicture(outputs.paths, film, meter)
        if self._folder and not self._begun:
            remove_unchanged(self._folder.index)
        self._begun = True
        if self._summary:
            self._summary.open(film, meter)
            yield self._summary
        if self._folder:
            self._folder.open(film)
            yield self._folder
        elif outputs.format:
            yield _table(outputs, film, meter, opened)


def prepare(outputs: Outputs, selects: bool) -> None:
    """Load what these outputs will need. Done at the first frame, it would let a second of a camera's frames pass.

    `selects` says that a click may come, which takes the network that also measures a body.
    """
    for wanted, module in ((outputs.video, "drawing.video"), (outputs.paths, "drawing.paths")):
        if wanted:
            import_module(f"vot_trackers.tracking.{module}")
    noise = np.random.default_rng(0).integers(0, 256, (120, 160))
    for frame in (noise.astype(np.uint8), noise.astype(np.uint16)):
        estimates = Estimates(Exposure(0, frame), {0: Estimate(Box(24, 24, 16, 16), 1.0)})
        meter = Meter({*_measured(outputs), *["body"] * selects}, estimates.exposure)
        meter.measure(estimates)
        meter.measure(Estimates(Exposure(1, np.roll(frame, 1, 1)), estimates))


def _table(outputs: Outputs, film: Film, meter: Meter, opened: ExitStack) -> Output:
    file = sys.stdout
    if outputs.out:
        file = outputs.out.open("w", encoding="utf-8", newline="")
        opened.callback(remember, outputs.out)
        opened.enter_context(file)
    if outputs.format == "mot":
        return MotTable(file, film)
    if outputs.format == "cvat":
        from vot_trackers.tracking.outputs.cvat import CvatTable

        return CvatTable(file, film, film.footage, outputs.all_keyframes)
    return CsvTable(file, film, Columns(list(dict.fromkeys([*outputs.columns, *FLAGS * film.joined])), meter))


def _measured(outputs: Outputs) -> set[str]:
    wanted = {*outputs.columns, *(MEASURED if outputs.summary else ()), *(["speed"] if outputs.paths else ())}
    return wanted & {"speed", *TEMPERATURES}
