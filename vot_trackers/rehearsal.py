"""Making a tracker compile or load its kernels while no real frame is waiting."""

from contextlib import suppress

import numpy as np

from vot_trackers import catalog
from vot_trackers.errors import InputError


def rehearse(name: str) -> None:
    """Start it in both bit depths that a TraX image or a camera can have."""
    # The default model may be missing where the session's options name another.
    with suppress(InputError):
        tracker = catalog.create(name)
        for kind in np.uint8, np.uint16:
            tracker.init(np.eye(64, dtype=kind), (24, 24, 16, 16))
