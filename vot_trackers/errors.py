"""The error that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager


class InputError(ValueError):
    """A frame, box, option or file cannot be used; the message names the cause."""


@contextmanager
def prefixed(place: str) -> Iterator[None]:
    """Puts the place of a fault in front of its message."""
    try:
        yield
    except InputError as error:
        raise InputError(f"{place}: {error}") from None
