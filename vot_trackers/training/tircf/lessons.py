"""Runs and examples as rows of numbers, which pass between processes and devices in one piece."""

import math

import numpy as np
from numpy.random import Generator
from torch import Tensor

from vot_trackers.core.types import Floats
from vot_trackers.trackers.tircf import geometry
from vot_trackers.trackers.tircf.geometry import CELLS, INPUTS, OUTPUTS, TEMPLATE_CELLS
from vot_trackers.trackers.tircf.network import Reading
from vot_trackers.training.tircf.examples import MOMENTS, NEAR, example
from vot_trackers.training.tircf.material import Material
from vot_trackers.training.tircf.runs import Run
from vot_trackers.training.tircf.takes import HORIZONS


class Layout:
    """The names and shapes of the parts of a row."""

    def __init__(self, **shapes: tuple[int, ...]) -> None:
        self._shapes, self._sizes = shapes, [math.prod(shape) for shape in shapes.values()]
        self.size = sum(self._sizes)

    def pack(self, *parts: object, out: Floats | None = None) -> Floats:
        return np.concatenate([np.ravel(part) for part in parts], out=out)  # type: ignore[call-overload]

    def unpack(self, row: Floats) -> list[Floats]:
        parts = np.split(row, np.cumsum(self._sizes[:-1]))
        return [part.reshape(shape).copy() for part, shape in zip(parts, self._shapes.values(), strict=True)]

    def columns(self, rows: Tensor) -> dict[str, Tensor]:
        parts = zip(self._shapes.items(), rows.split(self._sizes, 1), strict=True)
        return {name: part.reshape(-1, *shape) for (name, shape), part in parts}


TRUTH: dict[str, tuple[int, ...]] = {"box": (4,), "ahead": (len(HORIZONS), 2), "present": (), "visible": ()}
_LATER = MOMENTS - 1
STEP = Layout(**INPUTS, **TRUTH, counted=())  # one frame of a run
ANSWER = Layout(**OUTPUTS)  # the network's, to a step
EXAMPLE = Layout(
    crops=(MOMENTS, *INPUTS["crops"]),
    # For each later moment:
    **{name: (_LATER, *shape) for name, shape in TRUTH.items()},
    cues=(_LATER, *INPUTS["cues"]),
    memory=(_LATER, *INPUTS["memory"]),
    belief=(_LATER, 4),
    shares=(_LATER, NEAR),  # of the near moments in its recent template and its filter
    latest=(_LATER, NEAR),  # 1 for the near moment that stands for its last crop
    # For each near moment:
    sampling=(NEAR, TEMPLATE_CELLS**2, CELLS**2),
    labels=(NEAR, *INPUTS["labels"]),
    peaks=(NEAR, geometry.HALF, geometry.FINE_CELLS, 2),
)


def step_row(run: Run, out: Floats) -> None:
    """The run moves on by a frame, and waits for `take_answer`."""
    query, sample = run.ask()
    STEP.pack(*query, *sample[1:], run.started, out=out)


def take_answer(run: Run, answer: Floats) -> None:
    run.take_in(Reading.of(*ANSWER.unpack(answer)))


def example_row(material: Material, rng: Generator, out: Floats) -> None:
    """Each later moment draws on the near moments other than itself."""
    samples, (start, *priors), beliefs = example(material, rng)
    shares = rng.uniform(0.2, 1, (_LATER, NEAR)) * (1 - np.eye(MOMENTS, NEAR)[1:])
    shares[:, 0] = 0.2 * rng.random() + 1e-3
    shares[rng.random(_LATER) < 0.15, 1:] = 0  # the start frame alone
    learned = beliefs[:NEAR].tolist()
    EXAMPLE.pack(
        *(sample.crops for sample in samples),
        *zip(*(sample[1:] for sample in samples[1:]), strict=True),
        [prior.cues(start.box) for prior in priors],
        [prior.memory for prior in priors],
        beliefs[1:],
        shares / shares.sum(axis=1, keepdims=True),
        np.eye(NEAR)[shares.argmax(axis=1)],
        *(geometry.template_weights(*box) for box in learned),
        *(geometry.cell_labels(*box) for box in learned),
        *(geometry.desired_peak(x, y).view(np.float32) for x, y, _, _ in learned),
        out=out,
    )
