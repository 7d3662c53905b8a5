"""Tracker options: frozen dataclasses whose numbers are checked against their allowed range."""

from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from vot_trackers.errors import InputError


def option(default: float, low: float, high: float, meaning: str) -> Any:
    """A numeric option, allowed from `low` to `high` inclusive. `meaning` gives its unit and its source."""
    return field(default=default, metadata={"range": (low, high), "meaning": meaning})


@dataclass(frozen=True, kw_only=True)
class Options:
    def __post_init__(self) -> None:
        for entry in fields(self):
            if "range" not in entry.metadata:
                continue
            value, (low, high) = getattr(self, entry.name), entry.metadata["range"]
            kind, words = (Integral, "a whole number") if entry.type is int else (Real, "a number")
            if isinstance(value, bool) or not isinstance(value, kind) or not low <= value <= high:
                raise InputError(f"option {entry.name} must be {words} from {low:g} to {high:g}, not {value!r}")
            object.__setattr__(self, entry.name, int(float(value)) if entry.type is int else float(value))
