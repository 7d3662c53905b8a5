"""RGBT234 (Li, Liang, Lu, Zhao and Tang), as its MATLAB toolkit scores it."""

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.rules import Rules

BENCHMARK = Benchmark(
    "rgbt234",
    "RGBT234",
    truth=("infrared.txt",),
    result_file="{tracker}_{sequence}.txt",
    # The labels of orangeman1 have one row more than published results for it.
    rules=Rules(rounds_corners=True, missing_rows=1),
    attributes=Attributes(
        ("BC", "CM", "DEF", "FM", "HO", "LI", "LR", "MB", "NO", "PO", "SC", "TC"),
        ("attr_txt/SequencesName.txt", "AttrMat_RGBT234.mat", "sequencesAttr/AttrMat_RGBT234.mat"),
    ),
    rgbt=True,
    visible="visible.txt",
)
