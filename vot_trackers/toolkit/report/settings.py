"""What a user may choose about the figures: in `config.yaml`, or with options of a command."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from vot_trackers.errors import InputError


@dataclass(frozen=True)
class Settings:
    top: int | None = None  # how many trackers a figure shows, the best by its own measure
    highlight: str | None = None  # a tracker that is always shown, and drawn in bold
    colours: Mapping[str, str] = field(default_factory=dict)  # by tracker

    def __post_init__(self) -> None:
        if self.top is not None and self.top < 1:
            raise InputError(f"top must be at least 1, not {self.top}")
        for name, colour in self.colours.items():
            from matplotlib.colors import is_color_like  # slow to import

            if not isinstance(colour, str) or not is_color_like(colour):
                raise InputError(f"{colour!r} is no colour for {name}; give a name such as red, or '#1f77b4' in quotes")

    def over(self, other: "Settings") -> "Settings":
        """These settings, and the other's wherever these leave a choice."""
        return Settings(self.top or other.top, self.highlight or other.highlight, {**other.colours, **self.colours})

    def unknown(self, labels: Mapping[str, str]) -> list[str]:
        """The trackers that are named here, but are neither a reference nor a label of these."""
        named = dict.fromkeys([*filter(None, [self.highlight]), *self.colours])
        return [name for name in named if name not in labels and name not in labels.values()]

    def check(self, labels: Mapping[str, str]) -> None:
        if unknown := self.unknown(labels):
            choices = ", ".join(labels.values())
            raise InputError(f"there is no tracker {unknown[0]!r} to highlight or colour; the choices are {choices}")
