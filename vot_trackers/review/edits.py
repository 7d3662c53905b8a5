"""What each of the page's actions does to the prompts."""

from dataclasses import dataclass, field
from itertools import count

from vot_trackers.core.box import Box
from vot_trackers.errors import InputError
from vot_trackers.tracking.prompts import Prompt, Target, as_category, as_target, categories, checked_prompts


@dataclass
class Edit:
    """Changes to one target, which are made on a copy of all the prompts."""

    target: Target
    category: str = ""
    marks: dict[int, tuple[float, ...] | None] = field(default_factory=dict)  # by frame: a box, a click, or an end
    others: list[Prompt] = field(default_factory=list)

    @classmethod
    def of(cls, prompts: list[Prompt], target: Target | None) -> "Edit":
        """Without a target, a new one is made. It gets the lowest free number."""
        classes = categories(prompts)
        if target is None:
            taken = {prompt.target for prompt in prompts}
            return cls(next(number for number in count() if number not in taken), others=prompts)
        if target not in classes:
            raise InputError(f"there is no target {target} any more")
        marks = {prompt.frame: prompt.box for prompt in prompts if prompt.target == target}
        return cls(target, classes[target], marks, [prompt for prompt in prompts if prompt.target != target])

    def prompts(self) -> list[Prompt]:
        """All the prompts after the changes. A target that has no box left is gone."""
        own = [Prompt(frame, box, self.target, self.category) for frame, box in self.marks.items()]
        return checked_prompts(self.others + own * any(self.marks.values()))

    def place(self, frame: int, box: Box) -> None:
        self.marks[frame] = Box(*(round(value, 2) for value in box))

    def start(self, frame: int, before: int | None, box: Box) -> None:
        """Make this frame the target's first. `before` is the frame before it, if there is one."""
        self.marks = {number: mark for number, mark in self.marks.items() if number >= frame}
        if not self.marks.get(frame):
            self.place(frame, box)
        if before is not None:
            self.marks[before] = None

    def end(self, frame: int, after: int | None) -> None:
        """Leave the target out from this frame on or, if the user gave it a box here, from the next."""
        if not self.marks.get(frame):
            if not any(mark for number, mark in self.marks.items() if number < frame):
                raise InputError(f"target {self.target} has no prompt before this frame, so it cannot end here")
            self.marks[frame] = None
        elif after is None or self.marks.get(after):
            raise InputError(f"target {self.target} has a prompt here and no free frame after it; remove the prompt")
        else:
            self.marks[after] = None

    def remove(self, frame: int) -> None:
        if frame not in self.marks:
            raise InputError(f"target {self.target} has no prompt on frame {frame}")
        del self.marks[frame]

    def rename(self, text: str) -> None:
        name = as_target(text)
        if any(prompt.target == name for prompt in self.others):
            raise InputError(f"there is a target {name} already")
        self.target = name

    def classify(self, text: str) -> None:
        self.category = as_category(text)
