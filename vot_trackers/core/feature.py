"""What a tracker needs of a feature."""

from typing import Protocol

import numpy as np

from vot_trackers.core.simd import allocate, kernel, padded
from vot_trackers.core.types import Floats


class Feature(Protocol):
    channels: int

    def __call__(self, patches: Floats, cell: int) -> Floats:
        """Turn (n, rows, cols) grey levels into (n, rows // cell, cols // cell, padded(channels)) values.

        Grey levels are nominally 0..255. The result is C-contiguous float32, and its spare channels are zero.
        """


def pooled(maps: Floats, cell: int, floor: float = -np.inf) -> Floats:
    """Turn (n, channels, rows, cols) maps into a feature's result: raised to `floor`, then averaged over cells."""
    count, channels, rows, cols = maps.shape
    shape = count, rows // cell, cols // cell, padded(channels)
    cells = allocate(count * shape[1] * shape[2] * shape[3]).reshape(shape)
    _pool(np.ascontiguousarray(maps, np.float32), cells, cell, np.float32(floor))
    return cells


def cell_means(patch: Floats, cell: int) -> Floats:
    """One map, averaged over cells."""
    cells = np.empty((1, patch.shape[0] // cell, patch.shape[1] // cell, 1), np.float32)
    _pool(patch[None, None], cells, cell, np.float32(-np.inf))
    return cells[0, :, :, 0]


@kernel
def _pool(maps: Floats, cells: Floats, cell: int, floor: np.float32) -> None:
    count, rows, cols, lanes = cells.shape
    line, share = np.empty(cols * cell, np.float32), np.float32(1 / cell**2)
    for n in range(count):
        for row in range(rows):
            for col in range(cols):
                for lane in range(lanes):
                    cells[n, row, col, lane] = 0
            for channel in range(maps.shape[1]):
                if cell == 1:
                    for col in range(cols):
                        cells[n, row, col, channel] = max(maps[n, channel, row, col], floor)
                    continue
                line[:] = 0
                for down in range(cell):
                    source = np.uintp(row * cell + down)
                    for col in range(cols * cell):
                        line[col] += max(maps[n, channel, source, col], floor)
                for col in range(cols):
                    added = np.float32(0)
                    for across in range(min(cell, 4)):
                        added += line[np.uintp(col * cell + across)]
                    for across in range(4, cell):
                        added += line[np.uintp(col * cell + across)]
                    cells[n, row, col, channel] = added * share
