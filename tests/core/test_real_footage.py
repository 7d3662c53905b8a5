"""Real 16-bit frames. Skipped unless VOT_TRACKERS_DATA names their folder."""

import numpy as np

from tests.support.scenes import follow
from vot_trackers import Box
from vot_trackers.core.levels import Levels
from vot_trackers.footage.opening import open_frames


def test_the_default_tracker_keeps_the_hedgehog(real_data):
    frames = list(open_frames(real_data / "radiometric" / "hedgehog"))
    for frame, (box, _) in zip(frames[1:], follow("TIRCF", frames, (36, 53, 14, 12)), strict=True):
        row, col = np.unravel_index(frame.argmax(), frame.shape)
        assert box.overlap(Box(col, row, 1, 1)) > 0


def test_the_background_does_not_flicker_when_the_cat_enters(real_data):
    frames = list(open_frames(real_data / "radiometric" / "cat"))
    box = Box(70, 50, 20, 20)
    levels, medians = Levels(frames[0], box), []
    for frame in frames:
        levels.follow(frame[..., None], box)
        medians.append(np.median(levels.show(frame)))
    stretched = [255 * (np.median(frame) - frame.min()) / np.ptp(frame) for frame in frames]
    assert np.abs(np.diff(medians)).max() < np.abs(np.diff(stretched)).max() / 3
