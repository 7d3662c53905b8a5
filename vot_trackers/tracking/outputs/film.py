"""What the outputs know of one source before its frames come, and the interface that they share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Protocol

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.footage.stream import Footage
from vot_trackers.tracking.estimates import Estimates
from vot_trackers.tracking.measurements import Measurements
from vot_trackers.tracking.prompts import Prompt, Target, box_of, categories

Measured = Mapping[Target, Measurements]


class Output(Protocol):
    def add(self, estimates: Estimates, measured: Measured) -> None: ...

    def close(self) -> None:
        """Finish with the frames so far, however early that is."""


@dataclass(frozen=True)
class Film:
    name: str  # for the names of files
    footage: Footage
    prompts: Sequence[Prompt]
    first: Estimates
    joined: bool  # whether it was tracked both ways

    @cached_property
    def classes(self) -> dict[Target, str]:
        """Every target that will appear, with its class or an empty string."""
        return dict.fromkeys(self.first, "") | categories(self.prompts)

    @cached_property
    def labels(self) -> dict[Target, str]:
        """What a labelling tool calls each target: its class, or else its name."""
        return {
            target: category or (target if isinstance(target, str) else "target")
            for target, category in self.classes.items()
        }

    @cached_property
    def ids(self) -> dict[Target, int]:
        """A numbered target keeps its number, and named ones take the numbers after."""
        free = count(max((target for target in self.classes if isinstance(target, int)), default=-1) + 1)
        return {target: target if isinstance(target, int) else next(free) for target in self.classes}

    def sample(self) -> tuple[Pixels, Box]:
        """A frame with a target's box, to set the grey levels by. An empty scene would leave no room for the target."""
        if prompted := [box for target, (box, _) in self.first.items() if target in self.first.prompted]:
            return self.first.frame, prompted[0]
        if self.first.frame.dtype != "uint8" and self.footage.repeatable:
            from vot_trackers.footage.seeking import Seeker

            with Seeker(self.footage) as frames:
                for prompt in self.prompts:
                    if prompt.box and prompt.frame in frames.numbers:
                        pixels = frames.at(prompt.frame).pixels
                        return pixels, box_of(prompt, pixels)
        return self.first.frame, Box(0, 0, *self.first.frame.shape[1::-1])


def rounded(box: Box) -> Box:
    """As the CSV shows it, so that every format reads back to the same box."""
    return Box(*(round(value, 3) for value in box))


def decimals(*values: float) -> list[str]:
    return [f"{value:.3f}" for value in values]


def confidence_text(confidence: float) -> str:
    """A lost target is never rounded up to a found one."""
    return f"{confidence if confidence >= 0.5 else min(confidence, 0.499):.3f}"
