"""VTUAV (Zhang and others), as zhang-pengyu/DUT-VTUAV scores it: like RGBT234, on every tenth frame."""

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.rules import Rules

BENCHMARK = Benchmark(
    "vtuav",
    "VTUAV",
    truth=("ir.txt",),
    result_file="{tracker}_{sequence}.txt",
    rules=Rules(rounds_corners=True),
    attributes=Attributes(
        ("TB", "EI", "LR", "FO", "OV", "PO", "TC", "FM", "BC", "CM", "SV", "DEF", "TVS"),
        ("AttrMat_ST.mat", "AttrMat_LT.mat", "sequencesAttr/AttrMat_ST.mat", "sequencesAttr/AttrMat_LT.mat"),
    ),
    rgbt=True,
    visible="rgb.txt",
    step=10,
)
