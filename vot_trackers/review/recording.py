"""The page as `vot-trackers review` opens it: on a whole recording, with a prompts file and the tracks."""

import threading
from pathlib import Path

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.seeking import Seeker
from vot_trackers.footage.stream import Exposure
from vot_trackers.review.background import Background
from vot_trackers.review.downloads import Downloads
from vot_trackers.review.editor import Editor, Json
from vot_trackers.review.history import SavedHistory
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.prompts import Prompt, Target, prompts_beside
from vot_trackers.tracking.sources import USUAL_FPS
from vot_trackers.tracking.tracks import Track

_BARS = 1500  # of the timeline's graph of movement, at most
_MARKS = ("prompted", "pending", "occluded", "doubtful")  # A box is called the first of these that it is.


class Review(Editor):
    """Close it when done. `prompts` is the CSV file to edit, or a CVAT or MOT file to start from."""

    def __init__(self, engine: BothWays, prompts: Path | None = None) -> None:
        self._engine, self._name = engine, Path(engine.footage.path).resolve().name
        self._notices: list[str] = []
        self.path, seed = _files(prompts_beside(engine.footage.path), prompts)
        super().__init__(
            SavedHistory(self.path, engine.footage, seed, self._notices.append), engine.first, engine.numbers
        )
        self._frames, self._reading = Seeker(engine.footage), threading.Lock()
        self._background = Background(engine, self._reading)
        self._downloads = Downloads(engine, Path(self._name).stem, self.path.resolve().parent)
        self._known: tuple[object, dict[Target, Track]] = None, {}

    def close(self) -> None:
        self._background.stop()
        with self._reading:
            self._frames.close()
        self._downloads.close()

    def exposure(self, number: int) -> Exposure:
        with self._reading:
            return self.first if number == self.first.number else self._frames.at(number)

    def source(self) -> Json:
        fps = self._engine.footage.fps
        about = {"name": self._name, "file": str(self.path), "tracker": self._engine.name}
        return {**super().source(), **about, "fps": fps, "pace": fps or USUAL_FPS}

    def state(self, first: int, last: int) -> Json:
        unreadable = ""
        with self.lock:
            try:
                self.history.refresh()
            except (InputError, OSError) as error:
                unreadable = str(error)
            self._background.follow(self.history.prompts)
        state = super().state(first, last)
        return {**state, "errors": [error for error in (unreadable, *self._background.errors.values()) if error]}

    def edit(self, request: Json) -> Json:
        with self.lock:
            answer = super().edit(request)
            self._background.follow(self.history.prompts)
            return {**answer, "notice": self._notices.pop()} if self._notices else answer

    def command(self, name: str, request: Json) -> Json:
        if name != "export":
            raise InputError(f"there is no command {name!r}")
        with self.lock:
            self.history.refresh()
            prompts = self.history.prompts
        if not prompts:
            raise InputError("there is nothing to export yet: add a target first")
        with self._background.tracked(prompts):
            return self._downloads.write(prompts, request)

    def download(self, key: str) -> Path:
        return self._downloads.files.get(key) or super().download(key)

    def _tracked(self, prompts: list[Prompt], targets: dict[Target, Json], first: int, last: int) -> Json:
        work = self._background
        busy, progress = work.busy, self._engine.progress  # asked before the tracks, which may be growing
        stamp, tracks = self._known
        if busy or stamp != prompts:
            tracks = self._engine.tracks(prompts)
            self._known = None if busy else prompts, tracks
        for target, track in tracks.items():
            targets[target] |= _described(track, first, last)
        starts = np.unique(np.linspace(0, len(self.numbers), _BARS, endpoint=False).astype(int))
        starts = starts[starts < (scanned := work.scanned)]
        bars = np.maximum.reduceat(work.activity[:scanned], starts).round(2).tolist() if scanned else []
        activity = [[self.numbers[start], bar] for start, bar in zip(starts.tolist(), bars, strict=True)]
        return {"progress": progress if busy else None, "activity": activity, "scanned": scanned / len(self.numbers)}


def _files(usual: Path, given: Path | None) -> tuple[Path, Path | None]:
    """The file to write, and any other that the first prompts come from. Only CSV is written."""
    if given is None or given.suffix.lower() == ".csv":
        return given or usual, None
    if not given.is_file():
        raise InputError(f"--prompts {given} must end in .csv, or be a CVAT or MOT file to start from")
    if usual.exists():
        raise InputError(
            f"changes to the prompts of {given} would be saved in {usual}, which exists; "
            "leave --prompts out to go on with that file, or move it away to start again"
        )
    return usual, given


def _described(track: Track, first: int, last: int) -> Json:
    """The track's stretches for the timeline, and its boxes on some frames."""
    shown = slice(*np.searchsorted(track.numbers, [min(first, 2**62), min(last + 1, 2**62)]))
    marks = np.select([~track.found[shown], *(getattr(track, name)[shown] for name in _MARKS)], ["lost", *_MARKS], "")
    columns = track.numbers[shown], *track.boxes[shown].round(3).T, track.confidence[shown].round(3), marks
    stretches = {name: track.spans(getattr(track, name)) for name in ("found", *_MARKS[1:])}
    stretches["lost"] = track.spans(~track.found)
    return {**stretches, "boxes": list(zip(*(column.tolist() for column in columns), strict=True))}
