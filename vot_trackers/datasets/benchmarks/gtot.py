"""GTOT (Li and others), as its MATLAB toolkit scores it."""

from pathlib import Path

import numpy as np

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark, read_boxes
from vot_trackers.datasets.labels.boxfiles import moved, upright
from vot_trackers.datasets.labels.published import Labels
from vot_trackers.datasets.labels.reader import read_listing
from vot_trackers.datasets.rules import Rules, matlab_range


def read_corners(path: Path, origin: int) -> Labels:
    """Rows of x1, y1, x2, y2, unless the file names its columns."""
    if (listing := read_listing(path)).named:
        return read_boxes(path, origin)
    rows = upright(listing.rows)[0]
    sizes = rows[:, 2:] - rows[:, :2]
    return Labels(moved(np.hstack([rows[:, :2], sizes]), listing.shift(origin)), sizes.min(axis=1) > 0)


BENCHMARK = Benchmark(
    "gtot",
    "GTOT",
    truth=("groundTruth_i.txt",),
    result_file="{tracker}_{sequence}.txt",
    rules=Rules(
        overlaps=matlab_range(50), trapezoid=True, pixels=5, strictly_within=True, pooled=True, rounds_corners=True
    ),
    attributes=Attributes(("OCC", "LSV", "FM", "LI", "TC", "SO", "DEF"), ("sequencesAttr/AttrMat.mat", "AttrMat.mat")),
    rgbt=True,
    visible="groundTruth_v.txt",
    read_labels=read_corners,
)
