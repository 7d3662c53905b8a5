"""Following many targets through footage, frame by frame."""

import os
from collections import deque
from collections.abc import Callable, Container, Generator, Iterable, Sequence
from contextlib import closing
from typing import Any

import numpy as np

from vot_trackers import catalog
from vot_trackers.core.tracker import Estimate
from vot_trackers.core.types import Pixels
from vot_trackers.errors import InputError
from vot_trackers.footage.opening import TIMEOUT, Source
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.stream import Exposure, Exposures, Footage, numbered
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.estimates import SURE, Estimates
from vot_trackers.tracking.multi import MultiTracker
from vot_trackers.tracking.prompts import Prompt, about, box_of, check_ends, check_frames, checked_prompts, read_prompts
from vot_trackers.tracking.sources import ahead, as_recording, connect, tracker_time

Boxes = Iterable[Iterable[float]] | Iterable[float]
Chooser = Callable[[Pixels], Boxes]
_FAR = 300  # frames from which a start is sought, though that takes an index of the whole file


def track(
    source: Source | Iterable[Pixels],
    boxes: Boxes | Chooser = (),
    tracker: str | MultiTracker = catalog.DEFAULT,
    *,
    prompts: str | os.PathLike[str] | Iterable[tuple[Any, ...]] = (),
    both_ways: bool = False,
    start: int = 0,
    end: int | None = None,
    raw: str | None = None,
    stream: int | None = None,
    celsius: str | tuple[float, float] | None = None,
    timeout: float = TIMEOUT,
    mask: Pixels | None = None,
    before: Callable[[Exposure], None] | None = None,
    **options: Any,
) -> Generator[Estimates, None, None]:
    """Follow targets through a source, and yield each frame's estimates as soon as they are known.

    Parameters
    ----------
    source
        What `open_frames` takes or returns, or any iterable of frames.
    boxes
        One box (x, y, w, h) or click (x, y) or several, in the start frame; or a function that finds them in it. They
        become the targets 0, 1 and so on.
    tracker
        An id, or a `MultiTracker` whose targets you may add and remove between frames.
    prompts
        A CSV, CVAT or MOT file, or rows (frame, box, target, class). A box or click starts its target on that frame, or
        corrects it there. None in its place ends the target.
    both_ways
        Track from each prompt forwards and backwards, and join the two. The source must be a recording, a list or an
        array, and the first estimates come when all of it has been tracked.
    start, end
        The first and the last frame, counted from 0.
    raw, stream, celsius, timeout
        As for `open_frames`.
    mask, **options
        As for `MultiTracker`, where `tracker` is an id.
    before
        Called with each frame before the targets are looked for in it. Not with `both_ways`.

    Yields
    ------
    A dictionary from target to `Estimate`, which also has the frame's `number`, `time` and pixels, as `frame`, and the
    sets of `prompted`, `doubtful` and `occluded` targets. On the frame of a box or prompt, the estimate is that box
    with confidence 1.
    """
    if isinstance(tracker, MultiTracker) and (options or mask is not None):
        raise InputError("give the mask and options to the MultiTracker itself")
    if both_ways and (isinstance(tracker, MultiTracker) or before):
        raise InputError("both_ways takes a tracker's id, and neither a MultiTracker nor `before`")
    targets = tracker if isinstance(tracker, MultiTracker) else MultiTracker(tracker, mask=mask, **options)
    check_range(start, end)
    if isinstance(source, str | int | os.PathLike):
        source = connect(source, targets.name, raw=raw, stream=stream, celsius=celsius, timeout=timeout)
    elif stream is not None or celsius is not None:
        raise InputError("`stream` and `celsius` apply when a source is opened: give them to `open_frames`")
    footage = source if isinstance(source, Footage) else None
    rows = checked_prompts(read_prompts(prompts, footage) if isinstance(prompts, str | os.PathLike) else prompts)
    if tracker is not targets:  # The caller's own may have further targets.
        check_ends(rows)
    due, boxes = prompts_within(rows, start, end), boxes if callable(boxes) else _several(boxes)
    if not (boxes or any(prompt.box for prompt in due) or tracker is targets):
        raise InputError("there is no target to track: give a box, or prompts before the end")
    if both_ways:
        return _replay(
            BothWays(as_recording(source), targets.name, start=start, end=end, mask=mask, **options), boxes, due
        )
    if footage and footage.numbers:
        check_frames(due, footage.numbers)
    exposures = _exposures(source, start, {end or start, *(prompt.frame for prompt in due)})
    return follow(exposures, footage, targets, boxes, due, start, end, before)


def check_range(start: int, end: int | None) -> None:
    if start < 0:
        raise InputError(f"--start counts from 0, and cannot be {start}")
    if end is not None and end < start:
        raise InputError(f"--end {end} comes before the start frame, {start}")


def prompts_within(rows: Iterable[tuple[Any, ...]], start: int, end: int | None) -> list[Prompt]:
    """The prompts up to the end, in order."""
    prompts = [prompt for prompt in checked_prompts(rows) if end is None or prompt.frame <= end]
    if early := [prompt.frame for prompt in prompts if prompt.box and prompt.frame < start]:
        raise InputError(f"the prompt for frame {early[0]} comes before the start frame, {start}")
    return prompts


def with_boxes(prompts: Sequence[Prompt], boxes: Boxes | Chooser, first: Exposure) -> list[Prompt]:
    """The prompts, with the start frame's boxes as those of the targets 0, 1 and so on."""
    given = _several(boxes(first.pixels) if callable(boxes) else boxes)
    return checked_prompts([*((first.number, box, target) for target, box in enumerate(given)), *prompts])


def _replay(engine: BothWays, boxes: Boxes | Chooser, prompts: Sequence[Prompt]) -> Generator[Estimates, None, None]:
    prompts = with_boxes(prompts, boxes, engine.first)
    engine.compute(prompts)
    yield from engine.replay(prompts)


def _exposures(source: Iterable[Pixels], start: int, keep: Container[int]) -> Exposures:
    if not isinstance(source, Footage):
        return (exposure for exposure in numbered(source, 0) if exposure.number >= start)
    if not source.repeatable:
        return source.exposures(start, keep)
    return ahead(Seeker(source).forwards(start) if start >= _FAR else source.exposures(start))


def follow(
    exposures: Exposures,
    footage: Footage | None,
    targets: MultiTracker,
    boxes: Boxes | Chooser,
    due: Sequence[Prompt],
    start: int,
    end: int | None,
    before: Callable[[Exposure], None] | None,
) -> Generator[Estimates, None, None]:
    """Track forwards through frames that begin at `start`."""
    number, prompts = None, deque[Prompt]()
    with closing(exposures):
        for exposure in exposures:
            if end is not None and exposure.number > end:
                return
            if number is None:
                prompts = deque(with_boxes(due, boxes, exposure))
            number = exposure.number
            if before:
                before(exposure)
            estimates = Estimates(exposure, targets.update(exposure.pixels, tracker_time(exposure, footage)))
            while prompts and prompts[0].frame <= number:
                _apply(prompts.popleft(), targets, estimates)
            estimates.doubtful = {target for target, estimate in estimates.items() if estimate.confidence < SURE}
            yield estimates
            if number == end:
                return
    if number is None:
        raise InputError(f"the source has no frame {start}")
    check_frames(prompts, [number])


def _apply(prompt: Prompt, targets: MultiTracker, estimates: Estimates) -> None:
    if prompt.box is None:
        if estimates.pop(prompt.target, None):
            targets.remove(prompt.target)
        return
    box = box_of(prompt, estimates.frame)
    with about(estimates.number, prompt.target):
        targets.add(estimates.frame, box, prompt.target)
    estimates[prompt.target] = Estimate(box, 1.0)
    estimates.prompted.add(prompt.target)


def _several(boxes: Boxes) -> list[Any]:
    listed = list(boxes)
    return [listed] if listed and np.isscalar(listed[0]) else listed
