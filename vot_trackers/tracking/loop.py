"""Following many targets through footage. `vot-trackers track` is a thin shell around `track`."""

import os
from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Mapping
from contextlib import closing
from typing import Any

import numpy as np

from vot_trackers import catalog
from vot_trackers.core.box import Box
from vot_trackers.core.tracker import Estimate
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import TIMEOUT, Source, is_stream, open_frames
from vot_trackers.footage.relay import has_spare_core, relay
from vot_trackers.footage.stream import Exposure, Exposures, Footage, numbered
from vot_trackers.rehearsal import rehearse
from vot_trackers.tracking.multi import MultiTracker
from vot_trackers.tracking.prompts import Prompt, Target, read_prompts

Boxes = Iterable[Iterable[float]] | Iterable[float]
_AHEAD = 8  # frames that are decoded before the trackers need them


class Estimates(dict[Target, Estimate]):
    """One frame's estimates by target, with the `frame` itself, its `number` and its `time` in seconds or None."""

    def __init__(self, exposure: Exposure, estimates: Mapping[Target, Estimate]) -> None:
        super().__init__(estimates)
        self.exposure, self.number, self.frame, self.time = exposure, exposure.number, exposure.pixels, exposure.time


def track(
    source: Source | Iterable[Pixels],
    boxes: Boxes | Callable[[Pixels], Boxes] = (),
    tracker: str | MultiTracker = catalog.DEFAULT,
    *,
    prompts: str | os.PathLike[str] | Iterable[tuple[Any, ...]] = (),
    start: int = 0,
    end: int | None = None,
    raw: str | None = None,
    mask: Pixels | None = None,
    before: Callable[[Exposure], None] | None = None,
    **options: Any,
) -> Generator[Estimates, None, None]:
    """Follow targets through a source, and yield each frame's estimates as soon as the frame is there.

    Parameters
    ----------
    source
        What `open_frames` takes or returns, or any iterable of frames.
    boxes
        One box (x, y, w, h) or several, in the start frame; or a function that finds them in it. They become the
        targets 0, 1 and so on.
    tracker
        An id, or a `MultiTracker` whose targets you may add and remove between frames.
    prompts
        A CSV file, or rows (frame, box, target). Each starts its target on that frame, or corrects it there.
    start, end
        The first and the last frame, counted from 0.
    raw
        As for `open_frames`.
    mask, **options
        As for `MultiTracker`, where `tracker` is an id.
    before
        Called with each frame before the targets are looked for in it.

    Yields
    ------
    A dictionary from target to `Estimate`, which also has the frame's `number`, `time` and pixels, as `frame`.
    On the frame of a box or prompt, the estimate is that box with confidence 1.
    """
    if isinstance(tracker, MultiTracker) and (options or mask is not None):
        raise InputError("give the mask and options to the MultiTracker itself")
    targets = tracker if isinstance(tracker, MultiTracker) else MultiTracker(tracker, mask=mask, **options)
    rows = read_prompts(prompts) if isinstance(prompts, str | os.PathLike) else [Prompt(*row) for row in prompts]
    rows = sorted((row for row in rows if end is None or row.frame <= end), key=lambda row: row.frame)
    if start < 0:
        raise InputError(f"--start counts from 0, and cannot be {start}")
    if end is not None and end < start:
        raise InputError(f"--end {end} comes before the start frame, {start}")
    if rows and rows[0].frame < start:
        raise InputError(f"the prompt for frame {rows[0].frame} comes before the start frame, {start}")
    boxes = boxes if callable(boxes) else _several(boxes)
    if not (boxes or rows or tracker is targets):
        raise InputError("there is no target to track: give a box, or prompts before the end")
    if isinstance(source, str | int | os.PathLike):
        source = connect(source, targets.name, raw)
    exposures = _exposures(source, start, {end or start, *(row.frame for row in rows)})
    return _follow(exposures, targets, boxes, deque(rows), start, end, before)


def connect(source: Source, name: str, raw: str | None = None, timeout: float = TIMEOUT) -> Footage:
    """Open a source for the tracker `name`. Its kernels load first, or a camera's frames would pass by meanwhile."""
    if is_stream(source):
        rehearse(name)
    return open_frames(source, raw, timeout=timeout)


def _exposures(source: Iterable[Pixels], start: int, keep: Container[int]) -> Exposures:
    if not isinstance(source, Footage):
        return (exposure for exposure in numbered(source, 0) if exposure.number >= start)
    exposures = source.exposures(start, keep)
    return relay(exposures, _AHEAD) if source.repeatable and has_spare_core() else exposures


def _follow(
    exposures: Exposures,
    targets: MultiTracker,
    boxes: Boxes | Callable[[Pixels], Boxes],
    prompts: deque[Prompt],
    start: int,
    end: int | None,
    before: Callable[[Exposure], None] | None,
) -> Generator[Estimates, None, None]:
    number = None
    with closing(exposures):
        for exposure in exposures:
            if end is not None and exposure.number > end:
                return
            if number is None:
                given = _several(boxes(exposure.pixels) if callable(boxes) else boxes)
                prompts.extendleft(reversed([Prompt(exposure.number, box, index) for index, box in enumerate(given)]))
            number = exposure.number
            if before:
                before(exposure)
            estimates = Estimates(exposure, targets.update(exposure.pixels))
            while prompts and prompts[0].frame <= number:
                _, box, target = prompts.popleft()
                try:
                    targets.add(exposure.pixels, box, target)
                except InputError as error:
                    raise InputError(f"frame {number}, target {target}: {error}") from None
                estimates[target] = Estimate(Box(*map(float, box)), 1.0)
            yield estimates
            if number == end:
                return
    if number is None:
        raise InputError(f"the source has no frame {start}")
    if prompts:
        raise InputError(f"there is a prompt for frame {prompts[0].frame}, but the last frame is {number}")


def _several(boxes: Boxes) -> list[Any]:
    listed = list(boxes)
    return [listed] if listed and np.isscalar(listed[0]) else listed
