"""LasHeR (Li and others), as its MATLAB toolkit scores it."""

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.rules import Rules

BENCHMARK = Benchmark(
    "lasher",
    "LasHeR",
    truth=("annos/{}.txt", "init.txt"),
    result_file="{tracker}_tracking_result/{sequence}.txt",
    rules=Rules(
        ("success", "precision", "normalised_precision"),
        normalised_at=20,
        from_otb=True,
        repair="any NaN",
        drops_zero_curves=True,
    ),
    attributes=Attributes(
        (
            *("NO", "PO", "TO", "HO", "MB", "LI", "HI", "AIV", "LR", "DEF"),
            *("BC", "SA", "CM", "TC", "FL", "OV", "FM", "SV", "ARC"),
        ),
        ("AttriSeqsTxt/{}.txt",),
    ),
    rgbt=True,
    thermal="infrared.txt",
)
