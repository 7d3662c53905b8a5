"""LSOTB-TIR (Liu and others), as QiaoLiuHit/LSOTB-TIR scores it."""

from vot_trackers.datasets.attributes import Attributes
from vot_trackers.datasets.benchmark import Benchmark
from vot_trackers.datasets.rules import Rules

BENCHMARK = Benchmark(
    "lsotb-tir",
    "LSOTB-TIR",
    truth=("anno/{}.txt", "groundtruth_rect.txt"),
    result_file="{sequence}_{tracker}.mat",
    rules=Rules(
        ("success", "precision", "normalised_precision"),
        from_otb=True,
        repair="all NaN",
        drops_zero_curves=True,
        spare_rows=False,
    ),
    attributes=Attributes(
        (
            *("deformation", "occlusion", "distractor", "background clutter", "out of view", "scale variation"),
            *("fast motion", "motion blur", "thermal crossover", "intensity variation", "low resolution"),
            *("aspect ratio variation", "vehicle-mounted", "drone-mounted", "surveillance", "hand-held"),
        ),
        ("att/{}.txt", "anno/att/{}.txt"),
    ),
    origin=1,
)
