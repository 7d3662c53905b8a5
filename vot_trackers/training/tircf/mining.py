"""Model-labelled tracks from unlabelled thermal video: warm bodies that move alone before a fixed camera."""

import cv2
import numpy as np
from scipy.ndimage import median_filter

from vot_trackers.core.box import Box
from vot_trackers.core.types import Pixels
from vot_trackers.training.tircf.recordings import Boxes

_WARMER = 20  # grey levels above the background
_SMALLEST = 80  # pixels of a body
_SAME = 0.65  # overlap of one body's boxes in successive frames
_SHORTEST = 30  # frames


def mine_tracks(frames: list[Pixels]) -> list[Boxes]:
    background = np.percentile(frames[::6], 25, axis=0).astype(np.uint8)
    chains: list[dict[int, Box]] = []
    for number, frame in enumerate(frames):
        warm = (cv2.subtract(frame, background) > _WARMER).view(np.uint8)
        bodies = cv2.connectedComponentsWithStats(cv2.morphologyEx(warm, cv2.MORPH_CLOSE, np.ones((7, 3))))[2][1:]
        live = [chain for chain in chains if number - 1 in chain]
        for x, y, w, h, area in bodies.tolist():
            if area >= max(_SMALLEST, 0.35 * w * h) and h > w:
                box = Box(x, y, w, h)
                chain = next((chain for chain in live if chain[number - 1].overlap(box) > _SAME), {})
                if not chain:
                    chains.append(chain)
                chain[number] = box
    tracks = []
    for chain in chains:
        boxes = np.array(list(chain.values()), float)
        # A body that falls apart, or merges with another, changes its height at once.
        steady = np.abs(boxes[:, 3] / median_filter(boxes[:, 3], _SHORTEST, mode="reflect") - 1).max() < 0.12
        if len(chain) >= _SHORTEST and steady:
            tracks.append(np.full((len(frames), 4), np.nan))
            tracks[-1][list(chain)] = boxes
    return tracks
