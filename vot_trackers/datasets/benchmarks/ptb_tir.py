"""PTB-TIR (Liu, He, Li and Zheng), as QiaoLiuHit/PTB-TIR_Evaluation_toolkit scores it."""

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.rules import Rules

BENCHMARK = Benchmark(
    "ptb-tir",
    "PTB-TIR",
    truth=("tiranno/{}.txt", "groundtruth_rect.txt"),
    result_file="{sequence}_{tracker}.mat",
    rules=Rules(from_otb=True, repair="all NaN", drops_zero_curves=True, spare_rows=False),
    attributes=Attributes(
        (
            *("deformation", "occlusion", "scale variation", "background clutter", "low resolution", "fast motion"),
            *("motion blur", "out of view", "intensity variation", "thermal crossover"),
        ),
        ("att/{}.txt", "tiranno/att/{}.txt"),
    ),
    origin=1,
)
