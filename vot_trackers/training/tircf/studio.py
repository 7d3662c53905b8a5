"""The processes that stage runs and examples while the network learns."""

import itertools
import mmap
import multiprocessing
import signal
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection

import numpy as np
from numpy.random import Generator

from vot_trackers.core.types import Floats
from vot_trackers.training.tircf.lessons import ANSWER, EXAMPLE, STEP, example_row, step_row, take_answer
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.runs import Run

RUNS_PER_EXAMPLE = 8


class Studio:
    """A process whose groups of runs take turns. Its rows lie in shared memory, the caller's during a `delivery`."""

    def __init__(self, material: Material, examples: int, groups: int, rng: Generator) -> None:
        runs = RUNS_PER_EXAMPLE * examples
        self.steps, self.answers = _shared(runs, STEP.size), _shared(runs, ANSWER.size)
        self.examples = _shared(examples, EXAMPLE.size)
        self._pipe, pipe = multiprocessing.Pipe()
        # A fork shares the material, which takes gigabytes.
        context = multiprocessing.get_context("fork")
        self._process = context.Process(target=self._work, args=(material, groups, rng, pipe))
        self._process.start()
        pipe.close()

    @contextmanager
    def delivery(self) -> Iterator[None]:
        """Wait for new `steps` and `examples`. Fill in the `answers` before leaving."""
        self._pipe.recv()
        yield
        self._pipe.send(None)

    def close(self) -> None:
        self._process.kill()
        self._process.join()

    def _work(self, material: Material, groups: int, rng: Generator, pipe: Connection) -> None:
        self._pipe.close()
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        examples, asked = np.empty_like(self.examples), list[Run]()
        for runs in itertools.cycle([Run(material, rng) for _ in self.steps] for _ in range(groups)):
            for row in examples:  # They need no answers, and so are made while those are awaited.
                example_row(material, rng, row)
            if asked:
                pipe.recv()
            for run, answer in zip(asked, self.answers, strict=False):
                take_answer(run, answer)
            asked = runs[:] = [Run(material, rng) if run.ended else run for run in runs]
            for run, row in zip(runs, self.steps, strict=True):
                step_row(run, row)
            self.examples[:] = examples
            pipe.send(None)


def _shared(rows: int, size: int) -> Floats:
    return np.frombuffer(mmap.mmap(-1, 4 * rows * size), np.float32).reshape(rows, size)
