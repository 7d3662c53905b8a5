"""The error that bad input raises."""


class InputError(ValueError):
    """A frame, box, option or file cannot be used; the message names the cause."""
