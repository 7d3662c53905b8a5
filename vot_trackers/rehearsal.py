"""A few synthetic frames that make a tracker compile or load its kernels before it meets real ones."""

from contextlib import suppress

import numpy as np

from vot_trackers import catalog
from vot_trackers.errors import InputError


def rehearse(name: str) -> None:
    """Track a square that moves and then vanishes, in both bit depths that a TraX image can have."""
    frames = np.random.default_rng(0).integers(40, 60, (6, 64, 64))
    for shift, frame in enumerate(frames[:3]):
        frame[24:40, 24 + shift : 40 + shift] += 150
    # The default model may be missing where the session's options name another.
    with suppress(InputError):
        tracker = catalog.create(name)
        for clip in (frames.astype(np.uint8), frames[:2].astype(np.uint16)):
            tracker.init(clip[0], (24, 24, 16, 16))
            for frame in clip[1:]:
                tracker.update(frame)
