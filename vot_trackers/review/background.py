"""The work that goes on while the user does: tracking first, and looking for movement when there is none to do."""

import logging
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager

import numpy as np

from vot_trackers.errors import InputError
from vot_trackers.footage.seeking import Seeker
from vot_trackers.review.activity import Activity
from vot_trackers.tracking.both_ways import BothWays
from vot_trackers.tracking.prompts import Prompt

_log = logging.getLogger(__name__)


class Background:
    """The search for movement also waits while `reading` is held, which is while the user waits for a frame."""

    def __init__(self, engine: BothWays, reading: threading.Lock) -> None:
        self.activity = np.zeros(len(engine.numbers))  # of each frame, up to `scanned`
        self.scanned = 0
        self.errors = {"tracking": "", "reading": ""}
        self._engine, self._reading, self._stopped = engine, reading, False
        self._wanted: list[Prompt] = []
        self._done = self._wanted
        self._wake, self._turn = threading.Event(), threading.Lock()
        self._thread = threading.Thread(target=self._work, name="review tracking", daemon=True)

    @property
    def busy(self) -> bool:
        return self._done is not self._wanted

    def follow(self, prompts: list[Prompt]) -> None:
        """Bring the tracks up to date with these prompts. Nothing is started before the first call."""
        self._wanted = prompts
        self._wake.set()
        if self._thread.ident is None and not self._stopped:
            self._thread.start()

    @contextmanager
    def tracked(self, prompts: list[Prompt]) -> Iterator[None]:
        """Wait until these prompts' tracks are whole, and keep them so while the block runs."""
        with self._turn:
            try:
                if not self._engine.compute(prompts, lambda: self._stopped):
                    raise InputError("vot-trackers is stopping")
                yield
            finally:
                self._done = []  # The prompts may have changed meanwhile, and the engine has planned for these.
                self._wake.set()

    def stop(self) -> None:
        self._stopped = True
        self._wake.set()
        if self._thread.ident:
            self._thread.join()

    def _work(self) -> None:
        with closing(self._scan()) as scan:
            while not self._stopped:
                self._wake.clear()
                if self.busy:
                    self._attempt("tracking", self._track)
                elif self.scanned < len(self.activity):
                    self._attempt("reading", lambda: next(scan, None))
                else:
                    self._wake.wait()

    def _attempt(self, job: str, work: Callable[[], object]) -> None:
        try:
            work()
        except (InputError, OSError) as error:
            self.errors[job] = str(error)
        except Exception as error:
            _log.exception("The %s failed", job)
            self.errors[job] = f"the {job} failed ({type(error).__name__}: {error})"

    def _track(self) -> None:
        with self._turn:
            prompts, self.errors["tracking"], whole = self._wanted, "", True
            try:
                whole = self._engine.compute(prompts, lambda: self._stopped or self._wanted is not prompts)
            finally:
                if whole:  # or failed, which only another change can mend
                    self._done = prompts

    def _scan(self) -> Generator[None, None, None]:
        """A frame at each step. It reads past the last frame before it is done, so that a cut file says so."""
        activity = Activity()
        try:
            with Seeker(self._engine.footage) as frames, closing(frames.forwards()) as exposures:
                for index, exposure in enumerate(exposures):
                    self.activity[index], self.scanned = activity.measure(exposure.pixels), index
                    with self._reading:
                        pass
                    yield
        finally:
            self.scanned = len(self.activity)
